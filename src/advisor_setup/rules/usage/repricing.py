"""Puts other models' prices on the tokens that sessions really used.

No result depends on which models the sessions ran on, apart from subagents that have their own.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from advisor_setup.rules.usage.history import Cost, History, RequestKind, SessionCost
from advisor_setup.rules.usage.prices import PriceList
from advisor_setup.rules.usage.tokens import Tokens, total
from advisor_setup.rules.usage.verdict import Consultation


class Amount(NamedTuple):
    usd: float
    partial: bool = False
    """It leaves something out, so a screen must say "at least"."""

    def plus(self, usd: float, *, partial: bool = False) -> "Amount":
        return Amount(self.usd + usd, self.partial or partial)


def on_model(sessions: Sequence[SessionCost], model: str, prices: PriceList) -> Amount | None:
    """The sessions' requests on one model at its usual speed, with no advisor. None if it has no price."""
    if prices.model(model) is None:
        return None
    return _repriced(sessions, prices, lambda kind, tokens: (model, tokens))


def under_opusplan(
    sessions: Sequence[SessionCost], main: str, planner: str, prices: PriceList
) -> Amount | None:
    """With `planner` in plan mode. After each change of model, the conversation is cached again."""
    everything = Cost.of(sessions).main_tokens
    caches_for_an_hour = everything.write_1h > everything.write_5m

    def move(kind: RequestKind, tokens: Tokens) -> tuple[str, Tokens]:
        if kind.switches and not kind.subagent:
            tokens = _uncached(tokens, for_an_hour=caches_for_an_hour)
        return planner if kind.planning else main, tokens

    return _repriced(sessions, prices, move)


def consultations_on(calls: Iterable[Consultation], advisor: str, prices: PriceList) -> list[float]:
    """What each would cost with `advisor`. Those that failed, or have no recorded usage, are left out."""
    amounts = (prices.completed.usd(advisor, call.tokens, call.region) for call in calls if call.tokens)
    return [usd for usd in amounts if usd is not None]


def spent(history: History) -> Amount:
    """What the sessions really cost, with the guess at a new model's cache rates that repricing makes."""
    prices = history.prices.completed
    guesses = [
        prices.usd(group.kind.model, group.tokens, group.kind.region, group.kind.fast, group.kind.tier + 1)
        for group in history.cost.requests
        if group.usd is None
    ]
    return Amount(history.usd + sum(usd or 0 for usd in guesses), history.incomplete)


def fast_mode_usd(history: History) -> float:
    """What fast mode added to the real cost."""
    added = 0.0
    for group in history.cost.requests:
        kind = group.kind
        if kind.fast:
            usual = history.prices.usd(kind.model, group.tokens, kind.region, False, kind.tier + 1)
            fast = history.prices.usd(kind.model, group.tokens, kind.region, True, kind.tier + 1)
            if usual and fast:
                added += fast - usual
    return added


def _repriced(
    sessions: Sequence[SessionCost],
    prices: PriceList,
    move: Callable[[RequestKind, Tokens], tuple[str, Tokens]],
) -> Amount | None:
    """`move` gives the model that would answer requests of one kind, and the tokens that they would use."""
    usd = 0.0
    partial = False
    by_kind: defaultdict[RequestKind, list[Tokens]] = defaultdict(list)
    for group in Cost.of(sessions).requests:
        if group.kind.own_model:
            usd += group.usd or 0
            partial |= group.unpriced
        else:
            by_kind[group.kind].append(group.tokens)
            usd += prices.searches_usd(group.searches)
            partial |= not group.kind.finished
    for kind, counts in by_kind.items():
        model, tokens = move(kind, total(counts))
        price = prices.completed.usd(model, tokens, kind.region, prompt=kind.tier + 1)
        if price is None:
            return None
        usd += price
    return Amount(usd, partial)


def _uncached(tokens: Tokens, *, for_an_hour: bool) -> Tokens:
    """What was read from the cache is written to it instead."""
    if for_an_hour:
        return tokens._replace(cache_read=0, write_1h=tokens.write_1h + tokens.cache_read)
    return tokens._replace(cache_read=0, write_5m=tokens.write_5m + tokens.cache_read)
