"""Shows a page, through the pager if it is taller than the terminal."""

import os
import sys
from collections.abc import Sequence

from advisor_setup.blocks import Block
from advisor_setup.knowledge.text import t
from advisor_setup.ui.screen import Screen


def can_redraw(screen: Screen) -> bool:
    return sys.stdout.isatty() and screen.env.get("TERM") not in ("dumb", "unknown")


def show(screen: Screen, blocks: Sequence[Block], *, spare: int) -> None:
    """`spare` rows are needed under it."""
    painter, before = screen.out, screen.out.rows
    with painter.console.capture() as drawn:
        screen.show(blocks)
    free = painter.console.height - (painter.rows - before)
    if free >= spare or not _page_through(drawn.get(), screen, fits=free > 0):
        sys.stdout.write(drawn.get())
        sys.stdout.flush()


def _page_through(text: str, screen: Screen, *, fits: bool) -> bool:
    """Whether a pager took the text."""
    import subprocess

    # Windows has no less, and would look for one in the current folder.
    pager = screen.env.get("PAGER", "less" if os.name == "posix" else "")
    if not pager.strip():
        return False
    # less quits at the end, but must hold a text that fits, or what follows would push its title away.
    at_end = "e" if fits else "E"
    # Keep colours, leave the text on the screen, and quit on Ctrl-C. The user's own options come last.
    env = {**screen.env, "LESS": f"-{at_end}KRX -Ps{t('docs.pager')}$ {screen.env.get('LESS', '')}"}
    if screen.out.unicode:
        # With a locale that is not installed, as often over ssh, less would show accents as bytes.
        env.setdefault("LESSCHARSET", "utf-8")
    data = text.encode(sys.stdout.encoding, "replace")
    # PAGER is a shell command by convention.
    return subprocess.run(pager, shell=True, input=data, env=env, stderr=subprocess.DEVNULL).returncode == 0
