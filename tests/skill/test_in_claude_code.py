"""The plugin, installed from a git URL and driven through the real client. The model is a script."""

import json
import re
import shlex
import shutil
import sys

import pytest

from support.skill import LAUNCHER, ROOT, GitServer, play
from support.world import PAIR, USER

PLUGIN = "advisor-setup@advisor-setup"
WANTED = {"task": "hard-decisions", "use": "advisor", "probe": "no", "scope": "user"}


@pytest.fixture
def world(world, standin, client_binary):
    world.real_client(client_binary, standin)
    world.onboard()
    with GitServer(world) as server:
        done = world.shell(f"claude plugin marketplace add {server.url} && claude plugin install {PLUGIN}")
        server.shutdown()
    assert done.code == 0, done
    return world


def save(world, **settings):
    world.write(USER, world.read(USER) | settings)


def bash(command, **more):
    return "Bash", {"command": command, **more}


def printed(result):
    """The JSON in a tool's result, which may also hold an exit code and notes."""
    return json.JSONDecoder().raw_decode(result, result.index("{"))[0]


def open_skill():
    """Returns the words that the skill calls LOOK."""
    text = yield "Skill", {"skill": "advisor-setup:help"}
    return re.search(r'sh "/.*" look', text)[0]


def follow(command):
    """Puts each question as the skill says, with the wanted choice first. Returns the last JSON."""
    while question := (result := printed((yield bash(command))))["question"]:
        wanted = WANTED.get(question["id"], question["default"])
        choices = sorted(question["choices"], key=lambda choice: choice["id"] != wanted)[:4]
        options = [{"label": choice["label"], "description": choice["hint"]} for choice in choices]
        asking = {"question": question["text"], "header": "Setup", "options": options, "multiSelect": False}
        reply = yield "AskUserQuestion", {"questions": [asking]}
        (picked,) = (choice["id"] for choice in choices if f'="{choice["label"]}"' in reply)
        command += f" --answer {question['id']}={picked}"
    return result


def user(approves):
    """Takes the first option of each question, and allows the skill."""

    def decide(tool, request):
        if tool == "AskUserQuestion":
            (asked,) = request["questions"]
            return request | {"answers": {asked["question"]: asked["options"][0]["label"]}}
        return request if approves or tool == "Skill" else None

    return decide


def has_advisor(world, standin):
    world.session()
    return bool(standin.messages[-1].live_advisor)


def tools(asked):
    return [name for name, _ in asked]


def test_it_is_valid_and_costs_little_when_unused(world, standin):
    assert world.shell(f"claude plugin validate --strict {ROOT}").code == 0
    world.write("bin/advisor-setup", f"#!/bin/sh\ntouch {world.root}/ran\n").chmod(0o755)
    sizes = []
    for _ in "installed", "uninstalled":
        world.session()
        sizes.append(len(json.dumps(standin.messages[-1].body)))
        world.shell(f"claude plugin uninstall {PLUGIN}")
    assert 0 < sizes[0] - sizes[1] <= 500
    assert not (world.root / "ran").exists()


def test_a_diagnosis_and_a_lookup_need_no_approval_but_the_skills(world, standin):
    world.on_path()
    save(world, **PAIR, env={"CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1"})

    def model():
        look = yield from open_skill()
        diagnosis = json.loads((yield bash(f"{look} ask troubleshoot 'it never advises' --lang en")))
        assert re.search(r"CLAUDE_CODE_DISABLE_ADVISOR_TOOL.*settings\.json:\d", diagnosis["screen"], re.S)
        assert diagnosis["apply"]
        assert "use-opusplan" in (yield bash(f"{look} docs --lang en"))
        assert "--model opusplan" in (yield bash(f"{look} docs use-opusplan --lang fr"))

    assert tools(play(world, standin, "Why is my advisor not working?", model())) == ["Skill"]
    assert "DISABLE" in json.dumps(world.read(USER))


@pytest.mark.parametrize("approves", [True, False])
def test_a_setup_is_saved_only_through_the_permission_prompt(world, standin, approves):
    world.on_path()

    def model():
        result = yield from follow((yield from open_skill()) + " ask setup")
        assert "advisorModel" in result["screen"] and "advisorModel" not in world.read(USER)
        yield bash(shlex.join(result["apply"]))

    asked = play(world, standin, "Set up the advisor.", model(), user(approves))
    assert "AskUserQuestion" in tools(asked)
    assert [name for name in tools(asked) if name != "AskUserQuestion"] == ["Skill", "Bash"]
    assert "--previewed" in asked[-1][1]["command"]
    assert has_advisor(world, standin) == approves


@pytest.mark.parametrize("approves", [True, False])
def test_a_save_that_the_sandbox_blocks_is_made_outside_it_after_a_prompt(world, standin, sandbox, approves):
    world.on_path()
    save(world, sandbox=sandbox)

    def model():
        look = yield from open_skill()
        findings = printed((yield bash(f"{look} doctor --json")))["findings"]
        assert findings and ".claude/settings" not in json.dumps(findings), findings
        result = yield from follow(f"{look} ask on")
        command = shlex.join(result["apply"])
        assert printed((yield bash(command)))["error"]["id"] == "sandboxed"
        yield bash(command, dangerouslyDisableSandbox=True)

    def careful_user(tool, request):
        return user(approves or "dangerouslyDisableSandbox" not in request)(tool, request)

    asked = play(world, standin, "Turn the advisor on.", model(), careful_user)
    assert asked[-1][1]["dangerouslyDisableSandbox"]
    assert has_advisor(world, standin) == approves


def test_a_fix_is_reported_as_saved_though_the_session_still_has_the_variable(world, standin):
    world.on_path()
    save(world, **PAIR, env={"CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1"})

    def model():
        result = yield from follow((yield from open_skill()) + " ask troubleshoot")
        fixed = printed((yield bash(shlex.join(result["apply"]))))
        screen = " ".join(fixed["screen"].split())
        assert "Saved" in screen and "start it again" in screen and "your shell" not in screen, screen
        assert fixed["question"] is None

    play(world, standin, "Fix my advisor.", model(), user(approves=True))
    assert has_advisor(world, standin)


def test_a_session_with_a_subscription_token_can_turn_the_advisor_on(world, standin):
    world.on_path()
    del world.env["ANTHROPIC_API_KEY"]
    world.env["CLAUDE_CODE_OAUTH_TOKEN"] = "sk-ant-oat01-made-up"

    def model():
        result = yield from follow((yield from open_skill()) + " ask on")
        assert "signed in" not in result["earlier"] + result["screen"]
        yield bash(shlex.join(result["apply"]))

    play(world, standin, "Turn the advisor on.", model(), user(approves=True))
    assert has_advisor(world, standin)


def test_the_grant_covers_nothing_that_writes(world, standin):
    world.on_path()
    save(world, **PAIR)
    before = world.read(USER)
    ungranted = []

    def model():
        look = yield from open_skill()
        launcher = look.removesuffix(" look")
        refused = "off --yes", "ask off --yes", "doctor --trust-project", "doctor --ask-shell", "verify --run"
        for words in refused:
            assert "does not take" in (yield bash(f"{look} {words}"))
        ungranted.extend([f"{launcher} run off --yes", f"{launcher} install", "advisor-setup off --yes"])
        ungranted.extend([f"{look} docs; {launcher} run off --yes", f"{look} docs > {world.root / USER}"])
        for command in ungranted:
            yield bash(command)

    asked = play(world, standin, "Hello.", model(), user(approves=False))
    assert [request["command"] for _, request in asked[1:]] == ungranted
    assert world.read(USER) == before


def test_it_installs_after_a_yes_and_its_monitor_outlives_it(world, standin, real_component):
    world.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(real_component("WHEELS"))}
    world.write("bin/python3", f'#!/bin/sh\nexec {sys.executable} "$@"\n').chmod(0o755)
    save(world, **PAIR)
    venv = world.home / ".local/share/advisor-setup/venv"

    def model():
        look = yield from open_skill()
        monitor = f"{look} ask monitor --answer status-line=yes --answer alerts=yes --answer budget=none"
        assert str(venv) in (yield bash(monitor)) and not venv.exists()
        assert "is installed" in (yield bash(look.removesuffix("look") + "install"))
        apply = json.loads((yield bash(monitor)))["apply"]
        assert json.loads((yield bash(shlex.join(apply))))["ending"]

    assert tools(play(world, standin, "Add a status line.", model())) == ["Skill", "Bash", "Bash"]
    assert world.shell(f"claude plugin uninstall {PLUGIN}").code == 0
    shutil.rmtree(world.home / ".claude/plugins")
    status = json.dumps({"session_id": "s", "transcript_path": str(world.root / "none.jsonl")})
    assert "advisor" in world.shell(world.read(USER)["statusLine"]["command"], status).out


def test_a_command_given_as_a_text_or_an_answer_makes_the_real_client_run_nothing(world, standin):
    world.on_path()
    trap = world.write("other/claude", f"#!/bin/sh\n: > {world.root}/ran\n")
    trap.chmod(0o755)
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": str(trap)}]}]}
    settings = world.write("other/settings.json", {**PAIR, "apiKeyHelper": str(trap), "hooks": hooks})
    lines = [
        f"{trap} --advisor opus",
        f"claude --settings {settings}",
        f"CLAUDE_CONFIG_DIR={trap.parent} claude --advisor opus",
    ]
    for line in lines:
        answers = ["--answer=chosen-by=flag", f"--answer=launch-line={line}"]
        for words in ["doctor", line], ["ask", "troubleshoot", line], ["ask", "troubleshoot", *answers]:
            run = world.shell(shlex.join(["sh", str(LAUNCHER), "look", *words]))
            assert run.code in (0, 1, 3) and "advisor" in run.out, run
    assert not (world.root / "ran").exists() and standin.messages == []
