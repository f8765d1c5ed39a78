"""List prices, and a company's own. A cost that cannot be known is None, never zero."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import cache
from typing import Any, TypeGuard

from advisor_setup.rules.catalog import Catalog, Model, Price, bare, plain_id
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.usage.tokens import ModelTotal, Tokens, total
from advisor_setup.rules.usage.verdict import Consultation

MILLION = 1_000_000

# How a model's rates usually stand to its input rate.
_USUAL = Price(1, 5, 0.1, 1.25, 2)


class PriceList:
    def __init__(
        self, catalog: Catalog, overrides: Mapping[str, str] | None = None, company: object = None
    ) -> None:
        """The other two are the client's `modelOverrides` and `modelPricing`."""
        self.catalog = catalog
        self.model = cache(self._model)
        self._originals = {new: old for old, new in (overrides or {}).items()}
        company = company if isinstance(company, dict) else {}
        factor, rows = company.get("multiplier"), company.get("overrides")
        self._multiplier = factor if isinstance(factor, float) and 0 < factor <= 10 else 1
        rows = rows if isinstance(rows, dict) else {}
        self._contracted = {
            name.lower(): model for name, row in rows.items() if (model := _contracted(name, row))
        }

    @classmethod
    def of(cls, snapshot: Snapshot) -> "PriceList":
        company = snapshot.policy("modelPricing")
        return cls(snapshot.catalog, snapshot.overrides, company and company.value)

    @property
    def is_contracted(self) -> bool:
        return self._multiplier != 1 or bool(self._contracted)

    @property
    def tiers(self) -> list[int]:
        """The prompt sizes above which some model costs more."""
        models = [*self.catalog.models.values(), *self._contracted.values()]
        return sorted({model.long_prompt[0] for model in models if model.long_prompt})

    def name(self, model: str | None) -> str:
        known = self.model(model or "")
        return known.name if known else model or "?"

    def rates(self, name: str, prompt: int = 0) -> Price:
        model = self.model(name)
        return _times(rates(model, prompt), self._multiplier) if model else Price()

    def usd(
        self,
        name: str,
        tokens: Tokens,
        region: str | None = None,
        fast: bool = False,
        prompt: int | None = None,
    ) -> float | None:
        """`prompt` is the size of each pass, where `tokens` adds up several."""
        model = self.model(name)
        usd = charge(self.rates(name, tokens.prompt if prompt is None else prompt), tokens)
        if model is None or usd is None or self._contract(name):
            return usd if model else None
        multipliers = self.catalog.multipliers
        # Some gateways sell fast mode under a name of its own.
        speed = multipliers.get(f"fast-{model.id}") if fast or name.endswith("-fast") else 1
        return speed and usd * speed * multipliers.get(f"{region}-inference", 1)

    def completed(self) -> "PriceList":
        """For a forecast: a new model's cache rates stand to its input rate as its predecessor's do."""
        filled = copy(self)
        filled.catalog = copy(self.catalog)
        filled.catalog.models = {
            name: _completed(model, self.catalog) for name, model in self.catalog.models.items()
        }
        filled.model = cache(filled._model)
        return filled

    def knows(self, name: str) -> bool:
        """False for a Claude model that a newer client might know."""
        return bool(self.model(name)) or not self._id(name)

    def priced(self, calls: Sequence[Consultation], totals: Mapping[str, ModelTotal]) -> list[Consultation]:
        """`totals` are the client's own for the session of these calls."""

        @cache
        def implied(name: str) -> Price:
            tokens = total(each.tokens for each in calls if each.model == name and each.tokens)
            return implied_price(totals.get(name), tokens) or Price()

        def cost(name: str, tokens: Tokens, region: str | None) -> float | None:
            usd = self.usd(name, tokens, region)
            return charge(implied(name), tokens) if usd is None else usd

        return [
            call._replace(usd=cost(call.model or "", call.tokens, call.region)) if call.tokens else call
            for call in calls
        ]

    def _model(self, name: str) -> Model | None:
        known, contract = self.catalog.models.get(self._id(name)), self._contract(name)
        return (
            known._replace(price=contract.price, long_prompt=contract.long_prompt)
            if known and contract
            else known or contract
        )

    def _contract(self, name: str) -> Model | None:
        return self._contracted.get(name.lower()) or self._contracted.get(self._id(name))

    def _id(self, name: str) -> str:
        return plain_id(self._originals.get(bare(name), name), lenient=True) or ""


def rates(model: Model, prompt: int) -> Price:
    tier = model.long_prompt
    return tier[1] if tier and prompt > tier[0] else model.price


def charge(price: Price, tokens: Tokens) -> float | None:
    used = [(count, rate) for count, rate in zip(tokens, price, strict=True) if count]
    known = [count * rate for count, rate in used if rate is not None]
    return sum(known) / MILLION if len(known) == len(used) else None


def implied_price(counted: ModelTotal | None, tokens: Tokens) -> Price | None:
    """Rates that add up to the client's own total for a model, if that covers exactly these tokens."""
    usual = charge(_USUAL, tokens)
    return (
        _times(_USUAL, counted.usd / usual) if counted and usual and counted.tokens == sum(tokens) else None
    )


def example_tokens(catalog: Catalog) -> Tokens:
    return Tokens(catalog.consultation["input"], catalog.consultation["output"])


def _completed(model: Model, catalog: Catalog) -> Model:
    known = [
        each.price
        for each in catalog.models.values()
        if each.family == model.family and each.ranks and all(each.price)
    ]
    shape = known[-1] if known else _USUAL

    def filled(price: Price) -> Price:
        guess = _times(shape, price.input / shape.input) if price.input and shape.input else price
        return Price(*(usual if rate is None else rate for rate, usual in zip(price, guess, strict=True)))

    tier = model.long_prompt
    return model._replace(price=filled(model.price), long_prompt=tier and (tier[0], filled(tier[1])))


def _times(price: Price, factor: float) -> Price:
    return Price(*(rate and rate * factor for rate in price))


def _contracted(name: str, row: Any) -> Model | None:
    """The client skips a row that is not whole."""
    price = _row_price(row)
    tier = row.get("longPrompt") if price else None
    long, above = _row_price(tier), tier.get("abovePromptTokens") if isinstance(tier, dict) else None
    return price and Model(
        name, name, price, [], long_prompt=(int(above), long) if long and _is_amount(above) else None
    )


def _row_price(row: Any) -> Price | None:
    if not isinstance(row, dict):
        return None
    writes = (row.get(key, row.get("cacheWrite")) for key in ("cacheWrite5m", "cacheWrite1h"))
    price = Price(row.get("input"), row.get("output"), row.get("cacheRead"), *writes)
    return price if all(map(_is_amount, price)) else None


def _is_amount(value: object) -> TypeGuard[float]:
    return isinstance(value, float) and 0 <= value < 10**9
