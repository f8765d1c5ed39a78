"""Reads a launch line as the client's option parser does."""

import difflib
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import PureWindowsPath
from typing import NamedTuple

SETTING_SOURCES = ("user", "project", "local")

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_DASHES = "-—–−‑‒―"


class Word(NamedTuple):
    """An option with its value, or a bare word."""

    typed: str
    value: str | None = None
    mistake: str | None = None
    """`dash`: the client takes it for a prompt. `unknown` and `no-value`: the client exits."""
    meant: str | None = None


class Launch(NamedTuple):
    words: Sequence[Word] = ()
    assignments: Sequence[tuple[str, str]] = ()
    """`NAME=value` before the program."""

    def get(self, option: str) -> str | None:
        """An option's last value: repeats are not merged."""
        return next((word.value for word in reversed(self.words) if word.typed == option), None)

    @property
    def models(self) -> dict[str, str]:
        """`--model` and `--advisor`: the only part of a pasted line that is passed to the client."""
        return {option: value for option in ("--model", "--advisor") if (value := self.get(option))}

    def uses(self, *options: str) -> bool:
        return any(word.typed in options for word in self.words)

    def loads(self, scope: str) -> bool:
        if scope not in SETTING_SOURCES:
            return True
        sources = self.get("--setting-sources")
        return not self.uses("--restricted") and (sources is None or scope in listed(sources))


def listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def parse_launch(argv: Sequence[str], options: Mapping[str, str]) -> Launch:
    """`argv` may hold the whole line as one word, and may start with a `$`, variables and `claude`."""
    rest = list(argv)
    if len(rest) == 1:
        with suppress(ValueError):
            rest = shlex.split(rest[0].replace("\\\n", " ").replace("\xa0", " "))
    rest.reverse()
    if rest[-1:] == ["$"]:
        rest.pop()
    assignments = []
    while rest and (match := _ASSIGNMENT.fullmatch(rest[-1])):
        assignments.append((match[1], match[2]))
        rest.pop()
    if rest and PureWindowsPath(rest[-1]).stem == "claude":
        rest.pop()
    words = []
    while rest and rest[-1] != "--":
        words.append(_next_word(rest, options))
    if rest:
        words += [Word("--"), *(Word("", text) for text in reversed(rest[:-1]))]
    return Launch(words, assignments)


def _next_word(rest: list[str], options: Mapping[str, str]) -> Word:
    text = rest.pop()
    typed, equals, attached = text.partition("=")
    spelled = "--" + typed.lstrip(_DASHES)
    if typed in options:
        mistake, meant = None, typed
    elif text[:1] in _DASHES[1:] and spelled in options and spelled != "--" + typed:
        mistake, meant = "dash", spelled
    elif not text.startswith("-") or text == "-" or _is_short_cluster(text, options):
        return Word("", text)
    else:
        mistake, meant = "unknown", next(iter(difflib.get_close_matches(spelled, options, 1, 0.7)), "")
    takes = options.get(meant, "optional")
    if equals:
        value = attached
    elif rest and (takes == "value" or (takes == "optional" and not rest[-1].startswith("-"))):
        value = rest.pop()
    else:
        value = None
        mistake = mistake or ("no-value" if takes == "value" else None)
    return Word(typed, value, mistake, meant or None)


def _is_short_cluster(text: str, options: Mapping[str, str]) -> bool:
    """`-pc`, or `-nNAME`."""
    for letter in text[1:]:
        takes = options.get(f"-{letter}")
        if takes != "nothing":
            return takes is not None
    return True
