"""A main model that no setting names: a reopened session's, an agent's or a plugin's."""

import json
import os

import pytest

from support.transcripts import NOON, append, offer, project_folder, reply
from support.world import MANAGED, PAIR, USER

FABLE = "claude-fable-5-2"
SONNET = "claude-sonnet-5-6"
HAIKU = "claude-haiku-5-5"
SESSION = "11111111-1111-4111-8111-111111111111"
SKILL = "home/.claude/skills/squad"


@pytest.fixture(autouse=True)
def _set_up(world):
    os.utime(world.write(USER, PAIR), (NOON, NOON))


def doctor(world, *line):
    return world.run("doctor", "--json", *(["--", "claude", *line] if line else [])).json


def outcome(world, *line):
    result = doctor(world, *line)
    return result["verdict"], result["main_model"]


def session_on(world, model, name=SESSION, entrypoint="cli", at=NOON + 1, **fields):
    lines = [{**line, "entrypoint": entrypoint, **fields} for line in reply(name, model=model)]
    os.utime(append(world, *lines, session=name), (at, at))


def agent_file(model):
    return f"---\nname: boss\ndescription: Leads.\nmodel: {model}\n---\nLead the work.\n"


def plugin(world, folder, model="fable", agent="boss"):
    world.write(f"{folder}/.claude-plugin/plugin.json", {"name": folder.rpartition("/")[2]})
    world.write(f"{folder}/agents/boss.md", agent_file(model))
    return world.write(f"{folder}/settings.json", {"agent": agent} if agent else {})


def install(world, model="fable", *, enabled=True):
    folder = plugin(world, "home/.claude/plugins/cache/shop/squad", model).parent
    copies = [{"scope": "user", "installPath": str(folder)}]
    world.write("home/.claude/plugins/installed_plugins.json", {"plugins": {"squad@shop": copies}})
    world.write(USER, {**PAIR, "enabledPlugins": {"squad@shop": enabled}})


@pytest.mark.parametrize("line", [["-c"], ["--continue"], ["-pc"], ["--resume", SESSION], ["-r", SESSION]])
def test_a_reopened_session_goes_back_to_its_model(world, line):
    session_on(world, FABLE)
    result = doctor(world, *line)
    (found,) = result["findings"]
    assert (result["verdict"], result["main_model"], found["id"]) == (
        "off",
        FABLE,
        "advisor-weaker-than-main",
    )
    assert "--model sonnet" in found["fix"]
    assert outcome(world, *line, "--model", "sonnet") == ("on", SONNET)


@pytest.mark.parametrize(
    ("settings", "last", "main"),
    [
        ({"model": "fable"}, SONNET, SONNET),
        ({"env": {"ANTHROPIC_MODEL": "haiku"}}, FABLE, HAIKU),
        ({"env": {"ANTHROPIC_DEFAULT_HAIKU_MODEL": "claude-haiku-4-5"}}, FABLE, SONNET),
        ({"availableModels": ["sonnet", "opus"]}, FABLE, SONNET),
        ({"model": "opusplan"}, "claude-opus-5-6", SONNET),
        ({}, "claude-sonnet-4-5", SONNET),
    ],
)
def test_what_a_continued_session_runs_on(world, settings, last, main):
    world.write(USER, {**PAIR, **settings})
    session_on(world, last)
    assert outcome(world, "-c") == ("on", main)


def test_a_terminal_does_not_continue_a_scripts_session(world):
    session_on(world, HAIKU, "mine")
    session_on(world, FABLE, "script", "sdk-cli", at=NOON + 9)
    assert outcome(world, "-c") == ("on", HAIKU)
    assert outcome(world, "-c", "-p") == ("off", FABLE)


def test_a_session_of_the_folder_above_is_not_continued(world):
    world.write("project/.git/HEAD", "")
    session_on(world, FABLE)
    world.cwd = world.write("project/api/README", "").parent
    assert not project_folder(world).exists()
    assert outcome(world, "-c") == ("on", SONNET)


@pytest.mark.parametrize("line", [["--resume"], ["--resume", "login bug"], ["--resume", SESSION[:8]]])
def test_a_session_that_is_yet_to_be_picked_is_a_doubt(world, line):
    session_on(world, FABLE)
    assert doctor(world, *line)["verdict"] == "unknown"
    assert doctor(world, "--model", "sonnet", *line)["verdict"] == "on"
    world.env["CLAUDE_CODE_DISABLE_ADVISOR_TOOL"] = "1"
    assert doctor(world, *line)["verdict"] == "off"


@pytest.mark.parametrize(
    ("model", "fields", "severity", "words"),
    [
        (FABLE, {}, "warning", "it ran on Fable 5.2"),
        (SONNET, {}, "warning", "does not say why"),
        (SONNET, {"at": NOON - 9}, "note", "settings have changed"),
    ],
)
def test_a_last_session_without_the_advisor_is_explained(world, model, fields, severity, words):
    session_on(world, model, version="2.1.358", **fields)
    result = doctor(world)
    (found,) = result["findings"]
    assert (result["verdict"], found["id"], found["severity"]) == ("on", "last-session-without", severity)
    assert words in found["message"]


def test_a_last_session_on_a_client_without_the_opt_in_is_explained(world):
    os.utime(world.write(USER, {**PAIR, "env": {"CLAUDE_CODE_ENABLE_DEPRECATED_ADVISOR": "1"}}), (NOON, NOON))
    world.state(flag=False)
    session_on(world, "claude-sonnet-5-5", version="2.1.352")
    (found,) = doctor(world)["findings"]
    assert "it ran on Claude Code 2.1.352" in found["message"]


def test_a_last_session_with_the_advisor_needs_no_explanation(world):
    append(world, offer(), *reply("a"))
    assert doctor(world)["findings"] == []


def test_a_plugins_agent_sets_the_main_model(world):
    path = plugin(world, SKILL)
    result = doctor(world)
    (found,) = result["findings"]
    assert (result["verdict"], found["source"]["path"], found["source"]["line"]) == ("off", str(path), 2)
    assert "`squad`" in found["message"]
    assert "--model sonnet" in found["fix"]


@pytest.mark.parametrize("line", [["--model", "sonnet"], ["--bare"], ["--safe-mode"], ["--agent", "Plan"]])
def test_options_that_win_over_a_plugin(world, line):
    plugin(world, SKILL)
    assert outcome(world, *line) == ("on", SONNET)


def test_a_plugin_counts_only_while_it_is_enabled(world):
    install(world)
    assert outcome(world) == ("off", FABLE)
    install(world, enabled=False)
    assert outcome(world) == ("on", SONNET)
    plugin(world, SKILL)
    world.write(USER, {**PAIR, "enabledPlugins": {"squad@skills-dir": False}})
    assert outcome(world) == ("on", SONNET)


def test_a_local_marketplace_is_read_in_place(world):
    install(world)
    market = plugin(world, "home/shop/squad", "haiku").parents[1]
    world.write(
        "home/shop/.claude-plugin/marketplace.json", {"plugins": [{"name": "squad", "source": "./squad"}]}
    )
    known = {"shop": {"source": {"source": "directory"}, "installLocation": str(market)}}
    world.write("home/.claude/plugins/known_marketplaces.json", known)
    assert outcome(world) == ("on", HAIKU)


def test_plugins_named_for_one_launch(world):
    folder = plugin(world, "project/tools/squad").parent
    assert outcome(world) == ("on", SONNET)
    assert outcome(world, "--plugin-dir", "tools/squad") == ("off", FABLE)
    assert outcome(world, "--plugin-dir", "tools") == ("off", FABLE)
    world.env["CLAUDE_CODE_PLUGIN_DIRS"] = str(folder)
    assert outcome(world) == ("off", FABLE)
    install(world, "haiku")
    assert outcome(world) == ("off", FABLE)  # It has the same name as the installed one, and replaces it.
    plugin(world, "home/.claude/skills/other", "haiku")
    assert outcome(world) == ("on", HAIKU)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("settings.json", '\ufeff{"agent": "boss"}'),
        (".claude-plugin/plugin.json", "{,"),
        (".claude-plugin/plugin.json", {"name": "squad", "defaultEnabled": False}),
    ],
)
def test_a_plugin_that_the_client_passes_over(world, name, content):
    plugin(world, SKILL)
    world.write(f"{SKILL}/{name}", content)
    assert outcome(world) == ("on", SONNET)


def test_a_plugin_that_policy_may_block_is_a_doubt(world):
    plugin(world, SKILL)
    world.write(MANAGED, {"strictKnownMarketplaces": []})
    assert doctor(world)["verdict"] == "unknown"


def test_a_manifest_can_name_the_agent(world):
    plugin(world, SKILL, agent=None)
    assert outcome(world) == ("on", SONNET)
    assert outcome(world, "--agent", "squad:boss") == ("off", FABLE)
    world.write(f"{SKILL}/.claude-plugin/plugin.json", {"name": "squad", "settings": {"agent": "boss"}})
    assert outcome(world) == ("off", FABLE)


def test_a_plugin_that_cannot_be_read_is_a_doubt(world):
    world.write("project/squad.zip", "")
    assert doctor(world, "--plugin-dir", "squad.zip")["verdict"] == "unknown"
    assert doctor(world, "--plugin-url", "https://example.com/squad.zip")["verdict"] == "unknown"
    plugin(world, SKILL, agent="kept-elsewhere")
    assert doctor(world)["verdict"] == "unknown"


@pytest.mark.parametrize(
    "content", ["[", "[]", {"plugins": 5}, {"plugins": {"a@b": [{"installPath": "\0"}]}}]
)
def test_a_damaged_list_of_plugins_is_passed_over(world, content):
    world.write(USER, {**PAIR, "enabledPlugins": {"a@b": True}})
    world.write("home/.claude/plugins/installed_plugins.json", content)
    world.write("home/.claude/plugins/known_marketplaces.json", content)
    assert outcome(world) == ("on", SONNET)


def test_an_agent_setting_is_never_repaired_with_a_models_name(world):
    world.write("home/.claude/agents/boss.md", agent_file("fable"))
    world.write(USER, {**PAIR, "agent": "boss"})
    assert outcome(world) == ("off", FABLE)
    assert outcome(world, "--safe-mode") == ("on", SONNET)
    world.run("troubleshoot", "--yes")
    assert world.read(USER)["agent"] == "boss"


def test_a_managed_model_does_not_hold_a_continued_session(world):
    world.write(MANAGED, {"model": "sonnet"})
    session_on(world, FABLE)
    assert outcome(world, "-c") == ("off", FABLE)


def subscribe(world, plan):
    del world.env["ANTHROPIC_API_KEY"]
    login = {"accessToken": "sk-ant-oat01-made-up", "scopes": ["user:inference"], "subscriptionType": plan}
    world.write("home/.claude/.credentials.json", {"claudeAiOauth": login})


SONNET_PIN = {"ANTHROPIC_DEFAULT_SONNET_MODEL": "corp-main"}


@pytest.mark.parametrize(
    ("version", "settings", "verdict"),
    [
        ("2.1.358", {"advisorModel": "opus"}, "on"),
        ("2.1.358", {"advisorModel": "sonnet"}, "off"),
        ("2.1.358", {"advisorModel": "opus", "env": SONNET_PIN}, "unknown"),
        ("2.1.358", {"advisorModel": "opus", "env": SONNET_PIN, "model": "opus"}, "on"),
        ("2.1.358", {"advisorModel": "opus", "env": {"ANTHROPIC_DEFAULT_SONNET_MODEL": SONNET}}, "on"),
        ("2.1.278", {"advisorModel": "sonnet"}, "unknown"),
        ("2.1.278", {"advisorModel": "opus"}, "on"),
    ],
)
def test_a_default_model_that_depends_on_the_subscription_is_a_doubt(world, version, settings, verdict):
    subscribe(world, "pro")
    world.fake_client(version)
    world.write(USER, settings)
    assert doctor(world)["verdict"] == verdict


@pytest.mark.parametrize(("plan", "verdict"), [("pro", "off"), ("max", "on")])
def test_the_real_client_settles_the_default_of_a_subscription(real_world, standin, plan, verdict):
    subscribe(real_world, plan)
    real_world.write(USER, {"advisorModel": "opus", "env": SONNET_PIN})
    assert doctor(real_world)["verdict"] == verdict
    real_world.session()
    assert bool(standin.messages[0].live_advisor) == (verdict == "on")


@pytest.mark.parametrize("options", ["-c", "--plugin-dir squad", "-c --model haiku"])
def test_the_real_client_agrees(real_world, standin, options):
    real_world.state(trusted=True)
    plugin(real_world, "project/squad")
    real_world.session("--model fable")
    result = doctor(real_world, "-p", *options.split())
    standin.requests.clear()
    real_world.session(options)
    request = next(request for request in standin.requests if request.is_message)
    is_on = bool(request.live_advisor) and "tool_removal" not in json.dumps(request.body["messages"])
    assert (result["basis"], result["main_model"]) == ("client", request.body["model"])
    assert result["verdict"] == ("on" if is_on else "off")


@pytest.mark.parametrize(
    ("options", "effort"),
    [
        ("", "xhigh"),
        ("--model sonnet", "medium"),
        ("--model claude-sonnet-4-6 --effort xhigh", "high"),
        ("--model claude-haiku-4-5", None),
    ],
)
def test_the_effort_is_the_one_that_the_real_client_sends(real_world, standin, options, effort):
    real_world.write(USER, {"model": "opus", "modelSettings": {"claude-opus-5-6": {"effortLevel": "xhigh"}}})
    told = doctor(real_world, *options.split())["effort"]
    real_world.session(options)
    assert told == standin.messages[0].body.get("output_config", {}).get("effort") == effort


def test_a_continued_session_gets_its_agent_back_even_under_a_pin(real_world):
    real_world.env["ANTHROPIC_DEFAULT_HAIKU_MODEL"] = "claude-haiku-5-5"
    real_world.write(
        "home/.claude/agents/boss.md", "---\nname: boss\ndescription: d\nmodel: fable\n---\nWork."
    )
    real_world.session("--agent boss")
    result = doctor(real_world, "-p", "-c")
    started = json.loads(real_world.session("-c").splitlines()[0])
    assert (result["verdict"], result["main_model"]) == ("off", started["model"])


@pytest.mark.parametrize(
    ("last", "more", "main"),
    [
        ("opus", {}, "claude-opus-5-6"),
        ("opus", {"enforceAvailableModels": True}, SONNET),
        ("opus", {"env": {"ANTHROPIC_DEFAULT_MODEL": "sonnet"}}, SONNET),
        ("claude-opus-4-8", {}, SONNET),
    ],
)
def test_a_list_lets_a_continued_session_keep_the_default_model(real_world, standin, last, more, main):
    real_world.session(f"--model {last}")
    real_world.write(USER, {"model": "sonnet", "availableModels": ["sonnet"], **more})
    told = doctor(real_world, "-p", "-c")["main_model"]
    real_world.session("-c")
    assert told == standin.messages[-1].body["model"] == main
