"""Draws the README's picture from a real run of the wizard, with the real client and a made-up month of work.

.ci/sandbox .venv/bin/python tools/screenshot.py PATH_TO_CLAUDE
"""

import random
import re
import sys
import tempfile
import time
from html import escape
from itertools import groupby
from pathlib import Path

import pyte

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support.standin import StandIn
from support.terminal import DOWN, ENTER, Terminal
from support.transcripts import append, notice, prompt, reply
from support.world import World

PICTURE = Path(__file__).parent.parent / "docs/walkthrough.svg"
COLUMNS = 80
ROWS = 40
CELL_WIDTH = 10.4
CELL_HEIGHT = 23
MARGIN = 24
COLORS = {"cyan": "#56c8d8", "green": "#7ec87e", "brightblack": "#8b949e"}
TEXT_COLOR = "#e6edf3"
FONTS = "ui-monospace,SFMono-Regular,Menlo,Consolas,DejaVu Sans Mono,monospace"


def write_month(world: World) -> None:
    """Twenty sessions on Opus, whose conversations grow as they go. Every other one starts in plan mode."""
    chance = random.Random(1)
    for session in range(20):
        started = time.time() - (session + 1) * 86400
        size = 18_000
        planned_replies = 20 if session % 2 else 0
        lines = [prompt(at=started, mode="plan" if planned_replies else "default")]
        for number in range(chance.randint(40, 160)):
            if planned_replies and number == planned_replies:
                lines.append(notice("plan_mode_exit", at=started + 20 * number))
            added = chance.randint(300, 2000)
            lines += reply(
                f"{session}-{number}",
                at=started + 20 * number,
                model="claude-opus-5-6",
                input_tokens=5,
                cache_read_input_tokens=size,
                cache_creation_input_tokens=added,
                output_tokens=chance.randint(150, 1200),
            )
            size += added
        append(world, *lines, session=f"session-{session}")


def result_screen(world: World) -> pyte.Screen:
    # The stand-in for the API would otherwise be taken for the user's gateway.
    with Terminal(world.argv("--answer", "route=direct"), world.env, world.cwd, COLUMNS, ROWS) as terminal:
        terminal.answer("Step 1:")
        terminal.answer("Step 2:", DOWN + ENTER)
        terminal.answer("Step 3:")
        terminal.wait_for("with other models\n   Back")
    # pyte has no dim text, so it is drawn in gray.
    screen = pyte.Screen(COLUMNS, ROWS)
    pyte.ByteStream(screen).feed(re.sub(rb"(\x1b\[(?:0;)?)2m", rb"\g<1>90m", terminal.raw))
    return screen


def svg(screen: pyte.Screen, first: str, last: str) -> str:
    """From the line that holds `first` to the one that holds `last`."""
    lines = [line.rstrip() for line in screen.display]
    top = next(row for row, line in enumerate(lines) if first in line)
    bottom = next(row for row, line in enumerate(lines) if last in line)
    width = round(COLUMNS * CELL_WIDTH + 2 * MARGIN)
    height = (bottom - top + 1) * CELL_HEIGHT + 2 * MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}"'
        f' font-family="{FONTS}" font-size="17" xml:space="preserve">',
        f'<rect width="{width}" height="{height}" rx="10" fill="#161b22"/>',
    ]
    for row in range(top, bottom + 1):
        cells = (screen.buffer[row][column] for column in range(len(lines[row])))
        spans = "".join(
            f'<tspan fill="{COLORS.get(color, TEXT_COLOR)}" font-weight="{700 if bold else 400}">'
            f"{escape(''.join(cell.data for cell in run))}</tspan>"
            for (color, bold), run in groupby(cells, lambda cell: (cell.fg, cell.bold))
        )
        baseline = MARGIN + (row - top + 1) * CELL_HEIGHT - 6
        parts.append(f'<text x="{MARGIN}" y="{baseline}" style="white-space:pre">{spans}</text>')
    return "\n".join([*parts, "</svg>", ""])


def main(binary: str) -> None:
    with tempfile.TemporaryDirectory() as folder, StandIn() as standin:
        world = World(Path(folder))
        world.real_client(binary, standin)
        write_month(world)
        PICTURE.write_text(svg(result_screen(world), "Recommended", "with other models"), encoding="utf-8")
        standin.shutdown()


if __name__ == "__main__":
    main(sys.argv[1])
