"""Adds transcript files up into a history. A reply or a consultation counts once, however many repeat it."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

from advisor_setup.rules.usage.history import Cost, History, RequestKind, Requests, SessionCost
from advisor_setup.rules.usage.prices import PriceList, charge, implied_price
from advisor_setup.rules.usage.tokens import ModelTotal, Tokens, total
from advisor_setup.rules.usage.verdict import Consultation


class RequestGroup(NamedTuple):
    """A file's requests of one kind in one quarter of an hour, still one by one since some may be copies."""

    origin: str | None
    """The session that a fork copied them from."""
    kind: RequestKind
    replies: Sequence[str]
    times: Sequence[float]
    counts: Sequence[Sequence[int]]
    """A column for each field of `Tokens`. Columns travel between processes much faster than rows."""

    def only(self, wanted: Sequence[bool]) -> "RequestGroup":
        return self._replace(
            replies=list(compress(self.replies, wanted)),
            times=list(compress(self.times, wanted)),
            counts=[list(compress(column, wanted)) for column in self.counts],
        )


class ClientTotal(NamedTuple):
    """Claude Code's own running total. Resumes and forks carry it on, and keep its start time."""

    started: float
    usd: float
    tokens: int
    models: Mapping[str, ModelTotal]


class FileUsage(NamedTuple):
    """What one transcript file holds."""

    project: str
    session: str
    requests: Sequence[RequestGroup]
    consultations: Sequence[Consultation]
    copied: Mapping[str, str]
    """For each consultation that a fork copied, the session that made it."""
    prompts: Mapping[str, float]
    """The time of each prompt, by its id."""
    client_total: ClientTotal | None
    offered: str | None
    title: str | None
    cwd: str | None
    skipped: Mapping[str, int]
    is_test: bool = False
    """It has prompts, and they are all our test's."""
    mode_changes: Sequence[float] = ()
    """The times at which plan mode began and ended, in turn."""


class _Session:
    """What the files have shown of one session so far."""

    def __init__(self) -> None:
        self.project = ""
        self.requests: list[Requests] = []
        self.prompts = 0
        self.offered: str | None = None
        self.title: str | None = None
        self.client_total: ClientTotal | None = None
        self.is_test = False
        self.mode_changes: Sequence[float] = ()

    def with_subagents_placed(self) -> list[Requests]:
        """Its requests, where a subagent's now say what only the main transcript shows."""
        main_models = {group.kind.model for group in self.requests if not group.kind.subagent}

        def placed(group: Requests) -> Requests:
            kind = group.kind
            is_other_model = bool(main_models) and kind.model not in main_models
            planning = bisect(self.mode_changes, group.time) % 2 == 1
            return group._replace(
                kind=kind._replace(own_model=kind.own_model or is_other_model, planning=planning)
            )

        return [placed(group) if group.kind.subagent else group for group in self.requests]


class Tally:
    """A history while it is being read, before it has prices."""

    def __init__(self, session_ids: Collection[str], since: float = 0, unreadable: int = 0) -> None:
        """A fork's copies count for the session that made them, if that is one of `session_ids`."""
        self._session_ids = session_ids
        self._since = since
        self._skipped = +Counter(unreadable=unreadable)
        self._sessions: defaultdict[str, _Session] = defaultdict(_Session)
        self._folders: dict[str, str] = {}
        self._seen: set[str] = set()
        self._calls: dict[str, Consultation] = {}
        self._session_of_call: dict[str, str] = {}

    @property
    def models(self) -> set[str]:
        """The names that need a price."""
        main = {requests.kind.model for session in self._sessions.values() for requests in session.requests}
        offered = {session.offered for session in self._sessions.values() if session.offered}
        return main | offered | {call.model for call in self._calls.values() if call.model}

    def add(self, file: FileUsage) -> None:
        self._add_requests(file)
        self._add_consultations(file)
        self._skipped.update(file.skipped)
        if file.cwd:
            self._folders.setdefault(file.project, file.cwd)
        prompts = {key for key, time in file.prompts.items() if time >= self._since} - self._seen
        self._seen |= prompts
        session = self._sessions[file.session]
        session.project = file.project
        session.prompts += len(prompts)
        session.offered = file.offered or session.offered
        session.title = file.title or session.title
        session.is_test |= file.is_test
        session.mode_changes = file.mode_changes or session.mode_changes
        if file.client_total and file.client_total.started >= self._since:
            session.client_total = file.client_total

    def priced(self, prices: PriceList) -> History:
        calls = defaultdict(list)
        for call in self._calls.values():
            calls[self._session_of_call[call.id]].append(call)
        sessions = []
        counted_sessions = []
        for session_id, session in self._sessions.items():
            totals = session.client_total.models if session.client_total else {}
            requests = _priced(session.with_subagents_placed(), prices, totals)
            cost = _with_exact_totals(Cost(requests, prices.priced(calls[session_id], totals)), totals)
            if session.client_total:
                counted_sessions.append((session.client_total, cost))
            if cost.requests or cost.consultations:
                folder = self._folders.get(session.project, session.project)
                sessions.append(
                    SessionCost(
                        id=session_id,
                        cost=cost,
                        folder=folder,
                        title=session.title,
                        prompts=session.prompts,
                        offered=session.offered,
                        is_test=session.is_test,
                    )
                )
        unattributed = _unattributed(counted_sessions, prices)
        return History(
            prices, sessions, since=self._since, unattributed_usd=unattributed, skipped=self._skipped
        )

    def _add_requests(self, file: FileUsage) -> None:
        new_replies: list[str] = []
        for group in map(self._unseen, file.requests):
            if group.replies:
                new_replies += group.replies
                tokens = Tokens(*map(sum, group.counts))
                requests = Requests(min(group.times), group.kind, len(group.replies), tokens)
                self._sessions[self._maker(file, group.origin)].requests.append(requests)
        # Only now, because the requests of one reply can be of two kinds.
        self._seen.update(new_replies)

    def _unseen(self, group: RequestGroup) -> RequestGroup:
        """Without the requests that came before the period, or that another file has shown."""
        if min(group.times) >= self._since and self._seen.isdisjoint(group.replies):
            return group
        each = zip(group.replies, group.times, strict=True)
        return group.only([reply not in self._seen and time >= self._since for reply, time in each])

    def _add_consultations(self, file: FileUsage) -> None:
        for call in file.consultations:
            known = self._calls.get(call.id)
            if call.time >= self._since and (known is None or _completeness(call) > _completeness(known)):
                self._calls[call.id] = call
                self._session_of_call[call.id] = self._maker(file, file.copied.get(call.id))

    def _maker(self, file: FileUsage, origin: str | None) -> str:
        """The session that something counts for."""
        return origin if origin and origin in self._session_ids else file.session


def _completeness(call: Consultation) -> tuple[bool, bool]:
    return call.outcome != "no-result", call.tokens is not None


def _priced(
    groups: Sequence[Requests], prices: PriceList, totals: Mapping[str, ModelTotal]
) -> list[Requests]:
    """A model with no price of ours gets Claude Code's own total, where that covers just these tokens."""
    priced = []
    unpriced = defaultdict(list)
    for group in groups:
        kind = group.kind
        usd = prices.usd(kind.model, group.tokens, kind.region, kind.fast, prompt=kind.tier + 1)
        if usd is None:
            unpriced[kind.model].append(group)
        else:
            priced.append(group._replace(usd=usd + prices.searches_usd(group.searches)))
    for model, its_groups in unpriced.items():
        price = implied_price(totals.get(model), total(group.tokens for group in its_groups))
        priced += [group._replace(usd=charge(price, group.tokens)) for group in its_groups]
    return priced


def _with_exact_totals(cost: Cost, totals: Mapping[str, ModelTotal]) -> Cost:
    """Where Claude Code's own cost for a model is exact, our prices only say how to share it out."""
    for model, counted in totals.items():
        if not counted.exact:
            continue
        requests = [group for group in cost.requests if group.kind.model == model and group.usd]
        calls = [call for call in cost.consultations if call.model == model and call.usd]
        part = Cost(requests, calls)
        if part.usd and sum(part.main_tokens) + sum(part.advisor_tokens) == counted.tokens:
            cost = _scaled(cost, model, counted.usd / part.usd)
    return cost


def _scaled(cost: Cost, model: str, factor: float) -> Cost:
    return Cost(
        (
            group._replace(usd=group.usd * factor) if group.usd and group.kind.model == model else group
            for group in cost.requests
        ),
        (
            call._replace(usd=call.usd * factor) if call.usd and call.model == model else call
            for call in cost.consultations
        ),
    )


def _unattributed(sessions: Iterable[tuple[ClientTotal, Cost]], prices: PriceList) -> float:
    """What Claude Code counted and no line holds. A session and its forks share one running total."""
    highest: dict[float, ClientTotal] = {}
    on_lines: defaultdict[float, Cost] = defaultdict(Cost)
    for counted, cost in sessions:
        if counted.started not in highest or counted.usd > highest[counted.started].usd:
            highest[counted.started] = counted
        on_lines[counted.started].requests += cost.requests
        on_lines[counted.started].consultations += cost.consultations
    return sum(_missing_usd(counted, on_lines[started], prices) for started, counted in highest.items())


def _missing_usd(counted: ClientTotal, on_lines: Cost, prices: PriceList) -> float:
    has_unpriced_tokens = any(call.unpriced and call.tokens for call in on_lines.consultations)
    has_unpriced_tokens |= any(group.usd is None for group in on_lines.requests)
    if has_unpriced_tokens or not all(map(prices.model, counted.models)):
        return 0  # The gap may be the price of a line that we did see.
    if counted.tokens <= sum(on_lines.main_tokens) + sum(on_lines.advisor_tokens):
        return 0  # A gap in dollars alone is a difference between two price lists.
    return max(0, counted.usd - on_lines.usd)
