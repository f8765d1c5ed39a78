"""Keys of an agent's definition that Claude Code ignores, or whose value it cannot use."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from advisor_setup.rules.config.agent_definition import AgentDefinition, tool_rules
from advisor_setup.rules.config.permissions import Denial
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.findings import Finding, finding
from advisor_setup.rules.models.effort import LEVELS

# What people write for a key. Any other key that we do not know is taken for a note of their own.
_MISSPELLINGS = {
    "model": r"(default|preferred|agent|subagent|llm|claude)?(mode?ll?s?|modle|mdoel|moddel)(name|id)?|llm",
    "tools": r"(allowed)?tools?",
    "disallowedTools": r"(disallowed|denied)tools?",
    "effort": r"(reasoning|thinking)?effort(level)?",
    "permissionMode": r"permissions?mode",
    "maxTurns": r"maxturns",
}


def check(snapshot: Snapshot, definition: AgentDefinition, denials: Sequence[Denial]) -> Iterator[Finding]:
    values = definition.layer.values
    for key in values:
        meant = _meant_by(key)
        if meant and meant not in values:
            found = _at_key(definition, key, None, meant=meant)
            yield found.as_blocker() if meant == "model" else found
    if values.get("model") and not isinstance(values["model"], str):
        yield _at_key(definition, "model", "not-a-name").as_blocker()
    effort = values.get("effort")
    if isinstance(effort, str) and effort.lower() not in LEVELS:
        yield _at_key(definition, "effort", "effort")
    yield from _unusable_tools(snapshot, definition, denials)
    yield from _impossible_worktree(snapshot, definition)


def _at_key(definition: AgentDefinition, key: str, variant: str | None, **params: str) -> Finding:
    found = finding("agent-key-ignored", variant=variant, **params)
    return found._replace(key=key, source=definition.layer.source((key,)))


@cache
def _meant_by(key: str) -> str | None:
    letters = re.sub(r"[-_ .]", "", key.lower())
    return next((meant for meant, pattern in _MISSPELLINGS.items() if re.fullmatch(pattern, letters)), None)


def _unusable_tools(
    snapshot: Snapshot, definition: AgentDefinition, denials: Sequence[Denial]
) -> Iterator[Finding]:
    """Claude Code refuses to start an agent whose `tools` names some, and none that it can have."""
    setting = definition.setting("tools")
    tools = {tool for tool, _ in tool_rules(setting.value)} if setting else set()
    real = tools & snapshot.catalog.tools
    whole_tools = [denial for denial in denials if not denial.argument]
    usable = [tool for tool in real if not any(denial.covers(tool) for denial in whole_tools)]
    if not tools or "*" in tools or usable:
        return
    if any(tool.startswith("mcp__") for tool in tools):
        yield finding("agent-has-no-tools", setting, "mcp").as_doubt()
    elif real:
        yield finding("agent-has-no-tools", setting, "denied")
    else:
        # A newer client may have tools that the catalog lacks.
        yield finding("agent-has-no-tools", setting)._replace(certain=not snapshot.is_newer)


def _impossible_worktree(snapshot: Snapshot, definition: AgentDefinition) -> Iterator[Finding]:
    """Outside Git, only a `WorktreeCreate` hook can give an agent a worktree of its own."""
    isolation = definition.setting("isolation")
    if snapshot.in_git or isolation is None or isolation.value != "worktree":
        return
    tables = [hooks.value for hooks in snapshot.settings("hooks") if isinstance(hooks.value, Mapping)]
    if not any(table.get("WorktreeCreate") for table in tables):
        # A plugin may bring that hook.
        yield finding("agent-denied", isolation, "worktree")._replace(certain=not snapshot.plugins)
