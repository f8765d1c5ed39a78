"""Each kind of command and file that the wizard gives has its intended effect on the real client."""

import json
import subprocess

import pytest

from support.world import KEY, PROJECT, STATE, USER

SONNET, OPUS = "claude-sonnet-5-6", "claude-opus-5-6"


def start(world, standin, command="claude", prompt="hi"):
    """Runs a command's text in a shell: the first request that it sends."""
    standin.requests.clear()
    line = f"{command} -p '{prompt}'"
    subprocess.run(
        ["sh", "-c", line], env=world.env, cwd=world.cwd, stdin=subprocess.DEVNULL, capture_output=True
    )
    return next(iter(standin.messages), None)


def pair_of(request):
    return request.body["model"], request.live_advisor


@pytest.mark.parametrize(
    ("answers", "env", "pair"),
    [
        ({}, {}, (SONNET, OPUS)),
        ({"pair": "pinned"}, {}, (SONNET, OPUS)),
        ({"pair": "haiku-opus"}, {}, ("claude-haiku-5-5", OPUS)),
        ({"pair": "sonnet-fable"}, {}, (SONNET, "claude-fable-5-2")),
        ({}, {"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-opus-4-8"}, (SONNET, OPUS)),
        ({"task": "plan-first"}, {}, (SONNET, None)),
        ({"task": "all-hard"}, {}, (OPUS, None)),
        ({"scope": "user"}, {}, (SONNET, OPUS)),
        ({"scope": "project"}, {}, (SONNET, OPUS)),
        ({"scope": "local"}, {}, (SONNET, OPUS)),
        ({"task": "plan-first", "scope": "user"}, {}, (SONNET, None)),
    ],
)
def test_commands_and_settings(real_world, standin, answers, env, pair):
    real_world.env |= env
    command = real_world.setup("--json", "--yes", **answers).json["command"]["text"]
    assert not standin.messages
    assert pair_of(start(real_world, standin, command)) == pair


def test_opusplan_plans_with_opus(real_world, standin):
    command = real_world.setup("--json", task="plan-first").json["command"]["text"]
    assert start(real_world, standin, f"{command} --permission-mode plan").body["model"] == OPUS


@pytest.mark.parametrize("scope", ["launch", "user", "project"])
@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_subagent_exists_and_has_its_model(real_world, standin, scope, language):
    run = real_world.setup("--json", "--yes", "--lang", language, task="side-job", job="search", scope=scope)
    request = start(real_world, standin, run.json["command"]["text"] + " --agent scout")
    assert request.body["model"] == "claude-haiku-5-5"


def test_the_reviewer_can_run_commands_but_has_no_tool_that_edits(real_world, standin):
    command = real_world.setup("--json", task="side-job", job="review").json["command"]["text"]
    tools = {tool["name"] for tool in start(real_world, standin, f"{command} --agent reviewer").body["tools"]}
    assert (tools >= {"Bash", "Read"}, tools & {"Edit", "Write", "NotebookEdit"}) == (True, set())


def test_the_slash_command(real_world, standin):
    typed = real_world.setup("--json", scope="running").json["command"]["text"].splitlines()
    start(real_world, standin, prompt=typed[-1])
    assert real_world.read(USER) == {"advisorModel": "opus"}


def test_the_opt_in_brings_back_a_retired_advisor_and_off_ends_it(real_world, standin):
    real_world.state(flag=False)
    real_world.setup("--yes", opt_in="yes", scope="user")
    assert pair_of(start(real_world, standin)) == (SONNET, OPUS)
    real_world.run("off", "--yes")
    assert pair_of(start(real_world, standin)) == (OPUS, None)


def test_a_corrected_line_starts(real_world, standin):
    line = "claude --model sonnet —advisor opus --subagents haiku"
    corrected = next(
        each for each in real_world.run("doctor", "--", line).out.splitlines() if each.startswith("claude ")
    )
    assert pair_of(start(real_world, standin, corrected)) == (SONNET, OPUS)


@pytest.mark.parametrize(("advisor", "verdict"), [("opus", "on"), ("haiku", "off"), ("opsu", "off")])
def test_doctor_gets_the_clients_own_answer_for_no_request(real_world, standin, advisor, verdict):
    found = real_world.run("doctor", "--json", "--", "--model", "sonnet", "--advisor", advisor).json
    assert (found["verdict"], found["basis"], standin.messages) == (verdict, "client", [])


def test_a_key_that_only_the_client_knows_to_be_wrong_is_located(real_world):
    real_world.write(USER, {"advisorModel": "opus", "enabledPlugins": {"a@b": 5}})
    finding = real_world.run("doctor", "--json").json["findings"][0]
    assert (finding["id"], finding["source"]["line"]) == ("settings-file-dropped", 4)


def test_a_line_of_the_state_file_is_right_after_the_client_rewrote_it(real_world):
    path = real_world.write(STATE, json.dumps({**real_world.read(STATE), "env": {"DO_NOT_TRACK": "1"}}))
    line = real_world.run("doctor", "--json").json["findings"][0]["source"]["line"]
    assert line > 1
    assert "DO_NOT_TRACK" in path.read_text().splitlines()[line - 1]


@pytest.mark.parametrize("trusted", [False, True])
def test_asking_runs_no_hook_or_helper_and_sends_no_key(real_world, standin, trusted):
    ran = real_world.root / "ran"
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {ran}"}]}]}
    env = {"ANTHROPIC_BASE_URL": f"{standin.url}/theirs", "CLAUDE_CODE_ENABLE_GATEWAY_MODEL_DISCOVERY": "1"}
    real_world.write(PROJECT, {"apiKeyHelper": f"touch {ran}", "hooks": hooks, "env": env})
    real_world.state(trusted=trusted)
    assert (
        real_world.run("doctor", "--json", "--", "--model=sonnet", "--advisor=opus").json["verdict"] == "on"
    )
    assert not ran.exists()
    assert KEY not in json.dumps([request.headers for request in standin.requests])
    assert trusted or not any("theirs" in request.path for request in standin.requests)


def effort_of(request):
    return request.body["output_config"]["effort"]


@pytest.mark.parametrize("scope", ["launch", "user", "local"])
def test_a_chosen_effort_is_confirmed_and_reaches_the_request(real_world, standin, scope):
    real_world.write(USER, {"model": "sonnet"})
    run = real_world.setup("--yes", goal="quality", scope=scope)
    assert "✓ Claude Code will run Opus 5.6 at high effort. We checked" in run.text
    command = next(line for line in run.out.splitlines() if line.startswith("claude"))
    request = start(real_world, standin, command)
    assert (request.body["model"], effort_of(request)) == (OPUS, "high")


def test_an_effort_that_the_model_does_not_have_is_not_confirmed(real_world):
    models = {"main_model": "claude-sonnet-4-6", "advisor_model": OPUS}
    result = real_world.setup("--json", effort="xhigh", **models).json
    assert {"what": "effort", "from": "medium", "to": "high"} in result["changes"]
    assert "effort-ignored" in [found["id"] for found in result["findings"]]
