"""Draws the README's pictures from real runs, with the real client.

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
from support.upstream import working
from support.world import PAIR, USER, World

DOCS = Path(__file__).parent.parent / "docs"
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 18, 14
COLOURS = {"cyan": "#56c8d8", "green": "#7ec87e", "red": "#f07178"}


def svg(terminal: Terminal, first: str, last: str) -> str:
    """From the line that holds `first` to the one that holds `last`."""
    top, bottom = (max(n for n, line in enumerate(terminal.lines) if text in line) for text in (first, last))
    rows = bottom - top + 1
    width, height = round(terminal.screen.columns * CELL_WIDTH + 2 * MARGIN), rows * CELL_HEIGHT + 2 * MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="monospace"'
        ' font-size="14" xml:space="preserve">',
        f'<rect width="{width}" height="{height}" rx="8" fill="#1b1e24"/>',
    ]
    for row in range(top, bottom + 1):
        cells = (terminal.screen.buffer[row][column] for column in range(len(terminal.lines[row])))
        spans = "".join(
            f'<tspan fill="{COLOURS.get(colour, "#d8dce2")}" font-weight="{700 if bold else 400}">'
            f"{escape(''.join(cell.data for cell in run))}</tspan>"
            for (colour, bold), run in groupby(cells, lambda cell: (cell.fg, cell.bold))
        )
        baseline = MARGIN + (row - top + 1) * CELL_HEIGHT - 5
        parts.append(f'<text x="{MARGIN}" y="{baseline}" style="white-space:pre">{spans}</text>')
    return "\n".join([*parts, "</svg>", ""])


def walkthrough(world: World, standin: StandIn) -> str:
    with Terminal(world.argv("--answer", "route=direct"), world.env, world.cwd, rows=40) as terminal:
        for question in "task like?", "pay for", "Which main model", "Where should":
            terminal.answer(question)
        terminal.wait_for("verify another time\n   Back")
        return svg(terminal, "Recommended", "claude --model")


def doctor(world: World, standin: StandIn) -> str:
    world.write(USER, {**PAIR, "env": {"CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS": "1"}})
    (world.home / ".local").mkdir()
    (world.root / "bin").rename(world.home / ".local/bin")
    world.env["PATH"] = str(world.home / ".local/bin")
    with Terminal(world.argv("doctor"), world.env, world.cwd) as terminal:
        terminal.finish()
        return svg(terminal, "The advisor is off", "More")


def monitor(world: World, standin: StandIn) -> str:
    world.write(USER, PAIR)
    world.onboard()
    world.run("monitor", "--yes", "--answer=budget=0.70", "--answer=at-budget=stop")
    standin.answer = working(1)
    with Terminal([world.root / "bin/claude"], world.env, world.cwd, rows=60) as terminal:
        terminal.wait_for("cannot tell yet")
        for prompt, cost in ("Plan the change", "$0.24"), ("Make it", "$0.48"), ("Check it", "$0.72"):
            terminal.child.send(prompt)
            terminal.answer(prompt)
            terminal.wait_for(f"· {cost}")
        terminal.wait_for("brings it")
        return svg(terminal, "Check it", "3 calls")


def main(binary: str) -> None:
    for draw in walkthrough, doctor, monitor:
        with tempfile.TemporaryDirectory() as folder, StandIn() as standin:
            world = World(Path(folder))
            world.real_client(binary, standin)
            (DOCS / f"{draw.__name__}.svg").write_text(draw(world, standin), encoding="utf-8")
            standin.shutdown()


if __name__ == "__main__":
    main(sys.argv[1])
