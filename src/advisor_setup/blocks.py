"""What a screen is made of. Every string here is plain text, never markup."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Tone = Literal["plain", "quiet", "good", "bad", "warn", "note", "unknown"]


class Heading(NamedTuple):
    text: str


class Line(NamedTuple):
    """A wrapped paragraph. Each tone but plain and quiet has a symbol as well as a colour."""

    text: str
    tone: Tone = "plain"
    indent: int = 0


class Fields(NamedTuple):
    """Labels and their values, aligned."""

    rows: Sequence[tuple[str, str]]
    indent: int = 2


class Table(NamedTuple):
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[int] = ()
    """The columns to align right."""


class Copyable(NamedTuple):
    """A command, prompt or snippet: never wrapped, boxed or indented."""

    text: str


class Diff(NamedTuple):
    text: str


class Gap(NamedTuple):
    """A blank line. Neighbouring gaps collapse."""


Block = Heading | Line | Fields | Table | Copyable | Diff | Gap


class Choice(NamedTuple):
    """One answer that a question offers."""

    id: str
    label: str
    hint: str = ""
