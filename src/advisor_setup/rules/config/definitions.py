"""Finds the aliases and functions named `claude` in a script's text, whether or not they are reached."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from advisor_setup.rules.config.shell_line import NotSimple, Token, commands_in, pieces
from advisor_setup.rules.shells import quoted

Form = Literal["alias", "function"]

_MAX_DEFINITION = 20_000
"""In characters. A longer one is not read."""
_ALIAS_COMMANDS = ("alias", "abbr", "set-alias", "new-alias")
_CLAUDE = r"(?:(?:global|script):)?claude(?![\w./-])"
_FUNCTION = re.compile(
    rf"(?:function\s+{_CLAUDE}(?:\s*\(\s*\))?|claude\s*\(\s*\))\s*(?P<opening>[{{(])?", re.IGNORECASE
)
_FISH_FUNCTION = re.compile(rf"function\s+{_CLAUDE}[^\n;]*+(?:[\n;](?P<body>.*?)(?<=[\n;])\s*end\b)?", re.S)
_IN_EVAL = re.compile(rf"(?:alias|function)\s+{_CLAUDE}|(?<![\w.-])claude\s*\(\s*\)")
# These come before a command's name, and leave it a command.
_BEFORE_A_COMMAND = ("then", "else", "do", "and", "or", "builtin", "{")
_CLOSING = {"{": "}", "(": ")"}


class Definition(NamedTuple):
    form: Form
    text: str | None
    """An alias's text or a function's body. None where only the shell can give it."""


def definitions_at(line: str, rest: str, shell: str, home: str) -> Iterator[Definition]:
    """Those that start in `line`. `rest` is the script from that line on, since a definition can be long."""
    for start, name in _command_starts(line, shell):
        text = rest[start : start + _MAX_DEFINITION]
        is_eval_of_one = name == "eval" and _IN_EVAL.search(line, start)
        is_autoload = name == "autoload" and "claude" in re.split("[;&|#]", line[start:])[0].split()
        if is_eval_of_one or is_autoload:
            yield Definition("function", None)
        elif name in _ALIAS_COMMANDS:
            yield from _alias(text, shell, home)
        elif shell == "fish" and (function := _FISH_FUNCTION.match(text)):
            yield Definition("function", function["body"])
        elif header := _FUNCTION.match(text):
            yield Definition("function", _body(text[header.end() :], header["opening"], shell))


def _command_starts(line: str, shell: str) -> Iterator[tuple[int, str]]:
    """Where each command of a line starts, and its name."""
    is_first_word = True
    for piece in pieces(line, shell):
        if word := piece["word"]:
            name = word.lstrip("\\").lower()
            if is_first_word:
                yield piece.start(), name
            is_first_word = name == "{" or (is_first_word and name in _BEFORE_A_COMMAND)
        elif not piece["space"]:
            is_first_word = True


def _alias(text: str, shell: str, home: str) -> Iterator[Definition]:
    try:
        command, *arguments = next(commands_in(text, shell, home)).tokens
    except NotSimple:
        if re.match(rf"""[^\n]*?\s['"]?{_CLAUDE}['"]?=""", text):
            yield Definition("alias", None)
        return
    if shell in ("bash", "zsh"):
        for token in arguments:
            if token.text.startswith("claude="):
                yield Definition("alias", token.text.removeprefix("claude="))
    elif value := _value_after_name(arguments):
        yield _named_alias(command.text, value, shell)


def _value_after_name(arguments: Sequence[Token]) -> str | None:
    """In fish and PowerShell, options come first, then the name, then the value."""
    words = [token.text for token in arguments]
    for index, word in enumerate(words):
        follows_option = index > 0 and words[index - 1].lower() in ("--position", "-scope")
        if word.startswith("claude="):
            return word.removeprefix("claude=")
        if word.lower() == "claude":
            return " ".join(later for later in words[index + 1 :] if later.lower() != "-value")
        if not word.startswith("-") and not follows_option:
            break
    return None


def _named_alias(command: str, value: str, shell: str) -> Definition:
    if shell == "powershell":
        return Definition("alias", f"& {quoted(value, shell)}")
    if command == "abbr":
        return Definition("alias", value)
    # fish makes a function of an alias, and keeps it from calling itself.
    prefix = "command " if value.split()[:1] == ["claude"] else ""
    return Definition("function", f"{prefix}{value} $argv")


def _body(text: str, opening: str | None, shell: str) -> str | None:
    """The text up to the bracket that closes the function."""
    if opening is None:
        return None
    depth = 1
    for piece in pieces(text, shell):
        if piece[0] == opening:
            depth += 1
        elif piece[0] == _CLOSING[opening]:
            depth -= 1
        if depth == 0:
            return text[: piece.start()]
    return None
