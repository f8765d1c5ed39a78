"""The evidence that `troubleshoot` starts from."""

from typing import TYPE_CHECKING, cast

from advisor_setup.actions.base import Context
from advisor_setup.actions.diagnose.view import (
    diagnosis_blocks,
    diagnosis_data,
    finding_blocks,
    reset_text,
    verdict_line,
)
from advisor_setup.actions.work import Step, Work, given, yes_no
from advisor_setup.blocks import Block, Gap, Line
from advisor_setup.knowledge.text import t
from advisor_setup.rules.config.sources import PASTED
from advisor_setup.rules.diagnosis.verdict import Diagnosis
from advisor_setup.rules.usage.outcomes import ERROR_CODES

if TYPE_CHECKING:
    from advisor_setup.actions.flows.data import FlowData


def classify(context: Context, work: Work) -> Step:
    """Which page a pasted error or description is about. The text is used once, and never shown."""
    context.examiner.begin()
    text = work.pasted
    if not text.strip():
        return Step(facts={"topic": "none"})
    from advisor_setup.knowledge.pages import load_page
    from advisor_setup.knowledge.search import search

    topic = next(iter(search(text)), None)
    code = next((code for code in ERROR_CODES if code in text), "")
    said = (
        t("troubleshoot.sounds-like", title=load_page(topic).title) if topic else t("troubleshoot.no-match")
    )
    blocks: list[Block] = [Line(said, "note"), Gap()]
    return Step(
        blocks, {"topic": topic}, {"topic": topic or "none", "error-code": code}, work._replace(pasted="")
    )


def summarise_page(context: Context, work: Work) -> Step:
    from advisor_setup.knowledge.pages import load_page, page_ids

    if work.facts.get("topic") not in page_ids():
        return Step()
    page = load_page(work.fact("topic"))
    return Step([Line(page.summary), Line(t("common.read-more", page=page.id), "quiet"), Gap()])


def explain_code(context: Context, work: Work) -> Step:
    from advisor_setup.actions.verify import view as verify_report

    named = work.facts.get("error-code") or work.facts.get("code", "").replace("-", "_")
    code = next((code for code in ERROR_CODES if code == named), ERROR_CODES[-1])
    return Step([Gap(), Line(verify_report.explain_code(code), "warn")], {"error_code": code})


def diagnose(context: Context, work: Work) -> Step:
    diagnosis = _examine(context, work)
    blocks = [Gap(), *diagnosis_blocks(context, diagnosis), Gap()]
    return _diagnosed(context, work._replace(offered=()), diagnosis, blocks)


def recheck(context: Context, work: Work) -> Step:
    """After an edit: only what has changed since the last look."""
    before, diagnosis = given(work.diagnosis, "attached"), _examine(context, work)
    known = {found.identity for found in before.findings}
    fresh = [found for found in diagnosis.findings if found.identity not in known]
    blocks: list[Block] = [Gap(), verdict_line(diagnosis), *finding_blocks(context, fresh), Gap()]
    if diagnosis.verdict != "off" and (reset := reset_text(before.blockers)):
        blocks += [Line(reset), Gap()]
    return _diagnosed(context, work, diagnosis, blocks)


def await_flags(context: Context, work: Work) -> Step:
    """The first answer came from the client's cached flags. Have the fresh ones changed it?"""
    before = given(work.diagnosis, "attached").snapshot.flag
    context.examiner.await_refresh()
    return Step(facts={"flag-changed": yes_no(context.examiner.look().flag != before)})


def _examine(context: Context, work: Work) -> Diagnosis:
    line = [pasted] if (pasted := work.facts.get("launch-line")) else work.argv
    return context.examiner.diagnose(context.examiner.snapshot(line))


def _diagnosed(context: Context, work: Work, diagnosis: Diagnosis, blocks: list[Block]) -> Step:
    snapshot = diagnosis.snapshot
    # All of a pasted line that may ever be run.
    argv = ["claude", *(f"{name}={value}" for name, value in snapshot.launch.models.items())]
    return Step(
        blocks,
        cast("FlowData", diagnosis_data(context, diagnosis)),
        {
            "attached": diagnosis.verdict,
            "advisor-chosen": yes_no({found.id for found in diagnosis.blockers} != {"no-advisor-configured"}),
            "line-given": yes_no(any(word.origin == PASTED for word in snapshot.launch.words)),
            "repairable": yes_no(any(found.repair for found in diagnosis.blockers)),
            "opt-in-helps": yes_no(diagnosis.opt_in_helps),
            "detected-route": "gateway" if snapshot.gateway else "direct",
        },
        work._replace(diagnosis=diagnosis, argv=argv),
    )
