"""What `monitor` writes, and what the real client does with it."""

import json
import shutil

import pytest

from support.scripted import Script, converse
from support.terminal import ENTER, Terminal
from support.transcripts import failed
from support.upstream import refusing, working
from support.world import MANAGED, PAIR, PROJECT, USER

PLUGIN = "home/.claude/skills/advisor-monitor"
MINE = {"type": "command", "command": "TOKEN=hunter2; echo 'my own line'", "padding": 1}
STOP = {"budget": "0.40", "at_budget": "stop"}


def monitor(world, *options, **answers):
    given = (f"--answer={key.replace('_', '-')}={value}" for key, value in answers.items())
    return world.run("monitor", "--yes", *given, *options)


def files(world):
    return {path: path.read_bytes() for path in (world.home / ".claude").rglob("*") if path.is_file()}


def found(world):
    findings = world.run("doctor", "--json").json["findings"]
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


def test_what_is_installed_is_the_default_and_is_not_chained_twice(world):
    world.write(USER, {"statusLine": MINE})
    assert "earlier advice" in monitor(world, alerts="no", **STOP).text
    assert monitor(world, "--json").json["written"] == []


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
        (
            f"{PLUGIN}/.claude-plugin/plugin.json",
            {"metadata": {"python": "/gone", "alerts": True, "budget_usd": None, "at_budget": "warn"}},
            "/gone",
        ),
    ],
)
def test_doctor_notices_what_stops_it(world, name, content, words):
    monitor(world)
    world.write(name, content)
    (message,) = found(world)
    assert words in message


def test_the_walkthrough_offers_it_once(world):
    answers = [
        f"--answer={each}" for each in ("task=hard-decisions", "billing=api", "route=direct", "scope=user")
    ]
    converse(world, Script("sonnet-opus", "yes", "yes", "yes", "", "done"), "setup", "--yes", *answers)
    assert "statusLine" in world.read(USER)
    assert converse(world, Script("sonnet-opus", "done"), "setup", "--yes", *answers).code == 0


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
            (refusing, "route refused the advisor"),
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

    def test_the_budget_stops_one_session_until_it_is_lifted(self, world, standin):
        monitor(world, **STOP)
        before, answer = world.read(USER), working(4)
        for _ in range(2):
            (shown,), live = self.turn(world, standin, answer)
            assert ("It is stopped here" in shown, live) == (True, [True, True, False, False])
        assert self.turn(world, standin, answer, "--continue")[1] == [False] * 4
        assert self.turn(world, standin, answer, "--continue", "/advisor-monitor:lift")[1] == []
        assert self.turn(world, standin, answer, "--continue") == ([], [True] * 4)
        assert world.read(USER) == before

    def test_without_mods_it_warns_and_says_so(self, world, standin, old_client_binary):
        monitor(world, **STOP)
        world.remove_client()
        (world.root / "bin/claude").symlink_to(old_client_binary)
        (shown,), live = self.turn(world, standin, working(3))
        assert ("could not be stopped" in shown, live) == (True, [True] * 3)

    def test_it_is_silent_once_this_program_is_gone(self, world, standin, monkeypatch):
        monkeypatch.setattr("sys.executable", "/no/such/python")
        monitor(world, **STOP)
        assert self.turn(world, standin, working(3)) == ([], [True] * 3)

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
            terminal.wait_for("The route refused the advisor")
            terminal.wait_for("advisor DROPPED: restart")
            sent = len(standin.messages)
            terminal.child.send("/advisor-monitor:doctor")
            terminal.answer("Diagnose this session", ENTER)
            terminal.wait_for("This session's transcript shows it")
            assert len(standin.messages) == sent
