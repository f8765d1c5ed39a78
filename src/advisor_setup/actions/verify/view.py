"""A verdict as people, scripts and flows get it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from advisor_setup.actions.base import Context, Result
from advisor_setup.actions.verify.data import Cause, Caution, VerifyData
from advisor_setup.actions.verify.sessions import priced
from advisor_setup.actions.verify.wording import (
    ID_LENGTH,
    NOTHING,
    call_cost,
    call_data,
    code_meaning,
    skipped_blocks,
)
from advisor_setup.blocks import Block, Gap, Heading, Line, Table, Tone
from advisor_setup.claude.transcripts.follow import Sighting
from advisor_setup.errors import Exit
from advisor_setup.knowledge.pages import load_page
from advisor_setup.knowledge.text import moment, number, t
from advisor_setup.rules.usage.prices import PriceList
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
    "route": "gateway-rejects-tool",
    "outranked": "pair-refused",
}
_CAUTION_PAGES = {
    "dropped": "gateway-rejects-tool",
    "request-failed": "no-advising",
    "call-failed": "advisor-unavailable",
}


def verdict_result(
    context: Context,
    sighting: Sighting,
    *,
    headline: str | None = None,
    notes: Sequence[Block] = (),
    cause: Cause | None = None,
    advice: bool = False,
    next_step: bool = True,
) -> Result[VerifyData]:
    """`cause` is why the advisor was refused, if known from elsewhere. A flow gives its own next step."""
    (judgement, session), prices = priced(context, sighting)
    verdict, calls = judgement.verdict, judgement.consultations
    cause, cautions, topic = (
        cause or cause_of(judgement),
        list(_cautions(judgement)),
        failure_topic(judgement),
    )
    # How it stands now comes first, whatever went well before.
    latest = (
        next((each for each in cautions if each != "turned-off"), None) if verdict == "reviewed" else None
    )
    wording = _wording(judgement, cause)
    tone, page = _VERDICTS[verdict]
    page = topic or _CAUSE_PAGES.get(cause) or (_CAUTION_PAGES[latest] if latest else page)
    words = (
        t(f"verify.latest.{latest}")
        if latest
        else t(f"verify.verdicts.{wording}", advisor=prices.name(judgement.advisor))
    )
    blocks: list[Block] = [Line(headline or words, "warn" if latest else tone)]
    if session:
        blocks.append(Line(_session_line(session.id, judgement), "quiet", 2))
    shown, skipped = _shown(judgement), session.skipped if session else Counter()
    blocks += [Gap(), *_table(shown, len(calls), prices), Gap(), *_explanations(judgement, shown)]
    if session and not advice and any(call.advice for call in calls) and not judgement.blind:
        blocks.append(Line(t("verify.remarks.readable", id=session.id[:ID_LENGTH]), "note"))
    blocks += [Line(t(f"verify.causes.{cause}"), "note")] if cause else []
    blocks += [*(Line(t(f"verify.warnings.{name}"), "warn") for name in cautions if name != latest), *notes]
    blocks += [*skipped_blocks(skipped), *(_advice(calls, prices) if advice else ())]
    if next_step:
        step = (
            load_page(topic).summary
            if topic and not cause
            else t(f"verify.next.{_next(judgement, cause, latest)}")
        )
        blocks += [Gap(), Line(step), Line(t("common.read-more", page=page), "quiet")]
    data: VerifyData = {
        "verdict": verdict,
        "session": {"id": session.id, "path": str(session.path)} if session else None,
        "advisor_model": judgement.advisor,
        "cause": cause,
        "warnings": cautions,
        "consultations": [
            {**call_data(c), "advice": c.advice or None} if advice else call_data(c) for c in calls
        ],
        "skipped": skipped,
        "page": page,
    }
    exit_code = {"reviewed": Exit.OK, "unknown": Exit.UNKNOWN, "stopped": Exit.UNKNOWN}.get(verdict, Exit.NO)
    return Result(blocks, data, exit_code)


def cause_of(judgement: Judgement) -> Cause | None:
    if judgement.failure and judgement.failure.refusal:
        return judgement.failure.refusal
    return "client-tool" if judgement.client_tool and not judgement.consultations else judgement.drop_cause


def failure_topic(judgement: Judgement) -> str | None:
    """The page that the session's last error would lead to, if it were pasted."""
    if not judgement.failure or not judgement.failure.text:
        return None
    from advisor_setup.knowledge.search import known_error

    # A conversation can be too long for any reason. Only after advice is it this subject.
    page = known_error(judgement.failure.text)
    return None if page == "context-doubles" and not judgement.consultations else page


def _wording(judgement: Judgement, cause: Cause | None) -> str:
    if judgement.verdict == "unknown" and judgement.blind and not judgement.doubtful:
        return "unshown" if judgement.consultations else "blind"
    if (judgement.verdict, cause) in (("not-called", "client-tool"), ("dropped", "outranked")):
        return str(cause)
    return "ignored" if judgement.ignored else judgement.verdict


def _next(judgement: Judgement, cause: Cause | None, latest: Caution | None) -> str:
    if cause and (latest or not judgement.consultations):
        return cause
    return {None: _wording(judgement, cause), "call-failed": "unavailable"}.get(latest, str(latest))


def _cautions(judgement: Judgement) -> Iterator[Caution]:
    if judgement.failure and judgement.verdict != "request-failed":
        yield "request-failed"
    if judgement.dropped is not None and judgement.verdict != "dropped":
        yield "dropped"
    if judgement.verdict == "reviewed" and judgement.consultations[-1].outcome in ("unavailable", "declined"):
        yield "call-failed"
    if judgement.state == "turned-off":
        yield "turned-off"


def _session_line(session: str, judgement: Judgement) -> str:
    return t("verify.session", id=session[:ID_LENGTH], when=moment(judgement.time))


def _shown(judgement: Judgement) -> Sequence[Consultation]:
    """The latest calls, so that the verdict stays on the screen, and always the one that proves it."""
    proof = [call for call in judgement.consultations if call.outcome == judgement.verdict][-1:]
    latest = judgement.consultations[-MAX_ROWS:]
    return latest if set(proof) <= set(latest) else [*proof, *latest[1:]]


def _table(calls: Sequence[Consultation], total: int, prices: PriceList) -> Iterator[Block]:
    if not calls:
        return
    rows = [
        (
            moment(call.time, "%H:%M"),
            prices.name(call.model) + "*" * call.subagent,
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
        yield Line(code_meaning(code), "note")
    for remark in dict.fromkeys(call.remark for call in calls if call.remark):
        yield Line(t(f"verify.remarks.{remark}"), "note")
    if any(call.unpriced for call in calls):
        yield Line(t("verify.remarks.unpriced"), "note")
    if judgement.failure and judgement.failure.status:
        yield Line(t("verify.remarks.status", status=judgement.failure.status), "note")


def _advice(calls: Sequence[Consultation], prices: PriceList) -> Iterator[Block]:
    for call in calls:
        if call.advice:
            yield Heading(
                t("verify.advice", advisor=prices.name(call.model), when=moment(call.time, "%H:%M"))
            )
            yield Line(call.advice, indent=2)
