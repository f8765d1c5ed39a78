"""Values of options, as people type them."""

import re
import time
from argparse import ArgumentParser, ArgumentTypeError
from datetime import date, datetime, timedelta
from typing import get_args

from advisor_setup.knowledge.text import t
from advisor_setup.rules.approach import Checkable

_SECONDS_IN = {"m": 60, "min": 60, "h": 3600}
_DAYS_IN = {"d": 1, "w": 7}
_SCALES = {"k": 1000, "m": 1_000_000}


def add_approach(parser: ArgumentParser) -> None:
    parser.add_argument("--for", dest="approach", choices=get_args(Checkable), help=t("common.help.for"))


def moment(text: str) -> float:
    """A date's local start, a time, the last minutes or hours, or the last days or weeks, today included."""
    text = text.strip()
    try:
        if span := re.fullmatch(r"([1-9]\d*) ?([a-z]+)", text.lower()):
            return _start_of_last(int(span[1]), span[2])
        if parts := re.fullmatch(r"(\d{4})[-/](\d{1,2})[-/](\d{1,2})", text):
            year, month, day = map(int, parts.groups())
            return datetime(year, month, day).timestamp()
        if re.fullmatch(r"@?\d{10}", text):
            return int(text.lstrip("@"))
        return datetime.fromisoformat(text.upper()).timestamp()
    except (ValueError, OverflowError, OSError, KeyError):
        raise ArgumentTypeError(t("cost.bad-date")) from None


def count(text: str) -> int:
    """50000, 50,000, 50k or 1.5M."""
    text = text.strip().lower()
    if scaled := re.fullmatch(r"(\d{1,6}(?:\.\d{1,3}|,\d{1,2})?) ?([km])", text):
        figure, suffix = scaled.groups()
        return round(float(figure.replace(",", ".")) * _SCALES[suffix])
    if re.fullmatch(r"\d{1,9}|\d{1,3}(?:[,_\s]\d{3}){1,2}", text):
        return int(re.sub(r"\D", "", text))
    raise ArgumentTypeError(t("cost.bad-count"))


def _start_of_last(number: int, unit: str) -> float:
    if unit in _SECONDS_IN:
        # Never 0, which would mean that no start was given.
        return max(time.time() - number * _SECONDS_IN[unit], 1)
    first_day = date.today() - timedelta(days=number * _DAYS_IN[unit] - 1)
    return datetime(first_day.year, first_day.month, first_day.day).timestamp()
