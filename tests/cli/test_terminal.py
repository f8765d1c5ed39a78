"""The real program in a pseudo-terminal."""

import re

import pytest

from support.terminal import CTRL_C, DOWN, ENTER, ESCAPE, Terminal
from support.world import USER

COMMAND = "claude --model sonnet --advisor opus"
SAVES = "--answer=task=plan-first", "--answer=use=opusplan", "--answer=scope=user"


def start(world, *args, columns=80, **env):
    return Terminal(world.argv("setup", "--static", *args), world.env | env, world.cwd, columns)


@pytest.mark.parametrize(
    ("language", "columns", "step", "last"),
    [("en", 80, "Step", "What next?"), ("fr", 60, "Étape", "Et maintenant")],
)
def test_five_answers_reach_the_command(world, language, columns, step, last):
    with start(world, "--lang", language, columns=columns) as terminal:
        for number in range(1, 6):
            terminal.answer(f"◆ {step} {number}")
        terminal.wait_for(last)
        assert COMMAND in terminal.lines
        assert "`" not in terminal.text
        terminal.answer(last, DOWN * 3 + ENTER)
        assert terminal.finish() == 0


@pytest.mark.parametrize(("language", "title"), [("en", "Recommended"), ("fr", "Recommand")])
def test_the_result_fits_the_screen(world, language, title):
    world.write(USER, {"modelSettings": {"claude-opus-5-6": {"effortLevel": "xhigh"}}})
    with start(world, "--lang", language) as terminal:
        for number in range(1, 4):
            terminal.answer(f"{'Step' if language == 'en' else 'Étape'} {number}")
        terminal.wait_for("opusplan")
        terminal.wait_for("Back" if language == "en" else "Retour")
        assert title in terminal.text


@pytest.mark.parametrize("columns", [79, 80, 81])
def test_a_question_that_fills_its_line_is_not_followed_by_a_blank_one(world, columns):
    answers = "task=hard-decisions", "goal=quality", "billing=api", "route=direct", "use=model"
    with start(world, *(f"--answer={answer}" for answer in answers), columns=columns) as terminal:
        terminal.wait_for("the slowest")
        assert re.search(r"thinking\?.*\n +Leave it", terminal.text)


def test_back_then_save_with_a_diff(world):
    with start(world) as terminal:
        terminal.answer("Step 1:")
        terminal.answer("Step 2:", DOWN * 3 + ENTER)
        terminal.wait_for("> Long, with")
        assert terminal.text.count("What is your task like?") == 1 and "you? Back" not in terminal.text
        terminal.child.send(DOWN * 2 + ENTER)
        terminal.answer("Step 2: Which")
        terminal.answer("Step 3:", DOWN * 2 + ENTER)
        terminal.wait_for('model = "opusplan"')
        terminal.answer("> No", "y" + ENTER)
        terminal.wait_for("What next?")
    assert world.read(USER) == {"model": "opusplan"}


def test_the_pointer_passes_over_what_is_ruled_out(world):
    world.env["CLAUDE_CODE_USE_BEDROCK"] = "1"
    with start(world, "--answer=task=plan-first") as terminal:
        terminal.answer("× Sonnet with Opus as advisor", DOWN)
        terminal.wait_for("> Opus alone")


def test_enter_alone_never_agrees_to_a_write(world):
    with start(world, *SAVES) as terminal:
        terminal.answer("> No")
        assert terminal.finish() == 0
        assert "Nothing was saved" in terminal.text
    assert not (world.root / USER).exists()


def test_escape_goes_back_from_a_text_question(world):
    with Terminal(world.argv("troubleshoot", "--static"), world.env, world.cwd) as terminal:
        terminal.answer("Something else", DOWN * 4 + ENTER)
        terminal.answer("Describe the problem", ESCAPE)
        terminal.wait_for("> Something else")


def test_ctrl_c_is_clean(world):
    with start(world) as terminal:
        terminal.answer("Step 1:", CTRL_C)
        assert terminal.finish() == 130
        assert terminal.text.endswith("Stopped.")
        assert not terminal.screen.cursor.hidden


def test_no_color(world):
    with start(world, NO_COLOR="1") as terminal:
        terminal.answer("Step 1:")
        terminal.wait_for("Step 2:")
        styles = {
            code
            for sequence in re.findall(rb"\x1b\[([\d;]*)m", terminal.raw)
            for code in sequence.split(b";")
        }
        assert all(int(code or 0) < 30 for code in styles)


def test_a_dumb_terminal_gets_numbers_and_no_escapes(world):
    with start(world, TERM="dumb", columns=60) as terminal:
        terminal.answer("5.  Hard at every step", "9" + ENTER)
        terminal.answer("from 1 to 5", "2" + ENTER)
        terminal.answer("Step 2: Which", ENTER)
        terminal.answer("Step 3: Where", ENTER)
        terminal.wait_for("Start Claude Code with")
        terminal.answer("4.  Finish", "4" + ENTER)
        assert terminal.finish() == 0
        assert b"\x1b" not in terminal.raw
        assert max(map(len, terminal.raw.decode().splitlines())) <= 60


@pytest.mark.parametrize("term", ["xterm-256color", "dumb"])
@pytest.mark.parametrize(("key", "saved"), [("y", True), ("o", True), ("n", False), (ESCAPE, False)])
def test_letters_and_escape_in_french(world, term, key, saved):
    with start(world, "--lang=fr", *SAVES, TERM=term) as terminal:
        terminal.answer("Non", key + ENTER * (key != ESCAPE or term == "dumb"))
        terminal.wait_for("Et maintenant" if saved else "Rien n'a")
    assert (world.root / USER).exists() == saved


def test_escape_goes_back_from_a_list_and_stops_at_the_first(world):
    with start(world) as terminal:
        terminal.answer("Step 1:")
        terminal.answer("Step 2:", ESCAPE)
        terminal.answer("> Long, with", ESCAPE)
        assert terminal.finish() == 130
