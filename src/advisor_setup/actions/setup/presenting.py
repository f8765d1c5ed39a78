"""The end of the walkthrough: whether the choice works, how to start it, and how to use it."""

from collections.abc import Iterator

from advisor_setup.actions.setup import handover, view
from advisor_setup.actions.setup.trial import findings_of, is_bent
from advisor_setup.actions.setup.workplace import Workplace, that_matter, workplace_of
from advisor_setup.blocks import Block, Copyable, Gap, Line
from advisor_setup.knowledge.text import t
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.verdict import Diagnosis
from advisor_setup.rules.plan import Plan, command_for
from advisor_setup.rules.shells import may_be_mangled
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.diagnosis.roles import will_run
from advisor_setup.workbench.diagnosis.view import finding_blocks, findings_data, verdict_line
from advisor_setup.workbench.flow.work import Step, Work, required


def present(context: Context, work: Work) -> Step:
    """The command, after one more check of what was really saved."""
    plan, diagnosis = required(work.plan, "plan"), required(work.diagnosis, "plan")
    snapshot = diagnosis.snapshot
    if plan.changes:
        saved = context.examiner.from_client(plan.argv or ()).intending(snapshot.intent)
        diagnosis = context.examiner.diagnose(saved, diagnosis.approach)
    findings = that_matter(context, snapshot, findings_of(diagnosis))
    if blockers := [found for found in findings if found.blocks]:
        blocks: list[Block] = [Gap(), verdict_line(diagnosis), *finding_blocks(context, blockers), Gap()]
        listed = findings_data(context, findings)
        return Step(blocks, {"command": None, "findings": listed}, {"plan-state": "blocked"})

    workplace = workplace_of(context, snapshot)
    blocks = [
        Gap(),
        *_what_will_run(plan, diagnosis),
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
    """It names the model even if that is saved, so that no project's setting can keep Opus from planning."""
    argv = command_for(required(work.plan, "plan").selection)
    return handover.launch(context, work._replace(argv=[*argv, "--permission-mode", "plan"]))


def _what_will_run(plan: Plan, diagnosis: Diagnosis) -> Iterator[Line]:
    """A tick only if all of the choice holds. A finding has already named any doubt."""
    models = will_run(diagnosis)
    if models is None or not diagnosis.snapshot.programs:
        return
    if is_bent(diagnosis):
        yield Line(t("setup.not-as-chosen", models=models), "warn")
    elif all(found.certain for found in diagnosis.findings) and not plan.only_asks_for_agent:
        claim = t("setup.advisor-will-be-on") if diagnosis.approach == "advisor" else models
        yield Line(t("setup.predicted" if diagnosis.silence else "setup.confirmed", claim=claim), "good")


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
    if selection.main and selection.main.is_opusplan:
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
