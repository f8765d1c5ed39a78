"""Counts of tokens."""

from collections.abc import Iterable
from typing import NamedTuple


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


class ModelTotal(NamedTuple):
    """The client's own count for one model of a session."""

    tokens: int
    usd: float


def total(counts: Iterable[Iterable[int]]) -> Tokens:
    return Tokens(*map(sum, zip(*counts, strict=True)))
