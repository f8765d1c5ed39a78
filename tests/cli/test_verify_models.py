"""`verify --for` on opusplan, a subagent and one model, from made-up transcripts."""

import json

import pytest

from advisor_setup.claude.transcripts import follow
from support.agents import define_reviewer
from support.clock import Clock
from support.transcripts import NOON, append, entry, project_folder, prompt, reply
from support.world import PAIR, PROJECT, USER

OPUS, SONNET, HAIKU = "claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-5-5"


def turn(name, model, mode="default", effort=None, at=NOON, **usage):
    (line,) = reply(name, model=model, at=at, **usage)
    return [prompt(mode=mode, at=at), {**line, "effort": effort}]


def fell_back(name, original, model, mode="default"):
    change = {"trigger": "model_not_found", "originalModel": original, "fallbackModel": model}
    return [prompt(mode=mode), entry("system", subtype="model_fallback", **change), *reply(name, model=model)]


def agent_call(at=NOON):
    block = {"type": "tool_use", "id": "toolu_a", "name": "Agent", "input": {}}
    return reply("call", [block], model=SONNET, stop="tool_use", at=at)


def subagent(world, model, name="reviewer", meta=None, at=NOON):
    folder = project_folder(world) / "session/subagents"
    (line,) = reply(name, model=model, at=at)
    path = append(world, {**line, "attributionAgent": name}, session=f"agent-{name}", folder=folder)
    path.with_suffix(".meta.json").write_text(json.dumps(meta or {}))


def judged(world, approach):
    run = world.run("verify", "--json", "--for", approach)
    for language in "en", "fr":
        screen = world.run("verify", "--for", approach, "--lang", language)
        assert (screen.code, "{" in screen.out) == (run.code, False)
        assert ("✓" in screen.out) == (run.code == 0)
    return run.code, run.json["verdict"], run.json["reason"]


def test_answered_has_a_row_for_each_role_model_and_effort(world):
    append(world, *turn("a", OPUS, "plan", "high"), *turn("b", SONNET, effort="low"))
    append(world, *turn("c", SONNET, effort="low"), *turn("d", SONNET))
    subagent(world, HAIKU, "Explore")
    assert [list(row.values()) for row in world.run("verify", "--json").json["answered"]] == [
        ["main", None, SONNET, "low", 2],
        ["main", None, SONNET, None, 1],
        ["plan", None, OPUS, "high", 1],
        ["subagent", "Explore", HAIKU, None, 1],
    ]


WORKING_PLAN = [*turn("a", OPUS, "plan"), *turn("b", SONNET)]
LONG = [*turn("a", SONNET, input_tokens=250_000), *turn("b", SONNET, "plan")]
ALL_SONNET = [*turn("a", SONNET, "plan"), *turn("b", SONNET)]


@pytest.mark.parametrize(
    ("saved", "lines", "result"),
    [
        ("opusplan", WORKING_PLAN, (0, "as-chosen", None)),
        (None, WORKING_PLAN, (0, "as-chosen", None)),
        ("opusplan", turn("a", OPUS, "plan"), (0, "as-chosen", None)),
        (None, turn("a", OPUS, "plan"), (3, "unknown", "only-plans")),
        ("opusplan", turn("a", SONNET), (1, "not-used", "no-plan")),
        ("opusplan", LONG, (1, "not-as-chosen", "too-long")),
        ("opusplan", ALL_SONNET, (1, "not-as-chosen", "this-session")),
        (None, ALL_SONNET, (1, "not-as-chosen", "not-saved")),
        (None, [*WORKING_PLAN, *turn("c", SONNET, "plan")], (1, "not-as-chosen", "lost")),
        (None, [*turn("a", SONNET, "plan"), *turn("b", OPUS)], (1, "not-as-chosen", "not-saved")),
        ("opusplan", fell_back("a", OPUS, SONNET, "plan"), (1, "not-as-chosen", "fallback")),
        (
            "opus",
            [*turn("a", OPUS, "plan"), *fell_back("b", OPUS, SONNET)],
            (1, "not-as-chosen", "not-saved"),
        ),
        ("opusplan", [], (1, "no-session", None)),
    ],
)
def test_opusplan(world, saved, lines, result):
    world.write(USER, {"model": saved} if saved else {})
    append(world, *lines)
    assert judged(world, "opusplan") == result


def test_an_opusplan_that_was_not_saved_is_blamed_on_that_only_if_it_would_work(world):
    world.write(USER, {"availableModels": ["sonnet"]})
    append(world, *ALL_SONNET)
    assert judged(world, "opusplan") == (1, "not-as-chosen", "settings")


def test_a_setting_at_fault_is_named_with_its_line(world):
    world.state(trusted=True)
    world.write(USER, {"model": "opusplan"})
    world.write(PROJECT, {"model": "sonnet"})
    append(world, *ALL_SONNET)
    assert judged(world, "opusplan") == (1, "not-as-chosen", "settings")
    assert ".claude/settings.json:2" in world.run("verify", "--for", "opusplan").text


@pytest.mark.parametrize(
    ("named", "answer", "result"),
    [
        ("opus", {"model": OPUS}, (0, "as-chosen", None)),
        ("inherit", {"model": SONNET}, (0, "as-chosen", None)),
        ("opus", {"model": SONNET}, (1, "not-as-chosen", "this-session")),
        ("opus", {"model": HAIKU, "meta": {"model": "haiku"}}, (1, "not-as-chosen", "named-in-call")),
        ("opus", {"model": OPUS, "name": "Explore"}, (1, "not-used", "only-built-in")),
        ("opus", {"model": OPUS, "name": "stranger"}, (3, "unknown", "no-definition")),
        ("opus", {"model": "house-large"}, (3, "unknown", "unknown-model")),
        ("opus", None, (1, "not-used", "not-started")),
    ],
)
def test_a_subagent(world, named, answer, result):
    define_reviewer(world, named)
    append(world, *agent_call(), *turn("a", SONNET))
    if answer:
        subagent(world, **answer)
    assert judged(world, "subagent") == result


def test_other_subagents_do_not_change_the_verdict_on_the_users_own(world):
    define_reviewer(world)
    append(world, *agent_call())
    for model, name in (HAIKU, "Explore"), (OPUS, "reviewer"), (SONNET, "stranger"):
        subagent(world, model, name)
    assert judged(world, "subagent") == (0, "as-chosen", None)


def test_a_variable_that_moves_a_subagent_is_named(world):
    define_reviewer(world)
    world.env |= {"CLAUDE_CODE_SUBAGENT_MODEL": "haiku", "CLAUDE_CODE_SUBAGENT_MODEL_FORCE": "1"}
    append(world, *agent_call())
    subagent(world, HAIKU)
    assert judged(world, "subagent") == (1, "not-as-chosen", "settings")


@pytest.mark.parametrize(("line", "code"), [("", 0), ("Model: opus\n", 1)])
def test_a_definition_with_no_model_passes_unless_it_meant_to_have_one(world, line, code):
    world.write("home/.claude/agents/a.md", f"---\nname: reviewer\ndescription: Reviews\n{line}---\nGo.\n")
    append(world, *agent_call())
    subagent(world, SONNET)
    assert judged(world, "subagent")[0] == code


def test_a_subagent_whose_request_failed(world):
    append(world, *agent_call())
    failure = {**reply("b", model="<synthetic>")[0], "isApiErrorMessage": True}
    append(world, failure, session="agent-a", folder=project_folder(world) / "session/subagents")
    assert judged(world, "subagent") == (1, "not-used", "subagent-failed")


def test_the_reply_that_a_fork_repeats_counts_once(world):
    append(world, *agent_call())
    append(world, *agent_call(), session="agent-fork", folder=project_folder(world) / "session/subagents")
    subagent(world, SONNET, "fork")
    rows = world.run("verify", "--json").json["answered"]
    assert [(row["agent"], row["replies"]) for row in rows] == [(None, 1), ("fork", 1)]


@pytest.mark.parametrize(
    ("settings", "lines", "result"),
    [
        ({"model": "opus"}, turn("a", OPUS), (0, "as-chosen", None)),
        ({"model": "opus"}, turn("a", SONNET), (1, "not-as-chosen", "this-session")),
        ({"model": "opus"}, [*turn("a", OPUS), *turn("b", SONNET)], (1, "not-as-chosen", "changed-midway")),
        ({"model": "opus"}, fell_back("a", OPUS, "claude-opus-5-5"), (1, "not-as-chosen", "fallback")),
        ({"model": "opusplan"}, WORKING_PLAN, (0, "as-chosen", None)),
        ({}, turn("a", HAIKU), (3, "unknown", "nothing-chosen")),
        ({"model": "opus"}, [*turn("a", "house-large"), *turn("b", OPUS)], (3, "unknown", "unknown-model")),
    ],
)
def test_one_model(world, settings, lines, result):
    world.write(USER, settings)
    append(world, *lines)
    assert judged(world, "model") == result


@pytest.mark.parametrize(
    ("saved", "recorded", "result"),
    [
        ("high", "high", (0, "as-chosen", None)),
        ("high", "low", (1, "not-as-chosen", "this-session")),
        ("high", None, (3, "unknown", "no-effort-recorded")),
        ("max", "medium", (1, "not-as-chosen", "settings")),
    ],
)
def test_its_effort(world, saved, recorded, result):
    world.write(USER, {"model": "opus", "modelSettings": {"opus": {"effortLevel": saved}}})
    append(world, *turn("a", OPUS, effort=recorded))
    assert judged(world, "model") == result


@pytest.mark.parametrize(("saved", "lines"), [("opusplan", WORKING_PLAN), ("opus", turn("a", SONNET))])
def test_having_no_advisor_is_no_fault_but_opens_no_gate(world, saved, lines):
    world.write(USER, {"model": saved})
    append(world, *lines)
    run = world.run("verify")
    assert (run.code, "✗" in run.text, "Sonnet 5.6" in run.text) == (1, False, True)
    assert world.run("verify", "--json").json["verdict"] == "not-attached"


def test_nor_is_it_a_fault_in_a_watch(world, monkeypatch):
    world.write(USER, {"model": "opusplan"})
    append(world, *turn("a", SONNET, at=2**32))
    Clock(monkeypatch, follow)
    run = world.run("verify", "--watch")
    assert (run.code, "✗" in run.text, "add `--for opusplan`" in run.text) == (1, False, True)


def test_an_advisor_that_was_chosen_and_missing_is_a_fault(world):
    world.write(USER, PAIR)
    append(world, *turn("a", SONNET))
    assert "✗ This session had no advisor" in world.run("verify").text


def test_a_fallback_is_explained_without_being_asked(world):
    append(world, *fell_back("a", OPUS, SONNET))
    assert "fell back to Sonnet 5.6, because the server does not offer Opus 5.6" in world.run("verify").text


def test_a_watch_waits_for_a_subagent_in_the_background(world, monkeypatch):
    define_reviewer(world)
    later = 2**32
    folder = project_folder(world) / "session/subagents"
    steps = [
        lambda: append(world, *agent_call(later), *turn("a", SONNET, at=later)),
        lambda: append(world, prompt(at=later), session="agent-reviewer", folder=folder),
        lambda: None,
        lambda: None,
        lambda: subagent(world, OPUS, at=later),
    ]
    clock = Clock(monkeypatch, follow, *steps)
    run = world.run("verify", "--watch", "--json", "--for", "subagent")
    assert (run.json["verdict"], clock.steps) == ("as-chosen", [])


@pytest.mark.parametrize(
    ("options", "error"),
    [
        (["--for", "opusplan", "--run", "--yes"], "no-opusplan"),
        (["--for", "subagent", "--run", "--yes"], "no-agent"),
        (["--for", "subagent", "--watch"], "no-agent"),
        (["--for", "model", "--require", "attached"], "not-with"),
    ],
)
def test_a_test_that_could_prove_nothing_is_refused(world, options, error):
    run = world.run("verify", "--json", *options)
    assert (run.code, run.json["error"]["id"]) == (2, error)


def test_an_untrusted_projects_agent_is_not_run(world):
    define_reviewer(world, folder="project")
    run = world.run("verify", "--json", "--for", "subagent", "--run", "--yes")
    assert run.json["error"]["id"] == "untrusted-agent"


@pytest.mark.parametrize(
    ("model", "lines", "approach", "reason"),
    [
        ("opus", turn("a", SONNET), "model", "stepped-down"),
        ("opus", [*turn("a", OPUS), *turn("b", SONNET)], "model", "stepped-down"),
        ("opusplan", ALL_SONNET, "opusplan", "stepped-down"),
        ("sonnet", turn("a", OPUS), "model", "this-session"),
        ("opus", fell_back("a", OPUS, SONNET), "model", "fallback"),
    ],
)
def test_a_subscriber_who_got_a_lighter_model_may_have_met_a_limit(world, model, lines, approach, reason):
    del world.env["ANTHROPIC_API_KEY"]
    world.env["CLAUDE_CODE_OAUTH_TOKEN"] = "sk-ant-oat01-made-up"
    world.write(USER, {"model": model})
    append(world, *lines)
    assert judged(world, approach) == (1, "not-as-chosen", reason)


def test_a_fallback_that_the_server_made_is_not_blamed_on_the_user(world):
    world.write(USER, {"model": "opus"})
    passes = [{"type": "message", "model": OPUS}, {"type": "fallback_message", "model": SONNET}]
    append(world, *turn("a", SONNET, iterations=passes))
    assert judged(world, "model") == (1, "not-as-chosen", "fallback")
