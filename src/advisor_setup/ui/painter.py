"""Draws blocks with rich, in the terminal's own sixteen colours so that any background works."""

import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import zip_longest
from textwrap import wrap
from typing import TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.control import Control
from rich.segment import ControlType, Segment, Segments
from rich.text import Text

from advisor_setup.blocks import Block, Copyable, Diff, Fields, Gap, Heading, Line, Table
from advisor_setup.rules.redaction import safe

MAX_WIDTH = 100

# Tone: symbol, its ASCII stand-in, style.
_MARKS = {
    "good": ("✓", "+", "green"),
    "bad": ("✗", "x", "red"),
    "warn": ("!", "!", "magenta"),
    "note": ("•", "-", "cyan"),
    "unknown": ("?", "?", "magenta"),
}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


class Painter:
    def __init__(self, stream: TextIO, env: Mapping[str, str]) -> None:
        # rich would take a size of 0 at its word, and show nothing.
        env = {
            name: value for name, value in env.items() if name not in ("COLUMNS", "LINES") or value.strip("0")
        }
        self.console = _Console(file=stream, markup=False, emoji=False, highlight=False, _environ=env)
        if self.console.is_dumb_terminal:
            # rich would assume 80 columns.
            self.console.size = shutil.get_terminal_size()
        self.unicode = self.console.encoding.startswith("utf")
        self._after_gap = True
        self.rows = 0
        """How many have been drawn so far."""

    def erase_since(self, rows: int) -> None:
        """As far as they are still on the screen."""
        if self.console.is_terminal and not self.console.is_dumb_terminal:
            up = (ControlType.CURSOR_UP, 1), (ControlType.ERASE_IN_LINE, 2)
            self.console.control(Control(*up * min(self.rows - rows, self.console.height - 1)))
            self.rows = rows

    def paint(self, blocks: Iterable[Block]) -> None:
        with self.console:
            for block in blocks:
                self._paint(block)

    def answer(self, question: str, answer: str) -> None:
        """What stays on the screen once a prompt has erased itself."""
        self._hang(Text(), Text.assemble((safe(question), "dim"), " ", (safe(answer), "cyan")))

    @contextmanager
    def spinner(self, label: str) -> Iterator[Callable[[str], None]]:
        if self.console.is_dumb_terminal:
            self.paint([Line(label)])
            yield lambda _: None
            return
        from rich.live import Live
        from rich.spinner import Spinner

        spinner = Spinner("dots" if self.unicode else "line", Text(safe(label)), style="cyan")
        with Live(spinner, console=self.console, transient=True, refresh_per_second=12):
            yield lambda text: spinner.update(text=Text(safe(text)))

    def _paint(self, block: Block) -> None:
        match block:
            case Gap():
                self._gap()
            case Heading(text):
                self._gap()
                self._hang(Text(), _prose(text, "bold"))
            case Line(text, tone, indent):
                lead = Text(" " * indent)
                if mark := _MARKS.get(tone):
                    lead.append(mark[0 if self.unicode else 1] + " ", mark[2])
                self._hang(lead, _prose(text, "dim" if tone == "quiet" else ""))
            case Fields(rows, indent):
                width = max((len(label) for label, _ in rows), default=0) + 2
                for label, value in rows:
                    self._hang(Text.assemble(" " * indent, (safe(label).ljust(width), "dim")), _prose(value))
            case Copyable(text):
                self._gap()
                self._print(Text(safe(text), "bold cyan"))
                self._gap()
            case Diff(text):
                for line in safe(text).splitlines():
                    self._print(Text(line, _DIFF_STYLES.get(line[:1], "")))
                self._gap()
            case Table():
                self._table(block)

    def _hang(self, lead: Text, body: Text) -> None:
        """Wrap between words only, so that a path or an id stays whole."""
        width = max(min(self.console.width, MAX_WIDTH) - len(lead), 20)
        for paragraph in body.split(allow_blank=True):
            for line in paragraph.divide(_breaks(paragraph.plain, width)):
                line.rstrip()
                self._print(Text.assemble(lead, line))
                lead = Text(" " * len(lead))

    def _table(self, block: Table) -> None:
        """The widest column of words gives way when they do not fit."""
        rows = [[safe(cell) for cell in row] for row in [block.headers, *block.rows]]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        flexible = [index for index in range(len(widths)) if index not in block.numeric]
        while sum(widths) + 2 * len(widths) - 2 > self.console.width and max(widths[i] for i in flexible) > 8:
            widths[max(flexible, key=widths.__getitem__)] -= 1

        def lines(row: list[str]) -> Iterator[str]:
            cells = [
                [cell] if len(cell) <= width else wrap(cell, width)
                for cell, width in zip(row, widths, strict=True)
            ]
            for parts in zip_longest(*cells, fillvalue=""):
                pads = (" " * (width - cell_len(part)) for part, width in zip(parts, widths, strict=True))
                columns = enumerate(zip(parts, pads, strict=True))
                yield "  ".join(
                    pad + part if index in block.numeric else part + pad for index, (part, pad) in columns
                ).rstrip()

        if any(rows[0]):
            self._print(Text("\n".join(lines(rows[0])), "dim"))
        # As one segment: rich would measure and wrap each of thousands of lines.
        body = "".join(f"{line}\n" for row in rows[1:] for line in lines(row))
        self.console.print(Segments([Segment(body)]), soft_wrap=True, end="")
        self.rows += body.count("\n")
        self._after_gap = False

    def _print(self, text: Text) -> None:
        self.console.print(text, soft_wrap=True)
        self.rows += sum(max(1, -(-cell_len(line) // self.console.width)) for line in text.plain.split("\n"))
        self._after_gap = False

    def _gap(self) -> None:
        if not self._after_gap:
            self.console.line()
            self.rows += 1
            self._after_gap = True


def _prose(text: str, style: str = "") -> Text:
    body = Text(safe(text), style)
    body.highlight_regex(r"`[^`\n]+`", "cyan")
    return body


def _breaks(text: str, width: int) -> Iterator[int]:
    """Where lines start: never inside a code span that fits, nor at the no-break space that French uses."""
    start = 0
    for word in re.finditer(rf"(?:(?<![^ (])`[^`]{{1,{width - 4}}}`|[^ ])+", text):
        if word.start() > start and word.end() - start > width:
            start = word.start()
            yield start
