"""What an approach means on this machine, given the answers so far: its models and its effort."""

from advisor_setup.actions.setup import given, subagent
from advisor_setup.knowledge.flows import team_pair
from advisor_setup.rules.approach import Approach, describe
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.verdict import diagnose
from advisor_setup.rules.models.effort import SAVABLE_LEVELS, effort_of, is_lower
from advisor_setup.rules.models.offers import AdvisedPair, Offers, costs_less, fit_to_repeat
from advisor_setup.rules.models.pairs import Resolved, effective_pair, resolve, works
from advisor_setup.rules.plan import Candidates, Selection, Setup
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.flow.work import Work, required


def is_subscriber(snapshot: Snapshot, work: Work) -> bool:
    billing = work.facts.get("billing")
    if billing in (None, "unknown"):
        billing = snapshot.billing
    return billing == "subscription"


def present_setup(snapshot: Snapshot) -> Setup:
    """What `claude` starts today. An advisor that is saved but cannot work counts as none."""
    main, advisor = effective_pair(snapshot)
    is_on = bool(diagnose(snapshot).lingering)
    return Setup(main, effort_of(snapshot, main).level, advisor if is_on else None)


def first_pair_id(offers: Offers, work: Work) -> str:
    """The usual pair to recommend. Someone who wants to spend less keeps a cheaper one that they have."""
    pairs = offers.usual_pairs(team_pair())
    if not pairs:
        return "other"
    first_id = next(iter(pairs))
    own = offers.own_pair()
    if own and first_id != "team" and work.facts.get("goal") == "save":
        is_cheaper = costs_less(own.main, pairs[first_id].main)
        for pair_id, pair in pairs.items():
            if is_cheaper and pair.main.is_same(own.main) and pair.advisor.is_same(own.advisor):
                return pair_id
    return first_id


def chosen_pair(offers: Offers, work: Work) -> AdvisedPair:
    """The pair that the user has named so far, or else the one to recommend."""
    if named := _named_pair(offers.snapshot, work):
        return named
    pairs = offers.usual_pairs(team_pair())
    if not pairs:
        return offers.default_pair()
    pair_id = given.about_pair(work, "pair")
    if pair_id in pairs:
        return pairs[pair_id]
    main, advisor = pairs[first_pair_id(offers, work)]
    if pair_id == "pinned":
        return AdvisedPair(main._replace(typed=main.exact), advisor._replace(typed=advisor.exact))
    return AdvisedPair(main, advisor)


def selection_for(context: Context, offers: Offers, work: Work, approach: Approach) -> Selection:
    """The models that an approach sets here. Its effort is chosen apart."""
    snapshot = offers.snapshot
    present = work.before.main if work.before else effective_pair(snapshot).main
    agent = None
    if describe(approach).has_subagent and "job" in work.facts:
        agent = subagent.agent_for(snapshot, work.choice("job", subagent.USUAL_NAMES))
    candidates = Candidates(
        pair=chosen_pair(offers, work),
        strong=_strong_model(offers, work, present),
        everyday=_everyday_model(context, offers, work, present),
        agent=agent,
    )
    return candidates.select(snapshot, approach)


def would_step_down(work: Work) -> bool:
    """Whether the user would give up some strength to spend less. No other task asks for a goal."""
    return work.facts.get("goal") == "save" and work.facts.get("task") == "hard-decisions"


def chosen_effort(work: Work) -> str | None:
    """The level to set, or None to leave it as it is."""
    effort = work.facts.get("effort")
    return effort if effort in SAVABLE_LEVELS else None


def suggested_effort(
    context: Context, work: Work, approach: Approach, before: Setup, usual: str | None
) -> str:
    """The answer to preselect for `effort`. `usual` is what the chosen model gets under `keep`."""
    if approach == "model" and "strong-effort" in work.facts:
        return work.choice("strong-effort", SAVABLE_LEVELS)
    offers_more = approach == "model" and work.facts.get("task") == "all-hard" and context.interactive
    if describe(approach).has_subagent or not (work.facts.get("goal") == "quality" or offers_more):
        return "keep"
    wanted = SAVABLE_LEVELS[-1] if is_lower("high", before.effort) else "high"
    is_reached = usual == wanted or is_lower(wanted, usual)
    return "keep" if is_reached else wanted


def _named_pair(snapshot: Snapshot, work: Work) -> AdvisedPair | None:
    main_name, advisor_name = (given.about_pair(work, key) for key in given.MODEL_ANSWERS)
    pair_id = given.about_pair(work, "pair")
    is_chosen = pair_id == "other" or (pair_id is None and given.names_models(work))
    if not (is_chosen and main_name and advisor_name):
        return None
    named = AdvisedPair(resolve(snapshot, main_name), resolve(snapshot, advisor_name))
    # Names from the command line are refused, if they must be, only when their questions come.
    return named if "advisor-model" in work.facts or works(snapshot, *named) else None


def _strong_model(offers: Offers, work: Work, present: Resolved) -> Resolved | None:
    """The one that the recommendation names. Else only someone who wants to save gets a weaker one."""
    match work.facts.get("strong-model"):
        case "present":
            return fit_to_repeat(present)
        case "advisor":
            return fit_to_repeat(required(work.weighed, "pair-cost").advisor)
    return offers.strongest() if would_step_down(work) else offers.at_least(present)


def _everyday_model(context: Context, offers: Offers, work: Work, present: Resolved) -> Resolved | None:
    """The one that the recommendation names, or else Sonnet, or else the user's own if that is cheaper."""
    if work.facts.get("everyday-model") == "main":
        return _unless_started_anyway(offers, required(work.weighed, "pair-cost").main)
    if not _wants_cheaper(context, work):
        return _unless_started_anyway(offers, present)
    if present.is_opusplan:
        return offers.first("sonnet")
    return offers.cheaper(present) or _unless_started_anyway(offers, present)


def _unless_started_anyway(offers: Offers, model: Resolved) -> Resolved | None:
    """Even the user's present model may need naming: turning an advisor off puts an earlier one back."""
    if effective_pair(offers.snapshot).main.is_same(model) or not model.model:
        return None
    return resolve(offers.snapshot, offers.usual_name(model.model.id))


def _wants_cheaper(context: Context, work: Work) -> bool:
    """A script that only says `task=short` keeps its model. Anyone else has chosen the cheaper one."""
    if cheaper := work.facts.get("cheaper"):
        return cheaper == "yes"
    return context.interactive or work.facts.get("task") != "short"
