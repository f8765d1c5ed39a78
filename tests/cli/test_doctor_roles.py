"""`doctor` on opusplan, one model and its effort, and what it says to someone who has no advisor."""

import re
from pathlib import Path

import pytest

from support.transcripts import append, prompt, reply
from support.world import LOCAL, MANAGED, PAIR, PROJECT, USER, needs_posix

OPUS, SONNET = "claude-opus-5-6", "claude-sonnet-5-6"
OPUSPLAN = {"model": "opusplan"}
HIGH = {"model": "opus", "modelSettings": {"opus": {"effortLevel": "high"}}}


def doctor(world, approach, *line):
    return world.run("doctor", "--json", "--for", approach, *(["--", "claude", *line] if line else []))


def lay(world, files):
    for name, content in files.items():
        world.write(name, content)


@pytest.mark.parametrize(
    ("settings", "opening"),
    [
        ({}, "Opus 5.6 at medium effort."),
        (HIGH, "Opus 5.6 at high effort."),
        (OPUSPLAN, "Sonnet 5.6 at medium effort, with Opus 5.6 in plan mode."),
        (
            {**OPUSPLAN, "env": {"DISABLE_TELEMETRY": "1"}},
            "Sonnet 5.6 at medium effort, with Opus 5.6 in plan",
        ),
        (
            {"model": "haiku", "env": {"CLAUDE_CODE_USE_BEDROCK": "1"}},
            "Haiku 4.5, with Sonnet 5.6 in plan mode.",
        ),
    ],
)
def test_a_working_setup_without_an_advisor_shows_no_cross_but_opens_no_gate(world, settings, opening):
    world.write(USER, settings)
    run = world.run("doctor")
    assert run.text.startswith(f"Claude Code will run {opening}")
    assert "✓" in run.text
    assert "✗" not in run.text
    assert (run.code, world.run("doctor", "--json").json["verdict"]) == (1, "off")
    assert "✗ The advisor is off" in world.run("doctor", "--for", "advisor").text


@pytest.mark.parametrize("settings", [{"advisor": "opus"}, '{"advisorModel": "opus",}'])
def test_an_advisor_that_was_meant_and_is_lost_is_still_a_fault(world, settings):
    world.write(USER, settings)
    assert "✗ The advisor is off" in world.run("doctor").text


@pytest.mark.parametrize(
    ("approach", "files", "cause", "key"),
    [
        ("opusplan", {USER: {"model": "sonnet"}}, "opusplan-not-chosen", "model"),
        ("opusplan", {USER: {"model": "OpusPlan"}}, "opusplan-not-chosen", "model"),
        ("opusplan", {USER: OPUSPLAN, LOCAL: {"model": "sonnet"}}, "choice-overridden", "model"),
        (
            "opusplan",
            {USER: OPUSPLAN, MANAGED: {"deniedModels": ["opus"]}},
            "plan-mode-same-model",
            "deniedModels",
        ),
        (
            "opusplan",
            {USER: {**OPUSPLAN, "env": {"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-opus-4-6"}}},
            "plan-mode-weaker",
            "ANTHROPIC_DEFAULT_OPUS_MODEL",
        ),
        ("model", {USER: HIGH, PROJECT: {"model": "sonnet"}}, "choice-overridden", "model"),
        ("model", {USER: HIGH, PROJECT: {"maxEffortLevel": "low"}}, "choice-overridden", "maxEffortLevel"),
        (
            "model",
            {USER: HIGH, MANAGED: {"lockedEffortLevel": "low"}},
            "choice-overridden",
            "lockedEffortLevel",
        ),
        ("model", {USER: {"model": "opus", "effortLevel": "max"}}, "effort-ignored", "effortLevel"),
        ("model", {USER: {"model": "opus", "effortLevel": "high"}}, "effort-ignored", "effortLevel"),
        ("model", {USER: {"model": "opsu"}}, "model-unknown", "model"),
        (
            "model",
            {USER: {"model": "haiku", "availableModels": ["sonnet"]}},
            "main-model-replaced",
            "availableModels",
        ),
    ],
)
def test_what_defeats_a_choice_is_named_with_its_line(world, approach, files, cause, key):
    lay(world, files)
    run = doctor(world, approach)
    found = run.json["findings"][0]
    assert (run.code, found["id"], found["key"]) == (1, cause, key)
    lines = Path(found["source"]["path"]).read_text().splitlines()
    assert key in lines[found["source"]["line"] - 1]


def test_the_roles_are_in_the_json_with_and_without_for(world):
    world.write(USER, {**OPUSPLAN, "modelSettings": {"sonnet": {"effortLevel": "low"}}})
    for run in doctor(world, "opusplan"), world.run("doctor", "--json"):
        told = [run.json[key] for key in ("main_model", "plan_model", "effort", "agents")]
        assert told == [SONNET, OPUS, "low", []]


def test_a_fix_names_every_place_that_overrides_and_an_option_that_wins(world):
    lay(world, {USER: HIGH, PROJECT: {"model": "haiku"}, LOCAL: {"model": "sonnet"}})
    fix = doctor(world, "model").json["findings"][0]["fix"]
    assert "delete it there too" in fix
    assert "`--model opus`" in fix
    assert doctor(world, "model", "--model", "opus").code == 0


def test_an_option_that_would_lose_is_not_suggested(world):
    world.write(USER, HIGH)
    world.env["CLAUDE_CODE_EFFORT_LEVEL"] = "low"
    fix = doctor(world, "model").json["findings"][0]["fix"]
    assert "unset CLAUDE_CODE_EFFORT_LEVEL" in fix
    assert "--effort" not in fix


def test_a_weaker_advisor_also_names_the_line_of_the_main_model(world):
    lay(world, {USER: PAIR, LOCAL: {"model": "fable"}})
    assert "settings.local.json:2" in world.run("doctor").text.partition("Your setup")[0]


@pytest.mark.parametrize(
    ("options", "approach", "verdict"),
    [
        ("--model sonnet", "opusplan", "unknown"),
        ("--model sonnet", "model", "unknown"),
        ("--model sonnet", "subagent", "on"),
        ("--effort low", "model", "unknown"),
        ("--effort low", "opusplan", "on"),
        ("--effort $LEVEL", "model", "unknown"),
        ("--effort $LEVEL", "opusplan", "on"),
        ("--disallowedTools Agent", "subagent", "unknown"),
        ("--disallowedTools Agent", "model", "on"),
        ("--advisor haiku", "opusplan", "on"),
        ("--verbose", "subagent", "on"),
    ],
)
def test_an_alias_leaves_a_doubt_only_where_it_could_change_the_answer(world, options, approach, verdict):
    world.write(USER, {**OPUSPLAN, "modelSettings": {"sonnet": {"effortLevel": "high"}}})
    world.write("home/.claude/agents/a.md", "---\nname: a\ndescription: d\nmodel: opus\n---\n")
    world.write("home/.bashrc", f"alias claude='claude {options}'\n")
    world.env["SHELL"] = "/bin/bash"
    assert doctor(world, approach).json["verdict"] == verdict


@pytest.mark.parametrize(
    ("script", "approach", "verdict"),
    [
        ('exec /opt/claude --effort low "$@"', "model", "off"),
        ('exec /opt/claude "$@" --disallowedTools Bash Agent', "subagent", "off"),
        (
            '[ -t 0 ] && export CLAUDE_CODE_SUBAGENT_MODEL_FORCE=1\nexec /opt/claude "$@"',
            "subagent",
            "unknown",
        ),
        ('[ -t 0 ] && export CLAUDE_CODE_SUBAGENT_MODEL_FORCE=1\nexec /opt/claude "$@"', "model", "on"),
    ],
)
def test_a_wrapper_script_is_read_for_effort_and_agents(world, script, approach, verdict):
    world.write(USER, HIGH)
    world.write("home/.claude/agents/a.md", "---\nname: a\ndescription: d\nmodel: haiku\n---\n")
    needs_posix()
    (world.root / "real").mkdir()
    real = (world.root / "bin/claude").rename(world.root / "real/claude")
    world.wrapper(script.replace("/opt/claude", str(real)))
    assert world.run("doctor", "--static", "--json", "--for", approach).json["verdict"] == verdict


def test_pinning_opus_to_a_stronger_planner_is_no_fault(world):
    world.write(USER, {**OPUSPLAN, "env": {"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-fable-5-2"}})
    result = doctor(world, "opusplan").json
    assert (result["verdict"], result["plan_model"], result["findings"]) == ("on", "claude-fable-5-2", [])


@pytest.mark.parametrize(
    ("model", "effort", "verdict"), [(OPUS, "high", "on"), (SONNET, "low", "off"), (SONNET, "medium", "off")]
)
def test_in_the_sandbox_the_transcript_gives_the_model_and_the_effort(world, model, effort, verdict):
    lay(world, {USER: HIGH, PROJECT: {"model": "sonnet"}})
    session = "11111111-2222-3333-4444-555555555555"
    append(
        world, prompt(), *[{**line, "effort": effort} for line in reply("a", model=model)], session=session
    )
    world.env |= {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": session, "SANDBOX_RUNTIME": "1"}
    result = doctor(world, "model").json
    assert (result["main_model"], result["effort"], result["verdict"]) == (model, effort, verdict)
    assert world.run("doctor").text.startswith("This session runs")


def test_claude_code_is_asked_for_plan_mode_without_a_request(real_world, standin):
    real_world.write(USER, OPUSPLAN)
    result = doctor(real_world, "opusplan").json
    assert (result["basis"], result["verdict"], result["plan_model"]) == ("client", "on", OPUS)
    assert [request.path for request in standin.requests if "/v1/" in request.path] == []


def test_claude_code_is_believed_over_the_settings(real_world, client_binary):
    real_world.write(USER, OPUSPLAN)
    real_world.write("home/.team-env", "export ANTHROPIC_MODEL=sonnet\n")
    real_world.wrapper(f'. ~/.team-env\nexec {client_binary} "$@"')
    result = doctor(real_world, "opusplan").json
    assert (result["verdict"], result["plan_model"]) == ("off", SONNET)


@pytest.mark.parametrize(("model", "causes"), [("claude-opus-9", ["model-unknown"]), ("team-smart", [])])
def test_a_gateway_may_have_its_own_names_but_not_its_own_claude_versions(world, model, causes):
    world.write(USER, {"model": model, "env": {"ANTHROPIC_BASE_URL": "https://gw.example"}})
    assert [found["id"] for found in doctor(world, "model").json["findings"]] == causes


def test_a_saved_max_is_named_in_every_file(world):
    lay(world, {name: {"effortLevel": "max"} for name in (USER, PROJECT, LOCAL)})
    scopes = [found["source"]["scope"] for found in doctor(world, "model").json["findings"]]
    assert scopes == ["user", "project", "local"]


def test_an_alias_that_would_give_another_family_is_noted_before_it_is_used(world):
    variables = {
        "ANTHROPIC_BASE_URL": "https://gw.example",
        "ANTHROPIC_DEFAULT_SONNET_MODEL": "claude-opus-4.6",
    }
    world.write(USER, {"model": "opus", "env": variables})
    (found,) = doctor(world, "model").json["findings"]
    assert (found["id"], found["severity"]) == ("alias-pinned", "note")
    assert doctor(world, "model", "--model", "sonnet").code == 1


def test_a_fix_names_the_other_setting_that_must_go_with_it(world):
    pins = dict.fromkeys(
        ["ANTHROPIC_DEFAULT_OPUS_MODEL", "ANTHROPIC_DEFAULT_SONNET_MODEL"], "claude-opus-4-8"
    )
    world.write(USER, {**OPUSPLAN, "env": pins})
    text = world.run("doctor", "--for", "opusplan").text
    assert re.search(r"Also ANTHROPIC_DEFAULT_OPUS_MODEL \(~.\.claude.settings\.json:\d+\)", text)
    assert "remove `ANTHROPIC_DEFAULT_OPUS_MODEL` as well" in text
    assert "also set in the other places" not in text


def test_a_fix_does_not_say_to_unset_an_option(world):
    world.write(USER, OPUSPLAN)
    world.env["ANTHROPIC_MODEL"] = "haiku"
    (found,) = doctor(world, "opusplan", "--model", "sonnet").json["findings"]
    assert (found["key"], found["fix"]) == (
        "--model",
        "Take it out of your command. That is not enough by itself: remove `ANTHROPIC_MODEL` as well.",
    )


@pytest.mark.parametrize("model", ["haiku", "opusplan"])
def test_a_main_agents_model_stays_in_plan_mode(real_world, standin, model):
    real_world.write(USER, {"agent": "boss"})
    real_world.write(
        "home/.claude/agents/boss.md", f"---\nname: boss\ndescription: d\nmodel: {model}\n---\nGo."
    )
    result = doctor(real_world, "opusplan").json
    real_world.session("--permission-mode plan")
    sent = standin.messages[0].body["model"]
    assert (result["verdict"], result["main_model"], result["plan_model"]) == ("off", sent, sent)


@pytest.mark.parametrize(
    ("saved", "env", "main"),
    [
        ("opusplan", {}, SONNET),
        ("sonnet", {}, "claude-opus-4-8"),
        ("sonnet", {"CLAUDE_CODE_USE_VERTEX": "1"}, SONNET),
    ],
)
def test_what_a_session_on_an_older_opus_continues_on(world, saved, env, main):
    world.write(USER, {"model": saved})
    world.env |= env
    append(world, prompt(), *reply("a", model="claude-opus-4-8"))
    assert doctor(world, "model", "-c").json["main_model"] == main


def test_an_effort_saved_beside_a_model_that_has_none_is_a_fault(world):
    world.write(USER, {"model": "claude-haiku-4-5", "effortLevel": "high"})
    assert doctor(world, "model").code == 1
    world.write(USER, {"model": "claude-opus-4-8", "effortLevel": "high"})
    assert doctor(world, "model", "--model", "claude-haiku-4-5").code == 0


@pytest.mark.parametrize(("level", "verdict"), [("low", "off"), ("high", "on")])
def test_a_level_saved_for_an_alias_does_not_follow_it_to_an_older_model(real_world, standin, level, verdict):
    saved = {"modelSettings": {"opus": {"effortLevel": level}}, "availableModels": ["claude-opus-4-6"]}
    real_world.write(USER, {"model": "opus", **saved})
    result = doctor(real_world, "model").json
    real_world.session("")
    assert (result["verdict"], result["effort"]) == (
        verdict,
        standin.messages[0].body["output_config"]["effort"],
    )


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ({"env": {"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-opus-4-6"}}, "but not its newest one"),
        (
            {"advisorModel": "opus", "availableModels": ["sonnet"]},
            "only because it is your account's default",
        ),
    ],
)
def test_the_screen_does_not_contradict_itself(world, more, words):
    world.write(USER, {"model": "opus", **more})
    assert words in world.run("doctor").text


def next_command(run):
    return re.search(r"advisor-setup (troubleshoot[^`]*)` can make the change", run.text)[1].split()


def test_the_commands_that_it_names_are_about_the_same_approach(world):
    """With an advisor, a bare `troubleshoot` or `verify` would be about that."""
    world.write(USER, {"model": "opus", "effortLevel": "low", "advisorModel": "fable"})
    world.run(*next_command(world.run("doctor", "--for", "model")), "--yes")
    after = world.run("doctor", "--for", "model")
    assert after.code == 0
    assert "advisor-setup verify --for model" in after.text


def test_a_script_is_told_why_yes_did_not_make_the_fix(world):
    settings = world.write(USER, {**OPUSPLAN, "env": {"ANTHROPIC_DEFAULT_OPUS_MODEL": SONNET}})
    before = settings.read_bytes()
    run = world.run(*next_command(world.run("doctor", "--for", "opusplan")), "--yes")
    assert (run.code, settings.read_bytes()) == (1, before)
    assert "`--yes` does not change `ANTHROPIC_DEFAULT_OPUS_MODEL`" in run.text
