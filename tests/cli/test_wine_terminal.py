"""Windows Python in a terminal. Linux drives it, through Wine: see .ci/windows."""

import os

import pytest

from support.terminal import ENTER, Terminal
from support.world import PAIR, USER

DOWN = "j"
"""Wine 8 accepts virtual-terminal input, and then delivers no arrow key to any program that asks for it."""


@pytest.fixture
def start(world, real_component):
    python = real_component("WINE_PYTHON")
    world.remove_client()
    world.write("bin/claude.cmd", '@echo off\r\nif "%1"=="--version" echo 2.1.358 ^(Claude Code^)\r\n')
    env = {
        name: value
        for name, value in os.environ.items()
        if name.startswith("WINE") or name in ("HOME", "PATH")
    }
    env |= {"ANTHROPIC_API_KEY": world.env["ANTHROPIC_API_KEY"], "LANG": "C.UTF-8"}
    # Wine sets the profile and the PATH itself.
    inside = {
        "USERPROFILE": world.home,
        "WIN_PD_OVERRIDE_LOCAL_APPDATA": world.home,
        "PATH": world.root / "bin",
    }
    inside = {name: f"Z:{path}" for name, path in inside.items()}
    program = f"import os; os.environ.update({inside}); from advisor_setup.cli.entry import run; run()"
    # Wine 8 counts escape sequences as columns, and would wrap a narrow screen in the wrong places.
    return lambda *args: Terminal(
        ["wine", python, "-c", program, "--static", *args], env, world.cwd, 2000, 50
    )


def test_the_wizard_saves_and_undo_takes_it_back(world, start):
    original = b'\xef\xbb\xbf{\r\n\t"env": {}\r\n}\r\n'
    path = world.write(USER, original)
    with start() as terminal:
        for step in 1, 2, 3, 4:
            terminal.answer(f"Step {step}:")
        terminal.answer("Other machines", DOWN * 2 + ENTER)
        terminal.answer("> No", "y" + ENTER)
        terminal.answer("Finish", DOWN * 3 + ENTER)
        assert terminal.finish() == 0
    assert world.read(USER) == {"env": {}, **PAIR}
    with start("undo") as terminal:
        terminal.answer("> No", "y" + ENTER)
        assert terminal.finish() == 0
    assert path.read_bytes() == original
