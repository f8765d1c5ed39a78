"""`statusline`, and the hook that shares its reading."""

import json

import pytest

from advisor_setup.claude.transcripts import reader
from support.transcripts import (
    EXPECTED,
    NOON,
    advisor_pass,
    append,
    consultation,
    entry,
    failed,
    install,
    offer,
    reply,
    withdrawal,
)


def status(world, path):
    run = world.run("statusline", "--json", stdin=json.dumps({"transcript_path": str(path)}))
    assert run.code == 0
    return run.json


def told(world, path, *options, event="PostToolBatch", **more):
    given = {"session_id": path.stem, "transcript_path": str(path), "hook_event_name": event, **more}
    run = world.run("hook", *options, stdin=json.dumps(given))
    assert (run.code, run.err) == (0, "")
    return run.json if run.out else {}


def test_the_line_follows_a_session_and_its_subagents(world):
    path = append(world, offer(), *reply("a", input_tokens=100_000))
    assert status(world, path)["text"] == "advisor Opus 5.5 · 0 calls · next ≈$0.44"
    append(world, *consultation("b", input_tokens=140_000))
    append(world, *consultation("c"), session="session/subagents/agent-1")
    assert status(world, path)["text"] == "advisor Opus 5.5 · 2 calls · $0.48 · next ≈$0.60"
    append(world, withdrawal(), *reply("d"))
    assert status(world, path)["text"] == "advisor DROPPED: restart · 2 calls · $0.48"


@pytest.mark.parametrize(
    ("lines", "state", "text"),
    [
        ([], "unknown", "advisor: cannot tell yet"),
        (reply("a"), "off", "advisor off"),
        ([{**reply("a")[0], "version": "2.1.260"}], "unknown", "advisor: cannot tell"),
        ([offer(), withdrawal(model="opus"), *reply("a")], "off", "advisor off"),
        ([offer(), withdrawal(model="opus", byBase=True)], "dropped", "advisor DROPPED: /model outranks it"),
        (
            [offer(), *consultation("a"), *consultation("b", iterations=[advisor_pass(model="glm")])],
            "attached",
            "$0.24+",
        ),
        (
            [offer(), *consultation("a", failed("overloaded")), *consultation("b", failed("overloaded"))],
            "attached",
            "FAILING",
        ),
    ],
)
def test_states(world, lines, state, text):
    found = status(world, append(world, *lines))
    assert found["state"] == state
    assert text in found["text"]


@pytest.mark.parametrize("scenario", EXPECTED)
def test_line_by_line_gives_what_one_reading_does(world, scenario):
    path = install(world, scenario)
    whole, lines = status(world, path), path.read_bytes().splitlines(keepends=True)
    for end in range(0, len(lines), 3):
        path.write_bytes(b"".join(lines[:end]))
        status(world, path)
    path.write_bytes(b"".join(lines))
    assert status(world, path) == whole
    assert whole["calls"] == len(world.run("verify", "--json", "--session", path).json["consultations"])


def test_only_what_is_new_is_read_and_no_text_is_kept(world, monkeypatch):
    secret = entry("assistant", isApiErrorMessage=True, message={"content": "Keep it secret."})
    path = append(world, offer(), *consultation("a"), secret)
    status(world, path)
    append(world, *reply("b"))
    decoded, decode = [], reader.decode
    monkeypatch.setattr(reader, "decode", lambda line: decoded.append(line) or decode(line))
    assert (status(world, path)["calls"], len(decoded)) == (1, 1)
    (kept,) = world.home.glob("**/cache/session-*")
    assert "Keep it" not in kept.read_text()
    kept.write_text('{"path": 7')
    assert status(world, path)["cost_usd"] == 0.24


@pytest.mark.parametrize("command", ["statusline", "hook"])
@pytest.mark.parametrize(
    "junk",
    [
        "",
        "{",
        "[]",
        b"\xff",
        "[" * 100_000,
        '{"transcript_path": 7}',
        '{"transcript_path": "/"}',
        '{"transcript_path": "\\u0000"}',
    ],
    ids=range(8),
)
def test_junk_is_harmless(world, command, junk):
    run = world.run(command, stdin=junk)
    assert (run.code, run.err) == (0, "")
    assert run.out.startswith("advisor: cannot tell") if command == "statusline" else not run.out
    assert world.run(command, "--no-such-option").code == 0


def test_each_alert_comes_once(world):
    path = append(world, offer(), *consultation("a"), *consultation("b", failed("overloaded")))
    options = "--alerts", "--budget", "0.4"
    for lines, words in [
        ([], None),
        (consultation("c", failed("overloaded")), "failed with `overloaded`"),
        (consultation("d"), "has cost $0.48"),
        ([withdrawal()], "lost its advisor"),
        (consultation("e"), None),
    ]:
        append(world, *lines)
        assert not told(world, path, *options, agent_id="a subagent")
        assert words in told(world, path, *options)["systemMessage"] if words else True
        assert not told(world, path, *options)


def test_a_budget_that_cannot_stop_or_count_says_so(world):
    path = append(world, offer(), *consultation("a", iterations=[]))
    assert "cannot count" in told(world, path, "--budget=0.2", "--stop")["systemMessage"]
    append(world, *consultation("b"))
    assert "could not be stopped" in told(world, path, "--budget=0.2", "--stop")["systemMessage"]


@pytest.mark.parametrize("event", ["Stop", "Request"])
def test_a_hook_waits_for_what_is_not_on_disk_yet(world, monkeypatch, event):
    path = append(world, offer(), *reply("a"))
    told(world, path, event="Stop")
    monkeypatch.setattr("time.sleep", lambda _: append(world, *consultation("b", at=NOON + 9)))
    answer = told(world, path, "--budget=0.2", event=event, calls=["srvtoolu_b"])
    assert answer == {"stop": True} if event == "Request" else "$0.24" in answer["systemMessage"]
