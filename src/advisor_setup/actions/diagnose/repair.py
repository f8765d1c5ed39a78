"""Turns findings into edits, or into a choice where no edit is right for everyone."""

from collections.abc import Sequence

from advisor_setup.blocks import Block, Choice, Copyable, Gap, Heading, Line
from advisor_setup.errors import Problem
from advisor_setup.knowledge.findings import wording_of
from advisor_setup.knowledge.text import explain, t
from advisor_setup.rules.config.changes import Change
from advisor_setup.rules.diagnosis.findings import Finding, Repair
from advisor_setup.rules.diagnosis.gate import opt_in
from advisor_setup.rules.diagnosis.verdict import Diagnosis
from advisor_setup.rules.shells import unset_variable
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.diagnosis.view import place
from advisor_setup.workbench.edit.propose import propose
from advisor_setup.workbench.flow.work import Step, Work, required, yes_no
from advisor_setup.workbench.results import Proposal


def repair(context: Context, work: Work) -> Step | Proposal[Step]:
    """The next fix that has not been offered. Without a person to ask, all the safe ones at once."""
    diagnosis = required(work.diagnosis, "attached")
    findings = {found.repair: found for found in diagnosis.blockers if found.repair}
    pending = [fix for fix in findings if fix not in work.offered]
    batch = pending[:1] if context.interactive else [fix for fix in pending if fix.safe]
    left_out = [] if context.interactive else _why_left_out(pending)
    progress = Step(
        facts={"more-repairs": yes_no(context.interactive and len(pending) > 1)},
        work=work._replace(offered=[*work.offered, *batch]),
    )
    if not batch:
        return progress._replace(blocks=left_out)
    changes = [change for fix in batch for change in fix.changes]
    safe = all(fix.safe for fix in batch)
    outcome = _offer(context, diagnosis, changes, in_person=not safe)
    if not isinstance(outcome, Proposal):
        return progress._replace(blocks=[*left_out, *outcome.blocks], data=outcome.data)
    reminder: list[Block] = []
    if context.interactive and len(diagnosis.findings) > 1:
        # The finding may have scrolled away, and with it what the fix gives up.
        found = findings[batch[0]]
        number = len(findings) - len(pending) + 1
        reminder.append(
            Heading(t("troubleshoot.fix", number=number, total=len(findings), key=found.key or found.id))
        )
        if not safe:
            reminder.append(Line(wording_of(found, context.machine.shell).fix))
    blocks = [*left_out, *reminder, *outcome.preview.blocks]
    return outcome._replace(preview=progress._replace(blocks=blocks, data=outcome.preview.data))


def _why_left_out(fixes: Sequence[Repair]) -> list[Block]:
    """Tells a script which fixes need an answer at the prompt."""
    keys = [f"`{change.keys[-1]}`" for fix in fixes if not fix.safe for change in fix.changes]
    if not keys:
        return []
    return [Gap(), Line(t("troubleshoot.needs-a-person", keys=", ".join(dict.fromkeys(keys))), "note")]


def offer_outcomes(context: Context, work: Work) -> Step:
    """The menu for an advisor that is off by someone's decision. What we recommend comes first."""
    diagnosis = required(work.diagnosis, "attached")
    privacy = _privacy_findings(diagnosis)
    retired = any(found.kind.obstacle == "retired" for found in diagnosis.blockers)
    can_opt_in = diagnosis.opt_in_helps
    choices = []
    if retired or not (can_opt_in or privacy):
        choices.append(_outcome("other", "other-recommended"))
    if can_opt_in:
        choices.append(_outcome("yes", _opt_in_wording(retired=retired, private=bool(privacy))))
    if privacy and not retired:
        choices.append(_outcome("telemetry", "telemetry"))
    if not any(choice.id == "other" for choice in choices):
        choices.append(_outcome("other", "other"))
    choices.append(_outcome("no", "no"))
    blocks: list[Block] = []
    if not context.interactive and "opt-in" not in work.ahead:
        # With nobody to ask, the menu is shown as a list of what a person could choose.
        blocks += [Gap(), Line(t("troubleshoot.outcomes.heading"))]
        blocks += [Line(f"{choice.label} ({choice.hint})", "note", 2) for choice in choices[:-1]]
    return Step(blocks, work=work.offering("outcomes", choices))


def _opt_in_wording(*, retired: bool, private: bool) -> str:
    if retired:
        return "opt-in-retired"
    return "opt-in-private" if private else "opt-in"


def _outcome(answer: str, wording: str) -> Choice:
    return Choice(
        answer, t(f"troubleshoot.outcomes.{wording}.label"), t(f"troubleshoot.outcomes.{wording}.hint")
    )


def _privacy_findings(diagnosis: Diagnosis) -> list[Finding]:
    """The privacy variables that keep the advisor off, if the user is free to remove them all."""
    findings = [found for found in diagnosis.blockers if found.id == "feature-flags-disabled"]
    return [] if any(found.is_managed for found in findings) else findings


def explain_removal(context: Context, work: Work) -> Step:
    """The commands that remove the shell's variables that keep the advisor off. We never edit a profile."""
    blocks: list[Block] = []
    for found in required(work.diagnosis, "attached").blockers:
        if found.key and found.kind.gate and found.source and found.source.scope == "shell":
            text = t("troubleshoot.remove", key=found.key, place=place(context, found.source))
            blocks += [Gap(), Line(text), Copyable(unset_variable(found.key, context.machine.shell))]
    return Step(blocks)


def save_opt_in(context: Context, work: Work) -> Step | Proposal[Step]:
    diagnosis = required(work.diagnosis, "attached")
    change = opt_in(diagnosis.snapshot)
    return _offer(context, diagnosis, [change], in_person=False) if change else Step()


def _offer(
    context: Context, diagnosis: Diagnosis, changes: Sequence[Change], *, in_person: bool
) -> Step | Proposal[Step]:
    try:
        return propose(context, diagnosis.snapshot, changes, in_person=in_person)
    except Problem as problem:
        # One file that cannot be edited should not end the repair of the others.
        return Step([Gap(), Line(explain(problem), "warn")])
