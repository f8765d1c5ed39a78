"""What shell profiles do to `claude`. They are never run, edited or quoted."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from advisor_setup.claude.config.layers import text_of
from advisor_setup.claude.machine import Machine
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.launch import Doubt, Launch
from advisor_setup.rules.config.reading import LineReader
from advisor_setup.rules.config.shell_line import NotSimple, logical_lines
from advisor_setup.rules.config.sources import Source

_PROFILES = {
    "bash": [".bashrc", ".bash_profile", ".bash_login", ".bash_aliases", ".profile"],
    "zsh": [".zshrc", ".zprofile", ".zshenv", ".zlogin", ".oh-my-zsh/custom/*.zsh"],
    "fish": [".config/fish/config.fish", ".config/fish/conf.d/*.fish", ".config/fish/functions/claude.fish"],
    "powershell": ["Documents/*PowerShell/*rofile.ps1", ".config/powershell/*rofile.ps1"],
}
_SOURCED = re.compile(r"""(?:^|[\s;])(?:source|\.)\s+["']?(?:~|\$HOME|\$\{HOME\})/([\w./-]+)""")
_DEFINITION = re.compile(
    r"\b(?:alias|abbr|function)(?:\s+-\S+)*\s+claude(?![\w.-])|(?<![\w.-])claude\s*\(\s*\)", re.IGNORECASE
)


def find_in_profiles(machine: Machine, name: str) -> Source:
    """The line that probably sets a variable."""
    sets_it = re.compile(rf"^[^#]*(\b{re.escape(name)}\s*=|\bset\s+(-[A-Za-df-z]+\s+)*{re.escape(name)}\s)")
    shells = sorted(_PROFILES, key=lambda shell: shell != machine.shell)
    profiles = (path for shell in shells for path in _profiles(machine, shell))
    for path in [machine.cwd / ".envrc", *profiles, machine.system_root / "etc/environment"]:
        if numbers := [number for number, line in _lines(path) if name in line and sets_it.match(line)]:
            return Source("shell", path, numbers[-1])
    return Source("shell")


def read_profiles(machine: Machine, reader: LineReader) -> Launch:
    """What typing `claude` in a new terminal stands for. Only one plain, unconditional alias is followed."""
    lines = [
        (Source("args", path, number), line)
        for path in _profiles(machine, machine.shell)
        for number, line in _lines(path)
    ]
    doubts = [doubt for origin, line in lines for doubt in _not_exported_here(machine, reader, line, origin)]
    definitions = [(origin, line) for origin, line in lines if _DEFINITION.search(line)]
    if not definitions:
        return Launch(doubts=doubts)
    origin, line = definitions[-1]
    alias = Launch(doubts=[Doubt("alias", "claude", origin)])
    with suppress(NotSimple, ValueError):
        (command,) = reader.split(line)
        keyword, *words = (token.text for token in command.tokens)
        if keyword == "alias" and line.startswith(keyword) and len(definitions) == 1:
            alias = reader.read(" ".join(words)[len("claude=") :], origin)
    return alias._replace(doubts=[*alias.doubts, *doubts])


def _not_exported_here(machine: Machine, reader: LineReader, line: str, origin: Source) -> Iterator[Doubt]:
    """A switch that a new terminal has and this process lacks, as when an editor or a service starts us."""
    if line[0].isspace() or not any(name in line and name not in machine.env for name in var.BLOCKING):
        return
    with suppress(NotSimple, IndexError):
        for name, value in reader.exported(reader.split(line)[0]) or ():
            if name in var.BLOCKING and name not in machine.env and var.is_on(name, value.text):
                yield Doubt("export", name, origin)


def _profiles(machine: Machine, shell: str) -> list[Path]:
    own = [path for pattern in _PROFILES[shell] for path in sorted(machine.home.glob(pattern))]
    sourced = (
        machine.home / name for path in own for _, line in _lines(path) for name in _SOURCED.findall(line)
    )
    return list(dict.fromkeys([*own, *sourced]))


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    return logical_lines(text_of(path) or "")
