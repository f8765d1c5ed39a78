"""List prices. A cost that cannot be known is None, never zero."""

from collections.abc import Iterable
from functools import lru_cache
from operator import mul
from typing import NamedTuple

from advisor_setup.rules.catalog import Catalog, Model, Price

MILLION = 1_000_000


class Tokens(NamedTuple):
    """In the order of `Price`."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    write_5m: int = 0
    write_1h: int = 0

    @property
    def prompt(self) -> int:
        return sum(self) - self.output


def total(counts: Iterable[Tokens]) -> Tokens:
    return Tokens(*map(sum, zip(*counts, strict=True)))


def rates(model: Model, tokens: Tokens) -> Price:
    tier = model.long_prompt
    return tier[1] if tier and tokens.prompt > tier[0] else model.price


def cost(model: Model, tokens: Tokens) -> float:
    """USD for one pass of a model over one prompt."""
    per_million: float = sum(map(mul, tokens, rates(model, tokens)))
    return per_million / MILLION


@lru_cache(maxsize=256)
def tariff(
    catalog: Catalog, name: str, region: str | None = None, speed: str | None = None
) -> tuple[Model, float] | None:
    """The model that a name bills as, and the multiplier on its prices."""
    model = catalog.find(name)
    if model is None:
        return None
    factor = catalog.multipliers.get(f"fast-{model.id}") if speed == "fast" else 1
    return (model, factor * catalog.multipliers.get(f"{region}-inference", 1)) if factor else None


def example_tokens(catalog: Catalog) -> Tokens:
    return Tokens(catalog.consultation["input"], catalog.consultation["output"])
