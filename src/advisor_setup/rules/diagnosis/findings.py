"""Every condition that a diagnosis can report. One id joins its rule, text, page and JSON."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, get_args

from advisor_setup.rules.config.changes import Change
from advisor_setup.rules.config.sources import Fault, Setting, Source

Severity = Literal["blocker", "warning", "note"]
Reset = Literal["restart", "conversation", "clear"]
"""What a running session needs after a fix, strongest first."""
Obstacle = Literal["provider", "policy", "allowlist", "own-names", "retired", "no-flag", "no-pair", "none"]
"""What makes the walkthrough recommend something else, strongest first."""

SEVERITIES: tuple[Severity, ...] = get_args(Severity)


class Kind(NamedTuple):
    """What all the findings with one id have in common."""

    severity: Severity
    page: str
    reset: Reset | None = None
    in_line: bool = False
    """It is in a part of the launch line that the client is never shown."""
    gate: bool = False
    """It removes the feature, whatever advisor is chosen."""
    new_pair: bool = False
    """Another pair of models may fix it."""
    general: bool = False
    """It matters to someone who wants no advisor."""
    caveat: bool = False
    """It limits what we can see, so the wizard mentions it at the start."""
    needs_flag: bool = False
    """The client's opt-in lifts it."""
    obstacle: Obstacle = "none"
    stops_start: bool = False
    """Claude Code exits, or can send no request."""
    pages: Mapping[str, str] = {}
    """For the variants that another page explains better."""

    @property
    def bears_on_every_approach(self) -> bool:
        return self.general or self.caveat or self.stops_start


def _stopper(page: str, reset: Reset | None = None, **traits: Any) -> Kind:
    return Kind("blocker", page, reset, stops_start=True, **traits)


_OWN_NAME = {"own-name": "gateway-model-names"}
_BUDGET = {"budget": "status-line-and-alerts"}
# The option exists, so the page about one that does not is no help.
_MISUSED_OPTION = dict.fromkeys(("value", "file", "verbose", "root", "subcommand"), "enable-advisor")
_OVERRIDDEN = {
    **dict.fromkeys(("model", "indirect", "unexplained", "session"), "model-not-applied"),
    **dict.fromkeys(("effort", "cap"), "effort"),
    "subagent": "subagent-model-ignored",
}

KINDS = {
    # The session that we are running in.
    "session-has-none": Kind("blocker", "change-not-applied", pages=_BUDGET),
    # The client does not start.
    "alias-broken": _stopper("claude-not-found", general=True, caveat=True, in_line=True),
    "bare-needs-key": _stopper("gateway-connection", in_line=True),
    "bad-cli-option": _stopper("subagents-flag-myth", in_line=True, pages=_MISUSED_OPTION),
    "bad-agents-json": _stopper("subagents-flag-myth", in_line=True),
    "bad-settings-argument": _stopper("settings-invalid-json", in_line=True),
    "managed-settings-unparsable": _stopper("settings-invalid-json", "restart", general=True),
    "state-file-corrupt": _stopper("settings-invalid-json", "restart", general=True),
    "policy-stops-start": _stopper("org-allowlist", "restart", general=True),
    "client-exits": _stopper("no-advising", general=True),
    "not-logged-in": _stopper("gateway-connection", general=True),
    "client-missing": _stopper("claude-not-found", general=True, caveat=True),
    # The feature is off.
    "client-too-old": Kind("blocker", "client-too-old", "restart", gate=True),
    "advisor-disabled": Kind("blocker", "feature-switched-off", "restart", gate=True),
    "betas-disabled": Kind("blocker", "feature-switched-off", "restart", gate=True),
    "third-party-provider": Kind(
        "blocker", "cloud-provider-unsupported", "restart", obstacle="provider", gate=True
    ),
    "feature-flags-disabled": Kind("blocker", "feature-switched-off", "restart", needs_flag=True, gate=True),
    "rollout-flag-off": Kind(
        "blocker", "advisor-retired", "restart", needs_flag=True, obstacle="retired", gate=True
    ),
    "rollout-flag-missing": Kind(
        "blocker", "feature-switched-off", "restart", needs_flag=True, obstacle="no-flag", gate=True
    ),
    # No advisor is chosen.
    "dash-typo": Kind("blocker", "enable-advisor"),
    "settings-file-dropped": Kind("blocker", "settings-invalid-json", "restart", general=True, caveat=True),
    "no-advisor-configured": Kind("blocker", "enable-advisor", "conversation"),
    "advisor-cleared": Kind("blocker", "settings-precedence", "conversation", new_pair=True),
    # The pair is refused.
    "main-model-unsupported": Kind("blocker", "model-pairs", "restart", pages=_OWN_NAME),
    "advisor-model-invalid": Kind("blocker", "model-pairs", "clear", new_pair=True, pages=_OWN_NAME),
    "advisor-weaker-than-main": Kind("blocker", "pair-refused", "clear", new_pair=True),
    "advisor-not-allowed": Kind("blocker", "org-allowlist", "clear", obstacle="allowlist", new_pair=True),
    "cause-not-known": Kind("blocker", "no-advising", "restart"),
    # Plan mode does not get a stronger model.
    "opusplan-not-chosen": Kind(
        "blocker", "use-opusplan", pages=dict.fromkeys(("capitals", "agent"), "opusplan-not-switching")
    ),
    "plan-mode-same-model": Kind("blocker", "opusplan-not-switching", "restart"),
    "plan-mode-weaker": Kind("blocker", "opusplan-not-switching", "restart"),
    # A custom agent does not run as it is written.
    "no-custom-agent": Kind("blocker", "use-a-subagent"),
    "agent-not-loaded": Kind("blocker", "subagent-not-running", "restart"),
    "agent-denied": Kind("blocker", "subagent-not-running", "restart"),
    "agent-has-no-tools": Kind("blocker", "subagent-not-running", "restart"),
    "agent-hidden": Kind("blocker", "subagent-model-ignored", "restart"),
    "agent-model-replaced": Kind("blocker", "subagent-model-ignored", "restart"),
    # No model has that name.
    "model-unknown": Kind("blocker", "change-model", "restart"),
    # It may work, but not as the user thinks.
    "last-session-dropped": Kind("warning", "gateway-rejects-tool"),
    "last-session-elsewhere": Kind("warning", "ide-desktop-sdk"),
    "last-session-without": Kind("warning", "change-not-applied", pages=_BUDGET),
    "launch-unclear": Kind("warning", "settings-precedence", caveat=True),
    "client-silent": Kind("warning", "claude-not-found", general=True, caveat=True),
    "source-unreadable": Kind("warning", "settings-precedence", caveat=True),
    "agent-sets-advisor": Kind("warning", "subagents-inherit-advisor"),
    "misplaced-setting": Kind("warning", "settings-precedence"),
    "choice-overridden": Kind("warning", "settings-precedence", "restart", pages=_OVERRIDDEN),
    "effort-ignored": Kind("warning", "effort", "restart"),
    "alias-pinned": Kind("warning", "model-not-applied", "restart"),
    "agent-key-ignored": Kind("warning", "subagent-model-ignored", "restart"),
    "plan-mode-never-ends": Kind("warning", "opusplan-not-switching", "restart"),
    "opt-in-ignored-in-project": Kind("warning", "advisor-retired"),
    "experimental-opt-in": Kind("warning", "model-pairs"),
    "flag-never-fetched": Kind("warning", "feature-switched-off"),
    "base-url-ends-in-v1": Kind("warning", "gateway-connection", "restart", general=True),
    "client-has-bugs": Kind("warning", "client-too-old"),
    "main-model-replaced": Kind("warning", "org-allowlist", general=True, obstacle="allowlist"),
    "same-model-advisor": Kind("warning", "same-model-advisor"),
    "pair-breaks-in-plan-mode": Kind("warning", "pair-refused"),
    "monitor-broken": Kind("warning", "status-line-and-alerts"),
    "saved-advisor-stays-on": Kind("warning", "turn-off"),
    "subagents-inherit-advisor": Kind("note", "subagents-inherit-advisor"),
    "needs-own-opt-in": Kind("note", "team-rollout"),
    "settings-migrated": Kind("note", "settings-clobbered", general=True),
    "fable-consent": Kind("note", "fable-access"),
    "catalog-outdated": Kind("note", "model-pairs"),
}


class Repair(NamedTuple):
    changes: tuple[Change, ...]
    safe: bool
    """Whether `--yes` may make it: no privacy choice, shared file or more expensive model is involved."""


class Unpinning(NamedTuple):
    """What an alias means with a variable that redefines it, and without."""

    alias: str
    model: str
    unpinned: str


class Advice(NamedTuple):
    """The ways out of a finding that were tried and work. They add to its own words, or replace them."""

    removes: bool = False
    """Taking its setting away, with those in `also` and `uncovers`."""
    also: tuple[Source, ...] = ()
    """The other places that set the same key."""
    uncovers: tuple[Setting, ...] = ()
    """Settings with other keys, which would be in the way once this one is gone."""
    unpinning: Unpinning | None = None
    option: str | None = None
    """One to add to the command, such as `--model sonnet`."""
    advisor: str | None = None
    main: str | None = None
    """The main model that goes with `advisor`, where the present one does not."""
    opt_in: bool = False
    save_first: bool = False
    """The advisor must first be saved, since an option does not reach another program."""
    command: Callable[[str], str] | None = None
    """The corrected command, for the shell with that name."""


class MainOrigin(NamedTuple):
    """Where the main model comes from, if no `model` setting names it."""

    kind: Literal["agent", "plugin", "resumed"]
    agent: str | None = None
    plugin: str | None = None


class Related(NamedTuple):
    """A second place to look: a definition that is hidden, or the line that chooses the main model."""

    relation: Literal["hides", "main-model"]
    source: Source


class Finding(NamedTuple):
    id: str
    severity: Severity
    params: Mapping[str, Any]
    """Only the values of the placeholders in its words."""
    key: str | None = None
    source: Source | None = None
    setting: Setting | None = None
    """Set when the value may be shown, with those that it overrides."""
    variant: str | None = None
    """Chooses other words for it in findings.toml, where that variant has its own."""
    repair: Repair | None = None
    certain: bool = True
    """An uncertain finding makes the verdict unknown, where a certain blocker makes it off."""
    agents: tuple[str, ...] = ()
    """The custom agents that it is about."""
    related: Related | None = None
    fault: Fault | None = None
    """The mistake in the file that it is about."""
    main_from: MainOrigin | None = None
    because: "Finding | None" = None
    """Another finding, whose message explains this one."""
    bugs: tuple[str, ...] = ()
    advice: Advice = Advice()
    for_author: bool = False
    """The reader wrote the policy, and so is not told to ask an administrator."""

    def with_params(self, **params: Any) -> "Finding":
        return self._replace(params={**self.params, **params})

    def advising(self, **ways: Any) -> "Finding":
        return self._replace(advice=self.advice._replace(**ways))

    def as_doubt(self) -> "Finding":
        return self._replace(certain=False)

    def as_blocker(self) -> "Finding":
        """Its kind's severity is the usual one. What only bends one approach may break another."""
        return self._replace(severity="blocker")

    def as_warning(self) -> "Finding":
        return self._replace(severity="warning")

    def as_note(self) -> "Finding":
        return self._replace(severity="note")

    @property
    def kind(self) -> Kind:
        return KINDS[self.id]

    @property
    def page(self) -> str:
        return self.kind.pages.get(self.variant or "", self.kind.page)

    @property
    def identity(self) -> tuple[object, ...]:
        """What tells it from other findings, and stays the same when an edit moves its line."""
        return self.id, self.key, self.source and self.source.path

    @property
    def blocks(self) -> bool:
        return self.severity == "blocker" and self.certain

    @property
    def is_about_effort(self) -> bool:
        return self.id == "effort-ignored" or (
            self.id == "choice-overridden" and self.variant in ("effort", "cap")
        )

    @property
    def is_managed(self) -> bool:
        return self.source is not None and self.source.scope == "managed"


def finding(kind: str, at: Setting | None = None, /, variant: str | None = None, **params: Any) -> Finding:
    """A finding of that kind, at the setting that causes it. `params` fill the placeholders of its text."""
    found = Finding(kind, KINDS[kind].severity, params, variant=variant)
    return found._replace(key=at.key, source=at.source, setting=at) if at else found


def strongest_reset(findings: Sequence[Finding]) -> Reset | None:
    needed = {found.kind.reset for found in findings}
    return next((reset for reset in get_args(Reset) if reset in needed), None)
