"""The one diagnosis: the installed client says whether, the rules say why."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from advisor_setup.rules import variables as var
from advisor_setup.rules.checks import files, gate, install, line, models
from advisor_setup.rules.findings import KINDS, SEVERITIES, Finding, finding
from advisor_setup.rules.pairs import Pair, effective_pair
from advisor_setup.rules.snapshot import PROJECT_SCOPES, Fault, Layer, Snapshot, Source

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
# The client is given only --model and --advisor, so its answer says nothing about these.
_LINE_FINDINGS = ("bad-cli-option", "bad-agents-json", "bad-settings-argument")


class Answer(NamedTuple):
    """What the installed client said."""

    main: str | None
    advisor: str | None
    signed_in: bool = True
    rejected: Sequence[tuple[Path, str]] = ()
    """The file and key of each setting that it refused."""


class Diagnosis(NamedTuple):
    snapshot: Snapshot
    verdict: str
    """Whether the advisor is attached: `on`, `off` or `unknown`."""
    basis: str
    """`client`, or why the rules decided."""
    pair: Pair
    main_model: str
    advisor_model: str | None
    findings: Sequence[Finding]

    @property
    def blockers(self) -> list[Finding]:
        return [found for found in self.findings if found.blocks]

    @property
    def lingering(self) -> list[Finding]:
        """A saved advisor, for someone who does not want one. Subagents consult even one that is too weak."""
        advisor = self.pair.advisor
        if advisor and all(found.id == "advisor-weaker-than-main" for found in self.blockers):
            return [finding("saved-advisor-stays-on", advisor.setting, advisor=advisor.name)]
        return []


def diagnose(snapshot: Snapshot, answer: Answer | str = "static") -> Diagnosis:
    """`answer` is the client's answer, or the reason that there is none."""
    pair = effective_pair(snapshot)
    findings = [found for module in (line, files, gate, models, install) for found in module.check(snapshot)]
    main, advisor = pair.main.id, pair.advisor.id if pair.advisor else None
    if isinstance(answer, str):
        basis = answer
    elif unseen := _unseen_input(snapshot, pair, findings):
        basis = unseen
    else:
        basis, findings = "client", _reconciled(snapshot, findings, answer)
        main, advisor = answer.main or main, answer.advisor or advisor
    order = list(KINDS)
    findings.sort(
        key=lambda found: (SEVERITIES.index(found.severity), not found.certain, order.index(found.id))
    )
    blocked, doubtful = any(found.blocks for found in findings), not all(found.certain for found in findings)
    verdict = "off" if blocked else "unknown" if doubtful else "on"
    return Diagnosis(snapshot, verdict, basis, pair, main, advisor, findings)


def _unseen_input(snapshot: Snapshot, pair: Pair, findings: Sequence[Finding]) -> str | None:
    """What matters and was kept from the client, for safety."""
    launch = snapshot.launch
    if (
        launch.assignments
        or launch.uses(*_DECISIVE_OPTIONS)
        or any(each.id in _LINE_FINDINGS for each in findings)
    ):
        return "launch-line"
    if not snapshot.trusted and any(
        _is_decisive(each) for each in snapshot.active if each.scope in PROJECT_SCOPES
    ):
        return "untrusted"
    named_by = pair.main.setting
    if (named_by and named_by.key == "agent") or (not named_by and snapshot.credential == "key-helper"):
        return "safe-mode"
    return None


def _is_decisive(layer: Layer) -> bool:
    credentials = (var.API_KEY, var.AUTH_TOKEN, var.OAUTH_TOKEN)
    return any(key in layer.values for key in (*_DECISIVE_KEYS, "apiKeyHelper")) or any(
        var.is_decisive(name) or name in credentials for name in layer.env
    )


def _reconciled(snapshot: Snapshot, findings: list[Finding], answer: Answer) -> list[Finding]:
    """The findings that still stand once the client has answered, with no doubt left."""
    kept = [
        found._replace(certain=True)
        for found in findings
        if (
            not answer.signed_in
            if found.id == "not-logged-in"
            else not (answer.advisor and found.severity == "blocker")
        )
    ]
    if not answer.advisor and not any(found.blocks for found in kept):
        loaded = {layer.path: layer for layer in snapshot.active}
        for path, key in answer.rejected:
            if layer := loaded.pop(path, None):
                source = Source(layer.scope, path, layer.source(tuple(key.split("."))[:1]).line)
                found = finding("settings-file-dropped", fault=Fault("rejected", source.line, key))
                kept.append(found._replace(key=key, source=source))
    if not answer.advisor and not any(found.blocks for found in kept):
        kept.append(finding("cause-not-known"))
    return kept
