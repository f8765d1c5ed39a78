"""Counts of tokens."""

from collections.abc import Iterable
from typing import NamedTuple


class Tokens(NamedTuple):
    """The kinds of token that are billed, in the same order as the rates of a `Price`."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    write_5m: int = 0
    write_1h: int = 0

    @property
    def prompt(self) -> int:
        """All that the model read, cached or not."""
        return sum(self) - self.output


class ModelTotal(NamedTuple):
    """Claude Code's own count for one model of a session."""

    tokens: int
    usd: float
    exact: bool = False
    """The session's lines are only sums, made from a log. So this cost is better than any price of ours."""


def total(counts: Iterable[Iterable[int]]) -> Tokens:
    """Adds up each kind of token."""
    return Tokens(*map(sum, zip(*counts, strict=True)))
