"""Every condition that a diagnosis can report. One id joins its rule, text, page and JSON."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from advisor_setup.rules.changes import Change
from advisor_setup.rules.snapshot import Setting, Source


class Kind(NamedTuple):
    severity: str
    page: str
    reset: str | None = None
    """What a running session needs after the fix: `clear`, `conversation` or `restart`."""


KINDS = {
    # The client does not start.
    "bad-cli-option": Kind("blocker", "subagents-flag-myth"),
    "bad-agents-json": Kind("blocker", "subagents-flag-myth"),
    "bad-settings-argument": Kind("blocker", "settings-invalid-json"),
    "managed-settings-unparsable": Kind("blocker", "settings-invalid-json", "restart"),
    "state-file-corrupt": Kind("blocker", "settings-invalid-json", "restart"),
    "not-logged-in": Kind("blocker", "gateway-connection"),
    "client-missing": Kind("blocker", "client-too-old"),
    # The feature is off.
    "client-too-old": Kind("blocker", "client-too-old", "restart"),
    "advisor-disabled": Kind("blocker", "feature-switched-off", "restart"),
    "betas-disabled": Kind("blocker", "feature-switched-off", "restart"),
    "third-party-provider": Kind("blocker", "cloud-provider-unsupported", "restart"),
    "feature-flags-disabled": Kind("blocker", "feature-switched-off", "restart"),
    "rollout-flag-off": Kind("blocker", "advisor-retired", "restart"),
    "rollout-flag-missing": Kind("blocker", "feature-switched-off", "restart"),
    # No advisor is chosen.
    "dash-typo": Kind("blocker", "enable-advisor"),
    "settings-file-dropped": Kind("blocker", "settings-invalid-json", "restart"),
    "no-advisor-configured": Kind("blocker", "enable-advisor", "conversation"),
    "advisor-cleared": Kind("blocker", "settings-precedence", "conversation"),
    # The pair is refused.
    "main-model-unsupported": Kind("blocker", "model-pairs", "restart"),
    "advisor-model-invalid": Kind("blocker", "model-pairs", "clear"),
    "advisor-weaker-than-main": Kind("blocker", "pair-refused", "clear"),
    "advisor-not-allowed": Kind("blocker", "org-allowlist", "clear"),
    "cause-not-known": Kind("blocker", "no-advising", "restart"),
    # It may work, but not as the user thinks.
    "source-unreadable": Kind("warning", "settings-precedence"),
    "misplaced-setting": Kind("warning", "settings-precedence"),
    "choice-overridden": Kind("warning", "settings-precedence"),
    "opt-in-ignored-in-project": Kind("warning", "advisor-retired"),
    "experimental-opt-in": Kind("warning", "model-pairs"),
    "flag-never-fetched": Kind("warning", "feature-switched-off"),
    "base-url-ends-in-v1": Kind("warning", "gateway-connection", "restart"),
    "client-has-bugs": Kind("warning", "client-too-old"),
    "main-model-replaced": Kind("warning", "org-allowlist"),
    "same-model-advisor": Kind("warning", "same-model-advisor"),
    "pair-breaks-in-plan-mode": Kind("warning", "pair-refused"),
    "saved-advisor-stays-on": Kind("warning", "turn-off"),
    "subagents-inherit-advisor": Kind("note", "subagents-inherit-advisor"),
    "fable-consent": Kind("note", "fable-access"),
    "catalog-outdated": Kind("note", "model-pairs"),
}
SEVERITIES = ("blocker", "warning", "note")
RESETS = ("restart", "conversation", "clear")


class Repair(NamedTuple):
    change: Change
    safe: bool
    """Whether `--yes` may make it: no privacy choice, shared file or dearer model is involved."""


class Finding(NamedTuple):
    id: str
    severity: str
    params: Mapping[str, Any]
    key: str | None = None
    source: Source | None = None
    setting: Setting | None = None
    """Set when the value may be shown, with those that it overrides."""
    variant: str | None = None
    repair: Repair | None = None
    certain: bool = True
    """An uncertain finding makes the verdict unknown, where a certain blocker makes it off."""

    @property
    def page(self) -> str:
        return KINDS[self.id].page

    @property
    def blocks(self) -> bool:
        return self.severity == "blocker" and self.certain

    @property
    def is_managed(self) -> bool:
        return self.source is not None and self.source.scope == "managed"


def finding(kind: str, at: Setting | None = None, /, variant: str | None = None, **params: Any) -> Finding:
    return Finding(kind, KINDS[kind].severity, params, at and at.key, at and at.source, at, variant)


def repaired(found: Finding, change: Change | None, *, safe: bool) -> Finding:
    return found._replace(repair=Repair(change, safe and change.scope != "project")) if change else found


def strongest_reset(findings: Sequence[Finding]) -> str | None:
    needed = {KINDS[found.id].reset for found in findings}
    return next((reset for reset in RESETS if reset in needed), None)
