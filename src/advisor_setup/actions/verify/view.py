"""A verdict as people, scripts and flows get it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from advisor_setup.actions.base import Result
from advisor_setup.actions.verify.data import Cause, Caution, VerifyData
from advisor_setup.actions.verify.wording import (
    ID_LENGTH,
    NOTHING,
    call_cost,
    call_data,
    model_name,
    moment,
    skipped_blocks,
)
from advisor_setup.blocks import Block, Gap, Heading, Line, Table, Tone
from advisor_setup.claude.transcripts.follow import Sighting
from advisor_setup.errors import Exit
from advisor_setup.knowledge.text import find, number, t
from advisor_setup.rules.usage.verdict import Consultation, Judgement, Verdict

MAX_ROWS = 6

# Verdict: its tone, and the page that explains it.
_VERDICTS: dict[Verdict, tuple[Tone, str]] = {
    "reviewed": ("good", "verify-consultation"),
    "declined": ("warn", "advisor-declined"),
    "unavailable": ("bad", "advisor-unavailable"),
    "no-result": ("warn", "slow-or-stalled"),
    "request-failed": ("bad", "no-advising"),
    "dropped": ("bad", "gateway-rejects-tool"),
    "not-called": ("warn", "force-or-cap-calls"),
    "not-attached": ("bad", "no-advising"),
    "no-session": ("unknown", "verify-consultation"),
    "unknown": ("unknown", "verify-consultation"),
    "stopped": ("unknown", "verify-consultation"),
}
_CAUSE_PAGES: dict[Cause | None, str] = {
    "rejects-tool": "gateway-rejects-tool",
    "rejects-header": "gateway-rejects-beta-header",
    "pair": "pair-refused",
    "client-tool": "gateway-drops-tool",
}


def verdict_result(
    sighting: Sighting,
    *,
    headline: str | None = None,
    notes: Sequence[Block] = (),
    cause: Cause | None = None,
    advice: bool = False,
    next_step: bool = True,
) -> Result[VerifyData]:
    """`cause` is why the advisor was refused, if known from elsewhere. A flow gives its own next step."""
    judgement, session = sighting
    verdict, calls = judgement.verdict, judgement.consultations
    cause = cause or _cause(judgement)
    tone, page = _VERDICTS[verdict]
    skipped = session.skipped if session else Counter()
    warnings = list(_warnings(judgement))
    wording = cause if (verdict, cause) == ("not-called", "client-tool") else verdict
    headline = headline or t(f"verify.verdicts.{wording}", advisor=model_name(judgement.advisor))
    blocks: list[Block] = [Line(headline, tone)]
    if session:
        blocks.append(Line(_session_line(session.id, judgement), "quiet", 2))
    shown = _shown(judgement)
    blocks += [Gap(), *_table(shown, len(calls)), Gap(), *_explanations(judgement, shown)]
    if session and not advice and any(call.advice for call in calls):
        blocks.append(Line(t("verify.remarks.readable", id=session.id[:ID_LENGTH]), "note"))
    blocks += [Line(t(f"verify.causes.{cause}"), "note")] if cause else []
    blocks += [*(Line(t(f"verify.warnings.{name}"), "warn") for name in warnings), *notes]
    blocks += [*skipped_blocks(skipped), *(_advice(calls) if advice else ())]
    if next_step:
        step = t(f"verify.next.{cause if cause and not calls else verdict}")
        more = t("common.read-more", page=_CAUSE_PAGES.get(cause, page))
        blocks += [Gap(), Line(step), Line(more, "quiet")]
    data: VerifyData = {
        "verdict": verdict,
        "session": {"id": session.id, "path": str(session.path)} if session else None,
        "advisor_model": judgement.advisor,
        "cause": cause,
        "warnings": warnings,
        "consultations": [
            {**call_data(c), "advice": c.advice or None} if advice else call_data(c) for c in calls
        ],
        "skipped": skipped,
    }
    exit_code = {"reviewed": Exit.OK, "unknown": Exit.UNKNOWN, "stopped": Exit.UNKNOWN}.get(verdict, Exit.NO)
    return Result(blocks, data, exit_code)


def explain_code(code: str) -> str:
    return t("verify.code", code=code, meaning=find(f"verify.codes.{code}") or t("verify.new-code"))


def _cause(judgement: Judgement) -> Cause | None:
    if judgement.failure and judgement.failure.refusal:
        return judgement.failure.refusal
    return "client-tool" if judgement.client_tool and not judgement.consultations else None


def _warnings(judgement: Judgement) -> Iterator[Caution]:
    if judgement.drop and judgement.verdict != "dropped":
        yield "dropped"
    if judgement.failure and judgement.verdict != "request-failed":
        yield "request-failed"
    if judgement.turned_off:
        yield "turned-off"


def _session_line(session: str, judgement: Judgement) -> str:
    return t("verify.session", id=session[:ID_LENGTH], when=moment(judgement.time))


def _shown(judgement: Judgement) -> Sequence[Consultation]:
    """The latest calls, so that the verdict stays on the screen, and always the one that proves it."""
    proof = [call for call in judgement.consultations if call.outcome == judgement.verdict][-1:]
    latest = judgement.consultations[-MAX_ROWS:]
    return latest if set(proof) <= set(latest) else [*proof, *latest[1:]]


def _table(calls: Sequence[Consultation], total: int) -> Iterator[Block]:
    if not calls:
        return
    rows = [
        (
            moment(call.time, "%H:%M"),
            model_name(call.model) + "*" * call.subagent,
            (call.error_code or "").replace("_", " ") or t(f"verify.outcomes.{call.outcome}"),
            NOTHING if call.wait is None else t("verify.seconds", seconds=number(call.wait, 1)),
            number(sum(call.tokens)) if call.tokens else NOTHING,
            call_cost(call),
        )
        for call in calls
    ]
    names = ("time", "advisor", "outcome", "wait", "tokens", "cost")
    yield Table([t(f"verify.columns.{name}") for name in names], rows, numeric=(3, 4, 5))
    if any(call.subagent for call in calls):
        yield Line(t("verify.by-subagent"), "quiet")
    if total > len(calls):
        yield Line(t("verify.earlier", shown=len(calls), count=total), "quiet")


def _explanations(judgement: Judgement, calls: Sequence[Consultation]) -> Iterator[Block]:
    for code in dict.fromkeys(call.error_code for call in calls if call.error_code):
        yield Line(explain_code(code), "note")
    for remark in dict.fromkeys(call.remark for call in calls if call.remark):
        yield Line(t(f"verify.remarks.{remark}"), "note")
    if any(call.unpriced for call in calls):
        yield Line(t("verify.remarks.unpriced"), "note")
    if judgement.failure and judgement.failure.status:
        yield Line(t("verify.remarks.status", status=judgement.failure.status), "note")


def _advice(calls: Sequence[Consultation]) -> Iterator[Block]:
    for call in calls:
        if call.advice:
            yield Heading(t("verify.advice", advisor=model_name(call.model), when=moment(call.time, "%H:%M")))
            yield Line(call.advice, indent=2)
