"""Strict JSON, with the position of every key."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from advisor_setup.rules.snapshot import KeyPath

_SPACE = re.compile(r"[ \t\r\n]*")
_STRING_OR_CONSTANT = re.compile(r'"(?:[^"\\]++|\\.)*+"|(NaN|-?Infinity)')


class Member(NamedTuple):
    """One `"key": value` of an object, as offsets into the text."""

    key: str
    start: int
    value_start: int
    end: int


class _Constant(Exception):
    """NaN or Infinity, which Python accepts and JSON does not."""


def _refuse(name: str) -> None:
    raise _Constant


# Numbers are floats, as in JavaScript; Python's int would refuse a very long one.
_DECODER = json.JSONDecoder(parse_constant=_refuse, parse_int=float)


def decode(data: bytes) -> str:
    """Raises UnicodeDecodeError for broken UTF-16."""
    return data.decode(json.detect_encoding(data), "surrogateescape")


def parse(text: str) -> Any:
    """The value of a document; an empty one is an empty object. Raises json.JSONDecodeError."""
    if not text or text.isspace():
        return {}
    try:
        return _DECODER.decode(text)
    except _Constant:
        position = next(match.start() for match in _STRING_OR_CONSTANT.finditer(text) if match[1])
        raise json.JSONDecodeError("Expecting value", text, position) from None
    except RecursionError:
        raise json.JSONDecodeError("Nested too deeply", text, 0) from None


def skip_space(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    return match.end() if match else position


def members(text: str, opening: int) -> Iterator[Member]:
    """The members of the valid object whose `{` is at `opening`."""
    position = skip_space(text, opening + 1)
    while text[position] == '"':
        key, after_key = _DECODER.raw_decode(text, position)
        value_start = skip_space(text, skip_space(text, after_key) + 1)
        _, end = _DECODER.raw_decode(text, value_start)
        yield Member(key, position, value_start, end)
        position = skip_space(text, end)
        if text[position] == ",":
            position = skip_space(text, position + 1)


def line_of(text: str, path: KeyPath) -> int | None:
    """The line of a key in a valid document. Of duplicate keys the last counts, as in the client."""
    start = value_start = skip_space(text, 0)
    for key in path:
        if not text.startswith("{", value_start):
            return None
        found = [member for member in members(text, value_start) if member.key == key]
        if not found:
            return None
        _, start, value_start, _ = found[-1]
    return text.count("\n", 0, start) + 1
