"""The rules that take a tool away from Claude."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from advisor_setup.rules.config.agent_definition import tool_rules
from advisor_setup.rules.config.launch import DENYING_OPTIONS
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import Layer, Setting


class Denial(NamedTuple):
    tool: str
    argument: str
    """The `scout` of `Agent(scout)`. It is empty where the whole tool is denied."""
    setting: Setting
    """Its value is this one rule. The others in its list may hold anything, and are not shown."""


def denials(snapshot: Snapshot) -> Iterator[Denial]:
    """Those of every settings file, which add up, and those of the command."""
    only_policy = snapshot.policy("allowManagedPermissionRulesOnly")
    for permissions in snapshot.settings("permissions"):
        counts = permissions.is_managed or not (only_policy and only_policy.value is True)
        if counts and isinstance(permissions.value, Mapping):
            yield from _each(
                Setting(("permissions", "deny"), permissions.value.get("deny"), permissions.layer)
            )
    for given in list_options(snapshot, *DENYING_OPTIONS):
        yield from _each(given)


def list_options(snapshot: Snapshot, *options: str) -> list[Setting]:
    """Each use of an option that takes every word up to the next option, as `--tools Read Edit` does."""
    uses: list[Setting] = []
    is_open = False
    for word in snapshot.launch.words:
        if word.typed:
            is_open = word.typed in options
            if is_open:
                uses.append(Setting((word.typed,), [], Layer.at(word.origin)))
        if is_open and word.value:
            uses[-1].value.append(word.value)
    return uses


def _each(setting: Setting) -> Iterator[Denial]:
    for tool, argument in tool_rules(setting.value):
        rule = f"{tool}({argument})" if argument else tool
        yield Denial(tool, "" if argument == "*" else argument, setting._replace(value=[rule]))
