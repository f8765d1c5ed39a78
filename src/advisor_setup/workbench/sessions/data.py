"""The JSON of `verify`."""

from typing import Literal, NotRequired, TypedDict

from advisor_setup.rules.approach import Checkable
from advisor_setup.rules.usage.answers import Role
from advisor_setup.rules.usage.outcomes import Loss, Outcome
from advisor_setup.rules.usage.verdict import Ending, Remark, Verdict
from advisor_setup.rules.verify.verdicts import ModelVerdict, Reason
from advisor_setup.workbench.results import Consent

MAX_USD = 2
"""The usual spending cap of `verify --run`."""

Caution = Literal["dropped", "request-failed", "call-failed", "turned-off"]
Claim = Literal["attached", "consulted"]


class CallData(TypedDict):
    id: str
    time: str | None
    outcome: Outcome
    remark: Remark | None
    error_code: str | None
    model: str | None
    subagent: bool
    wait_seconds: float | None
    input_tokens: int | None
    output_tokens: int | None
    cache_read_tokens: int | None
    cache_write_tokens: int | None
    cost_usd: float | None
    advice: NotRequired[str | None]
    session: NotRequired[str]


class AnsweredData(TypedDict):
    role: Role
    agent: str | None
    model: str
    effort: str | None
    replies: int


class FallbackData(TypedDict):
    original_model: str
    model: str
    trigger: str | None


class SessionData(TypedDict):
    id: str
    path: str


class LoggedSessionData(TypedDict):
    id: str
    verdict: Verdict | ModelVerdict
    warnings: list[Caution]


class RunData(TypedDict):
    ending: Ending
    cost_usd: float | None


class RequiredData(TypedDict):
    claim: Claim
    holds: bool | None


class VerifyData(TypedDict):
    approach: Checkable
    verdict: Verdict | ModelVerdict
    reason: Reason | None
    session: SessionData | None
    answered: list[AnsweredData]
    fallbacks: list[FallbackData]
    advisor_model: str | None
    cause: Loss | None
    budget_usd: float | None
    warnings: list[Caution]
    consultations: list[CallData]
    skipped: dict[str, int]
    page: str
    sessions: NotRequired[list[LoggedSessionData]]
    run: NotRequired[RunData]
    required: NotRequired[RequiredData]
    operator_message: NotRequired[str]


class RunPreviewData(TypedDict):
    main_model: str
    advisor_model: str | None
    destination: str
    tools: list[str]
    estimate_usd: float | None
    max_usd: float
    prompt: str
    project_settings_ignored: bool
    consent: NotRequired[Consent]
