"""The JSON of every flow. Each step adds its own keys."""

from typing import Any, TypedDict

from advisor_setup.rules.approach import Approach
from advisor_setup.rules.plan import Part
from advisor_setup.rules.usage.outcomes import ErrorCode
from advisor_setup.rules.usage.verdict import PatternName
from advisor_setup.workbench.diagnosis.data import DiagnosisData
from advisor_setup.workbench.gateway.data import GatewayData
from advisor_setup.workbench.results import Consent
from advisor_setup.workbench.sessions.data import VerifyData


class CommandData(TypedDict):
    argv: list[str] | None
    text: str


class SettingsData(TypedDict):
    path: str
    values: dict[str, Any]
    text: str | None


class OptionData(TypedDict):
    id: Approach
    available: bool
    reason: str
    cost_usd: float | None


ChangeData = TypedDict("ChangeData", {"what": Part, "from": str | None, "to": str | None})


class FlowData(DiagnosisData, total=False):
    ending: str
    # Edits. The two lists cover the whole run.
    consent: Consent
    would_write: list[str]
    written: list[str]
    hard_off: str
    # The walkthrough
    recommendation: Approach
    reason: str
    chosen: Approach
    options: list[OptionData]
    changes: list[ChangeData]
    command: CommandData | None
    settings: SettingsData | None
    snippet: str
    snippets: dict[str, str]
    notes: list[str]
    # What happened
    topic: str | None
    error_code: ErrorCode
    history: PatternName
    prompt: str
    calls_per_session: float | None
    gateway: GatewayData
    verification: VerifyData
