"""VS Code and its forks: the extension has a client of its own, and its own variables for it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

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
_NOT_JSON = re.compile(rf"({jsontext.STRING})|{_COMMENT}|,(?=(?:\s|(?>{_COMMENT}))*+[\]}}])", re.DOTALL)


def editor_client(machine: Machine, version: str) -> Path | None:
    clients = (each for home, _ in _installs(machine, version) for each in _clients(home, version))
    return next(clients, None)


def editor_variables(machine: Machine, version: str) -> Iterator[Variable]:
    """From the editors that have that version, or from all if none has it any more."""
    for _, settings in _installs(machine, version):
        for path in settings:
            # Comments and trailing commas are allowed there. Blanks keep each line's number.
            text = _NOT_JSON.sub(lambda match: match[1] or re.sub(".", " ", match[0]), text_of(path) or "")
            with suppress(ValueError, LookupError, TypeError):
                for entry in jsontext.parse(text)[_KEY]:
                    start = text.find(_KEY)
                    line = jsontext.line_at(text, max(start, text.find(f'"{entry["name"]}"', start)))
                    yield Variable(str(entry["name"]), str(entry["value"]), Source("args", path, line))


def _installs(machine: Machine, version: str) -> list[tuple[Path, list[Path]]]:
    installs = []
    for folder, name in _EDITORS.items():
        user, server = machine.apps / name / "User/settings.json", machine.home / f"{folder}-server"
        installs += [(machine.home / folder, [user]), (server, [user, server / "data/Machine/settings.json"])]
    return [each for each in installs if _clients(each[0], version)] or installs


def _clients(home: Path, version: str) -> list[Path]:
    found = home.glob("extensions/anthropic.claude-code-*/resources/native-binary/claude*")
    return [each for each in found if version in each.parents[2].name.split("-")]
