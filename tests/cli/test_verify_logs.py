"""The CI gate, and the logs of `claude -p`."""

import json
import time

import pytest

from support.standin import message
from support.transcripts import NOON, append, consultation, entry, offer, project_folder, reply, withdrawal
from support.upstream import refusing, working
from support.world import PAIR, USER


def gate(world, *options, stdin=""):
    return [
        world.run("verify", "--json", "--require", claim, *options, stdin=stdin).code
        for claim in ("attached", "consulted")
    ]


@pytest.mark.parametrize(
    ("lines", "codes"),
    [
        ([], [1, 1]),
        (reply("a"), [1, 1]),
        ([offer(), *reply("a")], [0, 1]),
        ([offer(), *consultation("a")], [0, 0]),
        ([offer(), *consultation("a"), withdrawal(), *reply("b")], [1, 0]),
        ([{**reply("a")[0], "version": "2.1.260"}], [3, 1]),
        ([entry("assistant", parts=[])], [3, 3]),
    ],
)
def test_the_gate(world, lines, codes):
    append(world, *lines)
    assert gate(world) == codes


def test_a_reused_runner_cannot_pass_on_an_old_session(world):
    append(world, offer(), *consultation("a"))
    assert gate(world, "--since", "10m") == [1, 1]
    append(world, *reply("b", at=time.time()))
    assert gate(world, "--since", "10m") == [0, 1]


def test_sessions_started_in_a_subfolder_belong_to_the_project(world):
    (world.cwd / ".git").mkdir()
    for name, cwd, lines in (
        ("api", world.cwd / "api", consultation("a")),
        ("old", f"{world.cwd}-old", reply("b", at=NOON + 9)),
    ):
        append(
            world,
            *({**line, "cwd": str(cwd)} for line in lines),
            session=name,
            folder=project_folder(world).with_name(f"{project_folder(world).name}-{name}"),
        )
    assert world.run("verify", "--json").json["session"]["id"] == "api"


@pytest.mark.parametrize(
    ("answer", "kept", "lost"),
    [(working(2), [0, 0], [0, 0]), (message, [0, 1], [3, 1]), (refusing, [1, 1], [3, 1])],
)
def test_a_real_log_with_and_without_its_transcript(real_world, standin, answer, kept, lost):
    real_world.write(USER, PAIR)
    standin.answer = answer
    assert gate(real_world, "--session", "-", stdin=real_world.session()) == kept
    log = real_world.session("--no-session-persistence")
    for text in (
        log,
        f"+ a job's own line\r\n{log}".encode("utf-16"),
        json.dumps([*map(json.loads, log.splitlines())], indent=2),
    ):
        assert gate(real_world, "--session", real_world.write("run.log", text)) == lost
    total = real_world.run("cost", "--json", "--session", "-", stdin=log).json["total_usd"]
    assert total == pytest.approx(json.loads(log.splitlines()[-1])["total_cost_usd"])


def test_a_real_json_log(real_world, standin):
    real_world.write(USER, PAIR)
    standin.answer = working(1)
    log = real_world.shell("claude -p hi --output-format json --no-session-persistence").out
    assert gate(real_world, "--session", "-", stdin=log) == [0, 0]
    assert real_world.run("cost", "--json", "--session", "-", stdin=log).json["advisor"]["cost_usd"] == 0.24
