"""What someone who wants to spend less is told, row by row of flows/recommend.toml."""

import time

import pytest

from support.scripted import Script, converse
from support.transcripts import append, consultation, offer, reply
from support.world import PAIR, USER


def history(world, *, sessions, replies, consultations):
    """Recent sessions of the pair. A reply costs $0.003, and a consultation $0.24 more."""
    now = time.time() - 3600
    for session in range(sessions):
        makers = [consultation] * consultations + [reply] * (replies - consultations)
        lines = [line for n, make in enumerate(makers) for line in make(f"{session}-{n}", at=now)]
        append(world, offer(now), *lines, session=f"session-{session}")


def saving(world, **answers):
    result = world.setup("--json", goal="save", **answers).json
    return result["recommendation"], result["command"]["text"]


@pytest.mark.parametrize(
    ("model", "effort", "expected"),
    [
        ("opus", "high", ("model", "claude --model opus --effort medium")),
        ("fable", "xhigh", ("model", "claude --model fable --effort medium")),
        ("opus", "medium", ("advisor", "claude --model sonnet --advisor opus")),
        ("sonnet", "xhigh", ("advisor", "claude --model sonnet --advisor opus")),
    ],
)
def test_a_strong_model_at_a_high_effort_is_offered_a_lower_one_first(world, model, effort, expected):
    world.write(USER, {"model": model, "modelSettings": {model: {"effortLevel": effort}}})
    assert saving(world) == expected
    assert ("medium cost 39% less" in world.setup(goal="save").text) == (expected[0] == "model")


def test_a_lower_effort_that_the_menu_named_is_not_asked_for_again(world):
    world.write(USER, {"model": "opus", "modelSettings": {"opus": {"effortLevel": "high"}}})
    person = Script("hard-decisions", "save", "yes", "model", "launch", "done")
    assert "claude --model opus --effort medium" in converse(world, person, "setup").text


def test_a_variable_that_keeps_the_effort_high_is_named(world):
    world.env["CLAUDE_CODE_EFFORT_LEVEL"] = "high"
    text = world.setup(goal="save").text
    assert ("Opus 5.6 at medium effort" in text, "CLAUDE_CODE_EFFORT_LEVEL" in text) == (True, True)


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        (5, ("model", "claude --model opus")),
        (40, ("none", "claude")),
        (200, ("advisor", "claude --model sonnet --advisor opus")),
    ],
)
def test_a_pair_that_has_not_paid_gives_way_to_one_of_its_models(world, replies, expected):
    world.write(USER, PAIR)
    history(world, sessions=6, replies=replies, consultations=1)
    assert saving(world) == expected


def test_the_model_alone_is_the_users_own_advisor(world):
    world.write(USER, {"model": "sonnet", "advisorModel": "fable"})
    history(world, sessions=6, replies=5, consultations=3)
    assert saving(world) == ("model", "claude --model fable")


@pytest.mark.parametrize(("sessions", "recommendation"), [(9, "advisor"), (10, "none")])
def test_ten_sessions_without_a_consultation_end_the_recommendation(world, sessions, recommendation):
    world.write(USER, PAIR)
    history(world, sessions=sessions, replies=3, consultations=0)
    assert saving(world)[0] == recommendation


def test_someone_who_came_for_an_unused_advisor_is_offered_a_change(world):
    world.write(USER, PAIR)
    history(world, sessions=10, replies=3, consultations=0)
    assert "ecommended" not in world.setup().text
    person = Script("hard-decisions", "advisor", "yes", "rule", "more", "user", "yes")
    converse(world, person, "setup")
    _, offered, preselected = person.asked[3]
    assert (preselected, {"advisor", "subagent", "model"} <= set(offered)) == ("rule", True)
    assert person.asked[4][2] == "more"
    assert list((world.home / ".claude/rules").iterdir())


def test_the_command_starts_the_model_that_the_screen_names(world):
    world.write(USER, {"model": "fable"})
    world.setup("--yes", scope="user")
    result = world.setup("--json", "--yes", task="short", old_advisor="off").json
    assert (result["reason"].split()[0], result["command"]["text"]) == ("Sonnet", "claude --model sonnet")


def test_switching_after_the_cost_goes_to_the_users_own_advisor(world):
    world.write(USER, {"model": "sonnet", "advisorModel": "fable"})
    history(world, sessions=2, replies=5, consultations=1)
    answers = "decision=switch", "old-advisor=off", "effort=keep"
    world.run("flows", "run", "keep-advisor", "--yes", *(f"--answer={answer}" for answer in answers))
    assert world.read(USER) == {"model": "fable"}


def test_the_subagents_row_gives_the_main_models_cost_as_a_floor(world):
    world.write(USER, PAIR)
    history(world, sessions=6, replies=40, consultations=1)
    costs = {option["id"]: option["cost_usd"] for option in world.setup("--json").json["options"]}
    assert costs["subagent"] is None
    assert f"${costs['none']:.2f}, plus each job" in world.setup().text
