"""Was the advisor consulted? The verdict on what a session's transcripts hold."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from advisor_setup.rules.usage.answers import Reply, SubagentState
from advisor_setup.rules.usage.outcomes import ANSWERED, Loss, Outcome
from advisor_setup.rules.usage.timeline import Failure, State, Timeline
from advisor_setup.rules.usage.tokens import ModelTotal, Tokens

Verdict = Literal[
    "reviewed",
    "declined",
    "unavailable",
    "no-result",
    "unknown",
    "request-failed",
    "dropped",
    "not-called",
    "not-attached",
    "no-session",
    "stopped",
]
"""Strongest first: a verdict is the first that holds."""
PatternName = Literal[
    "none", "quiet", "ignored", "reviewed", "repeated-error", "dropped", "request-failed", "client-tool"
]
Ending = Literal["done", "cap", "turns", "timeout", "failed"]
"""How a run that we started ended."""
Remark = Literal["cut-short", "encrypted", "empty"]

VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
# The advisor can be the cause of these statuses; it is not the cause of a bad key or a rate limit.
REFUSAL_STATUSES = (400, 422)


class Consultation(NamedTuple):
    id: str
    time: float
    outcome: Outcome
    model: str | None = None
    subagent: bool = False
    error_code: str | None = None
    wait: float | None = None
    remark: Remark | None = None
    advice: str = ""
    tokens: Tokens | None = None
    usd: float | None = None
    region: str | None = None
    main: str | None = None
    """The model that asked."""
    context: int = 0
    """The size of the conversation when it was called, in tokens, or 0 if that was not recorded."""

    @property
    def unpriced(self) -> bool:
        return self.usd is None and (self.outcome in ANSWERED or self.tokens is not None)


class SessionResult(NamedTuple):
    """What one session's transcript shows."""

    verdict: Verdict
    """About the advisor."""
    consultations: Sequence[Consultation] = ()
    time: float = 0
    """Of the last thing that happened."""
    advisor: str | None = None
    """The model that the client last offered."""
    state: State | None = None
    """Of the advisor at the end, or None where the record cannot show it."""
    dropped: float | None = None
    """When Claude Code went on without the advisor."""
    drop_cause: Loss | None = None
    failure: Failure | None = None
    """The last request's, if it failed."""
    client_tool: float | None = None
    """When Claude called the advisor as an ordinary tool."""
    ignored: bool = False
    """A prompt asked for a consultation, and the turn ended without one."""
    delegated: bool = False
    """Claude called a subagent, which may not have started."""
    turn_ended: bool = False
    blind: bool = False
    """This kind of record never says whether an advisor was attached."""
    doubtful: bool = False
    """Something that could not be read may have been a consultation."""

    path: Path | None = None
    """Of the transcript, if there is one."""
    replies: Sequence[Reply] = ()
    """Who gave each one, oldest first. Subagents are included."""
    subagent_states: Collection[SubagentState] = ()
    from_log: bool = False
    """Only a job's log is left of it, and a log does not record the effort."""
    skipped: Mapping[str, int] = {}
    """How many lines or files could not be read, by reason."""
    totals: Mapping[str, ModelTotal] = {}
    """Claude Code's own running total for each model."""
    version: str | None = None
    entrypoint: str | None = None
    main: str | None = None
    agent: str | None = None
    """The agent that ran the session itself, as `--agent` names one."""
    through_gateway: bool | None = None
    stale: bool = False
    """A settings file has changed since the session."""
    own: bool = False
    """This program is running inside the session."""
    stopping_budget: float | None = None
    """The monitor's budget in dollars, if that is what stopped the advisor."""

    @property
    def id(self) -> str:
        return self.path.stem if self.path else ""

    @property
    def last_advisor(self) -> str | None:
        """The model that was last offered, or else the one that was last consulted."""
        if self.advisor or not self.consultations:
            return self.advisor
        return self.consultations[-1].model

    @property
    def went_without(self) -> bool:
        """Whether it had no advisor, as far as the transcript shows: an older client records no offer."""
        return not self.last_advisor and (self.state == "absent" or self.blind)

    @property
    def loss(self) -> Loss | None:
        """Why the session lost its advisor, if it did. Any refusal by the connection is `route`."""
        if self.failure and (refusal := self.failure.refusal):
            return "pair" if refusal == "pair" else "route"
        if self.dropped is not None:
            return self.drop_cause or "unknown"
        return "client-tool" if self.client_tool and not self.consultations else None


def judge(
    timeline: Timeline,
    consultations: Sequence[Consultation] = (),
    since: float = 0,
    *,
    doubtful: bool = False,
    blind: bool = False,
) -> SessionResult:
    """What happened before `since` still says whether the advisor is attached, but counts for nothing else.

    `doubtful`: something that could not be read may have been a consultation.
    `blind`: this kind of record never says whether an advisor was offered.
    """

    def if_new(time: float | None) -> float | None:
        return time if time is not None and time >= since else None

    calls = [call for call in consultations if call.time + (call.wait or 0) >= since]
    replied = if_new(timeline.replied) is not None
    active = if_new(timeline.last) is not None
    dropped = max(timeline.changed, since) if timeline.state == "dropped" and active else None
    failure = timeline.failure if replied else None
    blind = blind and timeline.state == "absent"
    holds: dict[Verdict, bool] = {
        **{call.outcome: True for call in calls},
        "request-failed": failure is not None,
        "dropped": dropped is not None,
        "not-called": if_new(timeline.replied_attached) is not None,
        "not-attached": replied,
        "no-session": True,
    }
    # A missing call or result proves nothing where something could not be read.
    if doubtful or "unknown" in holds:
        holds |= {"unknown": True, "no-result": False}
    verdict = next(verdict for verdict in VERDICTS if holds.get(verdict))
    # Finding no offer of an advisor proves nothing before the first reply, or in a record with gaps.
    unproven = timeline.state == "absent" and (blind or doubtful or not replied)
    return SessionResult(
        verdict="unknown" if blind and verdict == "not-attached" else verdict,
        consultations=calls,
        time=max([if_new(timeline.last) or 0, *(call.time for call in calls)]),
        advisor=timeline.advisor,
        state=None if unproven else timeline.state,
        dropped=dropped,
        drop_cause=timeline.drop_cause if dropped is not None else None,
        failure=failure,
        client_tool=if_new(timeline.client_tool),
        ignored=verdict == "not-called" and timeline.turn_ended and if_new(timeline.asked) is not None,
        delegated=if_new(timeline.delegated) is not None,
        turn_ended=active and timeline.turn_ended,
        blind=blind,
        doubtful=doubtful,
    )


def strongest(sessions: Sequence[SessionResult]) -> SessionResult:
    """The session with the strongest verdict. Of several with that verdict, the first."""
    return min(sessions, key=lambda session: VERDICTS.index(session.verdict))


def all_consultations(sessions: Sequence[SessionResult]) -> list[Consultation]:
    """Oldest first, and each once, although a fork repeats those of its parent."""
    by_id = {call.id: call for session in sessions for call in session.consultations}
    return sorted(by_id.values(), key=lambda call: call.time)


def all_replies(sessions: Sequence[SessionResult]) -> list[Reply]:
    """Each once, although a fork repeats those of its parent."""
    replies: Counter[Reply] = Counter()
    for session in sessions:
        replies |= Counter(session.replies)
    return list(replies.elements())


def all_skipped(sessions: Sequence[SessionResult]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for session in sessions:
        counts.update(session.skipped)
    return counts


def was_consulted(sessions: Sequence[SessionResult]) -> bool | None:
    """Whether any of them had a review. None means that the record cannot show it."""
    for call in all_consultations(sessions):
        # A log may show the advisor's tokens without its answer.
        if call.outcome == "reviewed" or (call.outcome == "unknown" and call.tokens):
            return True
    return None if any(session.doubtful for session in sessions) else False


def was_on(sessions: Sequence[SessionResult]) -> bool | None:
    """Whether each that got a reply ended with its advisor on. None means that the record cannot show it."""
    answers = [_ended_on(session) for session in sessions if session.verdict != "no-session"]
    if not answers or False in answers:
        return False
    return None if None in answers else True


def _ended_on(session: SessionResult) -> bool | None:
    if session.state in (None, "absent") and session.consultations:
        return True
    if session.state is None:
        return None
    return session.state == "attached" and not session.failure


class Pattern(NamedTuple):
    """What a project's latest sessions show."""

    name: PatternName
    time: float = 0
    error_code: str = ""
    times: int = 1


def recent_pattern(sessions: Sequence[SessionResult]) -> Pattern:
    """The latest sign wins, so a review clears the trouble before it."""
    signs = [*_signs_in_calls(all_consultations(sessions)), *_signs_in_sessions(sessions)]
    if signs:
        return max(signs, key=lambda sign: sign.time)
    active = any(session.verdict != "no-session" for session in sessions)
    return Pattern("quiet" if active else "none")


def _signs_in_calls(calls: Sequence[Consultation]) -> Iterator[Pattern]:
    """The last review, and any error that has come more than once since."""
    reviews = [call for call in calls if call.outcome == "reviewed"]
    if reviews:
        yield Pattern("reviewed", reviews[-1].time)
        calls = [call for call in calls if call.time > reviews[-1].time]
    counts = Counter(call.error_code for call in calls)
    for call in calls:
        if call.error_code and counts[call.error_code] > 1:
            yield Pattern("repeated-error", call.time, call.error_code, counts[call.error_code])


def _signs_in_sessions(sessions: Sequence[SessionResult]) -> Iterator[Pattern]:
    # A later session that kept its advisor shows that a refusal is over.
    last_kept = max((session.time for session in sessions if session.verdict == "not-called"), default=0)
    for session in sessions:
        if session.dropped is not None and session.dropped >= last_kept:
            yield Pattern("dropped", session.dropped)
        failure = session.failure
        if failure and failure.status in REFUSAL_STATUSES and failure.time >= last_kept:
            yield Pattern("request-failed", failure.time)
        if session.client_tool:
            yield Pattern("client-tool", session.client_tool)
        elif session.ignored:
            yield Pattern("ignored", session.time)
