"""What only Windows Python shows. .ci/windows runs it under Wine."""

import json
import subprocess
import sys

import psutil
import pytest

from advisor_setup.claude.client import program
from advisor_setup.rules.shells import unquoted
from support.transcripts import append, consultation, offer, withdrawal
from support.world import PAIR, USER, WINDOWS

pytestmark = pytest.mark.skipif(not WINDOWS, reason="needs Windows Python")


def test_a_time_limit_ends_what_a_cmd_file_started(world, monkeypatch):
    monkeypatch.setattr(program, "VERSION_SECONDS", 5)
    sleeper = world.write(
        "sleep.py", f"import os, time\nopen(r'{world.root}/pid', 'w').write(str(os.getpid()))\ntime.sleep(99)"
    )
    world.write("bin/claude.cmd", f'@"{sys.executable}" "{sleeper}"\r\n')
    assert "client-silent" in world.run("doctor", "--json").out
    pid = int((world.root / "pid").read_text())
    assert not psutil.pid_exists(pid) or not psutil.wait_procs([psutil.Process(pid)], 10)[1]


def test_a_closed_pipe_is_silent(world):
    pipe = subprocess.PIPE
    with subprocess.Popen(
        world.argv("flows", "schema"), env=world.env, stdin=pipe, stdout=pipe, stderr=pipe
    ) as child:
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 141)


def test_a_pasted_path_keeps_its_backslashes(world):
    line = f"claude --settings {world.write('home/s.json', PAIR)}"
    assert world.run("doctor", "--json", "--shell", "powershell", "--", line).json["verdict"] == "on"


@pytest.mark.parametrize("shell", ["bash", "powershell"])
def test_the_commands_that_monitor_writes(world, shell):
    """Wine has neither shell, so their words are run here, and their syntax by the real shells on Linux."""
    world.env |= {"CLAUDE_CODE_GIT_BASH_PATH": "bash.exe"} if shell == "bash" else {}
    world.run("monitor", "--yes")
    (hook,) = world.read("home/.claude/skills/advisor-monitor/hooks/hooks.json")["hooks"]["Stop"][0]["hooks"]
    assert hook.get("shell", "bash") == shell
    path = append(world, offer(), *consultation("é"), withdrawal(), session="été")
    given = json.dumps(
        {"session_id": "a", "transcript_path": str(path), "hook_event_name": "Stop"}, ensure_ascii=False
    )
    for line, words in (
        (world.read(USER)["statusLine"]["command"], "· 1 call · $0.24"),
        (hook["command"], "lost its advisor"),
    ):
        python, *rest = line.removeprefix("try { $input | & ").partition(" 2>")[0].split()
        argv = [unquoted(python, shell) or python, *rest]
        done = subprocess.run(argv, input=given.encode(), env=world.env, capture_output=True)
        assert words in done.stdout.decode()
