"""The result screen: what is recommended to whom, what it says will change, and what can be chosen."""

import json
import shutil
import time

import pytest

from support.scripted import Script, converse
from support.transcripts import ADVISOR, MAIN, append, consultation, offer, reply
from support.world import LOCAL, MANAGED, PAIR, PROJECT, USER

OPUS, SONNET = "claude-opus-5-6", "claude-sonnet-5-6"
AGENTS = "home/.claude/agents"


def at_effort(name, level):
    return {"modelSettings": {name: {"effortLevel": level}}}


def history(world, *, replies, consultations):
    """Three recent sessions of the pair. A reply costs $0.003, and a consultation $0.24 more."""
    now = time.time() - 3600
    for session in "abc":
        lines = [offer(now)]
        for n in range(replies):
            make = consultation if n < consultations else reply
            lines += make(f"{session}{n}", at=now)
        append(world, *lines, session=session)


def changes(run):
    return {change["what"]: (change["from"], change["to"]) for change in run.json["changes"]}


def options(run):
    return {option["id"]: option for option in run.json["options"]}


class Enter(Script):
    """Presses Enter at every question, apart from those that it has an answer for."""

    def __init__(self, **answers):
        super().__init__()
        self.by_word, self.menus = answers, []

    def select(self, question, choices, default, **_):
        self.asked.append(question)
        self.menus.append(choices)
        assert len(self.asked) < 15, f"Enter loops: {self.asked}"
        given = [answer for word, answer in self.by_word.items() if word in question]
        return given[0] if given else default or choices[0].id

    def consent(self, question, **_):
        self.asked.append(question)
        return self.by_word.get("consent", "no")


def test_a_newcomer_gets_the_command_in_five_enters(world):
    person = Enter(next="done")
    run = converse(world, person, "setup")
    assert "claude --model sonnet --advisor opus\n" in run.out
    assert len(person.asked[:-1]) == 5
    assert not any(choice.id == "unknown" for menu in person.menus for choice in menu)


@pytest.mark.parametrize(
    ("settings", "answers", "command"),
    [
        ({}, {"goal": "save"}, "--model sonnet --advisor opus"),
        ({"model": "haiku", "advisorModel": "opus"}, {"goal": "save"}, "--model haiku --advisor opus"),
        ({"model": "haiku", "advisorModel": "opus"}, {}, "--model sonnet --advisor opus"),
        ({"model": "sonnet"}, {"goal": "quality"}, "--model opus --effort high"),
        ({"model": "sonnet"}, {"goal": "quality", "effort": "keep"}, "--model opus"),
        (at_effort(OPUS, "xhigh"), {"goal": "quality"}, "--model opus"),
        (
            {"model": "sonnet", **at_effort("sonnet", "xhigh")},
            {"goal": "quality"},
            "--model opus --effort xhigh",
        ),
        ({"model": "fable"}, {"goal": "quality"}, "--model fable --effort high"),
        ({"model": "fable"}, {"task": "all-hard"}, "--model fable"),
        ({"model": "claude-fable-9"}, {"task": "all-hard"}, "--model claude-fable-9"),
        ({"model": "claude-fable-5-2\n!touch x"}, {"task": "all-hard"}, "--model claude-fable-5-2"),
        ({"model": "opus[1m]"}, {"task": "all-hard"}, "--model opus[1m]"),
        ({"model": "claude-opus-5"}, {"task": "all-hard"}, "--model opus"),
        (
            {"model": "sonnet", "env": {"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-opus-4-8"}},
            {"task": "all-hard"},
            f"--model {OPUS}",
        ),
        ({"availableModels": ["sonnet"]}, {"task": "all-hard"}, "--model sonnet"),
        ({"model": "fable"}, {"task": "all-hard", "goal": "save"}, "--model fable"),
        ({"model": "opusplan"}, {"use": "none"}, "--model sonnet"),
        ({}, {"use": "none"}, "--model sonnet"),
        ({}, {"use": "opusplan", "effort": "low"}, "--model opusplan --effort low"),
        ({}, {"task": "short", "use": "advisor"}, "--model sonnet --advisor opus"),
    ],
)
def test_the_command_follows_the_goal_and_the_present_setup(world, settings, answers, command):
    world.write(USER, settings)
    assert world.setup("--json", **answers).json["command"]["argv"][1:] == command.split()


def test_a_step_down_is_said(world):
    world.write(USER, at_effort(OPUS, "xhigh"))
    assert changes(world.setup("--json")) == {
        "main-model": (OPUS, SONNET),
        "effort": ("xhigh", "medium"),
        "advisor": (None, OPUS),
    }
    text = world.setup().text
    assert "half the price per token, less capable" in text
    assert "62.7%" in text
    assert "may never ask" in text


def test_a_person_whose_effort_would_drop_is_asked(world):
    world.write(USER, {"modelSettings": {OPUS: {"effortLevel": "xhigh"}, SONNET: {"effortLevel": "low"}}})
    run = converse(world, Enter(effort="xhigh", next="done"), "setup")
    assert "claude --model sonnet --advisor opus --effort xhigh\n" in run.out


def test_an_advisor_that_stays_saved_is_not_reported_as_gone(world):
    world.write(USER, PAIR)
    assert "advisor" not in changes(world.setup("--json", use="model"))
    assert changes(world.setup("--json", "--yes", use="model", old_advisor="off"))["advisor"] == (OPUS, None)


def test_sonnet_alone_stays_sonnet_when_turning_the_advisor_off_brings_opus_back(world):
    world.write(USER, {"model": "opus"})
    world.setup("--yes", scope="user")
    run = world.setup("--json", "--yes", use="none", old_advisor="off")
    assert (world.read(USER), run.json["command"]["text"]) == ({"model": "opus"}, "claude --model sonnet")


def test_a_pair_that_has_cost_more_is_recommended_only_to_someone_who_came_for_it(world):
    history(world, replies=5, consultations=3)
    run = world.setup("--json", goal="save")
    assert (run.json["recommendation"], run.json["command"]["text"]) == ("model", "claude --model opus")
    assert options(run)["model"]["cost_usd"] < options(run)["advisor"]["cost_usd"]
    asked = world.setup().text
    assert "As you asked: Sonnet 5.6" in asked
    assert "ecommended" not in asked


def test_the_figures_are_for_the_pair_that_was_chosen(world):
    history(world, replies=200, consultations=1)
    usual, cheapest = (
        options(world.setup("--json", goal="save", pair=pair)) for pair in ("sonnet-opus", "haiku-opus")
    )
    assert cheapest["advisor"]["cost_usd"] < usual["advisor"]["cost_usd"] < usual["model"]["cost_usd"]
    assert "Recommended: Haiku 5.5, with Opus 5.6" in world.setup(pair="haiku-opus").text


def test_as_now_is_said_only_of_what_the_sessions_really_cost(world):
    history(world, replies=5, consultations=1)
    assert "Opus alone, your default" in world.setup().text
    world.write(USER, PAIR)
    assert "Sonnet with Opus as advisor, as now" in world.setup(goal="save").text


def test_an_advisor_that_was_never_consulted_is_said(world):
    history(world, replies=5, consultations=0)
    assert "Your last 3 sessions with an advisor never consulted it" in world.setup().text


def test_someone_on_sonnet_who_wants_to_save_hears_that_an_advisor_adds_cost(world):
    world.write(USER, {"model": "sonnet"})
    assert "an advisor adds to what you use today" in world.setup(goal="save").text


@pytest.mark.parametrize(("ran_on", "is_said"), [(SONNET, True), (OPUS, False)])
def test_an_advisor_is_not_said_to_add_cost_beside_figures_that_show_a_saving(world, ran_on, is_said):
    world.write(USER, {"model": "sonnet"})
    for session in "abc":
        replies = (reply(f"{session}{n}", at=time.time() - 3600, model=ran_on) for n in range(20))
        append(world, *(line for lines in replies for line in lines), session=session)
    assert ("an advisor adds to what you use today" in world.setup(goal="save").text) == is_said


def test_a_subscriber_hears_about_limits_before_dollars(world):
    history(world, replies=200, consultations=1)
    text = world.setup(billing="subscription").text
    assert text.index("limits") < text.index("$")


@pytest.mark.parametrize(
    ("files", "answers"),
    [
        ({}, {"use": "advisor", "billing": "cloud"}),
        ({}, {"use": "advisor", "billing": "cloud", "goal": "quality"}),
        ({MANAGED: {"advisorModel": ""}}, {"use": "advisor", "task": "short"}),
        ({MANAGED: {"availableModels": ["sonnet"]}}, {"use": "opusplan"}),
    ],
)
def test_an_approach_that_is_ruled_out_stays_visible_and_gives_no_command(world, files, answers):
    for name, content in files.items():
        world.write(name, content)
    run = world.setup("--json", "--yes", scope="user", **answers)
    option = options(run)[answers["use"]]
    assert (run.code, run.json["command"], option["available"]) == (1, None, False)
    assert option["reason"] in world.setup(**answers).text
    assert not (world.root / USER).exists()


@pytest.mark.parametrize(
    ("before", "key"),
    [({}, "opus"), (at_effort(OPUS, "low"), OPUS), (at_effort("opus", "low"), "opus")],
)
def test_effort_is_saved_under_the_name_that_wins(world, before, key):
    world.write(USER, before)
    world.setup("--yes", goal="quality", scope="user")
    assert world.read(USER) == {"model": "opus", **at_effort(key, "high")}


@pytest.mark.parametrize(
    ("local", "key"),
    [({"effortLevel": "low"}, "effortLevel"), ({"env": {"CLAUDE_CODE_EFFORT_LEVEL": "low"}}, None)],
)
def test_an_effort_that_would_be_overridden_is_reported(world, local, key):
    world.write(LOCAL, local)
    run = world.setup("--json", use="model", effort="high", scope="user")
    found = run.json["findings"][0]
    assert (found["id"], found["key"]) == ("choice-overridden", key or "CLAUDE_CODE_EFFORT_LEVEL")
    assert "effort" not in changes(run)


def test_an_effort_for_a_subagent_is_refused(world):
    assert world.setup("--json", task="side-job", effort="high").json["error"]["id"] == "unused-answer"


@pytest.mark.parametrize("scope", ["launch", "user", "project"])
def test_the_users_own_reviewer_is_neither_hidden_nor_replaced(world, scope):
    own = world.write(
        f"{AGENTS}/team/mine.md", "---\nname: reviewer\ndescription: Mine\nmodel: haiku\n---\nHi\n"
    )
    before = own.read_bytes()
    text = world.setup("--yes", task="side-job", scope=scope).text
    assert "mine.md" in text
    assert "Use the reviewer-2 subagent" in text
    assert own.read_bytes() == before


def test_saving_the_reviewer_twice_makes_one_agent(world):
    for _ in range(2):
        world.setup("--yes", task="side-job", scope="user")
    assert [path.name for path in (world.root / AGENTS).iterdir()] == ["reviewer.md"]


@pytest.mark.parametrize(
    ("model", "force", "is_reported"), [("haiku", "1", True), ("haiku", "", False), ("opus", "1", False)]
)
def test_a_variable_that_forces_the_subagents_model(world, model, force, is_reported):
    world.env |= {"CLAUDE_CODE_SUBAGENT_MODEL": model, "CLAUDE_CODE_SUBAGENT_MODEL_FORCE": force}
    assert ("CLAUDE_CODE_SUBAGENT_MODEL" in world.setup(task="side-job").text) == is_reported


def test_the_opt_in_works_under_a_privacy_variable_and_only_where_it_is_needed(world):
    world.setup("--yes", opt_in="yes", scope="local")
    assert not (world.root / USER).exists()
    world.env["DISABLE_TELEMETRY"] = "1"
    assert world.setup("--yes", opt_in="yes", scope="local").code == 0
    assert world.read(USER) == {"env": {"CLAUDE_CODE_ENABLE_DEPRECATED_ADVISOR": "1"}}


def test_this_project_says_where_it_applies(world):
    world.write("project/.git/HEAD", "")
    assert world.setup("--json", scope="project").json["notes"] == []
    world.cwd = world.write("project/src/a", "").parent
    assert "only when Claude Code is started in" in world.setup(scope="project").text
    world.cwd = world.home
    assert "apply to all your projects" in world.setup(scope="project").text


def test_a_save_that_turns_out_blocked_is_offered_for_undo(world):
    class Meanwhile(Enter):
        def consent(self, question, **_):
            world.write(PROJECT, {"env": {"CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1"}})
            return "yes"

    world.write(USER, {"model": "opus"})
    assert converse(world, Meanwhile(apply="user"), "setup").code == 1
    assert world.read(USER) == {"model": "opus"}


@pytest.mark.parametrize("variable", ["CLAUDE_CODE_DISABLE_ADVISOR_TOOL", "DISABLE_TELEMETRY"])
def test_enter_never_loops_on_a_blocked_plan(world, variable):
    world.write(USER, {"env": {variable: "1"}})
    converse(world, Enter(next="done"), "setup")
    assert world.read(USER) == {"env": {variable: "1"}}


def test_with_no_claude_code_that_is_said_once_and_nothing_offers_to_start_it(world):
    world.remove_client()
    person = Enter()
    text = converse(world, person, "setup").text
    assert "claude --model sonnet --advisor opus" in text
    assert text.count("PATH") == 1
    assert "could not check" not in text
    assert len(person.asked) == 5


@pytest.mark.parametrize("errand", ["again", "save"])
def test_someone_who_saved_nothing_is_greeted_with_their_last_session(world, errand):
    append(world, offer(), *consultation("a"))
    text = converse(world, Enter(like=errand, next="done", consent="yes")).text
    assert "ran Sonnet 5.5 with Opus 5.5 as its advisor. The advisor was consulted once." in text
    if errand == "again":
        assert f"claude --model {MAIN} --advisor {ADVISOR}" in text
    else:
        assert world.read(USER) == {"model": MAIN, "advisorModel": ADVISOR}


def test_a_session_without_an_advisor_does_not_make_a_returning_user(world):
    append(world, *reply("a"))
    person = Enter(next="done")
    converse(world, person)
    assert "task" in person.asked[0]


@pytest.mark.posix
@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_a_provider_that_an_alias_of_a_slow_shell_chooses_is_detected(world):
    world.env["SHELL"] = shutil.which("bash")
    profile = f"{shutil.which('sleep')} 0.3\nalias claude='CLAUDE_CODE_USE_BEDROCK=1 claude'\n"
    world.write("home/.bashrc", profile)
    person = Enter(next="done", consent="yes")
    converse(world, person, "setup")
    assert "You use Claude through Amazon Bedrock. Is that right?" in person.asked


def test_a_snippet_for_others_does_not_depend_on_this_machine(world):
    fresh = json.dumps(world.setup("--json", scope="managed", goal="save").json["settings"])
    history(world, replies=5, consultations=3)
    world.state(flag=False)
    assert json.dumps(world.setup("--json", scope="managed", goal="save").json["settings"]) == fresh
