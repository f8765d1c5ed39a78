"""Draws blocks with rich, in the terminal's own sixteen colours so that any background works."""

import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TextIO

from rich.console import Console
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
        from rich.table import Table as RichTable

        table = RichTable(box=None, pad_edge=False, header_style="dim")
        for index, header in enumerate(block.headers):
            numeric = index in block.numeric
            table.add_column(Text(header), justify="right" if numeric else "left", overflow="fold")
        for row in block.rows:
            table.add_row(*(Text(safe(cell)) for cell in row))
        self.console.print(table)
        self._after_gap = False

    def _print(self, text: Text) -> None:
        self.console.print(text, soft_wrap=True)
        self._after_gap = False

    def _gap(self) -> None:
        if not self._after_gap:
            self.console.line()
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
