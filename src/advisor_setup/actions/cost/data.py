"""The JSON of `cost`."""

import time
from typing import Literal, NotRequired, TypedDict

from advisor_setup.knowledge.text import timestamp
from advisor_setup.rules.usage.comparison import CostVerdict
from advisor_setup.rules.usage.history import Cost, History
from advisor_setup.rules.usage.tips import TipName
from advisor_setup.workbench.sessions.data import CallData
from advisor_setup.workbench.sessions.wording import usd

Grouping = Literal["day", "project", "session", "model"]
SizeBasis = Literal["given", "history", "example"]
Cheaper = Literal["pair", "baseline", "neither", "unknown"]


class OutcomesData(TypedDict):
    reviewed: int
    declined: int
    unavailable: int
    no_result: int
    unknown: NotRequired[int]


class MainData(TypedDict):
    cost_usd: float
    unpriced: int


class AdvisorData(MainData):
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int


class SubtotalData(TypedDict):
    consultations: OutcomesData
    advisor: AdvisorData
    main: MainData


class GroupData(SubtotalData):
    key: str


class SubagentsData(TypedDict):
    consultations: int
    cost_usd: float


class TotalsData(SubtotalData):
    subagents: SubagentsData
    unattributed_usd: float
    total_usd: float
    sessions: int
    prompts: int
    skipped: dict[str, int]


class PeriodData(TypedDict):
    since: str | None
    until: str | None
    first_day: str | None
    last_day: str | None


class AloneData(TypedDict):
    """The total, plus what the pair saved against the advisor's model alone."""

    model: str
    cost_usd: float


class ComparisonData(TypedDict):
    """The tokens of the sessions that had an advisor, at three prices."""

    model: str
    advisor: str
    main_alone_usd: float
    pair_usd: float
    advisor_alone_usd: float


class TipData(TypedDict):
    id: TipName
    count: int
    cost_usd: float


class SharesData(TypedDict):
    """The advisor's part of the list price, from 0 to 1."""

    five_hours: float | None
    seven_days: float | None


class TuningData(TypedDict):
    """The average number of consultations in a session that had an advisor."""

    time: str | None
    before: float | None
    after: float | None


class CostData(TotalsData):
    period: PeriodData
    verdict: CostVerdict
    advised_sessions: int
    unused_sessions: int
    partial: bool
    comparison: ComparisonData | None
    advisor_as_main: AloneData | None
    calls_per_session: float | None
    per_call_usd: float | None
    break_even_calls: float | None
    tips: list[TipData]
    shares: SharesData
    tuning: TuningData | None
    by: Grouping
    groups: list[GroupData]
    dearest: list[CallData]
    prices_checked: str


class CallsData(TypedDict):
    period: PeriodData
    calls: list[CallData]


class ForecastData(TypedDict):
    """A figure that cannot be told is null."""

    period: PeriodData
    model: str
    advisor: str
    calls: float
    sessions: int
    actual_usd: float
    main_usd: float | None
    advisor_alone_usd: float | None
    per_call_usd: float | None
    pair_usd: float | None
    pair_low_usd: float | None
    pair_high_usd: float | None
    break_even_calls: float | None
    input_tokens: int
    output_tokens: int
    partial: bool


class RatesData(TypedDict):
    input: float
    output: float


class EstimateData(TypedDict):
    model: str
    input_tokens: int
    output_tokens: int
    input_basis: SizeBasis
    usd_per_million: RatesData
    calls: int
    cost_per_call_usd: float
    cost_usd: float


class CompareData(TypedDict):
    same_task: bool
    cheaper: Cheaper
    difference_usd: float | None
    pair: TotalsData
    baseline: TotalsData


def subtotal_data(cost: Cost) -> SubtotalData:
    tokens = cost.advisor_tokens
    counts = cost.outcomes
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
            "cost_usd": usd(cost.advisor_usd),
            "unpriced": cost.unpriced_calls,
        },
        "main": {"cost_usd": usd(cost.main_usd), "unpriced": cost.unpriced_replies},
    }


def totals_data(history: History) -> TotalsData:
    delegated = history.cost.of_calls(lambda call: call.subagent)
    return {
        **subtotal_data(history.cost),
        "subagents": {"consultations": len(delegated.consultations), "cost_usd": usd(delegated.advisor_usd)},
        "unattributed_usd": usd(history.unattributed_usd),
        "total_usd": usd(history.usd),
        "sessions": len(history.sessions),
        "prompts": history.prompts,
        "skipped": history.skipped,
    }


def period_data(history: History) -> PeriodData:
    return {
        "since": timestamp(history.since),
        "until": timestamp(time.time()),
        "first_day": min(history.days, default=None),
        "last_day": max(history.days, default=None),
    }


def optional_usd(amount: float | None) -> float | None:
    return None if amount is None else usd(amount)
