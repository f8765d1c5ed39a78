"""Shows a page: drawn and paged on a terminal, as plain text anywhere else."""

import os
import re
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from advisor_setup.blocks import Block, Fields, Heading, Line
from advisor_setup.knowledge.pages import PAGE_LINK, Page
from advisor_setup.knowledge.text import t
from advisor_setup.ui.screen import Screen

_PLAIN_WIDTH = 79
_FENCED = re.compile(r"^ *(?:```|~~~).*\n((?:(?! *(?:```|~~~)).*\n)*) *(?:```|~~~) *$", re.MULTILINE)
_SOFT_BREAK = re.compile(r"(?<=[^\n|])\n *(?![-*+] |\d+\. )(?=[^\s#|])")
_LEAD = re.compile(r" *(?:[-*+] |\d+\. )?")
_WORD = re.compile(r"(?:`[^`]+`|[^ ])+")


def can_redraw(screen: Screen) -> bool:
    return sys.stdout.isatty() and screen.env.get("TERM") not in ("dumb", "unknown")


def show(screen: Screen, page: Page | None, after: Sequence[Block], *, paged: bool) -> None:
    """`after` stays out of the pager, so that it is on the screen when the reader leaves."""
    if not sys.stdout.isatty():
        parts = [_plain_page(page.markdown) if page else "", "\n".join(_plain_lines(after))]
        screen.write("\n\n".join(part.strip() for part in parts if part))
        return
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


def _plain_page(markdown: str) -> str:
    """A pipe gets the source, less its marks. Loading the parser would take as long as the search."""
    parts = _FENCED.split(markdown)
    parts[::2] = map(_plain_prose, parts[::2])
    parts[1::2] = (textwrap.dedent(code).rstrip("\n") for code in parts[1::2])
    return "".join(parts)


def _plain_prose(prose: str) -> str:
    prose = PAGE_LINK.sub(lambda link: link[2] if link[1] == link[2] else f"{link[1]} ({link[2]})", prose)
    lines = (re.sub(r"^#+ +", "", line) for line in _SOFT_BREAK.sub(" ", prose).split("\n"))
    return "\n".join(line if line.startswith(("|", "    ")) else _wrapped(line) for line in lines)


def _wrapped(line: str) -> str:
    """Like textwrap, but a `code span` stays on one line, for grep and for copying."""
    text = _LEAD.sub("", line, count=1)
    lead = line.removesuffix(text)
    rows: list[str] = []
    for word in _WORD.findall(text):
        if rows and len(lead) + len(rows[-1]) + len(word) < _PLAIN_WIDTH:
            rows[-1] += f" {word}"
        else:
            rows.append(word)
    return lead + f"\n{' ' * len(lead)}".join(rows)


def _plain_lines(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Heading(text):
                yield f"\n{text}"
            case Line(text, "note"):
                yield _wrapped(f"- {text}")
            case Line(text):
                yield text
            case Fields(rows):
                width = max(len(label) for label, _ in rows)
                yield from (f"  {label:{width}}  {value}" for label, value in rows)
            case _:
                yield ""
