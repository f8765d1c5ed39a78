"""The JSON of `cost`."""

from typing import Literal, NotRequired, TypedDict

from advisor_setup.actions.verify.data import CallData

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


class SpendData(TypedDict):
    consultations: OutcomesData
    advisor: AdvisorData
    main: MainData


class GroupData(SpendData):
    key: str


class SubagentsData(TypedDict):
    consultations: int
    cost_usd: float


class AccountsData(SpendData):
    subagents: SubagentsData
    unattributed_usd: float
    total_usd: float
    sessions: int
    skipped: dict[str, int]


class CostData(AccountsData):
    by: Grouping
    groups: list[GroupData]
    dearest: list[CallData]
    prices_checked: str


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
    cheaper: Cheaper
    difference_usd: float | None
    pair: AccountsData
    baseline: AccountsData
