"""VS Code and its forks: the extension has a client of its own, and its own variables for it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from advisor_setup.claude.config import jsontext
from advisor_setup.claude.config.layers import text_of
from advisor_setup.claude.machine import Machine
from advisor_setup.rules.config.launch import Variable
from advisor_setup.rules.config.sources import Source

ENTRYPOINT = "claude-vscode"

_KEY = "claudeCode.environmentVariables"
# Each editor's folder in home, and its name among the applications.
_EDITORS = {
    ".vscode": "Code",
    ".vscode-insiders": "Code - Insiders",
    ".vscode-oss": "VSCodium",
    ".cursor": "Cursor",
    ".windsurf": "Windsurf",
}
_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
# An editor's settings may have comments and trailing commas.
_NOT_JSON = re.compile(
    rf"(?P<string>{jsontext.STRING})|{_COMMENT}|,(?=(?:\s|(?>{_COMMENT}))*+[\]}}])", re.DOTALL
)


class _Install(NamedTuple):
    """One editor, on the desktop or as a remote server."""

    name: str
    folder: Path
    settings_files: list[Path]

    def clients(self, version: str | None = None) -> list[Path]:
        """The extension's own copies of Claude Code: all, or those of one version."""
        return [
            client
            for extension in self.folder.glob("extensions/anthropic.claude-code-*")
            if version is None or version in extension.name.split("-")
            for client in extension.glob("resources/native-binary/claude*")
        ]


def editor_clients(machine: Machine) -> list[Path]:
    return [client for install in _installs(machine) for client in install.clients()]


def editor_of(machine: Machine, program: Path) -> str | None:
    """The name of the editor whose extension holds that copy of Claude Code, if one does."""
    install = _holding(machine, program)
    return install.name if install else None


def variables_for(machine: Machine, program: Path) -> list[Variable]:
    """What an editor gives to its own copy of Claude Code. Nothing, for any other copy."""
    install = _holding(machine, program)
    return (
        [variable for path in install.settings_files for variable in _variables_in(path)] if install else []
    )


def editor_client(machine: Machine, version: str) -> Path | None:
    for install in _installs(machine):
        if clients := install.clients(version):
            return clients[0]
    return None


def editor_variables(machine: Machine, version: str) -> Iterator[Variable]:
    """From the editors that have that version, or from all if none has it any more."""
    installs = _installs(machine)
    with_that_version = [install for install in installs if install.clients(version)]
    for install in with_that_version or installs:
        for path in install.settings_files:
            yield from _variables_in(path)


def _variables_in(path: Path) -> Iterator[Variable]:
    text = _NOT_JSON.sub(_blanked, text_of(path) or "")
    start = text.find(_KEY)
    with suppress(ValueError, LookupError, TypeError):
        for entry in jsontext.parse(text)[_KEY]:
            position = max(start, text.find(f'"{entry["name"]}"', start))
            source = Source("args", path, jsontext.line_at(text, position))
            yield Variable(str(entry["name"]), str(entry["value"]), source)


def _blanked(match: re.Match[str]) -> str:
    """A string is kept. A comment or a trailing comma becomes spaces, so that each line keeps its number."""
    return match["string"] or re.sub(".", " ", match[0])


def _holding(machine: Machine, program: Path) -> _Install | None:
    return next(
        (each for each in _installs(machine) if program.is_relative_to(each.folder / "extensions")), None
    )


def _installs(machine: Machine) -> list[_Install]:
    installs = []
    for folder, name in _EDITORS.items():
        user_settings = machine.apps / name / "User/settings.json"
        server = machine.home / f"{folder}-server"
        shown = f"VS {name}" if name.startswith("Code") else name
        installs.append(_Install(shown, machine.home / folder, [user_settings]))
        installs.append(_Install(shown, server, [user_settings, server / "data/Machine/settings.json"]))
    return installs
