"""On a terminal of 80 by 24, a question is seen together with the verdict that it follows from."""

import io
import math
import re
import signal
import sys
from pathlib import Path

import pytest

from advisor_setup.blocks import Line
from advisor_setup.knowledge import library
from advisor_setup.knowledge.text import PLACEHOLDER, strings_in
from advisor_setup.ui.painter import Painter
from support.explorer import COLUMNS, ROWS
from support.world import PAIR, USER

STORED = Path(__file__).parents[1] / "flows/__snapshots__/test_every_path"
# The strings that give a screen's verdict.
VERDICT_KEYS = re.compile(
    r"doctor\.verdict|setup\.(recommended|as-asked)|cost\.verdict|home\.off-now|flow-gateway\.(refused|untested)"
)


def stored_screens(language):
    text = (STORED / f"test_screens[{language}].txt").read_text("utf-8")
    for screen in re.split(r"^=== ", text, flags=re.MULTILINE)[1:]:
        title, _, body = screen.partition("\n\n")
        yield title, body.strip("\n").splitlines()


def verdict_openings(language):
    """A pattern for the first words of any verdict."""
    openings = set()
    for path in (library.CONTENT / language / "strings").iterdir():
        for key, text in strings_in(path).items():
            if VERDICT_KEYS.match(f"{path.stem}.{key}"):
                words = PLACEHOLDER.sub("*", text).split(" ")[:6]
                openings.add(re.escape(" ".join(words)).replace(r"\*", ".+"))
    return re.compile(f"(?:[✓✗!?•] )?(?:{'|'.join(openings)})")


@pytest.mark.parametrize("language", library.languages())
def test_every_stored_question_is_seen_with_its_verdict(language):
    """A screen with no verdict, such as a preview, has to fit whole."""
    verdict = verdict_openings(language)
    questions = [screen for screen in stored_screens(language) if any("◆" in line for line in screen[1])]
    too_long = []
    for title, lines in questions:
        start = max((number for number, line in enumerate(lines) if verdict.match(line)), default=0)
        rows = sum(max(1, math.ceil(len(line) / COLUMNS)) for line in lines[start:])
        if rows > ROWS:
            too_long.append(f"{title}: {rows} rows")
    assert len(questions) > 30
    assert too_long == []


@pytest.mark.parametrize(("filler", "times"), [(17, 1), (18, 2)])
def test_a_verdict_is_repeated_only_if_it_would_scroll_away(filler, times):
    stream = io.StringIO()
    painter = Painter(stream, {"COLUMNS": "80", "LINES": "24"})
    painter.paint([Line("Earlier", is_verdict=True), Line("Latest", is_verdict=True), *[Line("…")] * filler])
    painter.prepare_question(6)
    painter.prepare_question(24)
    assert (stream.getvalue().count("Earlier"), stream.getvalue().count("Latest")) == (1, times)


@pytest.mark.posix
def test_many_findings_do_not_push_the_verdict_off_a_real_terminal(world):
    from support.terminal import Terminal

    causes = "DISABLE_TELEMETRY", "DO_NOT_TRACK", "CLAUDE_CODE_DISABLE_ADVISOR_TOOL", "DISABLE_GROWTHBOOK"
    world.write(USER, {**PAIR, "env": dict.fromkeys(causes, "1")})
    with Terminal(world.argv("troubleshoot", "--static", "--lang", "fr"), world.env, world.cwd) as terminal:
        terminal.wait_for("Ne rien changer")
        assert "Le conseiller est désactivé" in terminal.text
        assert "Que voulez-vous faire" in terminal.text


MENU = """
import os
from advisor_setup.blocks import Choice
from advisor_setup.ui.prompts import Prompter
from advisor_setup.ui.screen import Screen
choices = [Choice("pair", "Sonnet with Opus as its advisor", "about $23.45"), Choice("no", "Quit")]
Prompter(Screen(os.environ)).select("Which?", choices, None)
"""


@pytest.mark.posix
def test_a_terminal_that_shrinks_does_not_cut_a_price(world):
    from support.terminal import Terminal

    with Terminal([sys.executable, "-c", MENU], world.env, world.cwd) as terminal:
        terminal.wait_for("advisor  about $23.45")
        terminal.wait_for("Quit")
        terminal.screen.reset()
        terminal.screen.resize(ROWS, 46)
        terminal.child.setwinsize(ROWS, 46)
        terminal.child.kill(signal.SIGWINCH)
        terminal.wait_for("$23.45")
        assert "     about $23.45" in terminal.lines
