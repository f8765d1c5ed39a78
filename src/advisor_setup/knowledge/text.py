"""The product's sentences. The key `area.name` is `name` in content/<language>/strings/area.toml."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cache
from pathlib import Path

from advisor_setup.errors import Problem
from advisor_setup.knowledge import library

PLACEHOLDER = re.compile(r"\{([a-z][a-z0-9_-]*)\}")


def t(key: str, /, **params: object) -> str:
    """The text for `key`, with each `{name}` filled in. `count` chooses between `key.one` and `key.other`."""
    template = _singular(key, params.get("count")) or find(key) or find(f"{key}.other")
    if template is None:
        raise KeyError(key)
    return fill(template, params)


def _singular(key: str, count: object) -> str | None:
    """`key.one`, if this language uses the singular for that count. French does for all below two."""
    template = find(f"{key}.one")
    if template is None or count == 1:
        return template
    if not isinstance(count, int | float) or count >= 2 or find("common.singular") != "below-two":
        return None
    # A sentence that spells "one" out is true of no other number.
    return template if {"count", "n", "calls"} & set(PLACEHOLDER.findall(template)) else None


def fill(template: str, params: Mapping[str, object]) -> str:
    # Not str.format: a team's template must not reach attributes, and JSON braces stay as they are.
    return PLACEHOLDER.sub(lambda match: str(params.get(match[1], match[0])), template)


def find(key: str) -> str | None:
    area, _, name = key.partition(".")
    return _area(library.current(), area).get(name)


@cache
def _area(source: library.Library, area: str) -> dict[str, str]:
    """The strings of one area. A stronger folder's replace a weaker one's."""
    strings: dict[str, str] = {}
    for folder in reversed(source.folders("strings")):
        strings |= strings_in(folder / f"{area}.toml")
    return strings


@cache
def strings_in(path: Path) -> dict[str, str]:
    return dict(_flatten(library.read_toml(path))) if path.is_file() else {}


def _flatten(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, str(value).strip()


def number(value: float, decimals: int = 0) -> str:
    """A number with the language's separators."""
    separators = {ord(","): t("common.thousands").strip("'"), ord("."): t("common.decimal")}
    return f"{value:,.{decimals}f}".translate(separators)


def dollars(amount: float) -> str:
    """Cents, or more digits when cents would show a real cost as zero."""
    # One sum that is added up in two orders must not be rounded up in one place and down in the other.
    amount = round(amount, 9)
    return t("common.dollars", amount=number(amount, 4 if 0 < amount < 0.01 else 2))


def explain(problem: Problem) -> str:
    return t(problem.error.text_key, **problem.params)


def percent(part: float, whole: float) -> str:
    return t("common.percent", n=number(100 * part / whole if whole else 0))


def moment(time: float, pattern: str = "%Y-%m-%d %H:%M") -> str:
    """In local time."""
    try:
        return datetime.fromtimestamp(time).astimezone().strftime(pattern) if time else "?"
    except (OSError, OverflowError, ValueError):
        return "?"


def timestamp(time: float) -> str | None:
    """For JSON."""
    return moment(time, "%Y-%m-%dT%H:%M:%S%z") if time else None
