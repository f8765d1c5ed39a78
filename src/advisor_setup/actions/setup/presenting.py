"""The end of the walkthrough: whether the choice works, how to start it, and how to use it."""

from collections.abc import Iterator

from advisor_setup.actions.setup import handover, view
from advisor_setup.actions.setup.workplace import Workplace, workplace_of
from advisor_setup.blocks import Block, Copyable, Gap, Line
from advisor_setup.knowledge.text import t
from advisor_setup.rules.approach import APPROACHES
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.plan import Plan, is_opusplan
from advisor_setup.rules.shells import may_be_mangled
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.diagnosis.view import finding_blocks, findings_data, verdict_line
from advisor_setup.workbench.flow.work import Step, Work, required


def present(context: Context, work: Work) -> Step:
    """The command, after one more check of what was really saved."""
    plan, diagnosis = required(work.plan, "plan"), required(work.diagnosis, "plan")
    snapshot = diagnosis.snapshot
    approach = work.choice("approach", APPROACHES)
    blocks: list[Block] = [Gap()]
    if approach == "advisor":
        if plan.changes:
            diagnosis = context.examiner.diagnose(context.examiner.from_client(plan.argv or ()))
        if diagnosis.verdict == "off":
            blocks += [verdict_line(diagnosis), *finding_blocks(context, diagnosis.blockers), Gap()]
            findings = findings_data(context, diagnosis.findings)
            return Step(blocks, {"command": None, "findings": findings}, {"plan-state": "blocked"})
        # With no Claude Code at all, the first screen has said so.
        if diagnosis.verdict == "on" and diagnosis.snapshot.programs:
            blocks.append(Line(t("setup.predicted" if diagnosis.silence else "setup.confirmed"), "good"))

    workplace = workplace_of(context, snapshot)
    blocks += [
        *_how_to_start(context, snapshot, plan, workplace),
        *_how_to_use(context, work, workplace),
        Gap(),
    ]
    work = work._replace(argv=plan.argv or (), clipboard=view.command_data(context, snapshot, plan)["text"])
    step = Step(blocks, facts={"plan-state": "ready"}, work=work)
    if plan.selection.agent and plan.argv:
        step.facts["agent-name"] = plan.selection.agent.name
    return step


def launch_planning(context: Context, work: Work) -> Step:
    return handover.launch(context, work._replace(argv=[*work.argv, "--permission-mode", "plan"]))


def _how_to_start(context: Context, snapshot: Snapshot, plan: Plan, workplace: Workplace) -> Iterator[Block]:
    if not plan.argv:
        yield Line(t("setup.type-this"))
    elif workplace.kind == "terminal":
        yield Line(t("setup.run-this"))
    elif plan.has_options:
        yield Line(t("setup.workplace.needs-saving", name=workplace.name), "warn")
        yield Line(t("setup.workplace.in-a-terminal"))
    else:
        steps = [t(f"setup.workplace.start.{workplace.kind}", name=workplace.name)]
        if plan.selection.main:
            steps.append(t("setup.workplace.own-picker"))
        yield from (Line(" ".join(steps)), Gap())
        return
    yield Copyable(view.command_data(context, snapshot, plan)["text"])
    if may_be_mangled(plan.argv or (), context.machine.shell):
        yield from (Line(t("setup.needs-new-powershell"), "warn"), Gap())


def _how_to_use(context: Context, work: Work, workplace: Workplace) -> Iterator[Block]:
    """What the user must still know for the choice to take effect."""
    plan = required(work.plan, "plan")
    selection = plan.selection
    if selection.agent and plan.argv:
        job = work.fact("job")
        yield Line(t("setup.call-agent"))
        yield Copyable(t(f"setup.agents.{job}.call", name=selection.agent.name), prose=True)
        yield Line(t(f"setup.agents.{job}.limits"), "note")
    if selection.main and is_opusplan(selection.main):
        yield Line(t(f"setup.opusplan.enter.{'terminal' if workplace.kind == 'terminal' else 'elsewhere'}"))
        yield Line(t("setup.opusplan.long"), "note")
        if plan.has_options:
            yield Line(t("setup.opusplan.unsaved"), "note")
            return

    if plan.typed and selection.options:
        yield Line(t("setup.typed-is-saved"), "quiet")
        if selection.advisor:
            yield Line(t("setup.typed-advisor-stays"), "quiet")
    elif selection.main and workplace.kind == "terminal" and _may_continue_on_old_model(context, work):
        yield Line(t("setup.continue-keeps-model", name=selection.main.typed), "quiet")


def _may_continue_on_old_model(context: Context, work: Work) -> bool:
    if not work.before or not work.announced:
        return False
    has_changed = work.before.ids["main-model"] != work.announced.ids["main-model"]
    return has_changed and bool(context.locator.sessions())
