"""The result screen, and what the user chooses on it. flows/setup.toml decides what to recommend."""

from typing import TYPE_CHECKING

from advisor_setup.actions.setup import choices, comparison
from advisor_setup.actions.setup.choices import MODEL_ANSWERS, answer
from advisor_setup.actions.setup.comparison import Option
from advisor_setup.blocks import Block, Gap, Line
from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge.text import t
from advisor_setup.rules.approach import APPROACHES, Approach
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import EDITABLE_SCOPES
from advisor_setup.rules.diagnosis.verdict import diagnose
from advisor_setup.rules.models.effort import SAVABLE_LEVELS, is_lower
from advisor_setup.rules.models.offers import Offers
from advisor_setup.rules.plan import Setup
from advisor_setup.rules.usage import worth
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.cost.history import finished_history
from advisor_setup.workbench.diagnosis.view import finding_blocks, findings_data
from advisor_setup.workbench.flow.work import Step, Work, required, yes_no

if TYPE_CHECKING:
    from advisor_setup.workbench.flow.facts import Facts

_FLAG_OBSTACLES = ("retired", "no-flag")


def recommend(context: Context, work: Work) -> Step:
    """Shows the recommendation, why, and what it changes, and lays every approach out in a menu."""
    approach, why = work.choice("approach", APPROACHES), work.fact("why")
    snapshot, before = required(work.snapshot, "obstacle"), required(work.before, "obstacle")
    history = finished_history(context, work.costs, snapshot, needed=False)
    offers = Offers(snapshot)
    pair = choices.chosen_pair(offers, work)
    screen = comparison.Screen(
        before=before,
        history=history,
        forecast=worth.forecast(history, pair.main.shown_id, pair.advisor.shown_id),
        subscriber=choices.is_subscriber(snapshot, work),
    )
    in_order = sorted(APPROACHES, key=lambda other: other != approach)
    options = [_option(context, offers, work, screen, other) for other in in_order]
    recommended = options[0]._replace(setup=_with_effort(context, work, options[0]))

    # When an obstacle decides, the flow gives its name as `why`.
    evidence = work.evidence if why == work.fact("obstacle") else []
    # The flow has explained the feature flag, and someone who named their provider knows that they use it.
    is_explained = why in _FLAG_OBSTACLES or (why == "provider" and work.facts.get("billing") == "cloud")
    blocks: list[Block] = [] if is_explained else list(finding_blocks(context, evidence))
    said = _deciding_answers(context, work)
    reason = comparison.reason(recommended, why, said)
    blocks += screen.blocks(recommended, why, reason, wants_to_save=said.goal == "save")
    menu = screen.menu(options, why)
    if not context.interactive:
        blocks += screen.menu_as_table(menu)
    elif _can_choose_models(work, options):
        menu.append(comparison.other_models())

    return Step(
        blocks,
        {
            "recommendation": approach,
            "reason": " ".join(reason),
            "options": [comparison.option_data(option) for option in options],
            "changes": [],
            "command": None,
            "settings": None,
            "findings": [],
        },
        # `likely-use` is what the menu preselects.
        {"likely-use": approach, "cost-title": screen.cost_title, **_facts_of(snapshot, before, approach)},
        work._replace(evidence=evidence, announced=recommended.setup).offering("approaches", menu),
    )


def take_choice(context: Context, work: Work) -> Step:
    """Makes the answer to `use` the approach, unless it is ruled out."""
    snapshot, before = required(work.snapshot, "obstacle"), required(work.before, "obstacle")
    approach: Approach = "advisor" if work.fact("use") == "other" else work.choice("use", APPROACHES)
    is_recommended = approach == work.facts.get("likely-use")
    if not is_recommended and (why := _ruled_out(context, work, approach)):
        refusal = t("setup.cannot-use", approach=t(f"setup.names.{approach}"), why=t(f"setup.why.{why}"))
        return Step(
            [Gap(), Line(refusal, "bad")],
            {"chosen": approach, "findings": findings_data(context, work.evidence)},
            {"choice-state": "ruled-out"},
        )
    _refuse_unused_answers(work, approach)
    facts: Facts = {"choice-state": "possible", "approach": approach}
    return Step(data={"chosen": approach}, facts=facts | _facts_of(snapshot, before, approach))


def weigh_effort(context: Context, work: Work) -> Step:
    """Effort is worth a question with one strong model, and where the new model would think less."""
    approach = work.choice("approach", APPROACHES)
    snapshot = context.examiner.from_client()
    before = work.before or choices.present_setup(context, snapshot)
    main = choices.chosen_models(context, Offers(snapshot), work, approach).main or before.main
    usual = choices.usual_effort(context, snapshot, main)
    suggested = choices.suggested_effort(context, work, approach, before, usual)

    is_fixed = snapshot.variable(var.EFFORT) is not None
    wants_strength = approach == "model" and work.facts.get("goal") != "save"
    matters = suggested != "keep" or wants_strength or is_lower(usual, before.effort)
    return Step(
        facts={
            "asks-effort": yes_no("effort" in work.ahead or (matters and not is_fixed)),
            "likely-effort": suggested,
            "chosen-model": main.name,
            "usual-effort": usual or t("setup.default-effort"),
        }
    )


def _option(
    context: Context, offers: Offers, work: Work, screen: comparison.Screen, approach: Approach
) -> Option:
    """An approach with its models and its cost. Its effort is left as it is today."""
    before = screen.before
    is_recommended = approach == work.fact("approach")
    models = choices.chosen_models(context, offers, work, approach)
    setup = Setup(models.main or before.main, before.effort, models.advisor)
    ruled_out = None if is_recommended else _ruled_out(context, work, approach)
    needs_opt_in = approach == "advisor" and not is_recommended and work.fact("obstacle") in _FLAG_OBSTACLES
    cost = None if ruled_out else screen.cost_of(approach, setup)
    return Option(approach, setup, ruled_out, needs_opt_in, cost)


def _with_effort(context: Context, work: Work, option: Option) -> Setup:
    """The option's setup, at the effort that Enter or the command line would give it."""
    snapshot, before = required(work.snapshot, "obstacle"), required(work.before, "obstacle")
    usual = choices.usual_effort(context, snapshot, option.setup.main)
    wanted = work.ahead.get("effort") or choices.suggested_effort(
        context, work, option.approach, before, usual
    )
    # The variable wins over anything that we could set.
    applies = wanted in SAVABLE_LEVELS and not snapshot.variable(var.EFFORT)
    return option.setup._replace(effort=wanted if applies else usual)


def _ruled_out(context: Context, work: Work, approach: Approach) -> str | None:
    """Why an approach cannot be chosen here, as a key of `setup.why`."""
    if approach == "opusplan" and work.facts.get("allows-opusplan") == "no":
        return "no-opusplan"
    if approach == "model" and work.facts.get("allows-a-model") == "no":
        return "no-model"
    if approach != "advisor":
        return None
    if work.facts.get("why") in ("blocked", "gateway"):
        return work.facts["why"]
    obstacle = work.fact("obstacle")
    if obstacle in _FLAG_OBSTACLES and work.facts.get("can-opt-in") == "yes":
        # A person who has not said no is offered the opt-in with the plan.
        opt_in = answer(work, "opt-in")
        if opt_in == "yes" or (opt_in is None and context.interactive):
            return None
    return None if obstacle == "none" else obstacle


def _can_choose_models(work: Work, options: list[Option]) -> bool:
    advisor = next(option for option in options if option.approach == "advisor")
    return not advisor.ruled_out and len(work.menus.get("pairs", ())) > 1


def _deciding_answers(context: Context, work: Work) -> comparison.Said:
    """A goal that a script left out is a default, and not something that the user said."""
    goal = work.facts.get("goal") if context.interactive or "goal" in work.ahead else None
    return comparison.Said(work.facts.get("task"), goal)


def _facts_of(snapshot: Snapshot, before: Setup, approach: Approach) -> "Facts":
    """What the questions after the choice depend on."""
    staying = [] if approach == "advisor" else diagnose(snapshot).lingering
    cheaper = Offers(snapshot).cheaper(before.main)
    return {
        "saved-advisor": yes_no(any(not found.is_managed for found in staying)),
        "saved-advisor-name": before.advisor.name if before.advisor else "",
        "has-cheaper": yes_no(cheaper),
        "usual-model": before.main.name,
        "cheaper-model": cheaper.name if cheaper else "",
    }


def _refuse_unused_answers(work: Work, approach: Approach) -> None:
    """Before anything is written, so that a script never saves something else than it named."""
    if approach == "advisor":
        return
    choices.refuse_unasked(work, *MODEL_ANSWERS)
    if approach != "none" and work.ahead.get("scope") in EDITABLE_SCOPES:
        choices.refuse_unasked(work, "pair")
    if approach == "subagent" and work.ahead.get("effort") in SAVABLE_LEVELS:
        raise Problem(Error.UNUSED_ANSWER, key="effort")
