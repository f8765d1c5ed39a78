"""Splits a shell line into commands and words, each with its place. It evaluates nothing."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_EXPANSION = r"\$\([^()]*\)|\$\{[^{}]*\}"
_POSIX_PART = rf"""'[^']*'|"(?:{_EXPANSION}|[^"\\]|\\.)*+"|\\.|{_EXPANSION}|`[^`]*`"""
# Each shell's quoted and escaped parts, and the character that continues a line.
_GRAMMARS = {
    "bash": (_POSIX_PART, r"\\"),
    "fish": (rf"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|\\.|{_EXPANSION}""", r"\\"),
    "powershell": (rf"""'(?:[^']|'')*+'|"(?:[^"`]|`.|"")*+"|`.|{_EXPANSION}""", "`"),
}


class Token(NamedTuple):
    text: str
    """Without its quotes and escapes."""
    start: int
    end: int
    expands: bool = False
    """It holds a variable or a command, whose value we do not know."""
    splits: bool = False
    """That is outside quotes, so it may become several words."""
    opens_quoted: bool = False


class Command(NamedTuple):
    tokens: list[Token]
    then: str = ""
    """The operator after it."""


class NotSimple(Exception):
    """The line has syntax that only a shell can read."""


def split_line(line: str, shell: str, home: str) -> list[Command]:
    """Redirections and comments are left out. Of all expansions, only the home folder's is made."""
    part, escape = _GRAMMARS.get(shell, _GRAMMARS["bash"])
    pieces = re.compile(
        rf"""(?P<space>(?:[^\S\n]|{escape}\r?\n)+|\#[^\n]*)
           | (?P<redirect>[\d&*]?>>?&?|<<<|<(?![<(]))
           | (?P<operator>&&|\|\||\|&?|[;&\n])
           | (?P<word>(?:(?!{escape}\r?\n)(?:{part})|[^\s;&|<>()'"`{escape}])++)
           | (?P<other>.)""",
        re.VERBOSE | re.DOTALL,
    )
    commands: list[Command] = []
    tokens: list[Token] = []
    redirected = False
    for piece in pieces.finditer(line):
        if piece["other"]:
            raise NotSimple(piece["other"])
        if piece["word"] and not redirected:
            tokens.append(_token(piece, part, shell, home))
        elif piece["operator"] and tokens:
            commands.append(Command(tokens, piece["operator"]))
            tokens = []
        redirected = bool(piece["redirect"] or (redirected and piece["space"]))
    return [*commands, Command(tokens)] if tokens else commands


def _token(word: re.Match[str], part: str, shell: str, home: str) -> Token:
    text, expands, splits = "", False, False
    for index, piece in enumerate(re.split(f"({part})", word[0], flags=re.DOTALL)):
        if index % 2 == 0:
            text += re.sub(r"(?:^|(?<==))~(?=[/\\]|$)", lambda _: home, piece) if index == 0 else piece
            continue
        plain, has_expansion = _unquoted(piece, shell)
        text += plain
        expands |= has_expansion
        splits |= has_expansion and piece[0] != '"'
    bare = re.sub(part, "", word[0], flags=re.DOTALL)
    if expands or "$" in bare:
        text = re.sub(r"\$(?:HOME\b|\{HOME\}|env:USERPROFILE\b)", lambda _: home, text)
        expands = "$" in text or "`" in text
        splits = expands and (splits or "$" in bare or "[@]" in text)
    return Token(text, word.start(), word.end(), expands, splits, word[0][0] in "'\"")


def _unquoted(piece: str, shell: str) -> tuple[str, bool]:
    """The text of a quoted or escaped part, and whether the shell would expand something in it."""
    inner = piece[1:-1]
    if piece[0] == "'":
        doubled = {"powershell": r"(['‘’‚‛])\1", "fish": r"\\(['\\])"}.get(shell)
        return re.sub(doubled, r"\1", inner) if doubled else inner, False
    if piece[0] == '"':
        escaped = r'[`"](.)' if shell == "powershell" else r'\\(["\\$`])'
        return re.sub(escaped, r"\1", inner), bool(re.search(r"[$`]", re.sub(escaped, "", inner)))
    is_escape = piece[0] == ("`" if shell == "powershell" else "\\")
    return (piece[1], False) if is_escape else (piece, True)


def logical_lines(script: str) -> Iterator[tuple[int, str]]:
    """A script's lines with their numbers, continued ones joined, and without comments or blank ones."""
    number = 1
    for line in re.findall(r"(?:.*\\\r?\n)*.*\n?", script):
        if line.strip() and not line.lstrip().startswith("#"):
            yield number, line.rstrip()
        number += line.count("\n")
