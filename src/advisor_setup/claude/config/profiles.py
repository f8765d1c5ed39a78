"""Reads shell profiles as text. Nothing in them is run, so a line that is found may never be reached."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from advisor_setup.claude.config.layers import text_of
from advisor_setup.claude.machine import Machine
from advisor_setup.rules.config.definitions import Definition, definitions_at
from advisor_setup.rules.config.shell_line import logical_lines
from advisor_setup.rules.config.sources import Source

_MAX_FILES = 200
_MAX_NAMES = 100
"""How many names one word may stand for, through brace lists and loops."""
_MAX_LINE = 2000
_PROFILES = {
    "bash": [".bash_profile", ".bash_login", ".profile", ".bashrc", ".bash_aliases", ".bashrc.d/*"],
    "zsh": [".zshenv", ".zprofile", ".zshrc", ".zlogin", ".config/zsh/.zshrc", ".oh-my-zsh/custom/*.zsh"],
    "fish": [".config/fish/conf.d/*.fish", ".config/fish/config.fish", ".config/fish/functions/claude.fish"],
    "powershell": ["Documents/*PowerShell/*rofile.ps1", ".config/powershell/*rofile.ps1"],
}
_SYSTEM_PROFILES = {
    "bash": ["etc/profile.d/*.sh", "etc/bash.bashrc", "etc/bashrc"],
    "zsh": ["etc/zsh/zshrc", "etc/zshrc"],
    "fish": ["etc/fish/conf.d/*.fish", "etc/fish/config.fish"],
}
_NAME = r"""(?:\$\{[^{}]*\}|[\w~$./*{},"'-])+"""
_SOURCED = re.compile(rf"(?:^|[\s;&(])\\?(?:source|\.)\s+({_NAME})")
_LOOP = re.compile(r"\bfor\s+(\w+)\s+(?:in\s|\()([^;#]*)")
_FOLDER_VARIABLE = re.compile(
    rf"""\s*(?:export\s+|local\s+|set\s+-\w+\s+)?(\w+)[= ](?=[~$/"'])({_NAME})\s*$"""
)
_REFERENCE = re.compile(r"\$(?:(?P<bare>\w+)|\{(?P<name>\w+)(?::?[-=](?P<default>[^{}]*))?\})")
_BRACE_LIST = re.compile(r"\{([^{}]*,[^{}]*)\}")


class Written(NamedTuple):
    """A definition of `claude` as a profile has it."""

    place: Source
    shell: str
    definition: Definition


class Profiles:
    """One shell's usual profiles, and the files that they name to be sourced."""

    def __init__(self, machine: Machine, shell: str) -> None:
        self._machine = machine
        self._shell = shell
        self._variables = {"HOME": [str(machine.home)]}

    @cached_property
    def definitions(self) -> list[Written]:
        return [found for path, text in self._texts.items() for found in self.definitions_in(path, text)]

    def definitions_in(self, path: Path, text: str) -> Iterator[Written]:
        if "claude" not in text.lower():
            return
        text = text.replace("\r\n", "\n")
        starts = [0, *(end.end() for end in re.finditer("\n", text))]
        for number, line in logical_lines(text):
            if "claude" in line.lower():
                place = Source("args", path, number, in_alias=True)
                rest = text[starts[number - 1] :]
                for definition in definitions_at(
                    line[:_MAX_LINE], rest, self._shell, str(self._machine.home)
                ):
                    yield Written(place, self._shell, definition)

    def assignment(self, name: str) -> Source | None:
        """The last line that seems to set a variable."""
        places = (_last_assignment(path, text, name) for path, text in reversed(self._texts.items()))
        return next(filter(None, places), None)

    @cached_property
    def _texts(self) -> dict[Path, str]:
        machine = self._machine
        files = [
            *(
                path
                for pattern in _SYSTEM_PROFILES.get(self._shell, ())
                for path in _matching(machine.system_root, pattern)
            ),
            *(path for pattern in _PROFILES[self._shell] for path in _matching(machine.home, pattern)),
        ]
        texts = {}
        # The list grows as the files name others, up to a limit: a framework can source hundreds.
        for path in files:
            texts[path] = text_of(path) or ""
            for sourced in self._sourced_by(texts[path]):
                if sourced not in files and len(files) < _MAX_FILES:
                    files.append(sourced)
        return texts

    def _sourced_by(self, text: str) -> Iterator[Path]:
        for _, whole_line in logical_lines(text):
            line = whole_line[:_MAX_LINE]
            if variable := _FOLDER_VARIABLE.match(line):
                self._variables[variable[1]] = self._expanded(variable[2])
            if "for" in line and (loop := _LOOP.search(line)):
                names = [name for word in re.findall(_NAME, loop[2]) for name in self._expanded(word)]
                self._variables[loop[1]] = names[:_MAX_NAMES]
            for word in _SOURCED.findall(line):
                yield from self._files_named(word)
        if self._shell == "zsh":
            yield from self._files_named("$ZDOTDIR/.zshrc")

    def _files_named(self, word: str) -> Iterator[Path]:
        """Only files under home are searched."""
        home = self._machine.home
        for name in self._expanded(word):
            path = home / name
            if "$" not in name and path.is_relative_to(home):
                yield from _matching(home, path.relative_to(home).as_posix())

    def _expanded(self, word: str) -> list[str]:
        """Each name that a word can stand for, with the variables that we know."""
        names = [re.sub("^~", "$HOME", re.sub("[\"']", "", word))]
        # A default can hold a variable, and so can each item of a list.
        for expand in self._with_variable, _with_braces:
            for _ in range(word.count("$") + word.count("{") + 1):
                names = [longer for name in names for longer in expand(name)][:_MAX_NAMES]
        return [name for name in names if len(name) < _MAX_LINE]

    def _with_variable(self, name: str) -> list[str]:
        """With its first known variable written out."""
        for reference in _REFERENCE.finditer(name):
            variable = reference["bare"] or reference["name"]
            fallback = self._machine.env.get(variable) or reference["default"]
            if values := self._variables.get(variable) or ([fallback] if fallback else []):
                return [name[: reference.start()] + value + name[reference.end() :] for value in values]
        return [name]


def written_definitions(machine: Machine) -> list[Written]:
    """Those of the user's shell, and of the shell that started us if that is another."""
    by_shell = {shell: Profiles(machine, shell).definitions for shell in _PROFILES}
    own = by_shell.pop(machine.shell)
    if not any(by_shell.values()):
        return own
    from advisor_setup.claude.shell.finding import parent_shell

    parent = parent_shell(machine)
    return own + by_shell.get(parent.name, []) if parent else own


def find_in_profiles(machine: Machine, name: str) -> Source:
    """The line that probably set a variable that we have. The user's own shell is searched first."""
    direnv, system = machine.cwd / ".envrc", machine.system_root / "etc/environment"
    if place := _last_assignment(direnv, text_of(direnv) or "", name):
        return place
    for shell in sorted(_PROFILES, key=lambda shell: shell != machine.shell):
        if place := Profiles(machine, shell).assignment(name):
            return place
    return _last_assignment(system, text_of(system) or "", name) or Source("shell")


def _with_braces(name: str) -> list[str]:
    """`.{paths,aliases}` stands for `.paths` and `.aliases`."""
    items = _BRACE_LIST.search(name)
    if not items:
        return [name]
    return [name[: items.start()] + item + name[items.end() :] for item in items[1].split(",")]


def _last_assignment(path: Path, text: str, name: str) -> Source | None:
    if name not in text:
        return None
    variable = re.escape(name)
    sets_it = re.compile(rf"(?!\s*alias\s)[^#]*(\b{variable}\s*=|\bset\s+(-[A-Za-df-z]+\s+)*{variable}\s)")
    numbers = [number for number, line in logical_lines(text) if name in line and sets_it.match(line)]
    return Source("shell", path, numbers[-1]) if numbers else None


def _matching(folder: Path, pattern: str) -> list[Path]:
    with suppress(ValueError, IndexError, OSError, NotImplementedError):
        # zsh's `**/` is followed one folder down.
        patterns = dict.fromkeys([pattern.replace("**/", ""), pattern])
        return [path for each in patterns for path in sorted(folder.glob(re.sub(r"\*+", "*", each)))]
    return []
