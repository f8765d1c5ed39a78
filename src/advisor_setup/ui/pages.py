"""Shows a page, through the pager if it is taller than the terminal."""

import os
import sys
from collections.abc import Sequence

from advisor_setup.blocks import Block
from advisor_setup.knowledge.pages import Page
from advisor_setup.knowledge.text import t
from advisor_setup.ui.screen import Screen


def can_redraw(screen: Screen) -> bool:
    return sys.stdout.isatty() and screen.env.get("TERM") not in ("dumb", "unknown")


def show(screen: Screen, page: Page | None, after: Sequence[Block], *, paged: bool) -> None:
    """`after` stays out of the pager, so that it is on the screen when the reader leaves."""
    if page:
        from advisor_setup.ui.markdown import to_blocks

        console = screen.out.console
        with console.capture() as drawn:
            screen.show(to_blocks(page.markdown))
        text = drawn.get()
        too_tall = text.count("\n") + len(after) >= console.height
        if not (paged and too_tall and _page_through(text, screen)):
            sys.stdout.write(text)
    screen.show(after)


def _page_through(text: str, screen: Screen) -> bool:
    """Whether a pager took the text."""
    import subprocess

    # Windows has no less, and would look for one in the current folder.
    pager = screen.env.get("PAGER", "less" if os.name == "posix" else "")
    if not pager.strip():
        return False
    # Keep colours, leave the text on the screen, and quit on Ctrl-C. The user's own options come last.
    env = {**screen.env, "LESS": f"-FKRX -Ps{t('docs.pager')}$ {screen.env.get('LESS', '')}"}
    if screen.out.unicode:
        # With a locale that is not installed, as often over ssh, less would show accents as bytes.
        env.setdefault("LESSCHARSET", "utf-8")
    data = text.encode(sys.stdout.encoding, "replace")
    # PAGER is a shell command by convention.
    return subprocess.run(pager, shell=True, input=data, env=env, stderr=subprocess.DEVNULL).returncode == 0
