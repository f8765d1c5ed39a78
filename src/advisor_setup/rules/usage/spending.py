"""Adds up a history, counting each reply and each consultation once however many files repeat it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from advisor_setup.rules.usage.tokens import Tokens, total
from advisor_setup.rules.usage.verdict import Consultation

# Every time zone's midnight falls on a quarter of an hour.
_QUARTER_HOUR = 900

Charge = tuple[str, float, str, int, float | None, str | None]
"""Id, time, model, tokens, USD, and the session that a fork copied it from.

A plain tuple, since a history has hundreds of thousands and they travel between processes.
"""


class ClientTotal(NamedTuple):
    """The client's own running total. Resumes and forks carry it on, and keep its start time."""

    started: float
    usd: float
    tokens: int


class Bill(NamedTuple):
    """What one transcript file holds."""

    project: str
    session: str
    replies: Sequence[Charge]
    consultations: Sequence[Consultation]
    copied: dict[str, str]
    """For each consultation that a fork copied, the session that made it."""
    client_total: ClientTotal | None = None


class Place(NamedTuple):
    project: str
    session: str
    day: str
    model: str


@dataclass
class Spend:
    main_usd: float = 0
    main_tokens: int = 0
    unpriced_replies: int = 0
    consultations: list[Consultation] = field(default_factory=list)

    @property
    def advisor_usd(self) -> float:
        return sum(each.usd or 0 for each in self.consultations)

    @property
    def advisor_tokens(self) -> Tokens:
        return total(each.tokens for each in self.consultations if each.tokens)

    @property
    def unpriced_calls(self) -> int:
        return sum(each.unpriced for each in self.consultations)

    @property
    def outcomes(self) -> Counter[str]:
        return Counter(each.outcome for each in self.consultations)

    def by_subagents(self) -> "Spend":
        return Spend(consultations=[each for each in self.consultations if each.subagent])

    def add(self, other: "Spend") -> None:
        self.main_usd += other.main_usd
        self.main_tokens += other.main_tokens
        self.unpriced_replies += other.unpriced_replies
        self.consultations += other.consultations


class Ledger:
    def __init__(self, sessions: Collection[str], since: float = 0) -> None:
        """A fork's copies count for the session that made them, if it is one of `sessions`."""
        self._sessions = sessions
        self._since = since
        self._seen: set[str] = set()
        self._main: defaultdict[tuple[str, str, str, str], Spend] = defaultdict(Spend)
        self._calls: dict[str, tuple[Place, Consultation]] = {}
        self._client_totals: dict[str, ClientTotal] = {}

    def enter(self, bill: Bill) -> None:
        for key, time, model, tokens, usd, origin in bill.replies:
            if key in self._seen or time < self._since:
                continue
            self._seen.add(key)
            session = origin if origin and origin in self._sessions else bill.session
            spend = self._main[bill.project, session, _day(time // _QUARTER_HOUR), model]
            spend.main_tokens += tokens
            if usd is None:
                spend.unpriced_replies += 1
            else:
                spend.main_usd += usd
        for call in bill.consultations:
            known = self._calls.get(call.id)
            if call.time >= self._since and (not known or _completeness(call) > _completeness(known[1])):
                origin = bill.copied.get(call.id)
                session = origin if origin and origin in self._sessions else bill.session
                place = Place(bill.project, session, _day(call.time // _QUARTER_HOUR), call.model or "")
                self._calls[call.id] = place, call
        if bill.client_total and bill.client_total.started >= self._since:
            self._client_totals[bill.session] = bill.client_total

    @property
    def calls(self) -> Iterable[tuple[Place, Consultation]]:
        return self._calls.values()

    def by(self, key: Callable[[Place], str]) -> dict[str, Spend]:
        groups: defaultdict[str, Spend] = defaultdict(Spend)
        for fields, spend in self._main.items():
            groups[key(Place(*fields))].add(spend)
        for place, call in self.calls:
            groups[key(place)].consultations.append(call)
        return dict(groups)

    def total(self) -> Spend:
        return self.by(lambda _: "").get("", Spend())

    def unattributed_usd(self) -> float:
        """What the client counted and no line holds. It is a floor: forks share one running total."""
        families: defaultdict[float, list[str]] = defaultdict(list)
        for session, counted in self._client_totals.items():
            families[counted.started].append(session)
        sessions = self.by(lambda place: place.session)
        missing = 0.0
        for members in families.values():
            counted = max(self._client_totals[session] for session in members)
            lines = Spend()
            for session in members:
                lines.add(sessions.get(session, Spend()))
            # A gap in dollars alone is a difference of price lists, and an unpriced line is still a line.
            priced = not lines.unpriced_replies and not any(
                c.unpriced and c.tokens for c in lines.consultations
            )
            if priced and counted.tokens > lines.main_tokens + sum(lines.advisor_tokens):
                missing += max(0, counted.usd - lines.main_usd - lines.advisor_usd)
        return missing


def _completeness(call: Consultation) -> tuple[bool, bool]:
    return call.outcome != "no-result", call.tokens is not None


@lru_cache(maxsize=4096)
def _day(quarter_hours: float) -> str:
    """The local date, or "" for a line that has no usable time."""
    try:
        return date.fromtimestamp(quarter_hours * _QUARTER_HOUR).isoformat() if quarter_hours else ""
    except (OSError, OverflowError, ValueError):
        return ""
