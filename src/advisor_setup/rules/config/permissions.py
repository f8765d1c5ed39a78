"""The rules that take a tool away from Claude."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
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

    def covers(self, tool: str) -> bool:
        return fnmatchcase(tool, self.tool)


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
    uses = snapshot.launch.lists(*options)
    return [Setting((word.typed,), values, Layer.at(word.origin)) for word, values in uses]


def _each(setting: Setting) -> Iterator[Denial]:
    for tool, argument in tool_rules(setting.value):
        rule = f"{tool}({argument})" if argument else tool
        yield Denial(tool, "" if argument == "*" else argument, setting._replace(value=[rule]))
