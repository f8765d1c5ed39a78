"""Wording about money that several commands share."""

from collections.abc import Iterable

from advisor_setup.knowledge.text import dollars, number, t
from advisor_setup.rules.usage.forecast import Forecast
from advisor_setup.rules.usage.history import History
from advisor_setup.rules.usage.prices import PriceList
from advisor_setup.rules.usage.repricing import fast_mode_usd

# A smaller part of the cost is not worth a sentence.
_NOTABLE_SHARE = 0.02


def amount(known: float, unpriced: int, wording: str = "cost.at-least") -> str:
    """A sum of which `unpriced` items are missing."""
    if not unpriced:
        return dollars(known)
    return t(wording, cost=dollars(known)) if known else t("cost.unpriced")


def spread(found: Forecast) -> str:
    """The cost of a pair, or its range."""
    low = amount(found.low_usd, found.pair.partial)
    if dollars(found.low_usd) == dollars(found.high_usd):
        return low
    return t("cost.from-to", low=low, high=dollars(found.high_usd))


def fast_mode_note(history: History) -> str | None:
    added_usd = fast_mode_usd(history)
    return t("cost.fast-mode", cost=dollars(added_usd)) if added_usd > _NOTABLE_SHARE * history.usd else None


def may_use_credits(model: str) -> bool:
    """Whether some plans bill it as usage credits, and not against their limits."""
    return "fable" in model.lower()


def average(calls: float) -> str:
    """A number of consultations a session: 3, 2.3, or 0.04 rather than a false zero."""
    if 0 < calls < 0.05:
        return number(max(calls, 0.01), 2)
    return number(calls, 0 if round(calls, 1) % 1 == 0 else 1)


def price_basis(prices: PriceList, models: Iterable[str]) -> str:
    """What the amounts for these models stand for."""
    if prices.is_contracted:
        return t("cost.company-prices")
    return t("cost.list-prices-or-credits" if any(map(may_use_credits, models)) else "cost.list-prices")
