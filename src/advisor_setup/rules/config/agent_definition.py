"""One definition of a custom agent: a file, or an entry of `--agents`."""

import re
from pathlib import Path
from typing import NamedTuple

from advisor_setup.rules.config.front_matter import FrontMatter, read_front_matter
from advisor_setup.rules.config.sources import Fault, KeyPath, Layer, Scope, Setting, Source

_NAME_LINE = re.compile(r"^[ \t]*name:[ \t]*[\"']?([\w.-]{1,100})[\"']?\s*$", re.MULTILINE)
# As in `Read, Bash(git diff:*)`. Spaces separate names too.
_TOOL = re.compile(r"([^\s,()]+)(?:\(([^()]*)\))?")


class AgentDefinition(NamedTuple):
    name: str
    """For a file that does not load, the name that it seems meant to have."""
    layer: Layer
    """Its keys with their lines, and the fault that keeps it from loading."""
    plugin: str | None = None
    content: bytes = b""
    """Of its file, for the client to try."""

    @property
    def path(self) -> Path | None:
        return self.layer.path

    @property
    def source(self) -> Source:
        """The line of its fault, or else of its name."""
        source = self.layer.source(("name",))
        return source._replace(line=self.layer.fault.line) if self.layer.fault else source

    @property
    def model(self) -> str | None:
        """As it is written. It may be `inherit`."""
        setting = self.setting("model")
        model = setting.value.strip() if setting and isinstance(setting.value, str) else ""
        return "inherit" if model.lower() == "inherit" else model or None

    def setting(self, key: str) -> Setting | None:
        return Setting((key,), self.layer.values[key], self.layer) if key in self.layer.values else None


def file_definition(scope: Scope, path: Path, text: str) -> AgentDefinition:
    header = read_front_matter(text)
    fault = header.fault or _missing_part(header)
    name = header.values.get("name")
    if not isinstance(name, str) or not name:
        meant = _NAME_LINE.search(text[:2000])
        name = meant[1] if meant else path.stem
    return AgentDefinition(name, _layer(scope, path, header)._replace(fault=fault))


def plugin_definition(plugin: str, path: Path, text: str) -> AgentDefinition:
    """A plugin's agent always loads. Without a name of its own it takes its file's."""
    header = read_front_matter(text)
    if header.fault:
        header = FrontMatter({}, {})
    name = header.values.get("name")
    return AgentDefinition(name if isinstance(name, str) else path.stem, _layer("args", path, header), plugin)


def tool_rules(value: object) -> list[tuple[str, str]]:
    """Each tool in a list or a text such as `Read, Agent(scout)`, with what its parentheses hold."""
    texts = value if isinstance(value, list) else [value]
    return [rule for text in texts if isinstance(text, str) for rule in _TOOL.findall(text)]


def _layer(scope: Scope, path: Path, header: FrontMatter) -> Layer:
    def locate(keys: KeyPath) -> Source:
        return Source(scope, path, header.lines.get(keys[0], 1))

    return Layer(scope, path, header.values, locate)


def _missing_part(header: FrontMatter) -> Fault | None:
    for key in "name", "description":
        if key not in header.values:
            return Fault("missing-key", 1, key)
        if not header.values[key] or not isinstance(header.values[key], str):
            return Fault("not-text", header.lines[key], key)
    name = str(header.values["name"])
    if ":" in name or name.startswith("-"):
        return Fault("bad-name", header.lines["name"], "name")
    if isinstance(header.values.get("hooks"), str | list):
        return Fault("not-object", header.lines["hooks"], "hooks")
    return None
