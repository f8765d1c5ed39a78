"""The evidence that `troubleshoot` starts from."""

from advisor_setup.actions.base import Context, Facts, Result, yes_no
from advisor_setup.actions.examine import Examiner
from advisor_setup.actions.repair import opt_in_helps
from advisor_setup.actions.report import (
    diagnosis_blocks,
    diagnosis_data,
    finding_blocks,
    reset_text,
    verdict_line,
)
from advisor_setup.blocks import Block, Gap, Line
from advisor_setup.knowledge.text import t
from advisor_setup.rules.diagnosis import Diagnosis

# Specific first: the last is also a word of the message around the others.
ERROR_CODES = (
    "too_many_requests",
    "overloaded",
    "prompt_too_long",
    "execution_time_exceeded",
    "model_not_found",
    "max_uses_exceeded",
    "unavailable",
)


def classify(context: Context, facts: Facts) -> Result:
    """Which page a pasted error or description is about. The text is used once, and never shown."""
    text = facts.get("text", "")
    if not text.strip():
        return Result(facts={"topic": "none"})
    from advisor_setup.knowledge.pages import load_page
    from advisor_setup.knowledge.search import search

    topic = next(iter(search(text)), None)
    code = next((code for code in ERROR_CODES if code in text), "")
    said = (
        t("troubleshoot.sounds-like", title=load_page(topic).title) if topic else t("troubleshoot.no-match")
    )
    found = {"text": "", "topic": topic or "none", "error-code": code}
    return Result([Line(said, "note"), Gap()], {"topic": topic}, found)


def summarise_page(context: Context, facts: Facts) -> Result:
    from advisor_setup.knowledge.pages import load_page, page_ids

    if facts.get("topic") not in page_ids():
        return Result()
    page = load_page(facts["topic"])
    return Result([Line(page.summary), Line(t("common.read-more", page=page.id), "quiet"), Gap()])


def explain_code(context: Context, facts: Facts) -> Result:
    from advisor_setup.actions import verify_report

    code = facts.get("error-code") or facts.get("code", "").replace("-", "_")
    code = code if code in ERROR_CODES else "unavailable"
    return Result([Gap(), Line(verify_report.explain_code(code), "warn")], {"error_code": code})


def diagnose(context: Context, facts: Facts) -> Result:
    examiner, diagnosis = _examine(context, facts)
    examiner.start_refresh()
    blocks = [Gap(), *diagnosis_blocks(context, diagnosis), Gap()]
    return Result(blocks, diagnosis_data(context, diagnosis), {**_facts(examiner, diagnosis), "offered": ()})


def recheck(context: Context, facts: Facts) -> Result:
    """After an edit: only what has changed since the last look."""
    before: Diagnosis = facts["diagnosis"]
    examiner, diagnosis = _examine(context, facts)
    known = {(found.id, found.key, found.source and found.source.path) for found in before.findings}
    fresh = [
        each
        for each in diagnosis.findings
        if (each.id, each.key, each.source and each.source.path) not in known
    ]
    blocks: list[Block] = [Gap(), verdict_line(diagnosis), *finding_blocks(context, fresh), Gap()]
    if diagnosis.verdict != "off" and (reset := reset_text(before.blockers)):
        blocks += [Line(reset), Gap()]
    return Result(blocks, diagnosis_data(context, diagnosis), _facts(examiner, diagnosis))


def await_flags(context: Context, facts: Facts) -> Result:
    """The first answer came from the client's cached flags. Have the fresh ones changed it?"""
    examiner: Examiner = facts["examiner"]
    examiner.await_refresh()
    return Result(
        facts={"flag-changed": yes_no(examiner.snapshot().flag != facts["diagnosis"].snapshot.flag)}
    )


def _examine(context: Context, facts: Facts) -> tuple[Examiner, Diagnosis]:
    line = [facts["launch-line"]] if facts.get("launch-line") else facts.get("argv") or ()
    earlier: Examiner | None = facts.get("examiner")
    examiner = earlier or Examiner(context, line)
    return examiner, examiner.diagnose(examiner.snapshot(line) if earlier else examiner.first)


def _facts(examiner: Examiner, diagnosis: Diagnosis) -> Facts:
    causes = {found.id for found in diagnosis.blockers}
    snapshot = diagnosis.snapshot
    return {
        "examiner": examiner,
        "diagnosis": diagnosis,
        # All of a pasted line that may ever be run.
        "argv": ["claude", *(f"{name}={value}" for name, value in snapshot.launch.models.items())],
        "attached": diagnosis.verdict,
        "advisor-chosen": yes_no(causes != {"no-advisor-configured"}),
        "line-given": yes_no(snapshot.launch.words),
        "repairable": yes_no(any(found.repair for found in diagnosis.blockers)),
        "opt-in-helps": yes_no(opt_in_helps(diagnosis)),
        "detected-route": "gateway" if snapshot.gateway else "direct",
    }
