"""A fix removes the cause, and the answer fits what the client leaves behind."""

import json
import shlex

import pytest

from support.transcripts import append, reply
from support.world import LOCAL, PAIR, PROJECT, STATE, USER

KILL = "CLAUDE_CODE_DISABLE_ADVISOR_TOOL"
OPUS_PIN = "ANTHROPIC_DEFAULT_OPUS_MODEL"
SONNET_PIN = "ANTHROPIC_DEFAULT_SONNET_MODEL"


def findings(world, *args):
    return world.run("doctor", "--json", *args).json["findings"]


def test_a_stale_pin_is_deleted_and_the_advisor_kept(world):
    world.write(USER, {**PAIR, "env": {OPUS_PIN: "claude-opus-4-8"}})
    (found,) = findings(world)
    assert found["fix"] == "Delete that line. `opus` then means Opus 5.6 again."
    world.run("troubleshoot", "--yes")
    assert {"env": {}, **world.read(USER)} == {**PAIR, "env": {}}


def test_two_stale_pins_are_both_deleted(world):
    world.write(USER, {**PAIR, "env": {OPUS_PIN: "claude-opus-4-5", SONNET_PIN: "claude-sonnet-4-5"}})
    world.run("troubleshoot", "--yes")
    assert findings(world) == []
    assert world.read(USER)["advisorModel"] == "opus"


def test_a_pin_in_the_shell_is_unset_before_another_model_is_named(world):
    world.write(USER, PAIR)
    world.env[OPUS_PIN] = "claude-opus-4-8"
    (found,) = findings(world, "--shell", "bash")
    assert found["fix"].index(f"unset {OPUS_PIN}") < found["fix"].index("claude-opus-5-6")


def test_a_pin_that_a_gateway_needs_is_kept(world):
    env = {"ANTHROPIC_BASE_URL": "http://127.0.0.1:9", OPUS_PIN: "team/claude-opus-4-8"}
    world.write(USER, {**PAIR, "env": env})
    world.run("troubleshoot", "--yes")
    assert world.read(USER)["env"] == env


@pytest.mark.parametrize(
    ("name", "value"), [(KILL, "1"), ("DO_NOT_TRACK", "1"), (OPUS_PIN, "claude-opus-4-8")]
)
def test_a_variable_in_the_shell_and_in_a_file_gets_both_steps(world, name, value):
    world.write(USER, {**PAIR, "env": {name: value}})
    assert "unset" not in findings(world, "--shell", "bash")[0]["fix"]
    world.env[name] = value
    fix = findings(world, "--shell", "bash")[0]["fix"]
    assert fix.startswith("Delete that line.")
    assert f"`unset {name}`" in fix


def test_a_variable_in_two_files_is_removed_from_both(world):
    world.write(USER, {**PAIR, "env": {KILL: "1"}})
    world.write(LOCAL, {"env": {KILL: "true"}})
    assert "delete it there too" in findings(world)[0]["fix"]
    world.run("troubleshoot", "--yes")
    assert findings(world) == []


def test_a_session_does_not_blame_the_shell_for_what_a_file_gave_it(world):
    world.write(USER, {**PAIR, "env": {KILL: "1"}})
    world.env |= {KILL: "1", "CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "own"}
    assert findings(world)[0]["fix"] == "Delete that line."


@pytest.mark.parametrize(
    ("version", "is_behind"), [("2.1.350", True), ("2.1.358", False), ("2.1.400", False)]
)
def test_only_an_older_program_is_told_to_update(world, version, is_behind):
    world.write(USER, PAIR)
    append(world, *({**line, "version": version, "entrypoint": "claude-desktop"} for line in reply("a")))
    (found,) = findings(world)
    assert (found["id"], "Update" in found["fix"]) == ("last-session-elsewhere", is_behind)


@pytest.mark.parametrize(
    ("key", "fix"),
    [
        ("advisorMaxUses", "Delete"),
        ("AdvisorEnabled", "Delete"),
        ("advisor_model", "Rename"),
        ("adviser", "Rename"),
    ],
)
def test_an_ignored_advisor_key_is_named_without_its_value(world, key, fix):
    world.write(USER, PAIR)
    path = world.write(PROJECT, {key: "hunter2"})
    run = world.run("doctor", "--json")
    (found,) = run.json["findings"]
    assert (run.code, found["key"], found["source"]["path"], found["source"]["line"]) == (
        0,
        key,
        str(path),
        2,
    )
    assert found["fix"].startswith(fix)
    assert "hunter2" not in run.out


def withdrawing_client(world):
    """A client that answers from its cached flag, and then caches the news that the advisor is retired."""

    def answer(advisor):
        applied = {"applied": {"model": "claude-sonnet-5-6", "advisor": advisor}}
        reply = {"type": "control_response", "response": {"request_id": "get_settings", "response": applied}}
        return shlex.quote(json.dumps(reply))

    retired = json.dumps({"cachedGrowthBookFeatures": {"tengu_sage_compass2": {"enabled": False}}})
    (world.root / "state").symlink_to(world.root / STATE)
    state = shlex.quote(str(world.root / "state"))
    script = f"""read -r first < {state}
case $first in *false*) answer={answer(None)};; *) answer={answer("claude-opus-5-6")};; esac
echo {shlex.quote(retired)} > {state}
echo "$answer"
"""
    world.fake_client(script=script)


def test_doctor_answers_for_the_flag_that_the_client_leaves(world):
    world.write(USER, PAIR)
    withdrawing_client(world)
    assert [found["id"] for found in findings(world)] == ["rollout-flag-off"]


def test_the_wizard_answers_for_the_flag_that_the_client_leaves(world):
    withdrawing_client(world)
    assert world.setup("--json").json["recommendation"] == "model"
