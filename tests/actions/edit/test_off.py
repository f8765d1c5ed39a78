"""What `off` takes away with the advisor."""

import pytest

from support.editing import Editor
from support.scripted import Script, converse
from support.world import LOCAL, PAIR, USER

SONNET_EFFORT = "modelSettings.claude-sonnet-5-6.effortLevel"
OPUS_HIGH = {"claude-opus-5-6": {"effortLevel": "high"}}


@pytest.fixture
def editor(world):
    with Editor(world) as editor:
        yield editor


@pytest.mark.parametrize(
    ("before", "saves"),
    [
        ({}, [{**PAIR, SONNET_EFFORT: "medium"}]),
        ({"modelSettings": {}}, [{**PAIR, SONNET_EFFORT: "medium"}]),
        ({"modelSettings": OPUS_HIGH}, [{**PAIR, SONNET_EFFORT: "medium"}]),
        ({"model": "opus", "effortLevel": "xhigh"}, [{**PAIR, "effortLevel": "medium"}]),
        ({"effortLevel": "xhigh"}, [{**PAIR, "effortLevel": "low"}, {"effortLevel": "high"}]),
        ({"model": "opus"}, [PAIR, {"effortLevel": "low"}, {"model": "haiku"}]),
    ],
)
def test_the_model_and_effort_that_came_with_the_advisor_go_with_it(world, editor, before, saves):
    world.write(USER, before)
    for values in saves:
        editor.save(values)
    run = world.run("off", "--yes")
    assert world.read(USER) == before
    assert "effort that you had before" in run.text


def test_an_effort_that_the_user_chose_since_stays(world, editor):
    world.write(USER, {"model": "opus", "effortLevel": "xhigh"})
    editor.save({**PAIR, "effortLevel": "medium"})
    world.write(USER, {**PAIR, "effortLevel": "low"})
    assert "put back the main model that" in world.run("off", "--yes").text
    assert world.read(USER) == {"model": "opus", "effortLevel": "low"}


@pytest.mark.parametrize("model", ["opus", "opusplan"])
def test_what_was_saved_for_another_approach_stays(world, editor, model):
    editor.save(PAIR)
    editor.save({"model": model, "effortLevel": "high"})
    world.run("off", "--yes")
    assert world.read(USER) == {"model": model, "effortLevel": "high"}


def test_an_edit_of_another_file_restores_nothing(world, editor):
    editor.save(PAIR)
    world.write("home/other/settings.json", PAIR)
    world.env["CLAUDE_CONFIG_DIR"] = str(world.home / "other")
    world.run("off", "--yes")
    assert world.read("home/other/settings.json") == {"model": "sonnet"}


def test_the_monitor_is_removed_only_when_asked(world):
    world.write(USER, PAIR)
    world.run("monitor", "--yes")
    run = world.run("off", "--yes")
    assert (run.code, list(world.read(USER))) == (0, ["model", "statusLine"])
    assert "--answer remove-monitor=yes" in run.text

    assert world.run("off", "--answer", "remove-monitor=yes").code == 2
    assert world.run("off", "--yes", "--answer", "remove-monitor=yes").code == 0
    assert world.read(USER) == {"model": "sonnet"}
    assert list(world.home.glob(".claude/skills/**/*.json")) == []
    assert "monitor" not in world.run("off", "--yes").text


def test_the_hard_stop_is_shown_only_once_the_advisor_is_off(world):
    world.write(USER, PAIR)
    command = world.run("off", "--json").json["hard_off"]
    assert command not in converse(world, Script("no"), "off").text
    assert command in converse(world, Script("yes", "keep"), "off").text


def test_it_says_which_model_remains_and_where_it_is_set(world):
    world.write(USER, PAIR)
    assert (
        "Your main model is Sonnet 5.6, as set in ~/.claude/settings.json:2" in world.run("off", "--yes").text
    )
    assert world.read(USER) == {"model": "sonnet"}


@pytest.mark.parametrize(("model", "other"), [("sonnet", "opus"), ("haiku", "opus"), ("opus", "sonnet")])
def test_the_model_that_remains_is_changed_where_it_is_set(world, model, other):
    world.write(USER, {"advisorModel": "opus"})
    world.write(LOCAL, {"model": model})
    assert converse(world, Script("yes", "switch", "yes"), "off").code == 0
    assert (world.read(USER), world.read(LOCAL)) == ({}, {"model": other})


def test_a_script_switches_only_with_the_answer_and_a_yes(world):
    world.write(USER, {"model": "sonnet"})
    assert world.run("off", "--answer", "remaining-model=switch").code == 2
    assert world.run("off", "--answer", "remaining-model=switch", "--yes").code == 0
    assert world.read(USER) == {"model": "opus"}


@pytest.mark.parametrize(
    ("settings", "env"),
    [
        ({}, {"ANTHROPIC_MODEL": "sonnet"}),
        ({"availableModels": ["sonnet"]}, {}),
        ({"model": "opusplan"}, {}),
    ],
)
def test_no_switch_is_offered_that_would_not_work(world, settings, env):
    world.write(USER, {**PAIR, **settings})
    world.env |= env
    run = converse(world, Script("yes"), "off")
    assert (run.code, "Your main model is" in run.text) == (0, True)
