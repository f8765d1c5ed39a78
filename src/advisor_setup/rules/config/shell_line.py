"""Splits a shell line into commands and words. It evaluates nothing."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple


class Token(NamedTuple):
    text: str
    """The word without its quotes and escapes."""
    expands: bool = False
    """It holds a variable or a command, whose value we do not know."""
    splits: bool = False
    """That expansion is outside quotes, so it may become several words."""
    is_quoted: bool = False
    """It has a quote or an escape, which keeps the shell from looking it up as an alias."""


class Command(NamedTuple):
    tokens: list[Token]
    then: str = ""
    """The operator after it, such as `&&`."""
    targets: Sequence[str] = ()
    """What its redirections name."""


class NotSimple(Exception):
    """The line has syntax that only a shell can read. The message is the character at fault."""


class _Grammar(NamedTuple):
    """What differs between shells, as regular expressions."""

    special: str
    """A part of a word that is quoted, escaped or expanded."""
    escape: str
    escaped_in_double_quotes: str
    escaped_in_single_quotes: str | None = None


_EXPANSION = r"\$\([^()]*\)|\$\{[^{}]*\}"
_POSIX = _Grammar(
    special=rf"""'[^']*'|"(?:{_EXPANSION}|[^"\\]|\\.)*+"|\\.|{_EXPANSION}|`[^`]*`""",
    escape=r"\\",
    escaped_in_double_quotes=r'\\(["\\$`])',
)
_GRAMMARS = {
    "fish": _POSIX._replace(
        special=rf"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|\\.|{_EXPANSION}|\([^()]*\)""",
        escaped_in_single_quotes=r"\\(['\\])",
    ),
    "powershell": _Grammar(
        special=rf"""'(?:[^']|'')*+'|"(?:[^"`]|`.|"")*+"|`.|{_EXPANSION}""",
        escape="`",
        escaped_in_double_quotes=r'[`"](.)',
        escaped_in_single_quotes=r"(['‘’‚‛])\1",
    ),
}
# A backslash at the end of a line continues it, unless it is part of a comment.
_LOGICAL_LINE = re.compile(
    r"""(?: (?=.*\\\r?\n)
            (?: '[^'\n]*' | "[^"\n]*" | \\[^\r\n] | (?<=\S)\# | [^\#\\\n] )*+ \\\r?\n
        )*+ .*\n?""",
    re.VERBOSE,
)
_TILDE = re.compile(r"(?:^|(?<==))~(?=[/\\]|$)")
_HOME_VARIABLE = re.compile(r"\$(?:HOME\b|\{HOME\}|env:USERPROFILE\b)")


def split_line(line: str, shell: str, home: str) -> list[Command]:
    """Comments are left out. The home folder is the only expansion that is made."""
    return list(commands_in(line, shell, home))


def commands_in(line: str, shell: str, home: str) -> Iterator[Command]:
    """The same, one command at a time, for a caller that needs only the first."""
    grammar = _GRAMMARS.get(shell, _POSIX)
    tokens: list[Token] = []
    targets: list[str] = []
    awaits_target = False
    for piece in pieces(line, shell):
        if piece["other"]:
            raise NotSimple(piece["other"])
        if piece["redirect"]:
            awaits_target = True
        elif piece["word"] and awaits_target:
            targets.append(_token(piece["word"], grammar, home).text)
            awaits_target = False
        elif piece["word"]:
            tokens.append(_token(piece["word"], grammar, home))
        elif piece["operator"]:
            if tokens:
                yield Command(tokens, piece["operator"], targets)
            tokens = []
            targets = []
            awaits_target = False
    if tokens:
        yield Command(tokens, "", targets)


def logical_lines(script: str) -> Iterator[tuple[int, str]]:
    """A script's lines with their numbers. Continued lines are joined, and comments and blanks left out."""
    number = 1
    for line in _LOGICAL_LINE.findall(script):
        if line.strip() and not line.lstrip().startswith("#"):
            yield number, line.rstrip()
        number += line.count("\n")


def pieces(line: str, shell: str) -> Iterator[re.Match[str]]:
    """Each is a `space`, a `redirect`, an `operator`, a `word`, or any `other` character."""
    grammar = _GRAMMARS.get(shell, _POSIX)
    continuation = rf"{grammar.escape}\r?\n"
    return re.finditer(
        rf"""(?P<space>(?:[^\S\n]|{continuation})+|\#[^\n]*)
           | (?P<redirect>[\d&*]?>>?&?|<<<|<(?![<(]))
           | (?P<operator>&&|\|\||\|&?|[;&\n])
           | (?P<word>(?:(?!{continuation})(?:{grammar.special})|[^\s;&|<>()'"`{grammar.escape}])++)
           | (?P<other>.)""",
        line,
        re.VERBOSE | re.DOTALL,
    )


def _token(word: str, grammar: _Grammar, home: str) -> Token:
    # Plain text and special parts alternate, starting with plain text.
    segments = re.split(f"({grammar.special})", word, flags=re.DOTALL)
    parts = [_special_part(piece, grammar) for piece in segments[1::2]]
    has_bare_variable = any("$" in plain for plain in segments[::2])
    segments[0] = _TILDE.sub(lambda _: home, segments[0])
    segments[1::2] = [part.text for part in parts]
    text = "".join(segments)
    expands = has_bare_variable or any(part.expands for part in parts)
    if expands:
        text = _HOME_VARIABLE.sub(lambda _: home, text)
        expands = bool(re.search(r"[$`(]", text.replace(home, "")))
    splits = has_bare_variable or "[@]" in text or any(part.splits for part in parts)
    return Token(text, expands, splits=expands and splits, is_quoted=bool(parts))


def _special_part(piece: str, grammar: _Grammar) -> Token:
    inner = piece[1:-1]
    if piece[0] == "'":
        escaped = grammar.escaped_in_single_quotes
        return Token(re.sub(escaped, r"\1", inner) if escaped else inner)
    if piece[0] == '"':
        escaped = grammar.escaped_in_double_quotes
        expands = bool(re.search(r"[$`]", re.sub(escaped, "", inner)))
        return Token(re.sub(escaped, r"\1", inner), expands)
    if re.match(grammar.escape, piece):
        return Token(piece[1])
    return Token(piece, expands=True, splits=True)
