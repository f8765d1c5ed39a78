import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from advisor_setup.rules.monitor import commands

SHELLS = ["bash", "powershell"]
TEXT = st.text("a '\"\\$;|&#()\n’é", min_size=1) | st.text(min_size=1)


@pytest.mark.parametrize("shell", SHELLS)
@given(theirs=TEXT, folder=st.text("a '$é", max_size=5))
def test_the_users_command_comes_back_whole_and_is_never_shown(shell, theirs, folder):
    argv = [f"/{folder}/python", *commands.MODULE, "statusline", "--lang", "en"]
    line = commands.status_line(argv, theirs, shell)
    assert commands.own_part(line) == theirs
    assert commands.masked(line) == f"[hidden]; {commands.quiet(argv, shell)}"
    assert commands.own_part(commands.status_line(argv, None, shell)) is None


@pytest.mark.parametrize("change", ["mine; {}", "{}; mine", "mine | {}"])
def test_a_line_that_the_user_added_to_is_theirs(change):
    line = change.format(commands.status_line(["/python", *commands.MODULE, "statusline"], None, "bash"))
    assert (commands.own_part(line), commands.masked(line)) == (line, "[hidden]")


@pytest.mark.parametrize(
    ("shell", "theirs"),
    [
        ("bash", "printf 'mine %s' \"$(cat)\" # a comment"),
        ("bash", "read -r x; echo mine $x; exit 3"),
        ("powershell", '$input | % { "mine $_" } # a comment'),
    ],
)
@pytest.mark.parametrize("gone", [False, True])
@pytest.mark.posix
def test_a_real_shell_feeds_both_commands(world, real_component, shell, theirs, gone):
    argv = ["/no/such/python"] if gone else [sys.executable, "-c", "print('ours', input())"]
    start = ["/bin/sh", "-c"] if shell == "bash" else [real_component("PWSH"), "-NoProfile", "-Command"]
    env = {**world.env, "PATH": "/usr/bin:/bin"}
    line = commands.status_line(argv, theirs, shell)
    done = subprocess.run([*start, line], input="{é}", env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == ["mine {é}", "ours {é}"][: 2 - gone]
