"""A ledger with prices: what was spent, by whom, and what the same work would cost on another model."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from operator import attrgetter

from advisor_setup.rules.catalog import Price
from advisor_setup.rules.usage.prices import PriceList, charge, implied_price
from advisor_setup.rules.usage.spending import Bucket, Ledger, Place, Tariff
from advisor_setup.rules.usage.tokens import ModelTotal, Tokens, total
from advisor_setup.rules.usage.verdict import Consultation


class Spend:
    __slots__ = ("consultations", "main_tokens", "main_usd", "unpriced_replies")

    def __init__(self, consultations: Iterable[Consultation] = ()) -> None:
        self.main_usd = 0.0
        self.main_tokens = 0
        self.unpriced_replies = 0
        """With no known price, or no final usage."""
        self.consultations = list(consultations)

    @property
    def advisor_usd(self) -> float:
        return sum(each.usd or 0 for each in self.consultations)

    @property
    def usd(self) -> float:
        return self.main_usd + self.advisor_usd

    @property
    def advisor_tokens(self) -> Tokens:
        return total(each.tokens for each in self.consultations if each.tokens)

    @property
    def unpriced_calls(self) -> int:
        return sum(each.unpriced for each in self.consultations)

    @property
    def outcomes(self) -> Counter[str]:
        return Counter(each.outcome for each in self.consultations)

    def of_calls(self, holds: Callable[[Consultation], object]) -> "Spend":
        return Spend(filter(holds, self.consultations))


class Books:
    def __init__(self, ledger: Ledger, prices: PriceList) -> None:
        self.ledger, self.prices = ledger, prices
        self._main = [
            (bucket, self._usd(bucket.tariff[0], bucket.tariff, bucket.tokens)) for bucket in ledger.buckets
        ]
        self._main = self._with_own_totals(self._main)
        by_session = defaultdict(list)
        for place, call in ledger.calls:
            by_session[place.session].append((place, call))
        self.calls = [
            (place, priced)
            for session, calls in by_session.items()
            for (place, _), priced in zip(
                calls, prices.priced([each for _, each in calls], self._totals(session)), strict=True
            )
        ]

    def by(self, key: Callable[[Place], str]) -> dict[str, Spend]:
        groups: defaultdict[str, Spend] = defaultdict(Spend)
        for bucket, usd in self._main:
            spend = groups[key(bucket.place)]
            spend.main_tokens += sum(bucket.tokens)
            if usd is None:
                spend.unpriced_replies += bucket.passes
            else:
                spend.main_usd += usd
        for place in self.ledger.unfinished:
            groups[key(place)].unpriced_replies += self.prices.model(place.model) is not None
        for place, call in self.calls:
            groups[key(place)].consultations.append(call)
        return dict(groups)

    def where(self, holds: Callable[[Place], object]) -> Spend:
        return self.by(lambda place: "yes" if holds(place) else "no").get("yes", Spend())

    def after(self, mark: float) -> Spend:
        """`mark` is one of the ledger's."""
        window = self.ledger.marks.index(mark)
        return self.where(lambda place: place.window > window)

    @cached_property
    def total(self) -> Spend:
        return self.where(lambda place: True)

    @cached_property
    def sessions(self) -> dict[str, Spend]:
        return self.by(attrgetter("session"))

    @cached_property
    def main_tokens(self) -> dict[Tariff, Tokens]:
        counts = defaultdict(list)
        for bucket in self.ledger.buckets:
            counts[bucket.tariff].append(bucket.tokens)
        return {tariff: total(each) for tariff, each in counts.items()}

    def main_at(self, model: str, prices: PriceList) -> float | None:
        """The main models' tokens at one model's prices, at its usual speed."""
        costs = [
            prices.usd(model, tokens, region, prompt=tier + 1)
            for (_, region, _, tier), tokens in self.main_tokens.items()
        ]
        return None if None in costs or not prices.model(model) else sum(filter(None, costs))

    @cached_property
    def unattributed_usd(self) -> float:
        """What the client counted and no line holds. It is a floor: forks share one running total."""
        families = defaultdict(list)
        for session, about in self.ledger.about.items():
            if about.client_total:
                families[about.client_total.started].append(
                    (about.client_total, self.sessions.get(session, Spend()))
                )
        missing = 0.0
        for members in families.values():
            counted, lines = (
                max((each for each, _ in members), key=attrgetter("usd")),
                [each for _, each in members],
            )
            # A gap in dollars alone is a difference of price lists, and an unpriced line is still a line.
            unpriced = any(call.unpriced and call.tokens for each in lines for call in each.consultations)
            unpriced |= any(not self.prices.model(name) for name in counted.models)
            if not unpriced and counted.tokens > sum(
                each.main_tokens + sum(each.advisor_tokens) for each in lines
            ):
                missing += max(0, counted.usd - sum(each.usd for each in lines))
        return missing

    def _usd(self, model: str, tariff: Tariff, tokens: Tokens) -> float | None:
        _, region, fast, tier = tariff
        return self.prices.usd(model, tokens, region, fast, tier + 1)

    def _totals(self, session: str) -> Mapping[str, ModelTotal]:
        counted = self.ledger.about[session].client_total
        return counted.models if counted else {}

    def _with_own_totals(
        self, priced: list[tuple[Bucket, float | None]]
    ) -> list[tuple[Bucket, float | None]]:
        """A model that we cannot price has the client's own total, where that covers just these tokens."""
        unpriced = defaultdict(list)
        for bucket, usd in priced:
            if usd is None:
                unpriced[bucket.place.session, bucket.place.model].append(bucket.tokens)
        implied = {
            key: implied_price(self._totals(key[0]).get(key[1]), total(each))
            for key, each in unpriced.items()
        }
        return [
            (
                bucket,
                charge(implied[bucket.place.session, bucket.place.model] or Price(), bucket.tokens)
                if usd is None
                else usd,
            )
            for bucket, usd in priced
        ]
