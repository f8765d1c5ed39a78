"""List prices, and a company's own. A cost that cannot be known is None, never zero."""

import re
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cache, cached_property
from typing import Any

from advisor_setup.rules.catalog import Catalog, Model, Price, bare, plain_id
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.usage.tokens import ModelTotal, Tokens, total
from advisor_setup.rules.usage.verdict import Consultation

MILLION = 1_000_000

# The same on every model. Observed in Claude Code's own totals.
_WEB_SEARCH_USD = 0.01
# How a model's rates usually stand to its input rate.
_USUAL_PROPORTIONS = Price(1, 5, 0.1, 1.25, 2)
# Claude Code ignores a `modelPricing` multiplier or row that goes above these.
_MAX_MULTIPLIER = 10
_MAX_RATE = 10_000
# A model's id as Anthropic, Bedrock or Vertex gives it. Only the ids of models up to 4.6 name a release.
_OWN_ID = re.compile(
    r"((us|eu|apac|jp|au|us-gov|global)\.(?=anthropic))?(anthropic\.)?"
    r"claude-([a-z]+(-\d{1,2}){1,2}|3-[57]-[a-z]+)(?P<release>([-@]\d{8})?(-v\d(:\d)?)?)"
)
_DATED_MODEL = re.compile(r"claude-(3-|[a-z]+-4(-[1-6])?$)")


class PriceList:
    """What tokens cost on each model, whatever name a provider or a gateway gives it."""

    def __init__(
        self, catalog: Catalog, overrides: Mapping[str, str] | None = None, company: object = None
    ) -> None:
        """`overrides` is the setting `modelOverrides`, and `company` is the managed `modelPricing`."""
        self.catalog = catalog
        self.model = cache(self._model)
        self._overrides = overrides
        self._company = company
        self._originals = {new: old for old, new in (overrides or {}).items()}
        self._multiplier = _company_multiplier(company)
        self._contracts = _company_models(company)
        self._contract = cache(self._find_contract)

    @classmethod
    def of(cls, snapshot: Snapshot) -> "PriceList":
        company = snapshot.policy("modelPricing")
        return cls(snapshot.catalog, snapshot.overrides, company.value if company else None)

    @property
    def is_contracted(self) -> bool:
        return self._multiplier != 1 or bool(self._contracts)

    @property
    def tiers(self) -> list[int]:
        """The prompt sizes above which some model costs more."""
        models = [*self.catalog.models.values(), *self._contracts.values()]
        return sorted({model.long_prompt[0] for model in models if model.long_prompt})

    @cached_property
    def completed(self) -> "PriceList":
        """These prices for a forecast, with a guess at the cache rates that a new model lacks."""
        lacking = {name: model for name, model in self.catalog.models.items() if None in model.price}
        if not lacking:
            return self
        catalog = copy(self.catalog)
        catalog.models = {**catalog.models}
        for name, model in lacking.items():
            catalog.models[name] = _with_cache_rates(model, self.catalog)
        return PriceList(catalog, self._overrides, self._company)

    def name(self, model: str | None) -> str:
        known = self.model(model or "")
        if known:
            return known.name
        return model or "?"

    def knows(self, name: str) -> bool:
        """False for a Claude model that a newer Claude Code might have a price for."""
        return bool(self.model(name)) or not self._id(name)

    def rates(self, name: str, prompt: int = 0) -> Price:
        model = self.model(name)
        if model is None:
            return Price()
        price = model.price
        if model.long_prompt:
            threshold, long_price = model.long_prompt
            if prompt > threshold:
                price = long_price
        return price if self._multiplier == 1 else _times(price, self._multiplier)

    def usd(
        self,
        name: str,
        tokens: Tokens,
        region: str | None = None,
        fast: bool = False,
        prompt: int | None = None,
    ) -> float | None:
        """Where `tokens` adds up several requests, `prompt` is the size of each, which sets the tier."""
        model = self.model(name)
        usd = charge(self.rates(name, tokens.prompt if prompt is None else prompt), tokens)
        if model is None or usd is None:
            return None
        if self._contract(name):
            return usd  # A company's rate replaces the surcharges too.
        multipliers = self.catalog.multipliers
        # Some gateways sell fast mode under a name of its own.
        if fast or name.endswith("-fast"):
            if f"fast-{model.id}" not in multipliers:
                return None
            usd *= multipliers[f"fast-{model.id}"]
        return usd * multipliers.get(f"{region}-inference", 1)

    def searches_usd(self, searches: int) -> float:
        return searches * _WEB_SEARCH_USD * self._multiplier

    def priced(self, calls: Sequence[Consultation], totals: Mapping[str, ModelTotal]) -> list[Consultation]:
        """One session's consultations with their costs. `totals` are Claude Code's own for that session."""

        @cache
        def tokens_on(model: str) -> Tokens:
            return total(call.tokens for call in calls if call.model == model and call.tokens)

        def with_cost(call: Consultation) -> Consultation:
            if call.tokens is None:
                return call
            model = call.model or ""
            usd = self.usd(model, call.tokens, call.region)
            counted = totals.get(model)
            if counted and (usd is None or counted.exact):
                usd = charge(implied_price(counted, tokens_on(model)), call.tokens) or usd
            return call._replace(usd=usd)

        return [with_cost(call) for call in calls]

    def _model(self, name: str) -> Model | None:
        known = self.catalog.models.get(self._id(name))
        contract = self._contract(name)
        if known and contract:
            return known._replace(price=contract.price, long_prompt=contract.long_prompt)
        return known or contract

    def _find_contract(self, name: str) -> Model | None:
        """The company's row for exactly this name, or else its first row for the same model."""
        if name.lower() in self._contracts:
            return self._contracts[name.lower()]
        model_id = self._id(name)
        for key, contract in self._contracts.items():
            if _model_named_by(key) == model_id:
                return contract
        return None

    def _id(self, name: str) -> str:
        return plain_id(self._originals.get(bare(name), name), lenient=True) or ""


def charge(price: Price, tokens: Tokens) -> float | None:
    """None if a kind of token that was used has no known rate."""
    usd = 0.0
    for count, rate in zip(tokens, price, strict=True):
        if count:
            if rate is None:
                return None
            usd += count * rate
    return usd / MILLION


def implied_price(counted: ModelTotal | None, tokens: Tokens) -> Price:
    """Rates that add up to Claude Code's own total for a model, if that covers exactly these tokens."""
    usual = charge(_USUAL_PROPORTIONS, tokens)
    if counted and usual and counted.tokens == sum(tokens):
        return _times(_USUAL_PROPORTIONS, counted.usd / usual)
    return Price()


def example_tokens(catalog: Catalog) -> Tokens:
    """The size of a consultation, for someone who has no history."""
    return Tokens(catalog.consultation["input"], catalog.consultation["output"])


def _with_cache_rates(model: Model, catalog: Catalog) -> Model:
    """Its missing rates stand to its input rate as those of its family's latest model do."""
    family_prices = [
        other.price
        for other in catalog.models.values()
        if other.family == model.family and other.ranks and all(other.price)
    ]
    proportions = family_prices[-1] if family_prices else _USUAL_PROPORTIONS

    def filled(price: Price) -> Price:
        if not (price.input and proportions.input):
            return price
        guesses = _times(proportions, price.input / proportions.input)
        return Price(*(guess if rate is None else rate for rate, guess in zip(price, guesses, strict=True)))

    model = model._replace(price=filled(model.price))
    if model.long_prompt:
        threshold, long_price = model.long_prompt
        model = model._replace(long_prompt=(threshold, filled(long_price)))
    return model


def _times(price: Price, factor: float) -> Price:
    return Price(*(None if rate is None else rate * factor for rate in price))


def _company_multiplier(company: object) -> float:
    factor = company.get("multiplier") if isinstance(company, dict) else None
    return factor if isinstance(factor, float) and 0 < factor <= _MAX_MULTIPLIER else 1


def _company_models(company: object) -> dict[str, Model]:
    """The rows of `modelPricing.overrides` that Claude Code accepts, by their keys in lower case."""
    rows = company.get("overrides") if isinstance(company, dict) else None
    if not isinstance(rows, dict):
        return {}
    models: dict[str, Model] = {}
    for name, row in rows.items():
        if model := _row_model(name, row):
            models.setdefault(name.lower(), model)
    return models


def _row_model(name: str, row: object) -> Model | None:
    """One mistake, even in its `longPrompt` part, makes Claude Code skip the whole row."""
    if not isinstance(row, dict):
        return None
    price = _row_price(row, write=row.get("cacheWrite"))
    if price is None:
        return None
    if "longPrompt" not in row:
        return Model(name, name, price, [])
    tier = row["longPrompt"] if isinstance(row["longPrompt"], dict) else {}
    threshold = tier.get("abovePromptTokens")
    long_price = _row_price(tier, write=None)
    if long_price and isinstance(threshold, float) and threshold >= 1 and threshold.is_integer():
        return Model(name, name, price, [], long_prompt=(int(threshold), long_price))
    return None


def _row_price(row: Mapping[str, Any], write: object) -> Price | None:
    """None unless the row has every rate. `write` stands in for a cache write's rate that it lacks."""
    price = Price(
        input=row.get("input"),
        output=row.get("output"),
        cache_read=row.get("cacheRead"),
        write_5m=row.get("cacheWrite5m", write),
        write_1h=row.get("cacheWrite1h", write),
    )
    return price if all(map(_is_rate, price)) else None


def _model_named_by(key: str) -> str | None:
    """The model that a row covers under all its names, if its key is one of Claude Code's own ids for it."""
    match = _OWN_ID.fullmatch(bare(key))
    model_id = plain_id(key)
    if match is None or (match["release"] and not _DATED_MODEL.match(model_id or "")):
        return None
    return model_id


def _is_rate(value: object) -> bool:
    # Settings are read as JavaScript reads them, so every number is a float.
    return isinstance(value, float) and 0 <= value <= _MAX_RATE
