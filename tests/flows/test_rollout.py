"""Each snippet, where the real client or SDK reads it, on a machine that has never run Claude Code."""

import json
import re
from pathlib import Path

import pytest

from support.upstream import refusing, working
from support.world import MANAGED, PAIR, STATE, USER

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


def test_a_devcontainer(real_world, standin):
    command = json.loads(snippets(real_world, "devcontainer")["devcontainer"])["postCreateCommand"]
    real_world.write("bin/sudo", '#!/bin/sh\nexec "$@"\n').chmod(0o755)
    real_world.under_policy("{}", f"{command} && claude -p hi")
    assert pair_sent(standin) == WANTED


@pytest.mark.parametrize(("answer", "code"), [(working(1), 0), (refusing, 1)])
def test_a_ci_job_fails_when_the_advisor_is_dropped(real_world, standin, answer, code):
    script = snippets(real_world, "ci")["shell"]
    real_world.on_path()
    standin.answer = answer
    assert (real_world.shell(script).code, pair_sent(standin)) == (code, WANTED)


def test_the_settings_that_the_github_action_is_given(real_world, standin):
    real_world.write(USER, re.search(r"settings: \|\n(.*)", snippets(real_world, "ci")["github"])[1])
    real_world.session()
    assert pair_sent(standin) == WANTED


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


def test_the_guides_commands(real_world, standin):
    guide = (Path(__file__).parents[2] / "docs/teams.md").read_text("utf-8")
    real_world.write(USER, PAIR)
    real_world.on_path()
    standin.answer = working(1)
    outputs = [
        real_world.shell(f"set -e\n{block}") for block in re.findall(r"```bash\n(.*?)```", guide, re.DOTALL)
    ]
    assert [each for each in outputs if each.code] == []
    assert '"advisor_usd": 0.24' in "".join(each.out for each in outputs)
