"""Finds the `claude` that a launch starts, and reads it if it is a script around the real one."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from advisor_setup.claude.config.layers import read_bytes
from advisor_setup.claude.machine import Machine
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.launch import DECISIVE_OPTIONS, Doubt, Launch, Variable
from advisor_setup.rules.config.reading import LineReader
from advisor_setup.rules.config.shell_line import NotSimple, logical_lines
from advisor_setup.rules.config.sources import Source

LOCAL_INSTALL = ".claude/local/claude"

_MAX_SCRIPT_BYTES = 100_000
_MAX_DEPTH = 3
_SHELL_SCRIPT = re.compile(r"#!.*\b(?:ba|da|z|k)?sh\b")
_CONTROL = re.compile(r"\s*(?:if|case|for|while|function)\b|.*(?:\(\)|&&|\|\|)")
_PASSES_ARGUMENTS = re.compile(r"\$(?:@|\{@\}|\*)")
_LOADS_MORE = re.compile(r"(?:^|[;&|])\s*(?:source|\.|eval)\s")


def search_path(machine: Machine, untrusted: Path | None) -> list[Path]:
    """The PATH, without relative entries or anything of an untrusted project."""
    # Home, or a folder above it, is not a project: the usual install is under it.
    guarded = untrusted if untrusted and not machine.home.is_relative_to(untrusted) else None
    return [
        folder
        for folder in map(Path, machine.env.get("PATH", "").split(os.pathsep))
        if folder.is_absolute() and not (guarded and Path(os.path.realpath(folder)).is_relative_to(guarded))
    ]


def installed(machine: Machine, folders: list[Path], name: str = "claude") -> list[Path]:
    """Each different program of that name, in the order of the PATH."""
    names = (f"{name}.exe", f"{name}.cmd") if machine.platform == "windows" else (name,)
    found: dict[str, Path] = {}
    for path in filter(is_program, (folder / each for folder in folders for each in names)):
        found.setdefault(os.path.realpath(path), path)
    return list(found.values())


def is_program(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


def read_wrapper(program: Path, reader: LineReader, depth: int = _MAX_DEPTH) -> Launch:
    """What a script adds to every start. The client's own answer covers most of what cannot be read here."""
    text = ""
    with suppress(OSError):
        text = (read_bytes(program, _MAX_SCRIPT_BYTES) or b"").decode(errors="replace")
    lines = [(Source("args", program, number), line) for number, line in logical_lines(text)]
    if not _SHELL_SCRIPT.match(text):
        is_script = text.startswith("#!") or program.suffix == ".cmd"
        return Launch(doubts=[doubt for each in lines for doubt in _doubts(*each)] if is_script else [])
    calls = [line for _, line in lines if _PASSES_ARGUMENTS.search(line)]
    straight = len(calls) == 1 and not any(_CONTROL.match(line) for _, line in lines)
    wrapper = Launch()
    for origin, line in lines:
        followed = _followed(origin, line, reader, depth) if straight else None
        followed = followed or Launch(doubts=list(_doubts(origin, line)))
        wrapper = wrapper.within(followed)
        if line in calls and Doubt("expansion", "$", origin) in reader.read(line, origin).doubts:
            # Options from a variable may hold a `--settings`.
            wrapper = wrapper.within(Launch(doubts=[Doubt("wrapper", "$", origin)]))
    return wrapper._replace(words=[word._replace(wrapped=True) for word in wrapper.words])


def _followed(origin: Source, line: str, reader: LineReader, depth: int) -> Launch | None:
    """None for a line that is neither plain exports nor a plain start of the client."""
    if _PASSES_ARGUMENTS.search(line):
        call = reader.read(line, origin)
        if call.doubts or call.folder:
            return None
        # Before the client's own options, the others belong to whatever starts it.
        call = call._replace(words=[word for word in call.words if word.typed in DECISIVE_OPTIONS])
        inner = Path(call.program)
        return call.within(read_wrapper(inner, reader, depth - 1)) if depth and inner.is_absolute() else call
    with suppress(NotSimple, ValueError):
        (command,) = reader.split(line)
        pairs = reader.exported(command)
        if pairs and not any(value.expands for _, value in pairs):
            return Launch(variables=[Variable(name, value.text, origin) for name, value in pairs])
    return None


def _doubts(origin: Source, line: str) -> Iterator[Doubt]:
    if "--settings" in line:
        # Ours would replace it, so the client's answer would be about another launch.
        yield Doubt("wrapper", "--settings", origin)
        return
    words = re.findall(r"[\w-]+", line)
    names = (word for word in words if word in DECISIVE_OPTIONS or _bears_on_it(word))
    if name := next(names, "source" if _LOADS_MORE.search(line) else None):
        yield Doubt("wrapper", name, origin, client_knows=True)


def _bears_on_it(name: str) -> bool:
    return name != "HOME" and (var.is_decisive(name) or var.is_routing(name))
