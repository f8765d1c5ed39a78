"""The facts that flows/recommend.toml decides on, and the menus of models."""

from typing import Literal, get_args

from advisor_setup.actions.setup import given, view
from advisor_setup.actions.setup.choices import chosen_pair, first_pair_id, present_setup, would_step_down
from advisor_setup.blocks import Block, Line
from advisor_setup.knowledge.flows import team_pair
from advisor_setup.knowledge.text import t
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.findings import Finding, Obstacle
from advisor_setup.rules.diagnosis.gate import opt_in
from advisor_setup.rules.diagnosis.verdict import Diagnosis, diagnose
from advisor_setup.rules.models.effort import is_lower
from advisor_setup.rules.models.offers import AdvisedPair, Offers, costs_less
from advisor_setup.rules.models.pairs import Resolved, resolve
from advisor_setup.rules.plan import Selection, Setup
from advisor_setup.rules.usage.consulting import never_consulted
from advisor_setup.rules.usage.forecast import PairCost, pair_cost
from advisor_setup.rules.usage.history import History
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.cost.history import finished_history
from advisor_setup.workbench.flow.work import Step, Work, yes_no


def assess(context: Context, work: Work) -> Step:
    """Finds what keeps the advisor off here, what else is allowed, and whether the advisor saves money."""
    wants_advisor = work.facts.get("task") == "hard-decisions" or work.facts.get("wanted") == "advisor"
    if wants_advisor and context.interactive and work.facts.get("brief") != "yes":
        # Claude Code renews its feature flags while the user answers. Otherwise the plan looks for a change.
        context.examiner.await_refresh()
    snapshot = context.examiner.from_client()
    offers = Offers(snapshot)
    pairs = offers.usual_pairs(team_pair())
    obstacle, evidence = _obstacle(offers, work, has_pair=bool(pairs))

    blocks: list[Block] = []
    if pairs and "team" not in pairs and (team := team_pair()):
        main, advisor = team
        blocks.append(Line(t("setup.team-pair-fails", main=main, advisor=advisor), "warn"))

    before = present_setup(snapshot)
    history = finished_history(context, work.costs, snapshot, needed=would_step_down(work))
    weighed, cost = _weighed_pair(offers, work, history)
    work = work._replace(snapshot=snapshot, evidence=evidence, before=before, weighed=weighed)
    return Step(
        blocks,
        facts={
            "obstacle": obstacle,
            "can-opt-in": yes_no(opt_in(snapshot)),
            "allows-opusplan": yes_no(offers.has_opusplan()),
            "allows-a-model": yes_no(offers.strongest()),
            "strong-at-high-effort": yes_no(_is_strong_at_high_effort(snapshot, before)),
            "pair-cost": cost,
            "never-consulted": yes_no(never_consulted(history) and _is_same_pair_again(offers, work)),
            "first-pair": "other" if given.names_models(work) else first_pair_id(offers, work),
            "names-pair": yes_no(given.names_models(work) or given.is_given(work, "pair")),
        },
        work=work.offering("pairs", view.pair_choices(pairs, exact=not offers.renamed)),
    )


def list_main_models(context: Context, work: Work) -> Step:
    offers = Offers(context.examiner.from_client())
    choices = [view.model_choice(main) for main in offers.every_model() if any(offers.advisors(main))]
    return _model_menu(context, work.offering("main-models", choices), offers.default_pair().main)


def list_advisors(context: Context, work: Work) -> Step:
    snapshot = context.examiner.from_client()
    offers = Offers(snapshot)
    main = resolve(snapshot, work.fact("main-model"))
    choices = [view.model_choice(model) for model in offers.advisors(main)]
    return _model_menu(context, work.offering("advisor-models", choices), offers.default_advisor(main))


def _model_menu(context: Context, work: Work, usual: Resolved) -> Step:
    """At a terminal, the usual model is preselected. A script gets no default, and must name each model."""
    return Step(facts={"likely-model": usual.id} if context.interactive else {}, work=work)


def _is_strong_at_high_effort(snapshot: Snapshot, setup: Setup) -> bool:
    return costs_less(resolve(snapshot, "sonnet"), setup.main) and is_lower("medium", setup.effort)


def _weighed_pair(offers: Offers, work: Work, history: History) -> tuple[AdvisedPair, PairCost]:
    """The user's own pair if it has not paid or they are leaving it, or else the one that we would offer."""
    is_leaving = work.facts.get("wanted") == "model"
    own = offers.own_pair()
    if own and (is_leaving or would_step_down(work)):
        cost = pair_cost(history, own.main.shown_id, own.advisor.shown_id)
        if is_leaving or cost in ("more", "far-more"):
            return own, cost
    offered = chosen_pair(offers, work)
    return offered, pair_cost(history, offered.main.shown_id, offered.advisor.shown_id)


def _is_same_pair_again(offers: Offers, work: Work) -> bool:
    """With no pair saved, the sessions got theirs from the command that we give."""
    own = offers.own_pair()
    return own is None or own.main.is_same(chosen_pair(offers, work).main)


def _obstacle(
    offers: Offers, work: Work, *, has_pair: bool
) -> tuple[Literal[Obstacle, "gateway"], list[Finding]]:
    """The strongest reason to recommend something else, from the machine and the answers, with evidence."""
    snapshot = offers.snapshot
    trial = Selection(*offers.default_pair(team_pair()))
    obstacle, evidence = _found_obstacle(diagnose(snapshot.launched(trial.options)), has_pair=has_pair)
    if obstacle != "provider" and _named_provider_lacks_advisor(snapshot, work):
        return "provider", []
    if obstacle == "no-pair" and offers.renamed:
        return "own-names", evidence
    # An opt-in lifts the flag's obstacles, but cannot get the advisor through a gateway.
    if obstacle in ("none", "retired", "no-flag") and work.facts.get("gateway-carries") == "no":
        return "gateway", []
    return obstacle, evidence


def _named_provider_lacks_advisor(snapshot: Snapshot, work: Work) -> bool:
    if work.facts.get("billing") != "cloud":
        return False
    provider = snapshot.catalog.providers.get(work.facts.get("provider", "unknown"))
    return provider is None or provider.advisor_since is None


def _found_obstacle(diagnosis: Diagnosis, *, has_pair: bool) -> tuple[Obstacle, list[Finding]]:
    """Only what the user cannot simply fix. The rest is shown with the plan, which offers to fix it."""
    certain = [found for found in diagnosis.findings if found.certain]
    ignored: set[Obstacle] = {"none"}
    if has_pair:
        ignored.add("allowlist")  # The list leaves a pair that works.
    else:
        ignored |= {"retired", "no-flag"}  # An opt-in would not help.
    if any(found.id == "feature-flags-disabled" for found in certain):
        ignored.add("no-flag")  # The user can lift the privacy variable that keeps the flag away.

    # `Obstacle` lists its values from the strongest to the weakest.
    for obstacle in get_args(Obstacle):
        if obstacle == "policy":
            evidence = [
                found for found in diagnosis.blockers if found.is_managed and found.variant != "own-name"
            ]
        else:
            evidence = [found for found in certain if found.kind.obstacle == obstacle]
        if evidence and obstacle not in ignored:
            return obstacle, evidence
    if has_pair:
        return "none", []
    return "no-pair", diagnosis.blockers
