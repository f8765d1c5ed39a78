"""`doctor`, `troubleshoot` and the walkthrough tell one story with what the sessions show."""

import json
import os

import pytest

from advisor_setup.workbench.monitor import notes
from support.scripted import Script, converse
from support.standin import message
from support.transcripts import NOON, append, consultation, entry, install, offer, reply, withdrawal
from support.upstream import refusing
from support.world import PAIR, USER

GATEWAY = {"ANTHROPIC_BASE_URL": "http://127.0.0.1:9"}
ASKED = entry("user", message={"role": "user", "content": "Consult the advisor first."})
EDITOR_SETTINGS = """\ufeff{
  // "claudeCode.environmentVariables" is below
  "docs": "https://example.com", /* a comment */
  "claudeCode.environmentVariables": [
    {"name": "A_TOKEN", "value": "hunter2"},
    {"name": "DISABLE_TELEMETRY", "value": "1"}, // last
  ],
}"""


def doctor(world):
    result = world.run("doctor", "--json").json
    return result, {each["id"]: each for each in result["findings"]}


def failure(text):
    return entry("assistant", NOON + 9, isApiErrorMessage=True, apiErrorStatus=400, message={"content": text})


@pytest.fixture(autouse=True)
def _set_up(world):
    os.utime(world.write(USER, PAIR), (NOON, NOON))


def test_a_refusal_counts_only_on_the_same_route(world):
    assert doctor(world)[0]["last_session"] is None
    append(
        world, {"type": "api-request-route", "provider": "customEndpoint"}, offer(), withdrawal(), *reply("a")
    )
    assert not doctor(world)[1]
    world.env |= GATEWAY
    result, findings = doctor(world)
    assert (result["verdict"], result["last_session"]["verdict"], [*findings]) == (
        "on",
        "dropped",
        ["last-session-dropped"],
    )
    assert "\n! Your settings let" in world.run("doctor").out


def test_the_walkthrough_remembers_a_refusal(world):
    world.env |= GATEWAY
    install(world, "rejected-one-turn")
    assert world.setup("--json").json["recommendation"] == "opusplan"
    assert "It is not known" not in world.setup().text


def test_an_editors_own_client_and_variables(world):
    world.write(
        "home/.cursor/extensions/anthropic.claude-code-2.1.278-linux-x64/resources/native-binary/claude", ""
    )
    append(world, *({**line, "version": "2.1.278", "entrypoint": "claude-vscode"} for line in reply("a")))
    found = doctor(world)[1]["last-session-elsewhere"]
    assert "VS Code, with Claude Code 2.1.278" in found["message"]
    assert "anthropic.claude-code-2.1.278-linux-x64" in found["fix"]
    path = world.write(
        world.machine.apps / "Cursor/User/settings.json", EDITOR_SETTINGS.replace("\n", "\r\n")
    )
    found = doctor(world)[1]["last-session-elsewhere"]
    assert (found["key"], found["source"]["path"], found["source"]["line"]) == (
        "DISABLE_TELEMETRY",
        str(path),
        6,
    )
    assert "hunter2" not in world.run("doctor").text
    assert world.run("troubleshoot", "--json").json["ending"] == "fix-editor"


@pytest.mark.parametrize("is_saved", [True, False])
def test_an_apps_user_is_told_to_save_the_advisor_only_if_it_is_not_saved(world, is_saved):
    world.write(USER, PAIR if is_saved else {"model": "sonnet"})
    append(world, *({**line, "entrypoint": "claude-desktop"} for line in reply("a")))
    findings = world.run("doctor", "--json", "--", "claude --advisor opus").json["findings"]
    (fix,) = (found["fix"] for found in findings if found["id"] == "last-session-elsewhere")
    assert ("`advisorModel`" in fix) != is_saved


def test_an_advisor_named_at_launch_is_not_asked_for(world):
    os.utime(world.write(USER, {}), (NOON, NOON))
    append(world, offer(), *consultation("a"))
    assert "Your last session had Opus 5.5" in world.run("doctor").text
    script = Script("stalled")
    assert "Sonnet 5.5 can ask Opus 5.5" in converse(world, script, "troubleshoot").text


@pytest.mark.parametrize(
    "text",
    [
        "API Error: 400 unexpected `tool_use_id` found in `advisor_tool_result` blocks",
        "Prompt is too long",
    ],
)
def test_a_recorded_failure_has_the_topic_of_its_text(world, text):
    pasted = world.run("troubleshoot", "--json", text).json
    append(world, offer(), *consultation("a"), failure(text))
    recorded = world.run("troubleshoot", "--json").json
    assert recorded["topic"] == pasted["topic"]
    assert world.run("verify", "--json").json["page"] == pasted["topic"]
    assert world.run("verify").out.startswith("!")


def test_an_ignored_request_gets_new_steps_and_an_end(world):
    append(world, offer(), ASKED, *reply("a"))
    script = Script("insist")
    run = converse(world, script, "troubleshoot")
    assert (run.code, len(script.asked)) == (1, 1)
    assert "Call your advisor tool now" in run.text


def test_a_pair_that_was_tried_can_be_kept(world):
    world.write(USER, {})
    script = Script(
        "hard-decisions",
        "advisor",
        "yes",
        "advisor",
        "launch",
        "verify",
        "tell",
        "reviewed",
        "user",
        "yes",
        "no",
    )
    assert converse(world, script, "setup").code == 0
    assert world.read(USER) == PAIR


def test_someone_who_is_set_up_gets_their_status_and_a_menu(world):
    assert "Sonnet 5.6 can ask Opus 5.6" in converse(world, Script("quit")).text
    assert world.run("--json", "--answer", "task=short").json["recommendation"] == "none"


def test_short_work_is_offered_the_cheaper_model(world):
    world.write(USER, {})
    assert "It starts on Opus 5.6" in world.setup(task="short").text
    assert (
        world.setup("--json", task="short", cheaper="yes").json["command"]["text"] == "claude --model sonnet"
    )


@pytest.mark.parametrize(
    ("settings", "lines", "verdict"),
    [
        ({}, [offer(), *reply("a")], "on"),
        (PAIR, reply("a"), "off"),
        (PAIR, [offer(), withdrawal()], "off"),
        (PAIR, [], "on"),
    ],
)
def test_inside_a_session_whose_options_cannot_be_read(world, settings, lines, verdict):
    world.write(USER, settings)
    world.env |= {
        "CLAUDECODE": "1",
        "CLAUDE_CODE_SESSION_ID": "session",
        "CLAUDE_PID": "0",
        "ANTHROPIC_API_KEY": "",
    }
    append(world, *lines)
    append(world, offer(), *consultation("later", at=NOON + 99), session="another")
    result, findings = doctor(world)
    assert (result["verdict"], "not-logged-in" in findings) == (verdict, False)
    assert world.run("verify", "--json").json["verdict"] != "reviewed"


@pytest.mark.parametrize(
    ("event", "answer", "verdict"),
    [("SessionStart", message, "on"), ("Stop", message, "on"), ("Stop", refusing, "off")],
)
def test_inside_a_real_session(real_world, standin, event, answer, verdict):
    real_world.on_path()
    real_world.env |= {"ANTHROPIC_API_KEY": "", "CLAUDE_CODE_OAUTH_TOKEN": "made-up"}
    hook = {"type": "command", "command": "cd /; advisor-setup doctor --json > ~/inside.json; true"}
    real_world.write(USER, {"hooks": {event: [{"hooks": [hook]}]}})
    standin.answer = answer
    real_world.session("--model sonnet --advisor opus")
    result = json.loads((real_world.home / "inside.json").read_text())
    assert (result["verdict"], result["advisor_model"]) == (verdict, "claude-opus-5-6")


@pytest.mark.parametrize(
    ("env", "kind"),
    [
        ({}, "last-session-without"),
        ({"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "session"}, "session-has-none"),
    ],
)
def test_a_stop_by_the_budget_is_named(world, env, kind):
    world.env["ADVISOR_SETUP_CACHE_HOME"] = str(world.root / "cache")
    notes.store(world.machine, "session", notes.Stop(budget=0.4))
    world.env |= env
    if env:
        world.env |= {"ADVISOR_SETUP_BUDGET": "stopped", "CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1"}
    append(world, offer(), *consultation("a"), withdrawal(NOON + 1, model="opus"), *reply("b", at=NOON + 2))
    findings = doctor(world)[1]
    assert [*findings] == [kind]
    assert "budget of $0.40" in findings[kind]["message"]
