"""Adds up a history, counting each reply and each consultation once however many files repeat it."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from advisor_setup.rules.usage.tokens import ModelTotal, Tokens, total
from advisor_setup.rules.usage.verdict import Consultation

# Every time zone's midnight falls on a quarter of an hour.
_QUARTER_HOUR = 900

Tariff = tuple[str, str | None, bool, int]
"""What sets a pass's rates: its model, region and fast mode, and the highest tier that its prompt passes."""
Charge = tuple[str, float, str | None, bool, Sequence[tuple[Tariff, tuple[int, ...]]]]
"""A reply's id, time, the session that a fork copied it from, whether its usage is final, and its passes.

Plain tuples, since a history has hundreds of thousands and they travel between processes.
"""


class ClientTotal(NamedTuple):
    """The client's own running total. Resumes and forks carry it on, and keep its start time."""

    started: float
    usd: float
    tokens: int
    models: Mapping[str, ModelTotal]


class Bill(NamedTuple):
    """What one transcript file holds."""

    project: str
    session: str
    replies: Sequence[Charge]
    consultations: Sequence[Consultation]
    copied: dict[str, str]
    """For each consultation that a fork copied, the session that made it."""
    client_total: ClientTotal | None = None
    prompts: Sequence[tuple[str, float]] = ()
    offered: str | None = None
    title: str | None = None


class Place(NamedTuple):
    project: str
    session: str
    day: str
    model: str
    window: int
    """How many of the ledger's marks came before it."""


class Bucket(NamedTuple):
    """Passes of main models that share a place and their rates."""

    place: Place
    tariff: Tariff
    tokens: Tokens
    passes: int


class About:
    """One session, besides its cost."""

    __slots__ = ("client_total", "offered", "prompts", "started", "title")

    def __init__(self) -> None:
        self.started = float("inf")
        self.prompts = 0
        self.offered: str | None = None
        self.title: str | None = None
        self.client_total: ClientTotal | None = None


class Ledger:
    def __init__(self, sessions: Collection[str], since: float = 0, marks: Sequence[float] = ()) -> None:
        """A fork's copies count for the session that made them, if it is one of `sessions`."""
        self.buckets: list[Bucket] = []
        self.unfinished: list[Place] = []
        """Each reply that never got its final usage."""
        self.about: defaultdict[str, About] = defaultdict(About)
        self.since, self.marks = since, sorted(marks)
        self._sessions = sessions
        self._seen: set[str] = set()
        self._calls: dict[str, tuple[Place, Consultation]] = {}

    @property
    def calls(self) -> Iterable[tuple[Place, Consultation]]:
        return self._calls.values()

    def enter(self, bill: Bill) -> None:
        self._enter_replies(bill)
        for call in bill.consultations:
            known = self._calls.get(call.id)
            if call.time >= self.since and (not known or _completeness(call) > _completeness(known[1])):
                when = _day(call.time // _QUARTER_HOUR), bisect(self.marks, call.time)
                self._calls[call.id] = (
                    self._place(bill, bill.copied.get(call.id), when, call.model or ""),
                    call,
                )
        about = self.about[bill.session]
        prompts = {key for key, time in bill.prompts if time >= self.since} - self._seen
        self._seen |= prompts
        about.prompts += len(prompts)
        about.offered, about.title = bill.offered or about.offered, bill.title or about.title
        if bill.client_total and bill.client_total.started >= self.since:
            about.client_total = bill.client_total

    def _enter_replies(self, bill: Bill) -> None:
        seen, since, marks = self._seen, self.since, self.marks
        groups = defaultdict(list)
        about = self.about[bill.session]
        for key, time, origin, final, passes in bill.replies:
            if key in seen or time < since:
                continue
            seen.add(key)
            if time < about.started:
                about.started = time
            when = _day(time // _QUARTER_HOUR), bisect(marks, time)
            for tariff, tokens in passes:
                groups[origin, when, tariff].append(tokens)
            if not final:
                self.unfinished.append(self._place(bill, origin, when, passes[0][0][0]))
        for (origin, when, tariff), counts in groups.items():
            self.buckets.append(
                Bucket(self._place(bill, origin, when, tariff[0]), tariff, total(counts), len(counts))
            )

    def _place(self, bill: Bill, origin: str | None, when: tuple[str, int], model: str) -> Place:
        session = origin if origin and origin in self._sessions else bill.session
        return Place(bill.project, session, when[0], model, when[1])


def _completeness(call: Consultation) -> tuple[bool, bool]:
    return call.outcome != "no-result", call.tokens is not None


@lru_cache(maxsize=4096)
def _day(quarter_hours: float) -> str:
    """The local date, or "" for a line that has no usable time."""
    try:
        return date.fromtimestamp(quarter_hours * _QUARTER_HOUR).isoformat() if quarter_hours else ""
    except (OSError, OverflowError, ValueError):
        return ""
