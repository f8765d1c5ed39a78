"""The end of the walkthrough: the exact command or settings, checked before they are shown."""

from collections.abc import Iterator

from advisor_setup.actions.setup import choices, comparison, subagent, view
from advisor_setup.actions.setup.trial import try_plan
from advisor_setup.blocks import Block, Gap, Line
from advisor_setup.knowledge.text import t
from advisor_setup.rules.approach import APPROACHES, Approach
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import EDITABLE_SCOPES
from advisor_setup.rules.diagnosis.findings import Finding
from advisor_setup.rules.diagnosis.verdict import Diagnosis
from advisor_setup.rules.plan import REACHES, Plan, Reach, Setup
from advisor_setup.rules.usage import worth
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.cost.history import finished_history
from advisor_setup.workbench.diagnosis.view import finding_blocks, findings_data, verdict_line
from advisor_setup.workbench.edit.propose import propose
from advisor_setup.workbench.flow.work import Step, Work, required
from advisor_setup.workbench.results import Proposal


def plan(context: Context, work: Work) -> Step:
    """Shows what the user must know of the plan, and says whether it is ready, to be saved, or blocked."""
    snapshot = context.examiner.from_client()
    approach = work.choice("approach", APPROACHES)
    choices.refuse_unasked(work, *choices.MODEL_ANSWERS)
    before = work.before or choices.present_setup(context, snapshot)
    work = work._replace(snapshot=snapshot, before=before)
    # A team's flow may skip `scope` for a short task, where there is nothing to save.
    is_unasked = approach == "none" and "scope" not in work.facts
    reach: Reach = "launch" if is_unasked else work.choice("scope", REACHES)
    trial = try_plan(context, snapshot, work, reach)

    findings = [*trial.overrides, *_relevant(trial.diagnosis, work), *context.examiner.notes]
    blocked = any(found.blocks for found in findings)
    already_shown = [found.identity for found in work.shown]
    fresh = [found for found in findings if found.blocks or found.identity not in already_shown]
    cautions = [] if blocked else [*trial.cautions, *_scope_cautions(context, snapshot, reach)]

    blocks: list[Block] = []
    is_news = work.announced is None or work.announced.ids != trial.setup.ids
    if is_news and not blocked and approach != "subagent":
        blocks += _what_changes(context, snapshot, work, trial.setup)
        work = work._replace(announced=trial.setup)
    blocks += [*finding_blocks(context, fresh), Gap(), *(Line(text, "warn") for text in cautions), Gap()]

    step = Step(
        blocks,
        {
            "chosen": approach,
            "changes": [] if blocked else comparison.changes_data(before, trial.setup),
            "command": None if blocked else view.command_data(context, trial.plan),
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
    return step


def save(context: Context, work: Work) -> Step | Proposal[Step]:
    changes = required(work.plan, "plan").changes
    return propose(context, required(work.snapshot, "plan"), changes)


def present(context: Context, work: Work) -> Step:
    """The command, after one more check of what was really saved."""
    chosen, diagnosis = required(work.plan, "plan"), required(work.diagnosis, "plan")
    approach = work.choice("approach", APPROACHES)
    blocks: list[Block] = [Gap()]
    if approach == "advisor":
        if chosen.changes:
            diagnosis = context.examiner.diagnose(context.examiner.from_client(chosen.argv or ()))
        if diagnosis.verdict == "off":
            blocks += [verdict_line(diagnosis), *finding_blocks(context, diagnosis.blockers), Gap()]
            findings = findings_data(context, diagnosis.findings)
            return Step(blocks, {"command": None, "findings": findings}, {"plan-state": "blocked"})
        # With no Claude Code at all, the first screen has said so.
        if diagnosis.verdict == "on" and diagnosis.snapshot.programs:
            blocks.append(Line(t("setup.predicted" if diagnosis.silence else "setup.confirmed"), "good"))
    blocks += _confirm_effort(context, work)
    blocks += view.command_blocks(context, chosen)
    blocks += _how_to_use(work, approach, chosen)
    work = work._replace(argv=chosen.argv or (), clipboard=view.command_data(context, chosen)["text"])
    return Step(blocks, facts={"plan-state": "ready"}, work=work)


def snippet(context: Context, work: Work) -> Step:
    """For someone who would rather edit the file themselves."""
    return Step(list(view.snippet_blocks(context, required(work.plan, "plan"))))


def _relevant(diagnosis: Diagnosis, work: Work) -> Iterator[Finding]:
    """Someone who wants no advisor is not told what keeps it off, but is told if it stays on."""
    if work.facts.get("approach") == "advisor":
        yield from diagnosis.findings
        return
    for found in diagnosis.findings:
        if found.id == "settings-file-dropped":
            yield found._replace(severity="warning")
        elif found.kind.general:
            yield found
    is_added_to_advisor = work.facts.get("wanted") == "subagent"
    if not is_added_to_advisor:
        yield from diagnosis.lingering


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
    can_fix = any(found.repair for found in diagnosis.blockers)
    was_declined = work.facts.get("remedy") == "fix" and work.facts.get("consent") == "declined"
    remedies = []
    if diagnosis.opt_in_helps:
        remedies.append("opt-in")  # Before the fix, which would give up a privacy setting.
    if can_fix and not was_declined:
        remedies.append("fix")
    if work.facts.get("approach") == "advisor" and "obstacle" in work.facts:
        remedies.append("alternative")
    remedies.append("stop")
    if can_fix and was_declined:
        remedies.append("fix")
    return remedies


def _what_changes(context: Context, snapshot: Snapshot, work: Work, setup: Setup) -> list[Block]:
    """For a choice that differs from the one on the result screen."""
    history = finished_history(context, work.costs, snapshot, needed=False)
    forecast = None
    if setup.advisor and work.facts.get("approach") == "advisor":
        forecast = worth.forecast(history, setup.main.shown_id, setup.advisor.shown_id)
    before = required(work.before, "plan")
    screen = comparison.Screen(before, history, forecast, choices.is_subscriber(snapshot, work))
    return [*screen.changes(setup, is_final=True), *screen.pair_cost(setup)]


def _confirm_effort(context: Context, work: Work) -> Iterator[Line]:
    """Claude Code's own word on a chosen effort. The plan has already warned if it would give another."""
    wanted, planned = choices.chosen_effort(work), work.announced
    if wanted is None or planned is None or planned.effort != wanted:
        return
    snapshot = context.examiner.from_client()
    if not snapshot.judge:
        return
    actual: str | None = wanted
    if work.facts.get("scope") in EDITABLE_SCOPES:
        actual = context.examiner.effort(snapshot, planned.main.typed)
    if actual == wanted:
        yield Line(t("setup.effort-confirmed", main=planned.main.name, effort=wanted), "good")
    else:
        yield Line(view.effort_not_given(planned.main, wanted, actual), "warn")


def _how_to_use(work: Work, approach: Approach, chosen: Plan) -> Iterator[Block]:
    """What the user must still know for the choice to take effect."""
    if approach == "subagent":
        if chosen.argv:
            job = work.fact("job")
            yield from view.call_blocks(job, subagent.agent_for(required(work.snapshot, "plan"), job))
    elif chosen.typed:
        yield Line(t("setup.typed-is-saved"), "quiet")
        if approach == "advisor":
            yield Line(t("setup.typed-advisor-stays"), "quiet")
    elif work.before and work.announced and work.before.ids["main-model"] != work.announced.ids["main-model"]:
        yield Line(t("setup.continue-keeps-model", name=work.announced.main.typed), "quiet")
    yield Gap()
