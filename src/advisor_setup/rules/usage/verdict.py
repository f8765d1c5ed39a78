"""Was the advisor consulted? The verdict on what a session's transcripts hold."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple, get_args

from advisor_setup.rules.usage.outcomes import ANSWERED, Outcome, Refusal
from advisor_setup.rules.usage.tokens import Tokens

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
History = Literal["none", "quiet", "reviewed", "repeated-error", "dropped", "request-failed", "client-tool"]
Ending = Literal["done", "cap", "turns", "timeout", "failed"]
"""Of a run that we started."""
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

    @property
    def unpriced(self) -> bool:
        return self.usd is None and (self.outcome in ANSWERED or self.tokens is not None)


class Event(NamedTuple):
    """A step of the main conversation that bears on the advisor."""

    time: float
    kind: Literal[
        "offered",
        "withdrawn",
        "turned-off",
        "request",
        "bare-request",
        "reply",
        "failure",
        "client-tool",
        "turn-end",
    ]
    """A `request` declares the advisor tool, perhaps dormant; a `bare-request` does not."""
    subject: str = ""
    """The advisor that is offered, or who made a request."""
    status: int | None = None
    refusal: Refusal | None = None


class Evidence(NamedTuple):
    consultations: Sequence[Consultation] = ()
    events: Sequence[Event] = ()
    doubtful: bool = False
    """Something that could not be read may have been a consultation."""


class Judgement(NamedTuple):
    verdict: Verdict
    consultations: Sequence[Consultation] = ()
    time: float = 0
    """Of the last thing that happened."""
    advisor: str | None = None
    """The model that the client last offered."""
    drop: Event | None = None
    failure: Event | None = None
    client_tool: Event | None = None
    turned_off: bool = False
    turn_ended: bool = False


def judge(evidence: Evidence, since: float = 0) -> Judgement:
    """Events before `since` still say whether the advisor is attached, but count for nothing else."""
    calls = [each for each in evidence.consultations if each.time + (each.wait or 0) >= since]
    steps = [(event, state) for event, state in _states(evidence.events) if event.time >= since]
    replies = [(event, state) for event, state in steps if event.kind in ("reply", "failure")]
    last, final = steps[-1] if steps else (None, None)
    dropped = [event for event, _ in takewhile(lambda step: step[1] == "dropped", reversed(steps))]
    drop = dropped[-1] if dropped else None
    failure = replies[-1][0] if replies and replies[-1][0].kind == "failure" else None
    holds: dict[Verdict, bool] = {
        **{each.outcome: True for each in calls},
        "request-failed": failure is not None,
        "dropped": drop is not None,
        "not-called": any(state == "attached" for _, state in replies),
        "not-attached": bool(replies),
        "no-session": True,
    }
    # A missing call or result proves nothing where something could not be read.
    if evidence.doubtful or "unknown" in holds:
        holds |= {"unknown": True, "no-result": False}
    offers = [event.subject for event in evidence.events if event.kind == "offered"]
    return Judgement(
        verdict=next(filter(holds.get, VERDICTS)),
        consultations=calls,
        time=max([last.time if last else 0, *(each.time for each in calls)]),
        advisor=offers[-1] if offers else None,
        drop=drop,
        failure=failure,
        client_tool=next((event for event, _ in reversed(steps) if event.kind == "client-tool"), None),
        turned_off=final == "turned-off",
        turn_ended=last is not None and last.kind in ("turn-end", "failure"),
    )


def _states(events: Sequence[Event]) -> Iterator[tuple[Event, str]]:
    """Each event, with the advisor's state after it: `absent`, `attached`, `dropped` or `turned-off`."""
    state, offered = "absent", False
    unanswered: set[str] = set()
    for event in events:
        match event.kind:
            case "offered":
                state, offered = "attached", True
            case "withdrawn":
                state, offered = "dropped", False
            case "turned-off":
                state, offered = "turned-off", False
            case "request" if offered:
                state = "attached"
                unanswered.add(event.subject)
            # The silent retry: the same request again, with no reply between them and without the tool.
            case "bare-request" if offered and event.subject in unanswered:
                state = "dropped"
            case "reply" | "failure" | "turn-end":
                unanswered.clear()
        yield event, state


class Pattern(NamedTuple):
    name: History
    time: float = 0
    error_code: str = ""
    times: int = 1


def recent_pattern(judgements: Sequence[Judgement]) -> Pattern:
    """What a few sessions show. The latest sign wins, so a review clears the trouble before it."""
    calls = sorted((call for each in judgements for call in each.consultations), key=lambda call: call.time)
    calls = list({call.id: call for call in calls}.values())
    signs = [Pattern("reviewed", call.time) for call in calls if call.outcome == "reviewed"][-1:]
    errors = [call for call in calls if call.error_code and not (signs and call.time <= signs[0].time)]
    codes = Counter(call.error_code for call in errors)
    signs += [
        Pattern("repeated-error", call.time, call.error_code or "", codes[call.error_code])
        for call in errors
        if codes[call.error_code] > 1
    ]
    carried = max((each.time for each in judgements if each.verdict == "not-called"), default=0)
    for each in judgements:
        rejected = each.failure if each.failure and each.failure.status in REFUSAL_STATUSES else None
        refusals: dict[History, Event | None] = {"dropped": each.drop, "request-failed": rejected}
        # A later session that kept its advisor shows that a refusal is over.
        signs += [
            Pattern(name, event.time) for name, event in refusals.items() if event and event.time >= carried
        ]
        signs += [Pattern("client-tool", each.client_tool.time)] if each.client_tool else []
    active = any(each.verdict != "no-session" for each in judgements)
    return max(signs, key=lambda sign: sign.time, default=Pattern("quiet" if active else "none"))
