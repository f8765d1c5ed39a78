"""The header of an agent file, between its two `---` lines, as Claude Code reads it.

It is YAML, but a YAML library would be wrong about it both ways. Claude Code accepts `description: When: x`,
tabs and repeated keys, and it ends the header at the first `---`, even inside a line. So this reads only the
top-level keys, and knows the mistakes that were seen to keep a file from loading.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from advisor_setup.rules.config.sources import Fault

Value = str | list[str] | None
"""None stands for nothing, and for what is neither text nor a list, such as a number."""

_OPENING = re.compile(r"---[ \t]*\n")
_KEY = re.compile(r"""["']?(?P<key>[^\s:"'][^:"']*+)["']?[ \t]*+:(?:[ \t]+(?P<value>.*))?""")
_KEY_WITHOUT_SPACE = re.compile(r"([\w-]+):\S")
_QUOTED = re.compile(
    r"""(?:"(?P<double>(?:[^"\\]|\\[ \t"/\\0_LNPUabefnrtuvx])*+)"|'(?P<single>(?:[^']|'')*+)')"""
)
_BLOCK_MARK = re.compile(r"[|>][-+\d]{0,2}")
_COMMENT = re.compile(r"(?:^|[ \t])#.*")
_NOT_TEXT = re.compile(r"[-+]?\d+(\.\d*)?|true|false|null|~|\{.*\}", re.IGNORECASE)
_STARTS_A_VALUE = re.compile(r":(\s|$)")
_STARTS_LIKE_YAML = re.compile(r"\[.*[^\]]$|[>|] ")


class FrontMatter(NamedTuple):
    values: dict[str, Value]
    lines: dict[str, int]
    """The line of each key."""
    fault: Fault | None = None
    """The first mistake. The other keys are still read, so that the agent can be named."""


class _Entry(NamedTuple):
    """A line at the left margin, with the indented lines that continue it."""

    line: int
    text: str
    more: list[tuple[int, str]]


class _Mistake(Exception):
    def __init__(self, reason: str, line: int, key: str | None = None) -> None:
        self.fault = Fault(reason, line, key)


def read_front_matter(text: str) -> FrontMatter:
    has_crlf = "\r\n" in text
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    opening = _OPENING.match(text)
    if not opening:
        return FrontMatter({}, {}, Fault("no-header", 1))
    header, closing, _ = text[opening.end() :].partition("---")
    values: dict[str, Value] = {}
    lines = {}
    fault = None if closing else Fault("header-not-closed", 1)
    for entry in _entries(header):
        try:
            key, value = _key_and_value(entry)
            if has_crlf:
                _check_under_crlf(key, entry)
        except _Mistake as mistake:
            fault = fault or mistake.fault
        else:
            values[key] = value
            lines[key] = entry.line
    return FrontMatter(values, lines, fault)


def _entries(header: str) -> Iterator[_Entry]:
    entry = None
    margin = 0
    for number, line in enumerate(header.split("\n"), start=2):
        text = line.strip()
        if not text or text.startswith("#"):
            continue
        indent = len(line) - len(line.lstrip())
        # The items of a list need not be indented.
        is_item = entry is not None and entry.text.endswith(":") and text.startswith("- ")
        if entry and (indent > margin or is_item):
            entry.more.append((number, text))
            continue
        if entry:
            yield entry
        else:
            margin = indent
        entry = _Entry(number, text, [])
    if entry:
        yield entry


def _key_and_value(entry: _Entry) -> tuple[str, Value]:
    match = _KEY.fullmatch(entry.text)
    if match:
        key = match["key"].rstrip()
        return key, _value(key, match["value"] or "", entry)
    if cramped := _KEY_WITHOUT_SPACE.match(entry.text):
        raise _Mistake("no-space", entry.line, cramped[1])
    raise _Mistake("not-a-key", entry.line)


def _value(key: str, first: str, entry: _Entry) -> Value:
    more = [text for _, text in entry.more]
    if first.startswith(("'", '"')):
        return _quoted(key, " ".join([first, *more]), entry.line)
    start = _COMMENT.sub("", first).strip()
    if _BLOCK_MARK.fullmatch(start):
        return "\n".join(more)
    if not start:
        return _nested(more)
    whole = " ".join([start, *more])
    if whole.startswith("[") and whole.endswith("]"):
        return _items(whole[1:-1].split(","))
    _check_plain(key, start, entry)
    return None if _NOT_TEXT.fullmatch(whole) else whole


def _quoted(key: str, text: str, line: int) -> str:
    match = _QUOTED.match(text)
    if not match or _COMMENT.sub("", text[match.end() :]).strip():
        raise _Mistake("bad-quotes", line, key)
    return match["double"] or match["single"] or ""


def _nested(lines: Sequence[str]) -> Value:
    """A value that starts on the line after its key."""
    if not lines:
        return None
    if lines[0].startswith("- "):
        return _items([line.removeprefix("- ") for line in lines])
    return None if _KEY.fullmatch(lines[0]) else " ".join(lines).strip("\"'")


def _items(texts: Sequence[str]) -> list[str]:
    items = (_COMMENT.sub("", text).strip().strip("\"'") for text in texts)
    return [item for item in items if item]


def _check_plain(key: str, start: str, entry: _Entry) -> None:
    """Text without quotes may hold `: ` only if it fits on one line."""
    if start.startswith("- ") or (start.endswith(":") and ": " not in start):
        raise _Mistake("needs-quotes", entry.line, key)
    if entry.more and _STARTS_A_VALUE.search(start):
        raise _Mistake("needs-quotes", entry.line, key)
    for line, text in entry.more:
        if _STARTS_A_VALUE.search(text):
            raise _Mistake("indented-key", line, key)


def _check_under_crlf(key: str, entry: _Entry) -> None:
    """Some text without quotes loads only from a file with Unix line endings."""
    written = entry.text.partition(":")[2].strip()
    start = _COMMENT.sub("", written).strip()
    if written.startswith(("'", '"', "{")) or entry.more:
        return
    has_colon_and_comment = start != written and ": " in start
    if has_colon_and_comment or _STARTS_LIKE_YAML.match(start):
        raise _Mistake("needs-quotes", entry.line, key)
