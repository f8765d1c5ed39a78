"""Is the advisor worth it? The same tokens at other prices, and what could be changed."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from advisor_setup.rules.usage.books import Books, Spend
from advisor_setup.rules.usage.prices import PriceList, example_tokens
from advisor_setup.rules.usage.tokens import Tokens, total
from advisor_setup.rules.usage.verdict import Consultation

TipName = Literal["long", "subagents", "itself", "failing", "unused"]

FEWEST_SESSIONS = 2
USUAL_CALLS = 2
"""The client's own guidance asks for about two on a longer task."""
LONG_PROMPT = 150_000

# Less of the whole than this is not worth a line.
_NOTABLE_SHARE = 0.1


class Forecast(NamedTuple):
    """For the sessions of a history. Each figure in dollars covers them all, but `per_call`."""

    sessions: int
    actual: float
    main: float
    alone: float
    """On the advisor's model, with no consultations."""
    call: Tokens
    per_call: float
    calls: float
    """In each session."""

    def pair(self, calls: float | None = None) -> float:
        return self.main + self.sessions * (self.calls if calls is None else calls) * self.per_call

    @property
    def break_even(self) -> float:
        return max(0, self.alone - self.main) / self.per_call / self.sessions


class Tip(NamedTuple):
    name: TipName
    times: int
    usd: float


def typical_call(books: Books) -> Tokens:
    """It reads the user's average prompt, and writes as much as their own calls do."""
    passes = sum(bucket.passes for bucket in books.ledger.buckets)
    written = [call.tokens.output for call in books.total.consultations if call.tokens]
    output = sum(written) / len(written) if written else example_tokens(books.prices.catalog).output
    return Tokens(round(total(books.main_tokens.values()).prompt / (passes or 1)), round(output))


def forecast(
    books: Books, prices: PriceList, main: str, advisor: str, calls: float | None
) -> Forecast | None:
    """None with too few sessions, or without the prices of both models."""
    sessions, call = len(books.sessions), typical_call(books)
    on_main, alone, per_call = (
        books.main_at(main, prices),
        books.main_at(advisor, prices),
        prices.usd(advisor, call),
    )
    if sessions < FEWEST_SESSIONS or on_main is None or not alone or not per_call:
        return None
    own = rate(books, books.sessions) if books.total.consultations else None
    usual = USUAL_CALLS if own is None else round(own, 1)
    return Forecast(
        sessions, books.total.usd, on_main, alone, call, per_call, usual if calls is None else calls
    )


def had_advisor(books: Books) -> list[str]:
    return [
        name
        for name, spend in books.sessions.items()
        if spend.consultations or books.ledger.about[name].offered
    ]


def unused(books: Books) -> list[str]:
    return [name for name in had_advisor(books) if not books.sessions[name].consultations]


def rate(books: Books, among: Iterable[str]) -> float | None:
    """Calls a session, of those that had an advisor."""
    counts = [len(books.sessions[name].consultations) for name in set(had_advisor(books)).intersection(among)]
    return sum(counts) / len(counts) if counts else None


def usual_advisor(books: Books) -> str | None:
    names = [call.model for call in books.total.consultations] or [
        each.offered for each in books.ledger.about.values()
    ]
    return next((name for name, _ in Counter(filter(None, names)).most_common(1)), None)


def tips(books: Books) -> list[Tip]:
    """What is worth changing, dearest first."""
    everything, model = books.total, books.prices.model

    def is_itself(call: Consultation) -> bool:
        return bool(call.model) and (model(call.model or "") or call.model) == (
            model(call.main or "") or call.main
        )

    groups: dict[TipName, Spend] = {
        "long": everything.of_calls(lambda call: call.tokens and call.tokens.prompt >= LONG_PROMPT),
        "subagents": everything.of_calls(lambda call: call.subagent),
        "itself": everything.of_calls(is_itself),
        "failing": everything.of_calls(lambda call: call.outcome in ("declined", "unavailable", "no-result")),
    }
    found = [
        Tip(name, len(group.consultations), group.advisor_usd)
        for name, group in groups.items()
        if group.consultations
        and max(
            group.advisor_usd / (everything.advisor_usd or 1),
            len(group.consultations) / len(everything.consultations),
        )
        >= _NOTABLE_SHARE
    ]
    idle = unused(books)
    if idle and len(idle) >= len(had_advisor(books)) / 2:
        found.append(Tip("unused", len(idle), sum(books.sessions[name].usd for name in idle)))
    return sorted(found, key=lambda tip: tip.usd, reverse=True)
