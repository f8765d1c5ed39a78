"""Values of options, as people type them."""

import re
import time
from argparse import ArgumentTypeError
from contextlib import suppress
from datetime import date, datetime, timedelta

from advisor_setup.knowledge.text import t

_SECONDS = {"m": 60, "min": 60, "h": 3600}
_DAYS = {"d": 1, "w": 7}


def moment(text: str) -> float:
    """A date's local start, a time, the last minutes or hours, or the last days or weeks, today included."""
    text = text.strip()
    with suppress(ValueError, OverflowError, OSError, KeyError):
        if span := re.fullmatch(r"([1-9]\d*) ?([a-z]+)", text.lower()):
            if span[2] in _SECONDS:
                return max(time.time() - int(span[1]) * _SECONDS[span[2]], 1)
            text = str(date.today() - timedelta(int(span[1]) * _DAYS[span[2]] - 1))
        if day := re.fullmatch(r"(\d{4})[-/](\d{1,2})[-/](\d{1,2})", text):
            return datetime(int(day[1]), int(day[2]), int(day[3])).timestamp()
        if re.fullmatch(r"@?\d{10}", text):
            return int(text.lstrip("@"))
        return datetime.fromisoformat(text.upper()).timestamp()
    raise ArgumentTypeError(t("cost.bad-date"))


def count(text: str) -> int:
    """50000, 50,000, 50k or 1.5M."""
    text = text.strip().lower()
    if scaled := re.fullmatch(r"(\d{1,6}(?:\.\d{1,3}|,\d{1,2})?) ?([km])", text):
        return round(float(scaled[1].replace(",", ".")) * (10**3 if scaled[2] == "k" else 10**6))
    if re.fullmatch(r"\d{1,9}|\d{1,3}(?:[,_\s]\d{3}){1,2}", text):
        return int(re.sub(r"\D", "", text))
    raise ArgumentTypeError(t("cost.bad-count"))
