"""Reads a `claude` that is a script around the real one, for what it adds to every start."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from advisor_setup.claude.config.layers import read_bytes
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.launch import (
    DECISIVE_OPTIONS,
    ROLE_OPTIONS,
    TOOL_OPTIONS,
    Doubt,
    Launch,
    Variable,
    Word,
)
from advisor_setup.rules.config.reading import LineReader
from advisor_setup.rules.config.shell_line import NotSimple, logical_lines
from advisor_setup.rules.config.sources import Source

_MAX_SCRIPT_BYTES = 100_000
_MAX_DEPTH = 3
_SHELL_SCRIPT = re.compile(r"#!.*\b(?:ba|da|z|k)?sh\b")
_CONTROL = re.compile(r"\s*(?:if|case|for|while|function)\b|.*(?:\(\)|&&|\|\|)")
_PASSES_ARGUMENTS = re.compile(r"\$(?:@|\{@\}|\*)")
_LOADS_MORE = re.compile(r"(?:^|[;&|])\s*(?:source|\.|eval)\s")


def read_wrapper(program: Path, reader: LineReader, depth: int = _MAX_DEPTH) -> Launch:
    """We start the client through the script, so its answer covers most of what cannot be read here."""
    text = ""
    with suppress(OSError):
        text = (read_bytes(program, _MAX_SCRIPT_BYTES) or b"").decode(errors="replace")
    if not text.startswith("#!") and program.suffix != ".cmd":
        return Launch()
    lines = {Source("args", program, number): line for number, line in logical_lines(text)}
    is_shell_script = bool(_SHELL_SCRIPT.match(text))
    calls = [origin for origin, line in lines.items() if is_shell_script and _PASSES_ARGUMENTS.search(line)]
    runs_straight = len(calls) == 1 and not any(map(_CONTROL.match, lines.values()))
    wrapper = Launch()
    for origin, line in lines.items():
        followed = None
        if runs_straight:
            followed = (
                _call(origin, line, reader, depth) if origin in calls else _exports(origin, line, reader)
            )
        wrapper = wrapper.within(followed or Launch(doubts=_doubts(origin, line)))
        if origin in calls and Doubt("expansion", "$", origin) in reader.read(line, origin).doubts:
            # Options from a variable may hold a `--settings`.
            wrapper = wrapper.doubting(Doubt("wrapper", "$", origin))
    return wrapper._replace(words=[word._replace(wrapped=True) for word in wrapper.words])


def _call(origin: Source, line: str, reader: LineReader, depth: int) -> Launch | None:
    """What the line that starts the client adds, or None unless it is a plain one."""
    call = reader.read(line, origin)
    if call.doubts or call.folder:
        return None
    call = call._replace(words=list(_for_the_client(call.words)))
    inner = Path(call.program)
    if depth and inner.is_absolute():
        return call.within(read_wrapper(inner, reader, depth - 1))
    return call


def _for_the_client(words: Sequence[Word]) -> Iterator[Word]:
    """Other options may belong to a program that starts the client, such as `node`."""
    option = ""
    for word in words:
        option = word.typed or option
        if word.typed in (*DECISIVE_OPTIONS, *ROLE_OPTIONS, "--bare") or option in TOOL_OPTIONS:
            yield word


def _exports(origin: Source, line: str, reader: LineReader) -> Launch | None:
    """The variables that a line exports, or None unless it does only that, with values that we can see."""
    try:
        commands = reader.split(line)
    except NotSimple:
        return None
    exports = reader.exports(commands[0]) if len(commands) == 1 else None
    if not exports or any(value.expands for _, value in exports):
        return None
    return Launch(variables=[Variable(name, value.text, origin) for name, value in exports])


def _doubts(origin: Source, line: str) -> list[Doubt]:
    if "--settings" in line:
        # Ours would replace it, so the client's answer would be about another launch.
        return [Doubt("wrapper", "--settings", origin)]
    words = re.findall(r"[\w-]+", line)
    names = [word for word in words if _is_decisive(word)][:1]
    if not names and _LOADS_MORE.search(line):
        names.append("source")
    names += [word for word in words if word in (*ROLE_OPTIONS, *var.OF_ROLES)]
    return [Doubt("wrapper", name, origin, client_knows=True) for name in names]


def _is_decisive(word: str) -> bool:
    return word in DECISIVE_OPTIONS or (word != "HOME" and (var.is_decisive(word) or var.is_routing(word)))
