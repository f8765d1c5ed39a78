"""Which models answered in the last session, for `troubleshoot`."""

from advisor_setup.actions.verify.models import ModelReport, account_blocks
from advisor_setup.blocks import Block, Gap, Line
from advisor_setup.knowledge.findings import surface_name
from advisor_setup.knowledge.text import moment, t
from advisor_setup.rules.diagnosis.sessions import TERMINAL
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.flow.work import Step, Work, required
from advisor_setup.workbench.sessions.answers import answered_blocks


def recall(context: Context, work: Work) -> Step:
    """It says nothing where the diagnosis has found the cause already."""
    diagnosis = required(work.diagnosis, "attached")
    session = diagnosis.session
    has_record = session is not None and bool(session.replies or session.failure)
    if (
        not session
        or not has_record
        or diagnosis.approach == "advisor"
        or work.facts.get("standing") == "off"
    ):
        return Step(facts={"last-answers": "no-session"})

    report = ModelReport.of(diagnosis.approach, diagnosis.snapshot, [session])
    verdict = report.judgment.verdict
    if session.stale or verdict == "unknown" or report.judgment.reason == "only-built-in":
        # There is nothing to hold it against, but the models that answered are still worth seeing.
        blocks: list[Block] = list(answered_blocks(session.replies, diagnosis.snapshot.catalog))
        if blocks:
            heading = t(
                "troubleshoot.answers.earlier" if session.stale else "troubleshoot.answers.last",
                when=moment(session.time),
            )
            blocks = [Line(heading), *blocks, Gap()]
        return Step(blocks, facts={"last-answers": "unknown"})
    heading = t("troubleshoot.answers.own" if session.own else "troubleshoot.answers.judged")
    blocks = [Line(heading), *account_blocks(context, report), Gap()]
    if report.judgment.reason in ("this-session", "stepped-down") and session.entrypoint not in TERMINAL:
        blocks += [Line(t("troubleshoot.answers.elsewhere", surface=surface_name(session.entrypoint))), Gap()]
    return Step(blocks, facts={"last-answers": verdict})
