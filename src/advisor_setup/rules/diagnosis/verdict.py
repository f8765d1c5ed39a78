"""The one diagnosis: the installed client says whether, the rules say why."""

from collections.abc import Sequence
from enum import Enum
from pathlib import Path
from typing import Literal, NamedTuple

from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.snapshot import PROJECT_SCOPES, Fault, Layer, Snapshot
from advisor_setup.rules.diagnosis import files, gate, install, line, models
from advisor_setup.rules.diagnosis.findings import KINDS, SEVERITIES, Finding, finding
from advisor_setup.rules.models.pairs import Pair, effective_pair

_DECISIVE_KEYS = (
    "advisorModel",
    "model",
    "agent",
    "availableModels",
    "enforceAvailableModels",
    "modelOverrides",
)
_DECISIVE_OPTIONS = (
    "--agent",
    "--managed-settings",
    "--permission-mode",
    "--restricted",
    "--setting-sources",
    "--settings",
)

Attached = Literal["on", "off", "unknown"]


class Silence(Enum):
    """Why the rules decide alone."""

    STATIC = "static"
    NO_CLIENT = "no-client"
    TIMEOUT = "timeout"
    NO_ANSWER = "no-answer"
    UNTRUSTED = "untrusted"
    LAUNCH_LINE = "launch-line"
    SAFE_MODE = "safe-mode"


class Answer(NamedTuple):
    """What the installed client said."""

    main: str | None
    advisor: str | None
    signed_in: bool = True
    rejected: Sequence[tuple[Path, str]] = ()
    """The file and key of each setting that it refused."""


class Diagnosis(NamedTuple):
    snapshot: Snapshot
    verdict: Attached
    silence: Silence | None
    """None when the client decided."""
    pair: Pair
    main_model: str
    advisor_model: str | None
    findings: Sequence[Finding]

    @property
    def blockers(self) -> list[Finding]:
        return [found for found in self.findings if found.blocks]

    @property
    def opt_in_helps(self) -> bool:
        return any(found.kind.needs_flag for found in self.blockers) and bool(gate.opt_in(self.snapshot))

    @property
    def lingering(self) -> list[Finding]:
        """A saved advisor, for someone who does not want one. Subagents consult even one that is too weak."""
        advisor = self.pair.advisor
        if advisor and all(found.id == "advisor-weaker-than-main" for found in self.blockers):
            return [finding("saved-advisor-stays-on", advisor.setting, advisor=advisor.name)]
        return []


def diagnose(snapshot: Snapshot, answer: Answer | Silence = Silence.STATIC) -> Diagnosis:
    pair = effective_pair(snapshot)
    findings = [found for module in (line, files, gate, models, install) for found in module.check(snapshot)]
    main, advisor = pair.main.id, pair.advisor.id if pair.advisor else None
    silence = answer if isinstance(answer, Silence) else _unseen_input(snapshot, pair, findings)
    if isinstance(answer, Answer) and not silence:
        findings = _reconciled(snapshot, findings, answer)
        main, advisor = answer.main or main, answer.advisor or advisor
    order = list(KINDS)
    findings.sort(
        key=lambda found: (SEVERITIES.index(found.severity), not found.certain, order.index(found.id))
    )
    blocked, doubtful = any(found.blocks for found in findings), not all(found.certain for found in findings)
    verdict: Attached = "off" if blocked else "unknown" if doubtful else "on"
    return Diagnosis(snapshot, verdict, silence, pair, main, advisor, findings)


def _unseen_input(snapshot: Snapshot, pair: Pair, findings: Sequence[Finding]) -> Silence | None:
    """What matters and was kept from the client, for safety."""
    launch = snapshot.launch
    if launch.assignments or launch.uses(*_DECISIVE_OPTIONS) or any(each.kind.in_line for each in findings):
        return Silence.LAUNCH_LINE
    if not snapshot.trusted and any(
        _is_decisive(each) for each in snapshot.active if each.scope in PROJECT_SCOPES
    ):
        return Silence.UNTRUSTED
    named_by = pair.main.setting
    if (named_by and named_by.key == "agent") or (not named_by and snapshot.credential == "key-helper"):
        return Silence.SAFE_MODE
    return None


def _is_decisive(layer: Layer) -> bool:
    credentials = (var.API_KEY, var.AUTH_TOKEN, var.OAUTH_TOKEN)
    return any(key in layer.values for key in (*_DECISIVE_KEYS, "apiKeyHelper")) or any(
        var.is_decisive(name) or name in credentials for name in layer.env
    )


def _reconciled(snapshot: Snapshot, findings: list[Finding], answer: Answer) -> list[Finding]:
    """The findings that still stand once the client has answered, with no doubt left."""
    kept = [found._replace(certain=True) for found in findings if not _is_refuted(found, answer)]
    if answer.advisor or any(found.blocks for found in kept):
        return kept
    return [*kept, *(_files_rejected(snapshot, answer) or [finding("cause-not-known")])]


def _is_refuted(found: Finding, answer: Answer) -> bool:
    # The client names an advisor even when it has no credential to use it with.
    if found.id == "not-logged-in":
        return answer.signed_in
    return found.severity == "blocker" and answer.advisor is not None


def _files_rejected(snapshot: Snapshot, answer: Answer) -> list[Finding]:
    """Files that our rules took for sound, and the client dropped."""
    findings = []
    for layer in snapshot.active:
        if key := next((key for path, key in answer.rejected if path == layer.path), None):
            source = layer.source((key.partition(".")[0],))
            found = finding("settings-file-dropped", fault=Fault("rejected", source.line, key))
            findings.append(found._replace(key=key, source=source))
    return findings
