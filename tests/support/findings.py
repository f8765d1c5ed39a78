"""One believable example of every finding, and of every variant that has words of its own."""

from pathlib import Path
from typing import NamedTuple

from advisor_setup.knowledge import library
from advisor_setup.knowledge.text import strings_in
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.sources import PASTED, Fault, Layer, Setting, Source
from advisor_setup.rules.diagnosis.findings import KINDS, Advice, Finding, MainOrigin, Unpinning, finding


class Example(NamedTuple):
    place: str | None
    """A key of `places`."""
    key: str | None
    value: str | list | None
    params: dict


def at(place=None, key=None, value=None, **params):
    return Example(place, key, value, params)


def places(home):
    return {
        "user": Source("user", home / ".claude/settings.json", 4),
        "project": Source("project", home / "shop/.claude/settings.json", 3),
        "state": Source("state", home / ".claude.json", 12),
        "managed": Source("managed", Path("/etc/claude-code/managed-settings.json"), 2),
        "profile": Source("shell", home / ".zshrc", 27),
        "alias": Source("args", home / ".zshrc", 41, in_alias=True),
        "script": Source("args", home / "bin/claude", 5),
        "editor": Source("args", home / ".config/Code/User/settings.json", 9),
        "plugin": Source("args", home / ".claude/skills/squad/settings.json", 2),
        "agent": Source("user", home / ".claude/agents/reviewer.md", 4),
        "command": PASTED,
    }


FLAG = "cachedGrowthBookFeatures.tengu_sage_compass2"
COMMA = Fault("trailing-comma", 4)
WEAKER = {"main": "Fable 5.2", "advisor": "Opus 5.6"}
HALVES = {"main": "Sonnet 5.6", "plan": "Opus 4.6"}
REVIEWER = {"agents": ("reviewer",)}
LIGHTER = {"wanted": "Opus 5.6", "actual": "Sonnet 5.6"}
LOWER = {"main": "Opus 5.6", "wanted": "high", "actual": "medium"}
PINNED = {"alias": "opus", "model": "Opus 4.8", "unpinned": "Opus 5.6"}
EDITOR = {"surface": "VS Code", "client": "~/.vscode/extensions/claude-code/claude"}

# By `ID` or `ID.VARIANT`. A variant that is not listed has the values of its finding.
EXAMPLES = {
    "session-has-none": at(),
    "session-has-none.budget": at(budget=2.0),
    "alias-broken": at("alias", program="~/.claude/local/claude"),
    "bare-needs-key": at("command", "--bare"),
    "bare-needs-key.variable": at("profile", "CLAUDE_CODE_SIMPLE", "1"),
    "bad-cli-option": at("command", "--subagents"),
    "bad-cli-option.value": at("command", "--advisor"),
    "bad-cli-option.file": at("command", "--mcp-config"),
    "bad-cli-option.verbose": at("command", "--output-format"),
    "bad-cli-option.root": at("command", "--dangerously-skip-permissions"),
    "bad-cli-option.subcommand": at("command", "--advisor", subcommand="agents"),
    "bad-agents-json": at("command", "--agents"),
    "bad-settings-argument": at("command", "--settings", fault=Fault("single-quotes")),
    "managed-settings-unparsable": at("managed", fault=COMMA),
    "state-file-corrupt": at("state", fault=Fault("extra-data")),
    "policy-stops-start": at(),
    "policy-stops-start.version": at("managed", "requiredMinimumVersion", "2.1.350", version="2.1.333"),
    "policy-stops-start.login": at("managed", "forceLoginMethod", "claudeai"),
    "policy-stops-start.provider": at("managed", "allowedProviders", ["anthropic"]),
    "policy-stops-start.option": at("managed", "disableSideloadFlags", option="--agents"),
    "client-exits": at(),
    "not-logged-in": at(),
    "client-missing": at(newest="2.1.358"),
    "client-too-old": at(version="2.1.90", needed="2.1.98"),
    "advisor-disabled": at("profile", var.DISABLE_ADVISOR, "1"),
    "betas-disabled": at("user", var.DISABLE_BETAS, "1"),
    "third-party-provider": at("profile", "CLAUDE_CODE_USE_BEDROCK", "1", provider="Amazon Bedrock"),
    "feature-flags-disabled": at("user", "DISABLE_TELEMETRY", "1", advice=Advice(opt_in=True)),
    "feature-flags-disabled.any-value": at("user", "DISABLE_TELEMETRY", "0", advice=Advice(opt_in=True)),
    "feature-flags-disabled.policy": at("managed", "DISABLE_TELEMETRY", "1", for_author=True),
    "managed-settings-unparsable.policy": at("managed", fault=COMMA, for_author=True),
    "rollout-flag-off": at("state", FLAG),
    "rollout-flag-missing": at("state", FLAG),
    "dash-typo": at("command", "—advisor", meant="--advisor"),
    "settings-file-dropped": at("user", fault=COMMA),
    "no-advisor-configured": at(advisor="Opus 5.6"),
    "advisor-cleared": at("project", "advisorModel", "", advice=Advice(advisor="opus")),
    "main-model-unsupported": at("user", "model", "claude-sonnet-4-5", main="Sonnet 4.5"),
    "main-model-unsupported.too-old": at(
        "user", "model", "claude-sonnet-5-6", main="Sonnet 5.6", needed="2.1.354"
    ),
    "main-model-unsupported.newer-client": at("user", "model", "claude-sonnet-6", main="claude-sonnet-6"),
    "main-model-unsupported.own-name": at("user", "model", "team-fast", main="team-fast"),
    "main-model-unsupported.default": at("user", "model", "default"),
    "advisor-model-invalid": at(
        "user", "advisorModel", "opsu", advisor="opsu", advice=Advice(advisor="opus")
    ),
    "advisor-model-invalid.too-old": at(
        "user", "advisorModel", "claude-opus-5-6", advisor="Opus 5.6", needed="2.1.354"
    ),
    "advisor-model-invalid.newer-client": at(
        "user", "advisorModel", "claude-opus-6", advisor="claude-opus-6"
    ),
    "advisor-model-invalid.own-name": at("user", "advisorModel", "team-smart", advisor="team-smart"),
    "advisor-weaker-than-main": at(
        "user", "advisorModel", "opus", **WEAKER, advice=Advice(advisor="fable", main="opus")
    ),
    "advisor-weaker-than-main.newer-client": at("user", "advisorModel", "opus", **WEAKER),
    "advisor-not-allowed": at("managed", "availableModels", ["sonnet", "haiku"], advisor="Opus 5.6"),
    "cause-not-known": at(names="CLAUDE_CODE_QUIET", reason="the account is over its quota"),
    "opusplan-not-chosen": at("user", "model", "sonnet", main="Sonnet 5.6"),
    "opusplan-not-chosen.capitals": at("user", "model", "OpusPlan", main="Sonnet 5.6"),
    "opusplan-not-chosen.resumed": at(main="Sonnet 5.6"),
    "plan-mode-same-model": at(**HALVES),
    "plan-mode-same-model.list": at("user", "availableModels", ["sonnet"], **HALVES),
    "plan-mode-same-model.pin": at("user", var.PINS["opus"], "claude-sonnet-5-6", **HALVES),
    "plan-mode-same-model.renamed": at("user", "modelOverrides", **HALVES),
    "plan-mode-weaker": at(**HALVES),
    "plan-mode-weaker.list": at("user", "availableModels", ["sonnet", "claude-opus-4-6"], **HALVES),
    "plan-mode-weaker.pin": at("user", var.PINS["opus"], "claude-opus-4-6", **HALVES),
    "plan-mode-never-ends": at("project", "deny", ["ExitPlanMode"], plan="Opus 5.6"),
    "no-custom-agent": at(),
    "agent-not-loaded": at("agent", fault=Fault("no-space", 4, "model"), **REVIEWER),
    "agent-not-loaded.policy": at("managed", "strictPluginOnlyCustomization", ["agents"], **REVIEWER),
    "agent-not-loaded.skipped": at("profile", var.SAFE_MODE, "1", agents=tuple("abcde")),
    "agent-denied": at("project", "deny", ["Agent(reviewer)"], **REVIEWER),
    "agent-denied.every": at("project", "deny", ["Agent"], agents=("reviewer", "scout")),
    "agent-denied.bare": at("command", "--bare", **REVIEWER),
    "agent-denied.tools": at("command", "--tools", ["Read"], **REVIEWER),
    "agent-denied.main-agent": at("agent", "tools", "Read, Edit", main_agent="boss", **REVIEWER),
    "agent-denied.worktree": at("agent", "isolation", "worktree", **REVIEWER),
    "agent-has-no-tools": at("agent", "tools", "read, grep", **REVIEWER),
    "agent-has-no-tools.denied": at("agent", "tools", "WebFetch", **REVIEWER),
    "agent-has-no-tools.mcp": at("agent", "tools", "mcp__tracker", **REVIEWER),
    "agent-hidden": at("agent", model="Haiku 5.5", **REVIEWER),
    "agent-model-replaced": at("user", "availableModels", ["sonnet"], **LIGHTER, **REVIEWER),
    "agent-model-replaced.same-family": at(
        "agent", "model", "opus", wanted="Opus 5.6", actual="Opus 4.6", exact="claude-opus-5-6", **REVIEWER
    ),
    "agent-key-ignored": at("agent", "Model", meant="model", **REVIEWER),
    "agent-key-ignored.not-a-name": at("agent", "model", **REVIEWER),
    "agent-key-ignored.effort": at("agent", "effort", **REVIEWER),
    "model-unknown": at("user", "model", "opsu", model="opsu"),
    "model-unknown.maybe-new": at("user", "model", "claude-opus-9", model="claude-opus-9"),
    "effort-ignored": at("user", "effortLevel", "extreme", **LOWER),
    "effort-ignored.max": at("user", "effortLevel", "max", **LOWER),
    "effort-ignored.top-level": at("user", "effortLevel", "high", **LOWER),
    "effort-ignored.other-model": at(
        "user", "effortLevel", "low", main="Opus 4.6", meant="Opus 5.6", actual="high"
    ),
    "effort-ignored.not-offered": at("command", "--effort", main="Opus 4.6", wanted="xhigh", actual="high"),
    "effort-ignored.no-levels": at("command", "--effort", main="Haiku 4.5", wanted="high"),
    "effort-ignored.plan-mode": at("user", "effortLevel", "high", main="Sonnet 5.6", plan="Opus 5.6"),
    "alias-pinned": at("profile", var.PINS["opus"], "claude-opus-4-8", **PINNED),
    "choice-overridden.model": at(
        "project", "model", "sonnet", **LIGHTER, advice=Advice(removes=True, option="--model opus")
    ),
    "choice-overridden.indirect": at(
        "project", "agent", "boss", **LIGHTER, main_from=MainOrigin("agent", "boss")
    ),
    "choice-overridden.session": at(main="Opus 5.6", effort="high"),
    "choice-overridden.unexplained": at(**LIGHTER),
    "choice-overridden.effort": at("profile", var.EFFORT, "medium", **LOWER),
    "choice-overridden.cap": at("project", "maxEffortLevel", "medium", **LOWER),
    "choice-overridden.subagent": at("user", var.FORCE_SUBAGENT_MODEL, "1", **LIGHTER, **REVIEWER),
    "launch-unclear.if-breaks": at("alias"),
    "launch-unclear.if-mends": at("alias"),
    "launch-unclear.if-effort": at("alias", effort="high"),
    "last-session-dropped": at(),
    "last-session-elsewhere": at(surface="Claude Desktop", version="2.1.358"),
    "last-session-elsewhere.older": at(surface="Claude Desktop", version="2.1.333"),
    "last-session-elsewhere.editor": at(**EDITOR, version="2.1.358"),
    "last-session-elsewhere.older-editor": at(**EDITOR, version="2.1.333"),
    "last-session-elsewhere.variable": at("editor", "DISABLE_TELEMETRY", "1", **EDITOR, version="2.1.358"),
    "last-session-without": at(**WEAKER, saved="sonnet", version="2.1.333", installed="2.1.358", budget=2.0),
    "launch-unclear": at("command", name="$(cat options)"),
    "launch-unclear.expansion": at("command", name="--model"),
    "launch-unclear.command": at("command", name="source"),
    "launch-unclear.program": at("command", name="~/old/claude"),
    "launch-unclear.alias": at("alias", name="if"),
    "launch-unclear.profile": at("alias"),
    "launch-unclear.shell-silent": at("alias"),
    "launch-unclear.profile-uses": at("alias", name="--settings"),
    "launch-unclear.if-off": at("alias"),
    "launch-unclear.if-on": at("alias"),
    "launch-unclear.if-main": at("alias", model="Opus 5.6"),
    "launch-unclear.if-advisor": at("alias", model="Fable 5.2"),
    "launch-unclear.if-route": at("alias", name="ANTHROPIC_BASE_URL"),
    "launch-unclear.wrapper": at("script", name="source"),
    "launch-unclear.subcommand": at("command", name="agents"),
    "launch-unclear.worktree": at("command", name="--worktree"),
    "launch-unclear.no-repository": at("command", name="--worktree"),
    "launch-unclear.empty-advisor": at("command", name="--advisor"),
    "launch-unclear.resume": at(name="--resume"),
    "launch-unclear.subscription": at(),
    "launch-unclear.plugin": at(name="squad.zip"),
    "launch-unclear.policy-helper": at("managed", name="policyHelper"),
    "launch-unclear.agent": at("command", name="--agent"),
    "launch-unclear.key": at("project", name="fastLane"),
    "client-silent": at(newest="2.1.358"),
    "source-unreadable": at("user", fault=Fault("too-large", detail="10")),
    "source-unreadable.wsl": at(),
    "agent-sets-advisor": at("agent"),
    "misplaced-setting": at("state", "advisorModel", "opus"),
    "misplaced-setting.hidden": at("user", "advisorModel", "opus"),
    "misplaced-setting.key": at("user", "advisor"),
    "misplaced-setting.invented": at("user", "advisorMaxUses"),
    "misplaced-setting.newer-client": at("user", "advisorMaxUses", newest="2.1.358"),
    "choice-overridden": at("project", "advisorModel", "fable", wanted="Opus 5.6", actual="Fable 5.2"),
    "opt-in-ignored-in-project": at("project", var.OPT_IN, "1"),
    "opt-in-ignored-in-project.experimental": at("project", var.EXPERIMENTAL, "1"),
    "experimental-opt-in": at("user", var.EXPERIMENTAL, "1"),
    "flag-never-fetched": at(),
    "base-url-ends-in-v1": at("profile", var.BASE_URL, url="https://llm.example.com/v1"),
    "client-has-bugs": at(version="2.1.278", fixed="2.1.287", bugs=["refused-pairs"]),
    "main-model-replaced": at("user", "model", "fable", wanted="Fable 5.2", main="Opus 5.6"),
    "same-model-advisor": at("user", "model", "opus", main="Opus 5.6"),
    "same-model-advisor.default": at(main="Opus 5.6"),
    "pair-breaks-in-plan-mode": at("user", "model", "opusplan", main="Opus 5.6", advisor="Sonnet 5.6"),
    "monitor-broken": at(path="~/Downloads/advisor-setup/.venv/bin/python", needed="2.1.290"),
    "monitor-broken.hooks": at("user", "disableAllHooks"),
    "monitor-broken.plugin": at("user", "enabledPlugins"),
    "monitor-broken.line": at("project", "statusLine"),
    "monitor-broken.launch": at("alias", option="--bare"),
    "saved-advisor-stays-on": at("user", "advisorModel", "opus", advisor="Opus 5.6"),
    "subagents-inherit-advisor": at(count=3),
    "needs-own-opt-in": at("project", "advisorModel", "opus"),
    "settings-migrated": at(path="~/.claude/settings.json"),
    "fable-consent": at(),
    "catalog-outdated": at(version="2.1.400", newest="2.1.358"),
    # These are not variants. Their values add sentences to the finding's own.
    "advisor-disabled.in-alias": at("alias", var.DISABLE_ADVISOR, "1"),
    "advisor-disabled.also-in-shell": at(
        "user", var.DISABLE_ADVISOR, "1", advice=Advice(also=(Source("shell"),))
    ),
    "advisor-weaker-than-main.pinned": at(
        "user",
        var.PINS["opus"],
        "claude-opus-4-8",
        main="Sonnet 5.6",
        advisor="Opus 4.8",
        advice=Advice(unpinning=Unpinning("opus", "Opus 4.8", "Opus 5.6")),
    ),
    "advisor-weaker-than-main.resumed": at(
        "command", "-c", **WEAKER, main_from=MainOrigin("resumed"), advice=Advice(option="--model sonnet")
    ),
    "advisor-weaker-than-main.by-plugin": at(
        "plugin",
        "agent",
        "boss",
        **WEAKER,
        main_from=MainOrigin("plugin", "boss", "squad"),
        advice=Advice(option="--model sonnet"),
    ),
}


def worded_names():
    """`ID` and `ID.VARIANT`, for all that have a message or a fix in findings.toml."""
    names = set()
    for key in strings_in(library.CONTENT / "en/strings/findings.toml"):
        name, _, part = key.rpartition(".")
        if name.partition(".")[0] in KINDS and part in ("message", "fix"):
            names.add(name)
    return names


def every_finding(home):
    """Each example by its name, in the order of KINDS. Its paths are under `home`."""
    findings = {}
    for kind in KINDS:
        names = {name for name in (*worded_names(), *EXAMPLES) if name.startswith(f"{kind}.")}
        for name in kind, *sorted(names):
            example = EXAMPLES.get(name, EXAMPLES[kind])
            fields = {key: value for key, value in example.params.items() if key in Finding._fields}
            params = {key: value for key, value in example.params.items() if key not in fields}
            found = finding(kind, None, name.partition(".")[2] or None, **params)._replace(**fields)
            source = places(home).get(example.place)
            if example.value is not None:
                found = found._replace(setting=Setting((example.key,), example.value, Layer.at(source)))
            is_doubt = kind in ("launch-unclear", "client-missing", "client-silent", "source-unreadable")
            findings[name] = found._replace(key=example.key, source=source, certain=not is_doubt)
    return findings
