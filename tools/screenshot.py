"""Draws docs/walkthrough.svg from a real run of the wizard, with the real client.

.ci/sandbox .venv/bin/python tools/screenshot.py PATH_TO_CLAUDE
"""

import sys
import tempfile
from html import escape
from itertools import groupby
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support.standin import StandIn
from support.terminal import Terminal
from support.world import World

PICTURE = Path(__file__).parent.parent / "docs/walkthrough.svg"
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 18, 14
COLOURS = {"cyan": "#56c8d8", "green": "#7ec87e"}


def svg(terminal: Terminal) -> str:
    rows = len(terminal.text.splitlines())
    width, height = round(terminal.screen.columns * CELL_WIDTH + 2 * MARGIN), rows * CELL_HEIGHT + 2 * MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="monospace"'
        ' font-size="14" xml:space="preserve">',
        f'<rect width="{width}" height="{height}" rx="8" fill="#1b1e24"/>',
    ]
    for row in range(rows):
        cells = (terminal.screen.buffer[row][column] for column in range(len(terminal.lines[row])))
        spans = "".join(
            f'<tspan fill="{COLOURS.get(colour, "#d8dce2")}" font-weight="{700 if bold else 400}">'
            f"{escape(''.join(cell.data for cell in run))}</tspan>"
            for (colour, bold), run in groupby(cells, lambda cell: (cell.fg, cell.bold))
        )
        baseline = MARGIN + (row + 1) * CELL_HEIGHT - 5
        parts.append(f'<text x="{MARGIN}" y="{baseline}" style="white-space:pre">{spans}</text>')
    return "\n".join([*parts, "</svg>", ""])


def main(binary: str) -> None:
    with tempfile.TemporaryDirectory() as folder, StandIn() as standin:
        world = World(Path(folder))
        world.real_client(binary, standin)
        with Terminal(world.argv("--answer", "route=direct"), world.env, world.cwd, rows=25) as terminal:
            for step in 1, 2, 4, 5:
                terminal.answer(f"[{step}/5]")
            terminal.wait_for("verify another time\n   Back")
            PICTURE.write_text(svg(terminal), encoding="utf-8")
        standin.shutdown()


if __name__ == "__main__":
    main(sys.argv[1])
