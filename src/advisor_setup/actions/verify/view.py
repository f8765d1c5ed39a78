"""The verdict on the advisor, as people, scripts and flows get it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from advisor_setup.actions.verify.consultations import advice_blocks, consultation_blocks
from advisor_setup.blocks import Block, Fields, Gap, Line, Tone
from advisor_setup.errors import Exit
from advisor_setup.knowledge.text import dollars, number, t
from advisor_setup.rules.usage.outcomes import Loss
from advisor_setup.rules.usage.prices import PriceList
from advisor_setup.rules.usage.verdict import (
    SessionResult,
    Verdict,
    all_consultations,
    all_replies,
    all_skipped,
    strongest,
)
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.monitor.notes import stopping_budget
from advisor_setup.workbench.results import Result
from advisor_setup.workbench.sessions.answers import answered_blocks, answered_data, fallback_data
from advisor_setup.workbench.sessions.data import Caution, VerifyData
from advisor_setup.workbench.sessions.lookup import priced_together
from advisor_setup.workbench.sessions.wording import (
    ID_LENGTH,
    call_data,
    failure_blocks,
    failure_topic,
    outcome_words,
    session_line,
    skipped_blocks,
    topic_advice,
)

_TONES: dict[Verdict, Tone] = {
    "reviewed": "good",
    "declined": "warn",
    "unavailable": "bad",
    "no-result": "warn",
    "request-failed": "bad",
    "dropped": "bad",
    "not-called": "warn",
    "not-attached": "bad",
    "no-session": "unknown",
    "unknown": "unknown",
    "stopped": "unknown",
}
_EXIT_CODES: dict[Verdict, Exit] = {"reviewed": Exit.OK, "unknown": Exit.UNKNOWN, "stopped": Exit.UNKNOWN}
# The page that explains a verdict or a caution, if it is not `verify-consultation`.
_PAGES: dict[Verdict | Caution, str] = {
    "declined": "advisor-declined",
    "unavailable": "advisor-unavailable",
    "call-failed": "advisor-unavailable",
    "no-result": "slow-or-stalled",
    "request-failed": "no-advising",
    "dropped": "gateway-rejects-tool",
    "not-called": "never-consulted",
    "not-attached": "no-advising",
}
_CAUSE_PAGES: dict[Loss, str] = {
    "route": "gateway-rejects-tool",
    "rejects-tool": "gateway-rejects-tool",
    "rejects-header": "gateway-rejects-beta-header",
    "client-tool": "gateway-drops-tool",
    "pair": "pair-refused",
    "outranked": "pair-refused",
}


class _Report(NamedTuple):
    """All that `verify` has to say of one session, or of all those in a log."""

    sessions: Sequence[SessionResult]
    session: SessionResult
    """The one that decides the verdict."""
    prices: PriceList
    cause: Loss | None
    topic: str | None
    """The page about the error that ended the session."""
    budget: float | None
    """Our budget in dollars, if it is what stopped the advisor."""

    @property
    def setback(self) -> Caution | None:
        """What went wrong after a review. It leads the report, because it is how things stand now."""
        if self.session.verdict != "reviewed":
            return None
        return next((caution for caution in _cautions(self.session) if caution != "turned-off"), None)

    @property
    def situation(self) -> str:
        """The verdict, or a special case of it that has words of its own."""
        session = self.session
        if session.verdict == "unknown" and session.blind and not session.doubtful:
            return "unshown" if session.consultations else "blind"
        if session.verdict == "unknown" and _has_only_damage(session):
            return "foreign"
        if session.verdict == "not-called" and self.cause == "client-tool":
            return "client-tool"
        if session.verdict == "dropped" and self.cause == "outranked":
            return "outranked"
        return "ignored" if session.ignored else session.verdict

    @property
    def page(self) -> str:
        if self.topic:
            return self.topic
        if self.cause:
            return _CAUSE_PAGES[self.cause]
        if self.budget is not None:
            return "status-line-and-alerts"
        return _PAGES.get(self.setback or self.session.verdict, "verify-consultation")


def verdict_result(
    context: Context,
    sessions: Sequence[SessionResult],
    *,
    headline: str | None = None,
    notes: Sequence[Block] = (),
    cause: Loss | None = None,
    advice: bool = False,
    next_step: bool = True,
) -> Result[VerifyData]:
    """There are several sessions only for a log.

    `cause` is why the advisor was refused, if that is known from elsewhere. A flow gives its own next step.
    """
    sessions, prices = priced_together(context, sessions)
    session = strongest(sessions)
    report = _Report(
        sessions=sessions,
        session=session,
        prices=prices,
        cause=cause or cause_of(session),
        topic=failure_topic(session),
        budget=stopping_budget(context.machine, session),
    )
    calls = all_consultations(sessions)
    blocks = [
        *_opening(report, headline),
        Gap(),
        *answered_blocks(all_replies(sessions), prices.catalog),
        Gap(),
        *consultation_blocks(calls, session.verdict, prices),
        *_remarks(report, hint_at_advice=not advice),
        *notes,
        *skipped_blocks(all_skipped(report.sessions)),
    ]
    if advice:
        blocks += advice_blocks(calls, prices)
    if next_step:
        blocks += [Gap(), Line(_next_step(context, report))]
        blocks.append(Line(t("common.read-more", page=report.page), "quiet"))
    return Result(blocks, _data(report, advice=advice), _EXIT_CODES.get(session.verdict, Exit.NO))


def cause_of(session: SessionResult) -> Loss | None:
    """As exactly as the transcript shows it, or None."""
    if session.failure and session.failure.refusal:
        return session.failure.refusal
    if session.client_tool and not session.consultations:
        return "client-tool"
    return session.drop_cause


def _has_only_damage(session: SessionResult) -> bool:
    """Whether the file could be read, and no line of it came from Claude Code."""
    return "damaged" in session.skipped and not (session.time or session.version or session.consultations)


def _cautions(session: SessionResult) -> Iterator[Caution]:
    """What went wrong that the verdict does not say."""
    if session.failure and session.verdict != "request-failed":
        yield "request-failed"
    if session.dropped is not None and session.verdict != "dropped":
        yield "dropped"
    if session.verdict == "reviewed" and session.consultations[-1].outcome in ("unavailable", "declined"):
        yield "call-failed"
    if session.state == "turned-off":
        yield "turned-off"


def _opening(report: _Report, headline: str | None) -> Iterator[Block]:
    session = report.session
    if report.setback:
        yield Line(headline or t(f"verify.latest.{report.setback}"), "warn", is_verdict=True)
    else:
        words = t(f"verify.verdicts.{report.situation}", advisor=report.prices.name(session.advisor))
        yield Line(headline or words, _TONES[session.verdict], is_verdict=True)
    if len(report.sessions) > 1:
        outcomes = Counter(outcome_words(session) for session in report.sessions)
        yield Line(t("verify.sessions", n=number(len(report.sessions))), "quiet", 2)
        yield Fields([(number(count), words) for words, count in outcomes.items()], indent=4)
    else:
        yield from session_line(session)


def _remarks(report: _Report, *, hint_at_advice: bool) -> Iterator[Block]:
    session = report.session
    yield from failure_blocks(session)
    readable = session.path and not session.blind and any(call.advice for call in session.consultations)
    if readable and hint_at_advice:
        yield Line(t("verify.remarks.readable", id=session.id[:ID_LENGTH]), "note")
    if report.cause:
        yield Line(t(f"verify.causes.{report.cause}"), "note")
    if report.budget is not None:
        yield Line(t("verify.budget", budget=dollars(report.budget)), "warn")
    for caution in _cautions(session):
        explained = caution == report.setback or (caution == "turned-off" and report.budget is not None)
        if not explained:
            yield Line(t(f"verify.warnings.{caution}"), "warn")


def _next_step(context: Context, report: _Report) -> str:
    if report.topic and not report.cause:
        return topic_advice(context, report.topic, already_failed=True)
    if report.cause and (report.setback or not report.session.consultations):
        return t(f"verify.next.{report.cause}")
    if report.budget is not None:
        return t("verify.next.budget")
    if report.setback == "call-failed":
        return t("verify.next.unavailable")
    return t(f"verify.next.{report.setback or report.situation}")


def _data(report: _Report, *, advice: bool) -> VerifyData:
    session = report.session
    calls = []
    for call in all_consultations(report.sessions):
        row = call_data(call)
        if advice:
            row["advice"] = call.advice or None
        calls.append(row)
    data: VerifyData = {
        "approach": "advisor",
        "verdict": session.verdict,
        "reason": None,
        "session": {"id": session.id, "path": str(session.path)} if session.path else None,
        "answered": answered_data(all_replies(report.sessions)),
        "fallbacks": fallback_data(all_replies(report.sessions)),
        "advisor_model": session.advisor,
        "cause": report.cause,
        "budget_usd": report.budget,
        "warnings": list(_cautions(session)),
        "consultations": calls,
        "skipped": all_skipped(report.sessions),
        "page": report.page,
    }
    if len(report.sessions) > 1:
        data["sessions"] = [
            {"id": one.id, "verdict": one.verdict, "warnings": list(_cautions(one))}
            for one in report.sessions
        ]
    return data
