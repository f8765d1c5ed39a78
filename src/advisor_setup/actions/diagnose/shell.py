"""Offers to ask the user's shell what `claude` means. That runs their profiles, so `--yes` is not enough."""

from collections.abc import Sequence

from advisor_setup.blocks import Block, Gap, Line
from advisor_setup.knowledge.text import t
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.flow.work import Step, Work
from advisor_setup.workbench.results import Proposal


def offer_at_the_start(context: Context, line: Sequence[str]) -> Proposal[Step] | None:
    """None unless the shell could settle something that matters."""
    if not _can_offer(context) or not context.files.take(line).launch.unconfirmed:
        return None
    from advisor_setup.rules.diagnosis.unconfirmed import shell_can_settle
    from advisor_setup.rules.diagnosis.verdict import diagnose
    from advisor_setup.workbench.diagnosis.view import finding_blocks

    findings = list(filter(shell_can_settle, diagnose(context.examiner.from_cache(line)).findings))
    if not findings:
        return None
    return _offer(context, list(finding_blocks(context, findings[:1], without_fix=[findings[0].id])))


def offer_as_last_resort(context: Context, work: Work) -> Step | Proposal[Step]:
    """For when all looks right, and yet the last session in a terminal had no advisor."""
    findings = work.diagnosis.findings if work.diagnosis else ()
    is_unexplained = any(found.id == "last-session-without" and not found.variant for found in findings)
    if not is_unexplained or not _can_offer(context):
        return Step(facts={"shell-asked": "no"})
    return _offer(context, [Line(t("shell.no-cause"))])


def _can_offer(context: Context) -> bool:
    return context.interactive and context.can_ask_shell and context.files.shell_answer == "not-asked"


def _offer(context: Context, why: Sequence[Block]) -> Proposal[Step]:
    def perform() -> Step:
        context.ask_shell()
        return Step(facts={"shell-asked": "yes"})

    preview = Step([*why, Gap(), Line(t("shell.runs-profile")), Gap()], facts={"shell-asked": "no"})
    return Proposal(preview, t("shell.question"), perform, in_person=True)
