"""Draws blocks with rich, in the terminal's own sixteen colors so that any background works."""

import math
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby
from typing import NamedTuple, TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.control import Control
from rich.segment import ControlType, Segment, Segments
from rich.text import Text

from advisor_setup.blocks import Block, Copyable, Diff, Fields, Gap, Heading, Line, Table, Title
from advisor_setup.rules.redaction import safe
from advisor_setup.ui.prose import ACCENT, Prose
from advisor_setup.ui.tables import TableLayout

MAX_WIDTH = 100
_MIN_WIDTH = 20


class _Mark(NamedTuple):
    symbol: str
    in_ascii: str
    style: str


_MARKS = {
    "good": _Mark("✓", "+", "green"),
    "bad": _Mark("✗", "x", "red"),
    "warn": _Mark("!", "!", "bold yellow"),
    "note": _Mark("•", "-", ACCENT),
    "unknown": _Mark("?", "?", "bold yellow"),
    "question": _Mark("◆", "*", ACCENT),
    "answered": _Mark("◇", "*", "dim"),
}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


class Painter:
    def __init__(self, stream: TextIO, env: Mapping[str, str], program: str | None = None) -> None:
        # rich would take a size of 0 at its word, and show nothing.
        env = {
            name: value for name, value in env.items() if name not in ("COLUMNS", "LINES") or value.strip("0")
        }
        self.console = _Console(file=stream, markup=False, emoji=False, highlight=False, _environ=env)
        if self.console.is_dumb_terminal:
            # rich would assume 80 columns.
            self.console.size = shutil.get_terminal_size()
        self.unicode = self.console.encoding.startswith("utf")
        has_color = bool(self.console.color_system) and not self.console.no_color
        self.prose = Prose(has_color=has_color, program=program)
        self._after_gap = True
        self.rows = 0
        """How many have been drawn so far."""
        self._verdict: tuple[Line, int] | None = None
        """The latest one that no question has followed yet, and its first row."""

    @property
    def width(self) -> int:
        """Of a paragraph."""
        return min(self.console.width, MAX_WIDTH)

    def symbol(self, name: str) -> str:
        mark = _MARKS[name]
        return mark.symbol if self.unicode else mark.in_ascii

    def erase_since(self, rows: int) -> None:
        """Erases the rows that were drawn after the first `rows`, if they are still on the screen."""
        if self.console.is_terminal and not self.console.is_dumb_terminal:
            up = (ControlType.CURSOR_UP, 1), (ControlType.ERASE_IN_LINE, 2)
            self.console.control(Control(*up * min(self.rows - rows, self.console.height - 1)))
            self.rows = rows

    def prepare_question(self, height: int) -> None:
        """Repeats the verdict, if a question of that many rows would push it off the screen."""
        if self._verdict:
            verdict, first_row = self._verdict
            if self.rows - first_row + height > self.console.height:
                self.paint([Gap(), verdict])
                self._gap()
        self._verdict = None

    def paint(self, blocks: Iterable[Block]) -> None:
        with self.console:
            for block in blocks:
                self._paint(block)

    def answer(self, question: str, answer: str) -> None:
        """What stays on the screen once a prompt has erased itself."""
        lead = self._lead("answered")
        line = Text.assemble(self.prose.text(question, "dim"), " ", self.prose.text(answer, ACCENT))
        if len(lead) + line.cell_len <= self.width:
            self._print(lead + line)
        else:
            self._hang(lead, question, "dim")
            self._hang(Text(" " * len(lead)), answer, ACCENT)

    @contextmanager
    def spinner(self, label: str) -> Iterator[Callable[[str], None]]:
        if self.console.is_dumb_terminal:
            self.paint([Line(label)])
            yield lambda _: None
            return
        from rich.live import Live
        from rich.spinner import Spinner

        spinner = Spinner("dots" if self.unicode else "line", Text(safe(label)), style=ACCENT)
        with Live(spinner, console=self.console, transient=True, refresh_per_second=12):
            yield lambda text: spinner.update(text=Text(safe(text)))

    def _paint(self, block: Block) -> None:
        match block:
            case Gap():
                self._gap()
            case Title(text):
                self._gap()
                self._hang(Text(), text, f"bold {ACCENT}")
            case Heading(text):
                self._gap()
                self._hang(Text(), text, "bold")
            case Line():
                self._line(block)
            case Fields():
                self._fields(block)
            case Copyable():
                self._copyable(block)
            case Diff(text):
                for line in safe(text).splitlines():
                    self._print(Text(line, _DIFF_STYLES.get(line[:1], "")))
                self._gap()
            case Table():
                self._table(block)

    def _line(self, line: Line) -> None:
        if line.is_verdict:
            self._verdict = line, self.rows
        lead = Text(" " * line.indent) + self._lead(line.tone)
        self._hang(lead, line.text, "dim" if line.tone == "quiet" else "")

    def _lead(self, mark: str) -> Text:
        if mark not in _MARKS:
            return Text()
        return Text.assemble((self.symbol(mark) + " ", _MARKS[mark].style))

    def _hang(self, lead: Text, body: str, style: str = "") -> None:
        """A paragraph that starts after `lead`, and whose other lines are indented as far."""
        for line in self.prose.lines(body, max(self.width - len(lead), _MIN_WIDTH), style):
            self._print(Text.assemble(lead, line))
            lead = Text(" " * len(lead))

    def _fields(self, block: Fields) -> None:
        labels = [self.prose.text(label, "dim") for label, _ in block.rows]
        width = max(map(len, labels), default=0) + 2
        for label, (_, value) in zip(labels, block.rows, strict=True):
            self._hang(Text.assemble(" " * block.indent, label, " " * (width - len(label))), value)

    def _copyable(self, block: Copyable) -> None:
        self._gap()
        if block.prose and self.console.is_terminal:
            self._hang(Text(), block.text, f"bold {ACCENT}")
        else:
            self._print(Text(safe(block.text), f"bold {ACCENT}"))
        self._gap()

    def _table(self, block: Table) -> None:
        layout = TableLayout(block, self.prose, self.console.width)
        if any(block.headers):
            for header in layout.lines(block.headers):
                self._print(Text(str(header), "dim"))
        rows = [layout.lines(row) for row in block.rows]
        if any(len(row) > 1 for row in rows) and not block.numeric:
            # Rows of wrapped sentences would run into each other.
            rows = [*([*row, ""] for row in rows[:-1]), rows[-1]]
        lines = (line for row in rows for line in row)
        for is_styled, run in groupby(lines, lambda line: isinstance(line, Text)):
            if is_styled:
                for line in run:
                    self._print(Text.assemble(line))
            else:
                self._print_plain("".join(f"{line}\n" for line in run))

    def _print_plain(self, lines: str) -> None:
        """As one segment, because rich would measure each of thousands of lines."""
        self.console.print(Segments([Segment(lines)]), soft_wrap=True, end="")
        self.rows += lines.count("\n")
        self._after_gap = False

    def _print(self, text: Text) -> None:
        self.console.print(text, soft_wrap=True)
        for line in text.plain.split("\n"):
            self.rows += max(1, math.ceil(cell_len(line) / self.console.width))
        self._after_gap = False

    def _gap(self) -> None:
        if not self._after_gap:
            self.console.line()
            self.rows += 1
            self._after_gap = True
