"""The user's sessions, with what each one cost."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property, lru_cache
from typing import NamedTuple

from advisor_setup.rules.usage.prices import PriceList
from advisor_setup.rules.usage.tokens import Tokens, total
from advisor_setup.rules.usage.verdict import Consultation

QUARTER_HOUR = 900
"""Requests are added up by the quarter of an hour, because every time zone's midnight falls on one."""


class RequestKind(NamedTuple):
    """All that requests must have in common to be priced together."""

    model: str
    region: str | None = None
    fast: bool = False
    tier: int = 0
    """The highest price threshold that the prompt is above, in tokens."""
    subagent: bool = False
    finished: bool = True
    """False if the reply never got its final usage, so that some of its tokens are missing."""
    searches: int = 0
    """How many times each request searched the web."""
    own_model: bool = False
    """A subagent that would run on this model whatever the main model was."""
    planning: bool = False
    """opusplan would give it to Opus."""
    switches: bool = False
    """opusplan would have given the request before it to the other model."""


class Requests(NamedTuple):
    """A session's requests of one kind, in one quarter of an hour. The advisor's are not among them."""

    time: float
    """Of the first one."""
    kind: RequestKind
    number: int
    tokens: Tokens
    usd: float | None = None
    """With their web searches."""

    @property
    def searches(self) -> int:
        return self.number * self.kind.searches

    @property
    def unpriced(self) -> bool:
        return self.usd is None or not self.kind.finished


class Cost:
    """Some requests and consultations, and their sums. What is unpriced is counted, and adds no dollars."""

    def __init__(self, requests: Iterable[Requests] = (), consultations: Iterable[Consultation] = ()) -> None:
        self.requests = list(requests)
        self.consultations = list(consultations)

    @classmethod
    def of(cls, sessions: Sequence["SessionCost"]) -> "Cost":
        return cls(
            (requests for session in sessions for requests in session.cost.requests),
            (call for session in sessions for call in session.cost.consultations),
        )

    @property
    def main_usd(self) -> float:
        return sum(requests.usd or 0 for requests in self.requests)

    @property
    def advisor_usd(self) -> float:
        return sum(call.usd or 0 for call in self.consultations)

    @property
    def usd(self) -> float:
        return self.main_usd + self.advisor_usd

    @property
    def request_count(self) -> int:
        return sum(requests.number for requests in self.requests)

    @property
    def main_tokens(self) -> Tokens:
        return total(requests.tokens for requests in self.requests)

    @property
    def advisor_tokens(self) -> Tokens:
        return total(call.tokens for call in self.consultations if call.tokens)

    @property
    def unpriced_replies(self) -> int:
        return sum(requests.number for requests in self.requests if requests.unpriced)

    @property
    def unpriced_calls(self) -> int:
        return sum(call.unpriced for call in self.consultations)

    @property
    def models(self) -> set[str]:
        advisors = {call.model for call in self.consultations if call.model}
        return advisors | {requests.kind.model for requests in self.requests}

    @property
    def outcomes(self) -> Counter[str]:
        return Counter(call.outcome for call in self.consultations)

    def of_calls(self, is_wanted: Callable[[Consultation], bool]) -> "Cost":
        return Cost(consultations=filter(is_wanted, self.consultations))

    def since(self, time: float) -> "Cost":
        """From the start of the quarter of an hour that `time` is in."""
        start = time - time % QUARTER_HOUR
        return Cost(
            (requests for requests in self.requests if requests.time >= start),
            (call for call in self.consultations if call.time >= start),
        )


class SessionCost(NamedTuple):
    """One session, together with its subagents."""

    id: str
    cost: Cost
    folder: str = ""
    title: str | None = None
    prompts: int = 0
    offered: str | None = None
    """The advisor that Claude Code gave it, if any."""
    is_test: bool = False
    """It only ran our test prompt, so it says nothing about the user's work."""

    @property
    def had_advisor(self) -> bool:
        return bool(self.offered or self.cost.consultations)

    @property
    def started(self) -> float:
        times = [requests.time for requests in self.cost.requests]
        return min(times or [call.time for call in self.cost.consultations])


class History:
    """The sessions of a period, priced."""

    def __init__(
        self,
        prices: PriceList,
        sessions: Sequence[SessionCost] = (),
        *,
        since: float = 0,
        unattributed_usd: float = 0,
        skipped: Mapping[str, int] | None = None,
        pending: bool = False,
    ) -> None:
        self.prices = prices
        self.sessions = sessions
        self.since = since
        self.unattributed_usd = unattributed_usd
        """What Claude Code counted and no line of a transcript holds."""
        self.skipped = Counter(skipped)
        """How many lines and files could not be read, by reason."""
        self.pending = pending
        """It has no sessions only because they are still being read."""

    @cached_property
    def cost(self) -> Cost:
        return Cost.of(self.sessions)

    @cached_property
    def advised(self) -> list[SessionCost]:
        """The sessions that had an advisor, without our tests."""
        return [session for session in self.sessions if session.had_advisor and not session.is_test]

    @property
    def usd(self) -> float:
        return self.cost.usd + self.unattributed_usd

    @property
    def prompts(self) -> int:
        return sum(session.prompts for session in self.sessions)

    @property
    def incomplete(self) -> bool:
        """Whether the true cost is higher than `usd`."""
        return bool(self.cost.unpriced_calls or self.cost.unpriced_replies or self.skipped["unreadable"])

    @cached_property
    def days(self) -> list[str]:
        """The local dates on which there were requests, in order."""
        return sorted({local_day(requests.time) for requests in self.cost.requests} - {""})

    def only(self, sessions: Sequence[SessionCost]) -> "History":
        return History(self.prices, sessions, since=self.since, skipped=self.skipped)

    def grouped(self, key: Callable[[SessionCost, float, str], str]) -> dict[str, Cost]:
        """`key` names the group of a request or a consultation, from its session, time and model."""
        groups: defaultdict[str, Cost] = defaultdict(Cost)
        for session in self.sessions:
            for requests in session.cost.requests:
                groups[key(session, requests.time, requests.kind.model)].requests.append(requests)
            for call in session.cost.consultations:
                groups[key(session, call.time, call.model or "")].consultations.append(call)
        return dict(groups)


def local_day(time: float) -> str:
    """The local date, or "" for a line that has no usable time."""
    return _day_of(time // QUARTER_HOUR)


@lru_cache(maxsize=4096)
def _day_of(quarter_hours: float) -> str:
    if not quarter_hours:
        return ""
    try:
        return date.fromtimestamp(quarter_hours * QUARTER_HOUR).isoformat()
    except (OSError, OverflowError, ValueError):
        return ""
