"""The end of the walkthrough: the exact command or settings, checked before they are shown."""

from collections.abc import Iterator

from advisor_setup.actions.setup import choices, comparison, given, subagent, view
from advisor_setup.actions.setup.figures import Figures
from advisor_setup.actions.setup.trial import findings_of, try_plan
from advisor_setup.actions.setup.workplace import that_matter
from advisor_setup.blocks import Block, Gap, Line
from advisor_setup.knowledge.text import t
from advisor_setup.rules.approach import APPROACHES, describe
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.verdict import Diagnosis
from advisor_setup.rules.models.offers import AdvisedPair, Offers
from advisor_setup.rules.plan import REACHES, Reach, Setup
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.diagnosis.view import finding_blocks, findings_data
from advisor_setup.workbench.edit.propose import propose
from advisor_setup.workbench.flow.work import Step, Work, required
from advisor_setup.workbench.results import Proposal


def plan(context: Context, work: Work) -> Step:
    """Shows what the user must know of the plan, and says whether it is ready, to be saved, or blocked."""
    snapshot = context.examiner.from_client()
    approach = work.choice("approach", APPROACHES)
    given.refuse_unasked(work, *given.MODEL_ANSWERS)
    before = work.before or choices.present_setup(snapshot)
    assessed = work
    work = work._replace(snapshot=snapshot, before=before)
    # A team's flow may skip `scope` for a short task, where there is nothing to save.
    is_unasked = approach == "none" and "scope" not in work.facts
    reach: Reach = "launch" if is_unasked else work.choice("scope", REACHES)
    trial = try_plan(context, snapshot, work, reach)

    findings = findings_of(trial.diagnosis)
    is_added_to_advisor = work.facts.get("wanted") == "subagent"
    if not describe(approach).has_advisor and not is_added_to_advisor:
        findings += trial.diagnosis.lingering
    findings = that_matter(context, snapshot, findings)
    blocked = any(found.blocks for found in findings)
    already_shown = [found.identity for found in work.shown]
    fresh = [found for found in findings if found.blocks or found.identity not in already_shown]
    cautions: list[str] = []
    if not blocked:
        if agent := trial.plan.selection.agent:
            cautions += subagent.cautions(context, snapshot, work.fact("job"), agent, reach)
        cautions += _scope_cautions(context, snapshot, reach)

    blocks: list[Block] = []
    is_news = work.announced is None or work.announced.ids != trial.setup.ids
    if is_news and not blocked and not describe(approach).has_subagent:
        blocks += _what_changes(context, snapshot, work, trial.setup)
        work = work._replace(announced=trial.setup)
    blocks += [*finding_blocks(context, fresh), Gap(), *(Line(text, "warn") for text in cautions), Gap()]

    step = Step(
        blocks,
        {
            "chosen": approach,
            "changes": [] if blocked else comparison.changes_data(before, trial.setup),
            "command": None if blocked else view.command_data(context, snapshot, trial.plan),
            "settings": None if blocked else view.settings_data(trial.plan),
            "findings": findings_data(context, [*work.evidence, *findings]),
            "notes": cautions,
        },
        {"plan-state": "to-save" if trial.plan.changes else "ready"},
        work._replace(plan=trial.plan, diagnosis=trial.diagnosis, offered=()).offering(
            "remedies", view.named_choices("setup.remedies", _remedies(work, trial.diagnosis))
        ),
    )
    if blocked:
        step.facts["plan-state"] = "blocked"
    return step._replace(is_outdated=_flag_has_changed(context, assessed))


def save(context: Context, work: Work) -> Step | Proposal[Step]:
    changes = required(work.plan, "plan").changes
    return propose(context, required(work.snapshot, "plan"), changes)


def snippet(context: Context, work: Work) -> Step:
    """For someone who would rather edit the file themselves."""
    return Step(list(view.snippet_blocks(context, required(work.plan, "plan"))))


def _scope_cautions(context: Context, snapshot: Snapshot, reach: Reach) -> Iterator[str]:
    """Where "this project" does not mean what it seems to."""
    if reach not in ("project", "local"):
        return
    short = context.machine.short
    if snapshot.cwd == context.machine.home:
        is_the_users_file = snapshot.targets[reach] == snapshot.targets["user"]
        yield t("setup.home-is-user" if is_the_users_file else "setup.home-only")
    elif reach == "project" and snapshot.cwd != snapshot.project_root:
        yield t("setup.subfolder-only", folder=short(snapshot.cwd), root=short(snapshot.project_root))


def _remedies(work: Work, diagnosis: Diagnosis) -> list[str]:
    """What to offer for a blocked plan. Enter takes the first, so a fix that was just declined goes last."""
    can_fix = diagnosis.is_repairable
    was_declined = work.facts.get("remedy") == "fix" and work.facts.get("consent") == "declined"
    remedies = []
    if diagnosis.opt_in_helps:
        remedies.append("opt-in")  # Before the fix, which would give up a privacy setting.
    if can_fix and not was_declined:
        remedies.append("fix")
    is_about_approach = any(not found.kind.general for found in diagnosis.blockers)
    if is_about_approach and diagnosis.approach != "model" and "obstacle" in work.facts:
        remedies.append("alternative")
    remedies.append("stop")
    if can_fix and was_declined:
        remedies.append("fix")
    return remedies


def _what_changes(context: Context, snapshot: Snapshot, work: Work, setup: Setup) -> list[Block]:
    """For a choice that no result screen has shown."""
    before = required(work.before, "plan")
    pair = AdvisedPair(setup.main, setup.advisor) if setup.advisor else Offers(snapshot).default_pair()
    screen = comparison.Screen(before, Figures.of(context, work, snapshot, pair))
    blocks = screen.changes(setup, is_final=True)
    if work.announced is None:
        if work.facts.get("approach") == "advisor":
            blocks.append(Line(comparison.how_it_works("advisor", setup), "note"))
        blocks += [*screen.evidence(setup), Gap()]
    elif work.facts.get("approach") == "advisor":
        blocks += screen.figures.chosen_pair_blocks()
    return blocks


def _flag_has_changed(context: Context, work: Work) -> bool:
    """A script does not wait for Claude Code to renew its feature flags, so it looks before it commits."""
    was_about_advisor = work.facts.get("task") == "hard-decisions" or work.facts.get("approach") == "advisor"
    if context.interactive or context.has_written or not was_about_advisor or work.snapshot is None:
        return False
    return context.examiner.close_and_compare_flag(work.snapshot)
