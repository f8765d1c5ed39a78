"""Each snippet, where the real client or SDK reads it, on a machine that has never run Claude Code."""

import json
import re
import shutil
import textwrap
from pathlib import Path

import pytest

from support.explorer import FLOWS
from support.scripted import Script, converse
from support.standin import message
from support.upstream import consultation, refusing, working
from support.world import MANAGED, PAIR, PROJECT, STATE, USER

OPT_IN = "CLAUDE_CODE_ENABLE_DEPRECATED_ADVISOR"
WANTED = ("claude-sonnet-5-6", "claude-opus-5-6")
TOKEN = {"ANTHROPIC_API_KEY": "", "ANTHROPIC_AUTH_TOKEN": "made-up"}


def snippets(world, scope, **answers):
    """For a gateway's token, which cannot fetch the flag. The machine is then made new."""
    world.env |= TOKEN
    result = world.setup("--json", scope=scope, opt_in="yes", **answers).json
    (world.root / STATE).unlink()
    return result["snippets"]


def pair_sent(standin):
    request = next(each for each in standin.messages if each.body.get("tools"))
    return request.body["model"], request.live_advisor


def policy_for(world, *options, **answers):
    return world.setup("--json", *options, scope="managed", **answers).json["settings"]["values"]


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "haiku", "advisorModel": "fable", "effortLevel": "low"},
        {"availableModels": ["haiku"]},
        {"env": {"ANTHROPIC_DEFAULT_OPUS_MODEL": "corp-big"}},
        {"env": {"CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1", OPT_IN: "1"}},
    ],
)
@pytest.mark.parametrize("flag", [True, False])
def test_a_policy_owes_nothing_to_its_authors_machine(world, settings, flag):
    world.write(USER, settings)
    world.write(MANAGED, settings)
    world.state(flag)
    assert policy_for(world) == PAIR


@pytest.mark.parametrize(
    ("answers", "values"),
    [
        ({"task": "plan-first"}, {"model": "opusplan"}),
        ({"task": "all-hard"}, {"model": "opus"}),
        ({"goal": "quality"}, {"model": "opus", "effortLevel": "high"}),
        ({"task": "short", "use": "advisor", "effort": "low"}, {**PAIR, "effortLevel": "low"}),
        ({"billing": "cloud", "provider": "vertex"}, {"model": "opusplan"}),
        ({"use": "opusplan", "opt_in": "yes"}, {"model": "opusplan"}),
        ({"pair": "haiku-opus"}, {"model": "haiku", "advisorModel": "opus"}),
        ({"pair": "pinned"}, dict(zip(PAIR, WANTED, strict=True))),
        ({"main_model": "opus", "advisor_model": "fable"}, {"model": "opus", "advisorModel": "fable"}),
    ],
)
def test_a_policy_follows_the_answers(world, answers, values):
    assert policy_for(world, **answers) == values


@pytest.mark.parametrize(
    ("answers", "error"),
    [
        ({"main_model": "opus", "advisor_model": "sonnet"}, "unusable-pair"),
        ({"main_model": "sonnet", "advisor_model": "gpt-5"}, "unusable-pair"),
        ({"billing": "cloud", "use": "advisor"}, "unusable-pair"),
        ({"use": "opusplan", "main_model": "haiku"}, "unused-answer"),
    ],
)
def test_answers_that_cannot_work_give_no_policy(world, answers, error):
    assert world.setup("--json", scope="managed", **answers).json["error"]["id"] == error


def test_the_authors_cloud_provider_counts_unless_the_answers_say_otherwise(world):
    world.env["CLAUDE_CODE_USE_BEDROCK"] = "1"
    result = world.setup("--json", scope="managed").json
    assert result["settings"]["values"] == {"model": "opusplan"}
    assert "Bedrock" in result["notes"][0]
    assert policy_for(world, billing="api") == PAIR
    assert "advisorModel" in policy_for(world, provider="anthropic-aws")


def test_a_teams_pair_is_used_or_refused(world):
    pair = {"model": "haiku", "advisorModel": "sonnet"}
    folder = world.write("team/pair.json", pair).parent
    assert policy_for(world, "--flows", folder) == pair
    world.write("team/pair.json", {"model": "opus", "advisorModel": "haiku"})
    assert "error" in world.setup("--json", "--flows", folder, scope="managed").json


@pytest.mark.parametrize("goal", FLOWS["setup"].nodes["goal"].choices)
@pytest.mark.parametrize("task", FLOWS["setup"].nodes["task"].choices)
@pytest.mark.parametrize("billing", ["api", "cloud"])
def test_other_machines_get_the_recommendation_of_a_fresh_one(world, task, goal, billing):
    here, there = (
        world.setup("--json", scope=scope, task=task, goal=goal, billing=billing).json["recommendation"]
        for scope in ("launch", "ci")
    )
    assert here == there


@pytest.mark.parametrize(("task", "ending"), [("short", "nothing"), ("side-job", "agent-file")])
def test_some_approaches_need_no_snippet(world, task, ending):
    result = world.setup("--json", scope="ci", task=task).json
    assert (result["ending"], "snippet" in result) == (ending, False)


@pytest.mark.parametrize("scope", ["managed", "ci", "devcontainer", "sdk"])
def test_nothing_is_written_and_the_opt_in_is_only_named(world, scope):
    world.env |= {**TOKEN, "ANTHROPIC_BASE_URL": "http://127.0.0.1:9"}
    result = world.setup("--json", "--yes", scope=scope).json
    assert OPT_IN not in result["snippet"]
    assert f"The only way is `{OPT_IN}`" in result["notes"][-1]
    assert not (world.home / ".claude").exists() and not (world.root / MANAGED).exists()


def test_a_project_file_that_needs_its_authors_opt_in_says_so(world):
    world.state(False)
    findings = world.setup("--json", scope="project", opt_in="yes").json["findings"]
    assert "needs-own-opt-in" in [each["id"] for each in findings]


@pytest.mark.parametrize(
    ("policy", "verdict", "forbidden"),
    [
        (PAIR, "on", False),
        ({**PAIR, "env": {"CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1"}}, "off", True),
        ({"model": "opus", "advisorModel": "sonnet"}, "off", False),
        ({**PAIR, "env": {"DISABLE_TELEMETRY": "1"}}, "off", False),
        ("{,}", "off", False),
    ],
)
def test_a_candidate_policy_is_judged_in_place_of_the_real_one(world, policy, verdict, forbidden):
    world.write(MANAGED, {"availableModels": ["haiku"]})
    world.write("project/candidate.json", policy)
    result = world.run("doctor", "--json", "--policy", "candidate.json").json
    assert (result["verdict"], result["forbidden"]) == (verdict, forbidden)
    assert world.run("doctor", "--json", "--policy", "absent.json").json["error"]["id"] == "no-file"


def test_an_administrator_is_told_of_the_opt_in(world):
    world.write(MANAGED, {**PAIR, "env": {"DISABLE_TELEMETRY": "1"}})
    assert OPT_IN in world.run("doctor", "--report").out
    assert OPT_IN in world.run("doctor", "--json").json["findings"][0]["fix"]


@pytest.mark.parametrize(
    ("policy", "saved", "advisor"),
    [
        ("on", {}, WANTED[1]),
        ("forbid", PAIR, None),
        ("no-fable", PAIR, WANTED[1]),
        ("no-fable", {**PAIR, "advisorModel": "fable"}, None),
    ],
)
def test_managed_settings(real_world, standin, policy, saved, advisor):
    text = snippets(real_world, "managed", policy=policy)["managed"]
    real_world.write(USER, {**saved, "env": {OPT_IN: "1"}} if saved else {})
    real_world.under_policy(text, "claude -p hi")
    assert pair_sent(standin) == (WANTED[0], advisor)


def test_keeping_fable_out_covers_the_default_model(real_world, standin):
    text = snippets(real_world, "managed", policy="no-fable")["managed"]
    real_world.env["ANTHROPIC_DEFAULT_OPUS_MODEL"] = "claude-fable-5-1"
    real_world.under_policy(text, "claude -p hi")
    assert pair_sent(standin) == (WANTED[0], None)


def test_a_devcontainer(real_world, standin):
    texts = snippets(real_world, "devcontainer")
    instruction, source, target = texts["dockerfile"].split()
    real_world.write(f"project/{source}", texts["devcontainer"])
    real_world.under_policy("{}", f"install -D {source} {target} && claude -p hi")
    assert (instruction, pair_sent(standin)) == ("COPY", WANTED)


@pytest.mark.parametrize(("answer", "code"), [(working(1), 0), (refusing, 1)])
def test_a_ci_job_fails_when_the_advisor_is_dropped(real_world, standin, answer, code):
    script = snippets(real_world, "ci")["shell"]
    real_world.on_path()
    standin.answer = answer
    assert (real_world.shell(script).code, pair_sent(standin)) == (code, WANTED)


def test_what_the_github_action_is_given_wins_over_the_repository(real_world, standin):
    steps = snippets(real_world, "ci", effort="low")["github"]
    real_world.write(USER, re.search(r"settings: \|\n(.*)", steps)[1])
    real_world.write(PROJECT, {"model": "haiku", "advisorModel": "sonnet"})
    real_world.session(json.loads(re.search(r"claude_args: (.*)", steps)[1]))
    assert pair_sent(standin) == WANTED
    assert standin.messages[-1].body["output_config"]["effort"] == "low"


@pytest.mark.parametrize(
    "answers", [{}, {"use": "opusplan"}, {"main_model": "sonnet[1m]", "advisor_model": "opus"}]
)
def test_the_github_steps_pass_actionlint(world, real_component, answers):
    job = "on: push\njobs:\n  review:\n    runs-on: ubuntu-latest\n    steps:\n"
    workflow = job + textwrap.indent(snippets(world, "ci", **answers)["github"], "      ")
    assert "github_token:" in workflow
    run = world.shell(f"{real_component('ACTIONLINT')} -", stdin=workflow)
    assert (run.code, run.out) == (0, "")


def test_the_python_sdk(real_world, standin, real_component):
    program = snippets(real_world, "sdk")["python"] + (
        "\nimport asyncio, claude_agent_sdk\nasync def main():\n"
        "    async for _ in claude_agent_sdk.query(prompt='hi', options=options): pass\nasyncio.run(main())\n"
    )
    real_world.shell(f"{real_component('PYTHON_SDK')} {real_world.write('main.py', program)}")
    assert pair_sent(standin) == WANTED


def test_the_typescript_sdk(real_world, standin, real_component):
    program = (
        f'import {{ query }} from "{real_component("NODE_SDK")}";\n'
        + snippets(real_world, "sdk")["typescript"]
    )
    program += '\nfor await (const _ of query({ prompt: "hi", options })) {}\n'
    real_world.shell(f"{real_component('NODE')} {real_world.write('main.mjs', program)}")
    assert pair_sent(standin) == WANTED


def follow_guide(world, heading):
    """Runs the recipes of one section of docs/teams.md, and returns each one's run."""
    guide = (Path(__file__).parents[2] / "docs/teams.md").read_text("utf-8")
    section = guide.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    world.on_path()
    return [world.shell(f"set -e\n{block}") for block in re.findall(r"```bash\n(.*?)```", section, re.DOTALL)]


def test_the_guides_policy_survives_a_refused_session(real_world, standin):
    real_world.write(USER, PAIR)
    standin.answer = refusing
    real_world.session()
    [run] = follow_guide(real_world, "Settings for other machines")
    assert (run.code, real_world.read("project/policy.json")) == (0, PAIR)


@pytest.mark.parametrize(("answer", "code"), [(working(1), 0), (refusing, 1)])
def test_the_guides_job(real_world, standin, answer, code):
    real_world.write(USER, PAIR)
    standin.answer = answer
    [run] = follow_guide(real_world, "Fail a job that lost the advisor")
    assert run.code == code


def test_the_guides_fleet_sums(real_world, standin):
    world = real_world

    def without_usage(request):
        return consultation(request, usage=False) if request.live_advisor else message(request)

    world.write(USER, PAIR)
    world.write("project/reports/absent.doctor.json", "")
    for kind in "doctor", "cost":
        world.write(f"project/reports/failed.{kind}.json", world.run(kind, "--json", "--no-such-option").out)
    for machine, answer in ("priced", working(1)), ("unpriced", without_usage), ("refused", refusing):
        shutil.rmtree(world.home / ".claude/projects", ignore_errors=True)
        world.write("bin/hostname", f"#!/bin/sh\necho {machine}\n").chmod(0o755)
        standin.answer = answer
        world.session()
        _, states, cost = follow_guide(world, "Add up a fleet")

    assert states.out.split() == ["2", "error", "1", "last-session-dropped", "2", "on"]
    expected = {"failed_reports": 1, "machines": 3, "advisor_usd": 0.24, "unpriced_consultations": 1}
    assert expected.items() <= cost.json.items()


def test_the_guides_team_folder(world):
    world.env["PATH"] += ":/usr/bin:/bin"
    [run] = follow_guide(world, "A team's folder")
    assert run.code == 0


def test_an_advisor_that_only_this_machine_lacks_is_offered_for_the_others(world):
    world.state(False)
    here = "hard-decisions", "advisor", "yes", "no", "model", "keep", "elsewhere"
    run = converse(world, Script(*here, "managed", "on", "advisor", "sonnet-opus", "no"), "setup")
    assert '"advisorModel": "opus"' in run.text
