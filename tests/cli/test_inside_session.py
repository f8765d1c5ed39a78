"""Commands that the real Claude Code runs through its Bash tool, with and without its sandbox."""

import json
import shlex

import pytest

from support.standin import message
from support.world import PAIR, PROJECT, USER

SAVE = ["setup", "--answer=task=hard-decisions", "--json"]


@pytest.fixture
def inside(real_world, standin):
    """Has Claude run a command of ours, and gives its JSON."""
    real_world.onboard()

    def inside(*args, options=""):
        command = f"{shlex.join(real_world.argv(*args))} 2>/dev/null >result.json; true"
        calls = [{"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {"command": command}}]
        standin.answer = lambda request: (
            message(request, [calls.pop()], "tool_use")
            if calls and request.body.get("tools")
            else message(request)
        )
        real_world.session(f"{options} --allowedTools Bash")
        return real_world.read("project/result.json")

    return inside


@pytest.fixture
def sandboxed(real_world, sandbox):
    real_world.write(USER, {"sandbox": sandbox})
    return real_world


def test_a_session_with_a_subscription_token_is_signed_in(real_world, inside):
    del real_world.env["ANTHROPIC_API_KEY"]
    real_world.env["CLAUDE_CODE_OAUTH_TOKEN"] = "sk-ant-oat01-made-up"
    result = inside(*SAVE)
    assert result["command"]["argv"] == ["claude", "--model", "sonnet", "--advisor", "opus"]
    assert "not-logged-in" not in json.dumps(result)


def test_in_the_sandbox_the_transcript_stands_for_the_options(sandboxed, inside):
    result = inside("doctor", "--json", options="--model sonnet --advisor opus")
    assert (result["verdict"], result["basis"]) == ("on", "session")
    assert (result["main_model"], result["advisor_model"]) == ("claude-sonnet-5-6", "claude-opus-5-6")
    assert [found["id"] for found in result["findings"] if found["severity"] != "note"] == []


@pytest.mark.parametrize("scope", ["user", "project"])
def test_a_save_that_the_sandbox_blocks_says_so(sandboxed, sandbox, inside, scope):
    assert inside(*SAVE, f"--answer=scope={scope}")["would_write"]
    assert inside(*SAVE, f"--answer=scope={scope}", "--yes")["error"]["id"] == "sandboxed"
    assert sandboxed.read(USER) == {"sandbox": sandbox}


@pytest.mark.posix
def test_the_null_device_is_no_settings_file_and_is_never_written(world):
    world.write(USER, PAIR)
    path = world.write(PROJECT, "")
    path.unlink()
    path.symlink_to("/dev/null")
    world.state(trusted=True)
    assert world.run("doctor", "--json").json["findings"] == []
    assert world.setup("--yes", scope="project").code == 1
    assert path.is_char_device()
