"""Every plan is tried on the diagnosis: it gets a tick, or a finding says what would break it."""

import pytest

from advisor_setup.actions.setup import handover
from support.scripted import Script, converse
from support.world import MANAGED, PROJECT, USER

TASKS = ["hard-decisions", "plan-first", "side-job", "all-hard"]
ONE_MODEL = {"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-sonnet-5-6"}
NO_AGENTS = {"permissions": {"deny": ["Agent"]}}


def problems(run):
    return [(found["id"], found["severity"]) for found in run.json["findings"] if found["severity"] != "note"]


@pytest.mark.parametrize("scope", ["launch", "running", "user", "project", "local"])
@pytest.mark.parametrize("task", TASKS)
def test_a_plain_machine_gets_no_warning_and_doctor_agrees(world, task, scope):
    run = world.setup("--json", "--yes", task=task, scope=scope)
    assert (run.code, problems(run)) == (0, [])
    if argv := run.json["command"]["argv"]:
        assert world.run("doctor", "--static", "--for", run.json["chosen"], "--", *argv).code == 0


@pytest.mark.parametrize("task", ["hard-decisions", "plan-first", "all-hard"])
def test_a_choice_that_a_project_overrides_is_saved_but_gets_no_tick(world, task):
    world.write(PROJECT, {"model": "haiku"})
    run = world.setup("--yes", task=task, scope="user")
    ticks = [line for line in run.out.splitlines() if line.startswith("✓")]
    assert (run.code, "model" in world.read(USER)) == (0, True)
    assert [tick for tick in ticks if "Saved" not in tick] == []
    assert "will run Haiku" in run.text


@pytest.mark.parametrize(
    ("task", "name", "settings", "cause"),
    [
        ("plan-first", USER, {"env": ONE_MODEL}, "plan-mode-same-model"),
        ("side-job", USER, NO_AGENTS, "agent-denied"),
        ("side-job", MANAGED, {"strictPluginOnlyCustomization": ["agents"]}, "agent-not-loaded"),
    ],
)
def test_a_plan_that_cannot_work_is_not_saved(world, task, name, settings, cause):
    world.write(name, settings)
    run = world.setup("--json", "--yes", task=task, scope="user")
    assert (run.code, problems(run), run.json.get("written", [])) == (1, [(cause, "blocker")], [])


@pytest.mark.parametrize(
    ("settings", "answers"),
    [({"env": ONE_MODEL}, ["plan-first", "opusplan"]), (NO_AGENTS, ["side-job", "subagent", "review"])],
)
def test_a_plan_that_cannot_work_leads_to_another_approach(world, settings, answers):
    world.write(USER, settings)
    person = Script(*answers, "launch", "alternative", "none", "launch", "done")
    assert converse(world, person, "setup").code == 0
    _, offered, recommended = person.asked[len(answers) + 2]
    assert (answers[1] in offered, recommended) == (False, "model")


def test_a_saved_effort_that_is_ignored_is_named_but_the_plan_keeps_its_tick(world):
    world.write(USER, {"effortLevel": "max"})
    text = world.setup(task="all-hard").text
    assert ("ignores `max`" in text, "✓ Claude Code will run Opus" in text) == (True, True)


def test_a_running_session_needs_no_definition_of_its_subagent(world):
    world.write(MANAGED, {"disableSideloadFlags": True})
    run = world.setup(task="side-job", scope="running")
    assert (run.code, "`reviewer`" in run.text) == (0, False)
    assert world.setup(task="side-job", scope="launch").code == 1


def test_starting_in_plan_mode_plans_on_opus_even_where_a_project_overrides_it(world, monkeypatch):
    world.write(PROJECT, {"model": "sonnet"})
    started = []
    monkeypatch.setattr(handover, "run_interactively", lambda snapshot, env, words: started.append(words))
    converse(world, Script("plan-first", "opusplan", "user", "yes", "plan"), "setup")
    assert started == [["--model", "opusplan", "--permission-mode", "plan"]]
