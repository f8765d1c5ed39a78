"""Bad surroundings give a true message, and nothing that we start outlives us."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from advisor_setup.claude import process
from advisor_setup.claude.client import conversation, program
from advisor_setup.cli import values
from support.world import PAIR, USER


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def lingering_client(world):
    """It starts a child and hangs. Returns a function that gives that child's id."""
    world.write(USER, PAIR)
    note = world.root / "child"
    world.fake_client(script=f"/bin/sleep 60 & echo $! > {note}; wait")

    def child():
        wait_until(lambda: note.exists() and note.read_text())
        return int(note.read_text())

    return child


@pytest.mark.parametrize("args", [["doctor"], ["verify", "--run", "--yes"]])
def test_sigterm_leaves_no_child_and_no_file(world, args):
    child = lingering_client(world)
    world.env["TMPDIR"] = str(world.write("tmp/keep", "").parent)
    with subprocess.Popen(world.argv(*args), env=world.env, cwd=world.cwd, stderr=subprocess.DEVNULL) as ours:
        pid = child()
        ours.terminate()
    wait_until(lambda: is_gone(pid))
    assert (ours.returncode, os.listdir(world.root / "tmp")) == (128 + signal.SIGTERM, ["keep"])


def test_sigterm_while_a_child_is_being_started(world):
    child = lingering_client(world)
    # The signal arrives once the client runs, and before `Popen` has returned.
    hook = f"""
import os, signal, subprocess, time
start = subprocess.Popen.__init__
def late(self, argv, **options):
    start(self, argv, **options)
    while "-p" in argv and not os.path.exists({str(world.root / "child")!r}):
        time.sleep(0.02)
    if "-p" in argv:
        time.sleep(0.1)
        signal.raise_signal(signal.SIGTERM)
subprocess.Popen.__init__ = late
"""
    world.env["PYTHONPATH"] = str(world.write("site/sitecustomize.py", hook).parent)
    assert world.spawn("doctor").code == 128 + signal.SIGTERM
    wait_until(lambda: is_gone(child()))


def test_a_time_limit_ends_the_whole_tree(world, monkeypatch):
    monkeypatch.setattr(conversation, "OPENING_SECONDS", 2)  # It needs the time to start its child.
    child = lingering_client(world)
    assert "did not answer in time" in world.run("doctor").text
    wait_until(lambda: is_gone(child()))


@pytest.mark.parametrize("flood", ["exec /usr/bin/yes", "exec /bin/cat /dev/zero"])
def test_a_flood_is_cut_short(world, flood):
    world.write(USER, PAIR)
    world.fake_client(script=flood)
    assert world.run("doctor", "--json").json["basis"] == "rules"


def test_output_that_a_busy_machine_hands_on_late_is_not_lost(world, monkeypatch):
    put = process.Child._put

    def put_after_the_end(child, line):
        child._process.wait()
        time.sleep(0.1)
        put(child, line)

    monkeypatch.setattr(process.Child, "_put", put_after_the_end)
    code, output = process.output_of([sys.executable, "-c", "print('answer')"], world.env, world.cwd, 30)
    assert (code, output.strip()) == (0, b"answer")


def test_a_slow_client_is_not_a_missing_one(world, monkeypatch):
    monkeypatch.setattr(program, "VERSION_SECONDS", 0.1)
    world.write(USER, PAIR)
    world.wrapper("exec /bin/sleep 60")
    assert [each["id"] for each in world.run("doctor", "--json").json["findings"]] == ["client-silent"]


@pytest.mark.parametrize(
    ("before", "after", "code", "said"),
    [
        ("", "cost >&-", 0, ""),
        ("", "docs - <&-", 1, "Nothing found"),
        ("COLUMNS=0", "doctor --static", 1, "You have no advisor"),
        ("mkdir gone; cd gone; rmdir ../gone;", "doctor", 2, "no longer exists"),
    ],
)
@pytest.mark.posix
def test_odd_surroundings(world, before, after, code, said):
    argv = world.argv()
    launcher = argv[2].replace(
        "Machine.current()._replace(system_root=Path(sys.argv.pop(1)))", "sys.argv.pop(1) and None"
    )
    # With no folder there is no machine to redirect, and so no policy is read.
    argv[2] = launcher if "gone" in before else argv[2]
    world.env["PATH"] += ":/bin"
    done = subprocess.run(
        ["/bin/sh", "-c", f'{before} "$@" {after}', "sh", *argv],
        env=world.env,
        cwd=world.cwd,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, said in done.stdout + done.stderr, "Traceback" in done.stderr) == (
        code,
        True,
        False,
    )


def test_an_undo_folder_that_cannot_be_listed_is_not_an_empty_one(world):
    world.write("home/.local/state/advisor-setup/undo", "")
    assert world.run("undo", "--json").json["error"]["id"] == "no-record"


@pytest.mark.parametrize(
    "args",
    [
        ["doctor", "claude", "--settings", '{"env": {"A": "hunter2hunter2"}}'],
        ["A=hunter2hunter2", "claude"],
        ["doctor", "--shell=hunter2hunter2"],
        ["--answer", "hunter2hunter2"],
    ],
)
def test_a_usage_error_is_json_and_repeats_no_secret(world, args):
    run = world.run("--json", *args)
    assert (run.code, "error" in run.json, "hunter2" in run.text) == (2, True, False)


def test_values_as_people_type_them(world):
    assert [values.count(text) for text in ("1.5M", "1,5 m", "50K", "50,000", "7")] == [
        1_500_000,
        1_500_000,
        50_000,
        50_000,
        7,
    ]
    assert values.moment("2027-1-2") == values.moment("2027/01/02") == values.moment("2027-01-02T00:00")
    assert values.moment("5H") == pytest.approx(time.time() - 5 * 3600, abs=60)
    assert values.moment("7D") == values.moment("1w")
    assert world.run("--lang", "FR", "--answer", "Task=Short", "--json").json["recommendation"] == "none"
