"""The JSON of `doctor`."""

from typing import Any, Literal, TypedDict

from advisor_setup.rules.config.snapshot import Credential
from advisor_setup.rules.config.sources import Scope
from advisor_setup.rules.diagnosis.findings import Reset, Severity
from advisor_setup.rules.diagnosis.verdict import Attached
from advisor_setup.rules.usage.verdict import Verdict


class SourceData(TypedDict):
    scope: Scope
    path: str | None
    line: int | None


class OverriddenData(TypedDict):
    value: str | list[Any] | None
    source: SourceData


class FindingData(TypedDict):
    id: str
    severity: Severity
    message: str
    fix: str
    page: str
    reset: Reset | None
    key: str | None
    value: str | list[Any] | None
    source: SourceData | None
    overrides: list[OverriddenData]


class AgentData(TypedDict):
    name: str
    model: str | None
    works: bool | None
    source: SourceData


class LastSessionData(TypedDict):
    verdict: Verdict
    time: str | None
    client_version: str | None
    entrypoint: str | None
    advisor_model: str | None


class DiagnosisData(TypedDict, total=False):
    """`doctor` gives every key, and so does a flow that diagnosed."""

    verdict: Attached
    basis: Literal["session", "client", "rules"]
    forbidden: bool
    tool_version: str
    time: str | None
    client_path: str | None
    route: str
    gateway_url: str | None
    credential: Credential
    last_session: LastSessionData | None
    client_version: str | None
    main_model: str
    effort: str | None
    plan_model: str
    advisor_model: str | None
    agents: list[AgentData]
    findings: list[FindingData]
