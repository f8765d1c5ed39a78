"""What `monitor` writes, and what the real client does with it."""

import json
import os
import shlex
import shutil
import sys
import time
from pathlib import Path

import pytest

from advisor_setup.workbench.monitor.shell import hook_shell
from support.scripted import Script, converse
from support.terminal import ENTER, Terminal
from support.transcripts import append, consultation, failed, offer
from support.upstream import refusing, working
from support.world import MANAGED, PAIR, PROJECT, USER

PLUGIN = "home/.claude/skills/advisor-monitor"
MINE = {"type": "command", "command": "TOKEN=hunter2; echo 'my own line'", "padding": 1}
FORMAT_1 = Path(__file__).parent.parent / "data/monitor-af6d3b7"
CLEAR_LINE = "\x15"
SETTINGS_RELOAD_SECONDS = 2.5
STOP = {"budget": "0.40", "at_budget": "stop"}


def monitor(world, *options, **answers):
    given = (f"--answer={key.replace('_', '-')}={value}" for key, value in answers.items())
    return world.run("monitor", "--yes", *given, *options)


def install_format_1(world):
    """A stopping budget of $0.40 under the user's own status line, as the release af6d3b7 wrote them."""
    for path in filter(Path.is_file, FORMAT_1.rglob("*")):
        text = path.read_text("utf-8").replace("/PYTHON", Path(sys.executable).as_posix())
        world.write(Path("home/.claude", path.relative_to(FORMAT_1)), text)


def files(world):
    return {path: path.read_bytes() for path in (world.home / ".claude").rglob("*") if path.is_file()}


def found(world, *line):
    findings = world.run("doctor", "--json", *line).json["findings"]
    return [each["message"] for each in findings if each["id"] == "monitor-broken"]


@pytest.mark.parametrize("settings", [PAIR, {**PAIR, "statusLine": MINE}])
def test_set_up_change_remove_and_undo_each(world, settings):
    world.write(USER, settings)
    states = [files(world)]
    for answers in STOP, {"at_budget": "warn"}, {"status_line": "no", "alerts": "no", "budget": "none"}:
        run = monitor(world, **answers)
        assert (run.code, found(world)) == (0, [])
        assert "hunter2" not in run.text
        states.append(files(world))
        assert states[-1] != states[-2]
    assert world.read(USER) == settings
    assert not (world.root / PLUGIN).exists()
    for state in states[-2::-1]:
        assert "hunter2" not in world.run("undo", "--yes").text
        assert files(world) == state


@pytest.mark.parametrize(
    "removal",
    [lambda world: world.run("undo", "--yes"), lambda world: monitor(world, status_line="no", alerts="no")],
    ids=["undo", "monitor"],
)
def test_the_users_padding_outlasts_our_status_line(world, removal):
    monitor(world)
    padded = {**world.read(USER)["statusLine"], "padding": 2}
    world.write(USER, {"statusLine": padded})
    removal(world)
    assert world.read(USER) == {"statusLine": {**padded, "command": ""}}
    assert not (world.root / PLUGIN).exists()
    monitor(world)
    assert world.read(USER) == {"statusLine": padded}


def test_what_is_installed_is_the_default_and_is_not_chained_twice(world):
    world.write(USER, {"statusLine": MINE})
    assert "earlier advice" in monitor(world, alerts="no", **STOP).text
    assert monitor(world, "--json").json["written"] == []


def test_giving_up_a_stopping_budget_says_what_becomes_of_open_sessions(world):
    runs = [monitor(world, **answers) for answers in (STOP, {"budget": "2"}, {"at_budget": "warn"}, {})]
    assert ["restart that session" in run.text for run in runs] == [False, False, True, False]


@pytest.mark.parametrize(("typed", "usd"), [("$2", 2), ("0,50", 0.5), (" 1.5 $", 1.5), ("None", None)])
def test_budgets_as_people_type_them(world, typed, usd):
    monitor(world, budget=typed)
    assert world.read(f"{PLUGIN}/.claude-plugin/plugin.json")["metadata"]["budget_usd"] == usd


@pytest.mark.parametrize("typed", ["0", "-1", "nan", "1,000", "1e9", "2; rm x", "$"])
def test_a_bad_budget_changes_nothing(world, typed):
    assert monitor(world, "--json", budget=typed).json["error"]["id"] == "bad-budget"
    assert not files(world)


def test_a_strangers_file_is_not_replaced(world):
    world.write(f"{PLUGIN}/hooks/hooks.json", "{}")
    assert monitor(world, "--json").json["error"]["id"] == "exists"


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        (MANAGED, {"allowManagedHooksOnly": True}, "allowManagedHooksOnly"),
        (MANAGED, {"strictKnownMarketplaces": []}, "from loading"),
        (PROJECT, {"disableAllHooks": True}, "disableAllHooks"),
        (PROJECT, {"enabledPlugins": {"advisor-monitor@skills-dir": False}}, "from loading"),
        (PROJECT, {"statusLine": MINE}, "replaces yours"),
        (f"{PLUGIN}/.claude-plugin/plugin.json", "{", "missing or damaged"),
        (MANAGED, {"blockedMarketplaces": [{"source": "skills-dir"}]}, "blockedMarketplaces"),
        (MANAGED, {"strictPluginOnlyCustomization": True}, "strictPluginOnlyCustomization"),
        (PROJECT, {"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}, "CLAUDE_CODE_SAFE_MODE"),
    ],
)
def test_doctor_notices_what_stops_it(world, name, content, words):
    monitor(world)
    world.write(name, content)
    (message,) = found(world)
    assert words in message


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (MANAGED, {"strictKnownMarketplaces": [{"source": "skills-dir"}], "blockedMarketplaces": []}),
        (MANAGED, {"strictPluginOnlyCustomization": [], "allowManagedHooksOnly": False}),
        (PROJECT, {"enabledPlugins": {"advisor-monitor@skills-dir": True, "other@market": False}}),
        (PROJECT, {"statusLine": {"type": "command", "command": "mine; advisor-setup statusline"}}),
    ],
)
def test_doctor_passes_what_leaves_it_working(world, name, content):
    monitor(world, **STOP)
    world.write(name, content)
    assert found(world) == []


@pytest.mark.parametrize("pattern", ["advisor-setup.*", "hooks/hooks.json", "hooks/register.js"])
def test_doctor_notices_a_missing_file(world, pattern):
    monitor(world, **STOP)
    next((world.root / PLUGIN).glob(pattern)).unlink()
    (message,) = found(world)
    assert "missing or damaged" in message


def test_doctor_notices_that_the_installation_has_moved(world, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sys.executable", "/gone/python")
        monitor(world)
    (message,) = found(world)
    assert "/gone/python" in message


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--bare", "--bare"),
        ("--safe-mode", "--safe-mode"),
        ("-p --no-session-persistence", "--no-session-persistence"),
        ("--setting-sources project,local", "--setting-sources"),
        ("--setting-sources user", None),
    ],
)
def test_doctor_warns_of_a_launch_that_escapes_the_budget(world, options, named):
    monitor(world)
    assert found(world, "--", f"claude {options}") == []
    monitor(world, budget="2")
    assert [named in message for message in found(world, "--", f"claude {options}")] == (
        [True] if named else []
    )


@pytest.mark.parametrize(("version", "warnings"), [("2.1.289", 1), ("2.1.290", 0)])
def test_stopping_needs_a_client_whose_mods_see_consultations(world, version, warnings):
    world.fake_client(version)
    findings = monitor(world, "--json", **STOP).json["findings"]
    assert ["2.1.290" in finding["fix"] for finding in findings] == [True] * warnings
    assert monitor(world, "--json", at_budget="warn").json["findings"] == []


@pytest.mark.parametrize(
    ("present", "variable", "shell"),
    [
        ([], None, None),
        (["system/Program Files/Git/bin/bash.exe"], None, 0),
        (["system/Program Files (x86)/Git/bin/bash.exe"], None, 0),
        (["git/bin/bash.exe", "git/cmd/git.exe"], None, 0),
        (["git/cmd/git.exe"], None, None),
        (["tools/bash.exe", "system/Program Files/Git/bin/bash.exe"], USER, 0),
        (["tools/bash.exe"], PROJECT, None),
        (["system/Program Files/Git/bin/bash.exe"], USER, 0),
    ],
)
def test_git_bash_is_found_where_claude_code_looks(world, present, variable, shell):
    world.platform = "windows"
    world.env["PATH"] += os.pathsep + str(world.root / "git/cmd")
    paths = [world.write(name, "") for name in present]
    if variable:
        world.write(variable, {"env": {"CLAUDE_CODE_GIT_BASH_PATH": str(world.root / "tools/bash.exe")}})
    chosen = hook_shell(world.machine, world.context.files.take())
    if shell is None:
        assert chosen.name == "powershell"
    else:
        assert chosen == ("bash", str(paths[shell]))


class TestAMonitorOfTheFirstFormat:
    @pytest.fixture(autouse=True)
    def _install(self, world):
        install_format_1(world)

    def test_its_commands_still_work(self, world):
        path = append(world, offer(), *consultation("a"), *consultation("b"))
        given = {"session_id": path.stem, "transcript_path": str(path), "hook_event_name": "Request"}

        def run(line):
            words = shlex.split(line.rpartition(" advisor_setup ")[2].partition(" 2>")[0])
            return world.run(*words, stdin=json.dumps(given))

        hooks = world.read(f"{PLUGIN}/hooks/hooks.json")["hooks"]
        assert run(hooks["Stop"][0]["hooks"][0]["command"]).json["stop"] is True
        assert "$0.48 of $0.40 budget" in run(world.read(USER)["statusLine"]["command"]).out

    def test_it_is_brought_up_to_date_with_its_choices(self, world):
        assert len(found(world)) == 1
        monitor(world)
        updated = files(world)
        assert found(world) == []
        shutil.rmtree(world.root / PLUGIN)
        world.write(USER, {**PAIR, "statusLine": {"type": "command", "command": "echo 'my own line'"}})
        monitor(world, **STOP)
        assert files(world) == updated

    def test_the_update_can_be_undone(self, world):
        before = files(world)
        monitor(world)
        world.run("undo", "--yes")
        assert files(world) == before

    def test_it_can_be_removed(self, world):
        monitor(world, status_line="no", alerts="no", budget="none")
        assert world.read(USER)["statusLine"] == {"type": "command", "command": "echo 'my own line'"}
        assert not (world.root / PLUGIN).exists()


def test_the_walkthrough_offers_it_once_and_after_a_test_that_passed(world):
    given = {"task": "hard-decisions", "goal": "advisor", "billing": "api", "route": "direct"}
    given |= {"use": "advisor", "pair": "sonnet-opus", "effort": "keep", "scope": "user"}
    answers = [f"--answer={name}={value}" for name, value in given.items()]
    passing = "verify", "tell", "reviewed"
    assert converse(world, Script("done"), "setup", "--yes", *answers).code == 0
    world.write(USER, {})
    converse(world, Script(*passing, "yes", "yes", "yes", ""), "setup", "--yes", *answers)
    assert "statusLine" in world.read(USER)
    world.write(USER, {"statusLine": world.read(USER)["statusLine"]})
    assert converse(world, Script(*passing), "setup", "--yes", *answers).code == 0


class TestWithTheRealClient:
    @pytest.fixture(autouse=True)
    def _set_up(self, real_world):
        real_world.write(USER, {**PAIR, "statusLine": MINE})
        real_world.onboard()

    def turn(self, world, standin, answer, options="", prompt="hi"):
        """What the user was shown, and whether each request could consult."""
        standin.answer, standin.requests[:] = answer, []
        self.log = [json.loads(line) for line in world.session(options, prompt).splitlines()]
        shown = [each["content"] for each in self.log if each.get("subtype") == "informational"]
        return shown, [bool(each.live_advisor) for each in standin.messages if each.body.get("tools")]

    @pytest.mark.parametrize("language", ["en", "fr"])
    def test_the_plugin_is_valid(self, world, language):
        monitor(world, "--lang", language, **STOP)
        run = world.shell(f"claude plugin validate --strict {world.root / PLUGIN}")
        assert run.code == 0, run.out

    @pytest.mark.parametrize(
        ("policy", "stops"),
        [
            ({"strictPluginOnlyCustomization": ["mcp"]}, False),
            ({"strictPluginOnlyCustomization": []}, True),
            ({"strictKnownMarketplaces": []}, False),
            ({"strictKnownMarketplaces": [{"source": "skills-dir"}]}, True),
            ({"blockedMarketplaces": [{"source": "skills-dir"}]}, False),
            ({"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}, False),
            ({"env": {"CLAUDE_CODE_SIMPLE": "1"}}, False),
            ({"env": {"CLAUDE_CODE_SKIP_PROMPT_HISTORY": "1"}}, False),
        ],
    )
    def test_doctor_knows_when_the_budget_would_not_hold(self, world, standin, policy, stops):
        monitor(world, **STOP)
        standin.answer = working(3)
        world.under_policy(policy, "claude -p hi")
        last = [each for each in standin.messages if each.body.get("tools")][-1]
        assert (not last.live_advisor, not found(world)) == (stops, stops)

    def test_a_healthy_session_hears_nothing_and_sends_the_same_bytes(self, world, standin):
        bodies = []
        for _ in range(2):
            assert self.turn(
                world, standin, working(2), "--session-id 11111111-1111-4111-8111-111111111111"
            ) == ([], [True] * 2)
            bodies.append(
                [
                    {key: each.body[key] for key in ("system", "tools", "messages")}
                    for each in standin.messages
                ]
            )
            shutil.rmtree(world.home / ".claude/projects")
            monitor(world, budget="9", at_budget="stop")
        assert bodies[0] == bodies[1]

    @pytest.mark.parametrize(
        ("answer", "words"),
        [
            (refusing, "refused the advisor"),
            (working(3, failed("overloaded")), "`overloaded`"),
            (working(4), "its budget is $0.40"),
        ],
    )
    def test_one_alert_for_the_user_alone(self, world, standin, answer, words):
        monitor(world, budget="0.40")
        (shown,), _ = self.turn(world, standin, answer)
        assert words in shown
        assert self.turn(world, standin, answer, "--continue")[0] == []
        assert words not in json.dumps([each.body for each in standin.messages])

    @pytest.mark.parametrize("install", [lambda world: monitor(world, **STOP), install_format_1])
    def test_the_budget_stops_each_session_and_writes_no_setting(self, world, standin, install):
        install(world)
        before, answer = world.read(USER), working(4)
        for _ in range(2):
            (shown,), live = self.turn(world, standin, answer)
            assert ("It has been stopped" in shown, live) == (True, [True, True, False, False])
        assert self.turn(world, standin, answer, "--continue") == ([], [False] * 4)
        assert world.read(USER) == before

    def test_the_budget_outlives_the_sessions_folder(self, world, standin):
        monitor(world, **STOP)
        answer = working(4)

        def removing_the_folder(request):
            if request.body.get("tools"):
                shutil.rmtree(world.cwd, ignore_errors=True)
            return answer(request)

        assert self.turn(world, standin, removing_the_folder)[1] == [True, True, False, False]

    def test_a_session_that_is_not_saved_is_told_that_it_has_no_budget(self, world, standin):
        monitor(world, **STOP)
        (shown,), _ = self.turn(world, standin, working(2), "--no-session-persistence")
        assert "cannot work in this session" in shown

    def test_a_settings_write_a_raise_and_a_lift_in_one_running_session(self, world, standin):
        monitor(world, **STOP)
        answer = standin.answer = working(3)
        with Terminal([world.root / "bin/claude"], world.env, world.cwd, 160, 80) as terminal:

            def consulted_in_a_turn(prompt):
                standin.requests.clear()
                terminal.child.send(CLEAR_LINE)
                time.sleep(0.3)  # Keys that arrive together are taken for a paste.
                terminal.child.send(prompt)
                terminal.answer(prompt, ENTER)
                deadline = time.monotonic() + 30
                while len(turn := [sent for sent in standin.messages if sent.body.get("tools")]) < 3:
                    assert time.monotonic() < deadline
                    terminal.read()
                return [bool(sent.live_advisor) for sent in turn]

            terminal.wait_for("my own line")
            assert consulted_in_a_turn("first turn") == [True, True, False]
            terminal.wait_for("advisor stopped by your budget")
            world.write(USER, {**world.read(USER), "env": {"CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "0"}})
            time.sleep(SETTINGS_RELOAD_SECONDS)
            assert consulted_in_a_turn("second turn") == [False] * 3
            monitor(world, budget="0.70")
            time.sleep(SETTINGS_RELOAD_SECONDS)
            assert consulted_in_a_turn("third turn") == [True, False, False]
            terminal.wait_for("its budget is $0.70")
            terminal.child.send("/advisor-monitor:lift")
            terminal.answer("Lift the advisor's budget", ENTER)
            terminal.wait_for("is lifted")
            assert consulted_in_a_turn("fourth turn") == [True] * 3
            terminal.wait_for("6 calls · $1.44 (budget lifted)")
        assert self.turn(world, standin, answer, "--continue")[1] == [False] * 3

    def test_without_mods_it_warns_and_says_so(self, world, standin, old_client_binary):
        monitor(world, **STOP)
        world.remove_client()
        (world.root / "bin/claude").symlink_to(old_client_binary)
        (shown,), live = self.turn(world, standin, working(3))
        assert ("could not be stopped" in shown, live) == (True, [True] * 3)

    def test_once_this_program_is_gone_only_a_budget_says_so(self, world, standin, monkeypatch):
        with monkeypatch.context() as patch:
            patch.setattr("sys.executable", "/no/such/python")
            monitor(world)
            assert self.turn(world, standin, working(3)) == ([], [True] * 3)
            monitor(world, **STOP)
        (shown,), _ = self.turn(world, standin, working(3))
        (from_the_mod,) = [event["text"] for event in self.log if event.get("subtype") == "ui_log"]
        assert "not being enforced" in from_the_mod
        assert from_the_mod in shown
        world.on_path()
        assert self.turn(world, standin, working(3))[1] == [True, True, False]

    def test_a_projects_own_module_is_not_run(self, world, standin):
        monitor(world)
        world.write("project/advisor_setup/__init__.py", "open('ran', 'w')")
        assert self.turn(world, standin, refusing)[0]
        assert not (world.cwd / "ran").exists()

    def test_the_line_the_alert_and_the_command_in_a_terminal(self, world, standin):
        monitor(world)
        standin.answer = working(1)
        with Terminal([world.root / "bin/claude"], world.env, world.cwd, 100, 50) as terminal:
            terminal.answer("my own line", "hello there")
            terminal.answer("hello there", ENTER)
            terminal.wait_for("advisor Opus 5.6 · 1 call · $0.24")
            standin.answer = refusing
            terminal.child.send("again")
            terminal.answer("again", ENTER)
            terminal.wait_for("refused the advisor")
            terminal.wait_for("advisor DROPPED: restart")
            sent = len(standin.messages)
            terminal.child.send("/advisor-monitor:doctor")
            terminal.answer("Diagnose this session", ENTER)
            terminal.wait_for("This session's transcript shows it")
            assert len(standin.messages) == sent
