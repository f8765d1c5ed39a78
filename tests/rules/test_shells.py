"""Real shells read what we print. Each test sends one shell one script, so that it starts only once."""

import json
import os
import shutil
import subprocess
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from advisor_setup.rules.shells import (
    SHELLS,
    command_line,
    detect_shell,
    may_be_mangled,
    set_variable,
    unset_variable,
)

AGENTS = json.dumps(
    {"relecteur": {"description": "Relit l'été « à fond » : c’est $HOME !", "prompt": 'Dis "oui"\n\\ `id`'}},
    ensure_ascii=False,
)
TRAPS = [
    *(AGENTS, "", " ", "opus", "opus[1m]", "=ls", "a:=ls", "--model==ls", "--model=opus", "~", "~/x", "a=~"),
    *("*", "?", "{a,b}", "$(id)", "`id`", "!!", "#", "%self", "@args", "a,b", "a\nb", "C:\\my files\\"),
    *("-a.b", "-a:b", "--a.b", "--", "-", "1.10", "0x10", "1kb", "007", "1e3", "-1", "‘’‚‛“”„", "–model"),
    *map("".join, product("'\\\"a ", repeat=3)),
]
SPECIAL = "'\"\\`$!*?[]{}()<>|&;#~=%@,:.-+^/ \t\r\n‘’‚‛“”–é😀a1"
# PowerShell reads `--%` as "stop parsing", even in quotes.
WORDS = st.one_of(
    st.text(SPECIAL, max_size=8),
    st.text("-.:=/_a1e", max_size=6),
    st.text(st.characters(exclude_categories=["Cs", "Co"], exclude_characters="\0"), max_size=8),
).filter(lambda word: word != "--%")

_OPTIONS = {
    "bash": ["--norc"],
    "zsh": ["-f", "-o", "extended_glob", "-o", "magic_equal_subst"],
    "fish": ["--no-config"],
    "powershell": ["-NoProfile", "-NonInteractive", "-File"],
}


@pytest.fixture(scope="module")
def words():
    drawn = []

    @settings(max_examples=400)
    @given(WORDS)
    def draw(word):
        drawn.append(word)

    draw()
    return [*TRAPS, *drawn]


@pytest.fixture
def run(shell, tmp_path):
    """Runs lines in the shell, and returns what they printed between NUL bytes."""
    name = "pwsh" if shell == "powershell" else shell
    variable = f"ADVISOR_SETUP_TEST_{name.upper()}"
    program = os.environ.get(variable) or shutil.which(name)
    if not program:
        pytest.skip(f"{name} is not on PATH and {variable} is not set; .ci/install-shells installs it")
    for name in "show", "l'outil à moi":
        (tmp_path / name).write_text("#!/bin/sh\nprintf '%s\\0' \"$@\"\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "opus1").touch()  # for an unquoted `opus[1m]` to match
    env = {
        "HOME": str(tmp_path),
        "PATH": f"{tmp_path}:/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
    }

    def run(*lines):
        script = tmp_path / "script.ps1"
        script.write_bytes("\n".join(lines).encode())
        argv = [program, *_OPTIONS[shell], script]
        done = subprocess.run(argv, env=env, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode().split("\0")[:-1]

    return run


@pytest.mark.parametrize("shell", SHELLS)
def test_a_program_gets_every_word_as_it_was(shell, run, words):
    assert run(*(command_line(["show", *words[n::20]], shell) for n in range(20))) == [
        word for n in range(20) for word in words[n::20]
    ]


@pytest.mark.parametrize("shell", SHELLS)
def test_a_program_whose_path_needs_quotes_is_run(shell, run, tmp_path):
    assert run(command_line([str(tmp_path / "l'outil à moi"), "--agents", AGENTS], shell)) == [
        "--agents",
        AGENTS,
    ]


@pytest.mark.parametrize("shell", SHELLS)
def test_a_program_sees_variables_set_and_unset(shell, run, words):
    values = {f"WORD_{n}": word for n, word in enumerate(words)}
    printed = run(
        *(set_variable(name, value, shell) for name, value in values.items()),
        unset_variable("WORD_0", shell),
        "env -0",
    )
    del values["WORD_0"]
    assert dict(entry.split("=", 1) for entry in printed if entry.startswith("WORD_")) == values


@pytest.mark.parametrize("shell", ["powershell"])
def test_old_powershell_mangles_only_what_we_warn_of(shell, run, words):
    legacy = "$PSNativeCommandArgumentPassing = 'Legacy'"
    safe = [word for word in words if not may_be_mangled([word], shell)]
    assert run(legacy, command_line(["show", *safe], shell)) == safe
    assert may_be_mangled(["claude", "--agents", '{"a":1}'], shell)
    assert run(legacy, command_line(["show", '{"a":1}', ""], shell)) == ["{a:1}"]


@pytest.mark.parametrize("shell", SHELLS)
def test_an_ordinary_line_has_no_quotes_and_no_warning(shell):
    argv = ["claude", "-p", "--model", "sonnet", "--advisor", "claude-opus-5-5"]
    assert command_line(argv, shell) == " ".join(argv)
    assert not may_be_mangled(argv, shell)


@pytest.mark.parametrize(
    ("program", "platform", "shell"),
    [
        ("/bin/zsh", "macos", "zsh"),
        ("/opt/homebrew/bin/fish", "macos", "fish"),
        ("/usr/local/bin/zsh-5.9", "linux", "zsh"),
        ("/usr/bin/pwsh-preview", "linux", "powershell"),
        ("/home/fish/bin/dash", "wsl", "bash"),
        ("", "linux", "bash"),
        (r"C:\Program Files\Git\usr\bin\bash.exe", "windows", "bash"),
        ("", "windows", "powershell"),
    ],
)
def test_the_shell_is_detected(program, platform, shell):
    assert detect_shell({"SHELL": program}, platform) == shell
