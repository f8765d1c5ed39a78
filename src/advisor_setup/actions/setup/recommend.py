"""The result screen, and what the user chooses on it. flows/recommend.toml decides what to recommend."""

from typing import TYPE_CHECKING

from advisor_setup.actions.setup import choices, comparison, given, reasons
from advisor_setup.actions.setup.comparison import Option
from advisor_setup.actions.setup.figures import Figures
from advisor_setup.blocks import Block, Choice, Gap
from advisor_setup.knowledge.text import t
from advisor_setup.rules.approach import APPROACHES, Approach, describe
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.verdict import diagnose
from advisor_setup.rules.models.effort import SAVABLE_LEVELS, effort_of, is_lower
from advisor_setup.rules.models.offers import Offers
from advisor_setup.rules.plan import Setup
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.diagnosis.view import finding_blocks, findings_data
from advisor_setup.workbench.flow.work import Step, Work, required, yes_no

if TYPE_CHECKING:
    from advisor_setup.workbench.flow.facts import Facts

_FLAG_OBSTACLES = ("retired", "no-flag")


def recommend(context: Context, work: Work) -> Step:
    """Shows the recommendation, why, and what it changes, and lays every approach out in a menu."""
    approach, why = work.choice("approach", APPROACHES), work.fact("why")
    snapshot, before = required(work.snapshot, "obstacle"), required(work.before, "obstacle")
    offers = Offers(snapshot)
    screen = comparison.Screen(before, Figures.of(context, work, snapshot, choices.chosen_pair(offers, work)))
    recommended = _with_effort(context, work, _option(context, offers, work, screen, approach))
    others = [_option(context, offers, work, screen, other) for other in APPROACHES if other != approach]
    options = [recommended, *others]

    evidence = work.evidence if why == "advisor-ruled-out" else []
    blocks: list[Block] = [] if _knows_the_obstacle(work) else list(finding_blocks(context, evidence))
    goal = _stated_goal(context, work)
    reason = comparison.reason(work, screen.wording(recommended, options), recommended.setup, goal)
    blocks += screen.blocks(options, why, reason, wants_to_save=goal == "save")
    menu = screen.menu(options, why)
    if not context.interactive:
        blocks += screen.menu_as_table(menu)
    elif why == "asked-in-vain":
        menu.insert(0, Choice("rule", t("setup.menu.rule.label"), t("setup.menu.rule.hint")))
    elif _can_choose_models(work, options):
        menu.append(Choice("other", t("setup.menu.other")))

    if work.facts.get("brief") == "yes":
        blocks = []
    else:
        work = work._replace(announced=recommended.setup)
    return Step(
        blocks,
        {
            "recommendation": approach,
            "reason": " ".join(reason),
            "options": [screen.option_data(option, options) for option in options],
            "changes": [],
            "command": None,
            "settings": None,
            "findings": [],
        },
        {"likely-use": menu[0].id, "cost-title": screen.figures.title},
        work._replace(evidence=evidence).offering("approaches", menu),
    )


def take_choice(context: Context, work: Work) -> Step:
    """Makes the answer to `use` the approach, unless it is ruled out."""
    snapshot, before = required(work.snapshot, "obstacle"), required(work.before, "obstacle")
    approach: Approach = "advisor" if work.fact("use") == "other" else work.choice("use", APPROACHES)
    if reason := reasons.ruled_out(work, approach):
        unseen = [] if work.announced else work.evidence
        return Step(
            [Gap(), comparison.refusal(approach, reason), *finding_blocks(context, unseen)],
            {"chosen": approach, "findings": findings_data(context, work.evidence)},
            {"choice-state": "ruled-out"},
        )
    given.refuse_unused(work, approach)
    facts: Facts = {"choice-state": "possible", "approach": approach}
    return Step(data={"chosen": approach}, facts=facts | _facts_of(snapshot, before, approach))


def weigh_effort(context: Context, work: Work) -> Step:
    """Effort is worth a question with one strong model, and where the new model would think less."""
    approach = work.choice("approach", APPROACHES)
    snapshot = context.examiner.from_client()
    before = work.before or choices.present_setup(snapshot)
    selected = choices.selection_for(context, Offers(snapshot), work, approach).main
    main = selected or before.main
    usual = effort_of(snapshot, main).level
    suggested = choices.suggested_effort(context, work, approach, before, usual)

    is_fixed = snapshot.variable(var.EFFORT) is not None
    wants_strength = approach == "model" and not choices.would_step_down(work)
    matters = suggested != "keep" or wants_strength or is_lower(usual, before.effort)
    return Step(
        facts={
            "asks-effort": yes_no(given.is_given(work, "effort") or (matters and not is_fixed)),
            "likely-effort": suggested,
            "sets-a-model": yes_no(selected),
            "chosen-model": main.name,
            "usual-effort": usual or t("setup.default-effort"),
        }
    )


def _option(
    context: Context, offers: Offers, work: Work, screen: comparison.Screen, approach: Approach
) -> Option:
    """An approach with its models and its cost. Its effort is left as it is today."""
    before = screen.before
    models = choices.selection_for(context, offers, work, approach)
    setup = Setup(models.main or before.main, before.effort, models.advisor)
    ruled_out = reasons.ruled_out(work, approach)
    obstacle = work.fact("obstacle")
    lacks_flag = models.advisor and obstacle in _FLAG_OBSTACLES and work.facts.get("opt-in") != "yes"
    cost = None if ruled_out else screen.figures.cost_of(setup)
    return Option(approach, setup, ruled_out, obstacle if lacks_flag and not ruled_out else None, cost)


def _with_effort(context: Context, work: Work, option: Option) -> Option:
    """The option, at the effort that Enter or the command line would give it."""
    snapshot, before = required(work.snapshot, "obstacle"), required(work.before, "obstacle")
    usual = effort_of(snapshot, option.setup.main).level
    if given.is_given(work, "effort"):
        wanted = work.fact("effort")
    else:
        wanted = choices.suggested_effort(context, work, option.approach, before, usual)
    # The variable wins over anything that we could set. If effort is the whole point, the plan says so.
    is_fixed = snapshot.variable(var.EFFORT) and "strong-effort" not in work.facts
    applies = wanted in SAVABLE_LEVELS and not is_fixed
    return option._replace(setup=option.setup._replace(effort=wanted if applies else usual))


def _knows_the_obstacle(work: Work) -> bool:
    """The flow has explained the feature flag, and someone who named their provider knows of it."""
    obstacle = work.fact("obstacle")
    return obstacle in _FLAG_OBSTACLES or (obstacle == "provider" and work.facts.get("billing") == "cloud")


def _can_choose_models(work: Work, options: list[Option]) -> bool:
    advisor = next(option for option in options if option.approach == "advisor")
    return not advisor.ruled_out and len(work.menus.get("pairs", ())) > 1


def _stated_goal(context: Context, work: Work) -> str | None:
    """A goal that a script left out is a default, and not something that the user said."""
    return work.facts.get("goal") if context.interactive or given.is_given(work, "goal") else None


def _facts_of(snapshot: Snapshot, before: Setup, approach: Approach) -> "Facts":
    """What the questions after the choice depend on."""
    staying = [] if describe(approach).has_advisor else diagnose(snapshot).lingering
    cheaper = Offers(snapshot).cheaper(before.main)
    return {
        "saved-advisor": yes_no(any(not found.is_managed for found in staying)),
        "saved-advisor-name": before.advisor.name if before.advisor else "",
        "has-cheaper": yes_no(cheaper),
        "usual-model": before.main.name,
        "cheaper-model": cheaper.name if cheaper else "",
    }
