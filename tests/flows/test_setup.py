import json
import shutil
import subprocess

import pytest

from advisor_setup.ui.prompts import BACK
from support.scripted import Script, converse
from support.world import KEY, LOCAL, MANAGED, PROJECT, USER

OPT_IN = "CLAUDE_CODE_ENABLE_DEPRECATED_ADVISOR"


def ids(run):
    return [finding["id"] for finding in run.json["findings"]]


@pytest.mark.parametrize(
    ("task", "recommendation", "command"),
    [
        ("short", "none", "claude"),
        ("hard-decisions", "advisor", "claude --model sonnet --advisor opus"),
        ("plan-first", "opusplan", "claude --model opusplan"),
        ("all-hard", "model", "claude --model opus"),
    ],
)
def test_each_task_has_its_recommendation(world, task, recommendation, command):
    run = world.setup("--json", task=task)
    assert (run.code, run.json["recommendation"], run.json["command"]["text"]) == (0, recommendation, command)
    assert (run.json["settings"], run.json["findings"]) == (None, [])


@pytest.mark.parametrize(
    ("job", "name", "model", "more_tools"),
    [("review", "reviewer", "opus", ["Bash"]), ("search", "scout", "haiku", [])],
)
def test_a_side_job_gets_an_agent_that_cannot_edit(world, job, name, model, more_tools):
    argv = world.setup("--json", task="side-job", job=job).json["command"]["argv"]
    agent = json.loads(argv[2])[name]
    assert (argv[1], agent["model"], agent["tools"]) == (
        "--agents",
        model,
        ["Read", "Grep", "Glob", *more_tools],
    )


def test_old_powershell_is_warned_of_agents_json(world):
    assert "PowerShell 7.3" in world.setup("--shell", "powershell", task="side-job").text


@pytest.mark.parametrize(
    ("version", "files", "env", "answers", "models"),
    [
        ("2.1.358", {}, {}, {"pair": "pinned"}, "claude-sonnet-5-6 claude-opus-5-6"),
        ("2.1.284", {}, {}, {"pair": "pinned"}, "claude-sonnet-5-5 claude-opus-5-5"),
        ("2.1.358", {}, {}, {"pair": "opus-fable"}, "opus fable"),
        ("2.1.358", {}, {"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-opus-4-8"}, {}, "sonnet claude-opus-5-6"),
        (
            "2.1.358",
            {},
            {"ANTHROPIC_DEFAULT_SONNET_MODEL": "claude-sonnet-4-5"},
            {},
            "claude-sonnet-5-6 opus",
        ),
        (
            "2.1.358",
            {MANAGED: {"availableModels": ["sonnet-5-5", "opus-5-5"]}},
            {},
            {},
            "claude-sonnet-5-5 claude-opus-5-5",
        ),
        ("2.1.358", {MANAGED: {"deniedModels": ["claude-opus-5-6"]}}, {}, {}, "sonnet claude-opus-5-5"),
        ("2.1.358", {MANAGED: {"advisorModel": "fable"}}, {}, {}, "sonnet fable"),
        (
            "2.1.358",
            {},
            {},
            {"pair": "other", "main_model": "claude-opus-4-8", "advisor_model": "claude-sonnet-5-5"},
            "claude-opus-4-8 claude-sonnet-5-5",
        ),
    ],
)
def test_the_pair_works_on_this_machine(world, version, files, env, answers, models):
    world.fake_client(version)
    world.env |= env
    for name, content in files.items():
        world.write(name, content)
    assert world.setup("--json", **answers).json["command"]["argv"][2::2] == models.split()


@pytest.mark.parametrize("names", [("opus-4-8", "sonnet-5-5"), ("sonnet-5-5", "opus-4-8")])
def test_a_pair_that_an_old_client_or_the_api_refuses_is_not_on_offer(world, names):
    world.fake_client("2.1.286")
    run = world.setup(pair="other", main_model=f"claude-{names[0]}", advisor_model=f"claude-{names[1]}")
    assert run.code == 2
    assert "claude-opus-5-5" in run.err


@pytest.mark.parametrize(
    ("files", "env", "answers", "recommendation", "cause"),
    [
        ({}, {}, {"billing": "cloud"}, "opusplan", None),
        ({}, {}, {"billing": "cloud", "provider": "anthropic-aws"}, "advisor", None),
        ({}, {"CLAUDE_CODE_USE_VERTEX": "1"}, {"billing": "api"}, "opusplan", "third-party-provider"),
        (
            {MANAGED: {"env": {"DISABLE_TELEMETRY": "1"}}},
            {},
            {"opt_in": "yes"},
            "opusplan",
            "feature-flags-disabled",
        ),
        ({MANAGED: {"advisorModel": ""}}, {}, {}, "opusplan", "advisor-cleared"),
        ({MANAGED: {"availableModels": ["sonnet"]}}, {}, {}, "model", "advisor-not-allowed"),
        ({USER: {"availableModels": ["opus"]}}, {}, {}, "model", "main-model-replaced"),
        ({MANAGED: {"availableModels": []}}, {}, {}, "none", None),
    ],
)
def test_where_the_advisor_cannot_work(world, files, env, answers, recommendation, cause):
    world.env |= env
    for name, content in files.items():
        world.write(name, content)
    run = world.setup("--json", "--yes", **answers)
    assert (run.code, run.json["recommendation"]) == (0, recommendation)
    assert ids(run) == ([cause] if cause else [])
    assert "written" not in run.json


def test_a_client_from_before_the_advisor(world):
    world.fake_client("2.1.50")
    run = world.setup("--json")
    assert (run.json["recommendation"], ids(run)[0]) == ("opusplan", "client-too-old")


def test_a_retired_advisor_needs_an_explicit_opt_in(world):
    world.state(flag=False)
    assert world.setup("--json", "--yes").json["recommendation"] == "model"
    assert not (world.root / USER).exists()
    run = world.setup("--json", "--yes", opt_in="yes", scope="local")
    assert (run.code, run.json["recommendation"]) == (0, "advisor")
    assert world.read(USER) == {"env": {OPT_IN: "1"}}
    assert world.read(LOCAL) == {"model": "sonnet", "advisorModel": "opus"}


def test_a_command_that_would_not_work_is_withheld(world):
    world.write(USER, {"env": {"DO_NOT_TRACK": "1"}})
    run = world.setup("--json", "--yes")
    assert (run.code, run.json["command"], ids(run)) == (1, None, ["feature-flags-disabled"])
    assert "--advisor" not in world.setup().text


def test_the_users_own_blocker_can_be_fixed_on_the_way(world):
    world.write(USER, {"env": {"CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1"}})
    script = Script("hard-decisions", "advisor", "yes", "advisor", "launch", "fix", "yes", "done")
    assert "claude --model sonnet --advisor opus\n" in converse(world, script, "setup").out
    assert world.read(USER) == {"env": {}}


@pytest.mark.parametrize(("scope", "name"), [("user", USER), ("project", PROJECT), ("local", LOCAL)])
def test_saving_needs_a_yes_and_sets_both_models(world, scope, name):
    values = {"model": "sonnet", "advisorModel": "opus"}
    run = world.setup("--json", scope=scope)
    assert (run.code, run.json["settings"]["path"], run.json["settings"]["values"]) == (
        0,
        str(world.root / name),
        values,
    )
    assert not (world.root / name).exists()
    assert world.setup("--yes", scope=scope).code == 0
    assert world.read(name) == values


def test_a_stronger_scope_that_would_win_is_reported(world):
    world.write(PROJECT, {"model": "haiku"})
    finding = world.setup("--json", scope="user").json["findings"][0]
    assert (finding["id"], finding["source"]["scope"], finding["source"]["line"]) == (
        "choice-overridden",
        "project",
        2,
    )


def test_a_projects_pin_cannot_add_a_line_to_what_is_pasted(world):
    world.write(PROJECT, {"env": {"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-opus-5-5\n!touch x"}})
    typed = world.setup("--json", scope="running", pair="pinned").json["command"]["text"]
    assert typed == "/model claude-sonnet-5-6\n/advisor claude-opus-5-5"


def test_a_running_session_gets_slash_commands(world):
    assert world.setup("--json", scope="running").json["command"] == {
        "argv": None,
        "text": "/model sonnet\n/advisor opus",
    }


def test_a_saved_advisor_is_disclosed_and_turned_off_only_on_request(world):
    world.write(USER, {"advisorModel": "opus"})
    assert ids(world.setup("--json", "--yes", task="short")) == ["saved-advisor-stays-on"]
    assert world.read(USER) == {"advisorModel": "opus"}
    assert ids(world.setup("--json", "--yes", task="all-hard", scope="user", old_advisor="off")) == []
    assert world.read(USER) == {"model": "opus"}


def test_cost_follows_billing(world):
    assert "$0.24" in world.setup(billing="api").text
    on_plan = world.setup(billing="subscription").text
    assert "plan's limits" in on_plan
    assert "$" not in on_plan
    world.env |= {"ANTHROPIC_API_KEY": "", "CLAUDE_CODE_OAUTH_TOKEN": KEY}
    assert "$" not in world.setup(billing="unknown").text


def test_fable_needs_consent_on_a_plan(world):
    world.env = {**world.env, "ANTHROPIC_API_KEY": "", "CLAUDE_CODE_OAUTH_TOKEN": KEY}
    assert ids(world.setup("--json", pair="sonnet-fable")) == ["fable-consent"]


def test_with_no_client_it_carries_on(world):
    world.remove_client()
    run = world.setup()
    assert run.code == 0
    assert "claude --model sonnet --advisor opus" in run.text


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["--no-input"], "--answer task=VALUE`, with one of: hard-decisions, short"),
        ([], "no terminal"),
        (["--answer", "task=long"], "Use one of: hard-decisions, short"),
        (["--answer", "tsak=short"], "task"),
        (["--answer", "task"], "KEY=VALUE"),
        (
            ["--answer=task=hard-decisions", "--answer=scope=user", "--answer=next=x", "--yes"],
            "`x` is not an answer",
        ),
    ],
)
def test_a_missing_or_unknown_answer_changes_nothing(world, args, said):
    run = world.run(*args)
    assert run.code == 2
    assert said in run.text
    assert not (world.root / USER).exists()


def test_back_asks_again_with_the_last_answer_and_stops_at_a_write(world):
    script = Script(
        "hard-decisions", "save", BACK, BACK, "plan-first", "opusplan", "user", BACK, "local", "yes", "done"
    )
    converse(world, script, "setup")
    assert [default for _, _, default in script.asked[3:5]] == ["save", "hard-decisions"]
    assert BACK not in script.asked[0][1] + script.asked[-1][1]
    assert (world.read(LOCAL), (world.root / USER).exists()) == ({"model": "opusplan"}, False)


def test_an_unattended_run_stops_at_a_node_met_twice(world):
    run = world.setup("--json", next="verify", how="copy")
    assert (run.code, run.json["ending"]) == (1, "stopped")


def test_launching_runs_the_command_that_was_shown(world):
    world.fake_client(script=f'[ "$1" = -p ] || echo "$@" > {world.root}/launched')
    script = Script("hard-decisions", "advisor", "yes", "other", "haiku-opus", "launch", "launch")
    converse(world, script, "setup")
    assert (world.root / "launched").read_text() == "--model haiku --advisor opus\n"


def test_written_lists_every_file_of_the_run(world):
    world.write(USER, {"advisorModel": "opus"})
    run = world.setup("--json", "--yes", task="all-hard", scope="project", old_advisor="off")
    assert run.json["written"] == [str(world.root / USER), str(world.root / PROJECT)]


@pytest.mark.parametrize("name", [USER, MANAGED])
def test_a_gateways_own_names_are_never_replaced(world, name):
    pins = {f"ANTHROPIC_DEFAULT_{alias}_MODEL": f"glm-{alias}" for alias in ("OPUS", "SONNET")}
    world.write(name, {"env": {"ANTHROPIC_BASE_URL": "https://gw.example", **pins}})
    run = world.setup("--json", "--yes", scope="user")
    assert (run.json["recommendation"], "modelOverrides" in run.json["reason"]) == ("subagent", True)
    assert run.json["written"] == [str(world.home / ".claude/agents/reviewer.md")]


def test_under_model_overrides_only_the_aliases_that_they_rename_are_offered(world):
    names = {"claude-sonnet-5-6": "corp-sonnet", "claude-opus-5-6": "corp-opus"}
    world.write(USER, {"modelOverrides": names, "env": {"ANTHROPIC_BASE_URL": "https://gw.example"}})
    assert world.setup("--json").json["command"]["text"] == "claude --model sonnet --advisor opus"
    assert "Use one of: sonnet-opus." in world.setup(pair="pinned").text


@pytest.mark.parametrize("more", [{}, {"pair": "sonnet-opus"}, {"task": "all-hard"}])
def test_named_models_are_used_or_refused(world, more):
    models = {"main_model": "Claude-Haiku-4-5", "advisor_model": "claude-opus-5-5"}
    run = world.setup("--json", "--yes", scope="user", **models, **more)
    if more:
        assert (run.json["error"]["id"], (world.root / USER).exists()) == ("unused-answer", False)
    else:
        assert world.read(USER) == {"model": "claude-haiku-4-5", "advisorModel": "claude-opus-5-5"}


@pytest.mark.parametrize("before", [{"model": "opus"}, {}])
def test_off_gives_back_the_main_model_that_our_saves_replaced(world, before):
    world.write(USER, before)
    for pair in "sonnet-opus", "haiku-opus":
        world.setup("--yes", scope="user", pair=pair)
    world.run("off", "--yes")
    assert world.read(USER) == before


def test_off_keeps_a_main_model_that_the_user_chose_since(world):
    world.setup("--yes", scope="user")
    world.write(USER, {"model": "haiku", "advisorModel": "opus"})
    world.run("off", "--yes")
    assert world.read(USER) == {"model": "haiku"}


def test_off_in_a_subfolder_reaches_the_projects_advisor(world):
    world.write(PROJECT, {"advisorModel": "opus"})
    world.write("project/.git/HEAD", "")
    world.cwd = world.write("project/src/a", "").parent
    assert world.run("off", "--yes", "--json").json["written"] == [str(world.root / PROJECT)]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("ignored", ["", ".claude/*.local.json"])
def test_a_local_file_that_git_would_track_gets_a_warning(world, ignored):
    (world.root / "bin/git").symlink_to(shutil.which("git"))
    subprocess.run([world.root / "bin/git", "init", "-q"], cwd=world.cwd, env=world.env, check=True)
    world.write("project/.gitignore", ignored)
    assert ("git does not ignore" in world.setup(scope="local").text) == (not ignored)
