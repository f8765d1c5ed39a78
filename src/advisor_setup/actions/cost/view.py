"""The parts of a screen that the forms of `cost` share."""

import math
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from advisor_setup.blocks import Block, Gap, Line
from advisor_setup.knowledge.text import number, t
from advisor_setup.rules.usage.history import History
from advisor_setup.rules.usage.prices import PriceList
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.cost.wording import price_basis
from advisor_setup.workbench.sessions.wording import skipped_blocks

CENT = 0.01
MOST_ROWS = 15

_FOLDER_WIDTH = 20


def period(history: History) -> str:
    """The words that open a sentence about this history, such as "On 2027-01-02"."""
    days = history.days
    if not days:
        return t("cost.period.unknown")
    return t("cost.period.days", count=len(days), first=days[0], last=days[-1])


def omissions(history: History) -> Iterator[Block]:
    """What the figures leave out."""
    cost = history.cost
    if count := cost.unpriced_calls:
        yield Line(t("cost.unpriced-calls", count=count, n=number(count)), "warn")
    if count := cost.unpriced_replies:
        yield Line(t("cost.unpriced-replies", count=count, n=number(count)), "warn")
    yield from skipped_blocks(history.skipped)


def closing(
    prices: PriceList, models: Iterable[str], next_step: str | None = None, page: str = "advisor-cost"
) -> Iterator[Block]:
    if next_step:
        yield Gap()
        yield Line(next_step)
    yield Line(price_basis(prices, models), "quiet")
    yield Line(t("common.read-more", page=page), "quiet")


def more_rows(hidden: int) -> Iterator[Block]:
    if hidden:
        yield Line(t("cost.more-rows", count=hidden, n=number(hidden)), "quiet")


def bar(value: float, longest: float, width: int) -> str:
    block = "■" if (sys.stdout.encoding or "").startswith("utf") else "#"
    return block * math.ceil(width * (value / longest)) if longest else ""


def short_folder(context: Context, folder: str) -> str:
    path = context.machine.short(Path(folder))
    return path if len(path) <= _FOLDER_WIDTH else "..." + path[3 - _FOLDER_WIDTH :]
