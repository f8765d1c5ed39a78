"""What a screen is made of. Every string here is plain text, never markup."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Tone = Literal["plain", "quiet", "good", "bad", "warn", "note", "unknown"]


class Title(NamedTuple):
    """The name at the top of a wizard."""

    text: str


class Heading(NamedTuple):
    text: str


class Line(NamedTuple):
    """A wrapped paragraph. Each tone but plain and quiet has a symbol as well as a color."""

    text: str
    tone: Tone = "plain"
    indent: int = 0
    is_verdict: bool = False
    """The next question follows from it. If it has scrolled away by then, it is shown again."""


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
    prose: bool = False
    """It is a sentence, such as a prompt, so on a terminal it may break between words."""


class Diff(NamedTuple):
    text: str


class Gap(NamedTuple):
    """A blank line. Neighbouring gaps collapse."""


Block = Title | Heading | Line | Fields | Table | Copyable | Diff | Gap


class Choice(NamedTuple):
    """One answer that a question offers."""

    id: str
    label: str
    hint: str = ""
    disabled: str = ""
    """Why it cannot be picked. It stays in the menu, with this in place of its hint."""
