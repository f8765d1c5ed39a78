"""The flow that tests an approach, as a person and as a script meet it."""

import pytest

from support.agents import define_reviewer
from support.scripted import Script, converse
from support.transcripts import append, encode, project_folder, prompt, reply
from support.world import USER

FLOW = ("flows", "run", "verify", "--static")
LATER = 2**32


def client_that_plans(world, model):
    """When it is started for a person, it notes its arguments and writes a transcript."""
    written = world.write("written.jsonl", encode([prompt(mode="plan"), *reply("a", model=model, at=LATER)]))
    project_folder(world).mkdir(parents=True)
    copy = f"/bin/cp {written} {project_folder(world)}/session.jsonl"
    world.fake_client(script=f'[ "$1" = -p ] && exit 1\necho "$@" > {world.root}/launched\n{copy}')
    return world.root / "launched"


@pytest.mark.parametrize(("planner", "code"), [("claude-opus-5-6", 0), ("claude-sonnet-5-6", 1)])
def test_one_answer_starts_opusplan_in_plan_mode_and_judges_it(world, planner, code):
    world.write(USER, {"model": "opusplan"})
    launched = client_that_plans(world, planner)
    assert converse(world, Script("here"), *FLOW, "--for", "opusplan").code == code
    assert launched.read_text().startswith("--permission-mode plan -- Without changing any file")


def test_an_answer_on_the_command_line_is_no_yes_to_spend(world):
    launched = client_that_plans(world, "claude-opus-5-6")
    script = Script("no")
    converse(world, script, *FLOW, "--yes", "--answer", "how=here")
    assert ([question for question, _, _ in script.asked], launched.exists()) == (
        ["Start Claude Code now?"],
        False,
    )


def test_a_prompt_that_was_already_sent_is_looked_up(world):
    world.write(USER, {"model": "opus"})
    append(world, *reply("a", model="claude-opus-5-6", at=LATER))
    run = converse(world, Script("tell"), *FLOW, "--for", "model")
    assert "✓ Opus 5.6 answered" in run.text


def test_a_script_that_sent_the_prompt_earlier_gets_the_latest_session(world):
    world.write(USER, {"model": "opus"})
    append(world, *reply("a", model="claude-opus-5-6"))
    found = world.run(*FLOW, "--for", "model", "--answer", "how=tell", "--json").json
    assert found["verification"]["verdict"] == "as-chosen"


def test_the_code_to_look_at_can_be_named_and_is_never_asked_for(world):
    define_reviewer(world)
    options = ("--for", "subagent", "--answer", "area=the login flow")
    wanted = "have the reviewer subagent inspect the login flow"
    assert wanted in world.run(*FLOW, *options, "--json").json["prompt"]
    assert wanted in converse(world, Script("later"), *FLOW, *options).text
