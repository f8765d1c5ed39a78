"""Reads transcripts into the totals that `cost` and `cost compare` show."""

from collections import Counter
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from advisor_setup.actions.base import Context
from advisor_setup.actions.cost.data import AccountsData, OutcomesData, SpendData
from advisor_setup.actions.verify.wording import (
    usd,
)
from advisor_setup.claude.transcripts import history
from advisor_setup.knowledge.text import dollars, number, t
from advisor_setup.rules.usage.spending import Ledger, Spend


class Accounts(NamedTuple):
    ledger: Ledger
    total: Spend
    unattributed: float
    sessions: int
    folders: Mapping[str, str]
    """The working folder behind each project's name."""
    skipped: Counter[str]

    @property
    def usd(self) -> float:
        return self.total.main_usd + self.total.advisor_usd + self.unattributed

    @property
    def incomplete(self) -> bool:
        return bool(self.total.unpriced_calls or self.total.unpriced_replies or self.skipped["unreadable"])


def read_accounts(
    context: Context, sources: Sequence[history.SessionFile], unreadable: Sequence[str], since: float = 0
) -> Accounts:
    ledger = Ledger({source.session for source in sources}, since)
    skipped = +Counter(unreadable=len(unreadable))
    folders: dict[str, str] = {}
    size, done = sum(source.file.size for source in sources), 0
    with history.readings(sources) as readings, context.waiting(t("cost.reading")) as relabel:
        for index, reading in enumerate(readings):
            ledger.enter(reading.bill)
            skipped.update(reading.skipped)
            if reading.cwd:
                folders.setdefault(reading.bill.project, reading.cwd)
            done += reading.size
            if index % 64 == 63:
                relabel(t("cost.progress", share=percent(done, size), megabytes=number(size / 10**6)))
    sessions = len(ledger.by(attrgetter("session")))
    return Accounts(ledger, ledger.total(), ledger.unattributed_usd(), sessions, folders, skipped)


def spend_data(spend: Spend) -> SpendData:
    tokens = spend.advisor_tokens
    counts = spend.outcomes
    outcomes: OutcomesData = {
        "reviewed": counts["reviewed"],
        "declined": counts["declined"],
        "unavailable": counts["unavailable"],
        "no_result": counts["no-result"],
    }
    if counts["unknown"]:
        outcomes["unknown"] = counts["unknown"]
    return {
        "consultations": outcomes,
        "advisor": {
            "input_tokens": tokens.input,
            "output_tokens": tokens.output,
            "cache_read_tokens": tokens.cache_read,
            "cache_write_tokens": tokens.write_5m + tokens.write_1h,
            "cost_usd": usd(spend.advisor_usd),
            "unpriced": spend.unpriced_calls,
        },
        "main": {"cost_usd": usd(spend.main_usd), "unpriced": spend.unpriced_replies},
    }


def accounts_data(accounts: Accounts) -> AccountsData:
    delegated = accounts.total.by_subagents()
    return {
        **spend_data(accounts.total),
        "subagents": {"consultations": len(delegated.consultations), "cost_usd": usd(delegated.advisor_usd)},
        "unattributed_usd": usd(accounts.unattributed),
        "total_usd": usd(accounts.usd),
        "sessions": accounts.sessions,
        "skipped": accounts.skipped,
    }


def amount(known: float, unpriced: int, wording: str = "cost.at-least") -> str:
    if not unpriced:
        return dollars(known)
    return t(wording, cost=dollars(known)) if known else t("cost.unpriced")


def percent(part: float, whole: float) -> str:
    return t("cost.percent", n=number(100 * part / whole if whole else 0))
