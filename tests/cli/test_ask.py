"""`ask` asks what a person is asked, does nothing, and hands over a command that does what it showed."""

import json
import os
import random
from unittest import mock

import pytest

from advisor_setup.actions.registry import ACTIONS, Entry
from advisor_setup.knowledge.flows import FlowFiles
from support.scripted import converse
from support.transcripts import NOON, append, reply
from support.world import PAIR, USER

PRIVATE = {**PAIR, "env": {"DISABLE_TELEMETRY": "1"}}
SWITCHED_OFF = {**PAIR, "env": {"CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1"}}
TO_SAVE = {"task": "hard-decisions", "use": "advisor", "scope": "user"}


def ask(world, *words, answers=()):
    run = world.run("ask", *words, *(f"--answer={answer}" for answer in answers))
    assert run.code == 0, run
    return run.json


def walk(world, *words, choose, answers=None):
    """Answers until no question is left. `answers` grows as it goes."""
    answers = [] if answers is None else answers
    while question := (result := ask(world, *words, answers=answers))["question"]:
        assert len(answers) < 25, answers
        answers.append(f"{question['id']}={choose(question)}")
    return result


def preferring(wanted):
    def choose(question):
        if question["id"] in wanted:
            return wanted[question["id"]]
        return question["choices"][0]["id"] if question["default"] is None else question["default"]

    return choose


def files(world):
    paths = [*world.home.rglob("*"), *world.cwd.rglob("*")]
    return {path: path.read_bytes() for path in paths if path.is_file() and ".cache" not in path.parts}


def team_flow(world, name, nodes, words):
    world.write(f"team/{name}.toml", nodes)
    world.write(f"team/en/strings/flow-{name}.toml", words)
    world.env["ADVISOR_SETUP_FLOWS"] = str(world.root / "team")


class Person:
    """Gives the same answers at a terminal, and leaves at the first yes or when they run out."""

    def __init__(self, seen):
        self.seen = list(seen)

    def select(self, question, choices, default, **_):
        ids = [choice.id for choice in choices if not choice.disabled]
        if not self.seen:
            raise KeyboardInterrupt
        asked, answer = self.seen.pop(0)
        assert asked["text"] == question
        assert {choice["id"] for choice in asked["choices"]} <= set(ids)
        return answer

    def text(self, question, hint, default, **_):
        return self.select(question, [], default)

    def consent(self, question, **_):
        raise KeyboardInterrupt


@pytest.mark.parametrize("settings", [{}, PAIR, PRIVATE], ids=["new", "pair", "private"])
@pytest.mark.parametrize("flow", ["setup", "on", "troubleshoot", "off", "monitor", "tune"])
def test_random_walks_ask_what_a_person_is_asked_and_change_nothing(world, flow, settings):
    world.write(USER, settings)
    before = files(world)
    load = Entry.load

    def load_if_harmless(entry):
        assert not entry.needs_terminal
        return load(entry)

    for seed in range(2):
        dice, seen = random.Random(f"{flow}{settings}{seed}"), []

        def choose(question, dice=dice, seen=seen):
            ids = [choice["id"] for choice in question["choices"]]
            typed = "opus" if question["id"].endswith("-model") else question["default"] or ""
            seen.append((question, dice.choice(ids) if ids else typed))
            return seen[-1][1]

        with mock.patch.object(Entry, "load", load_if_harmless):
            result = walk(world, flow, choose=choose)
        assert result["ending"] or result["apply"], result
        person = Person(seen)
        converse(world, person, flow)
        assert person.seen == []
    assert files(world) == before


def test_every_action_that_hands_something_over_is_kept_from_ask():
    handing_over = ["copy", "watch", *(name for name in ACTIONS if name.startswith("launch"))]
    assert [name for name in handing_over if not ACTIONS[name].needs_terminal] == []


@pytest.mark.parametrize("flow", FlowFiles().flows())
def test_any_flow_starts_or_says_why_not(world, flow):
    run = world.run("ask", flow)
    assert "screen" in run.json or run.json["error"]["id"] == "too-early"


def test_apply_saves_what_was_previewed_and_undo_knows_the_flow(world):
    result = walk(world, "setup", choose=preferring(TO_SAVE))
    assert "advisorModel" in result["screen"] and not (world.root / USER).exists()
    applied = world.run(*result["apply"][1:])
    assert applied.code == 0 and "Saved" in applied.json["screen"]
    assert PAIR.items() <= world.read(USER).items()
    assert world.run("undo", "--json", "--yes").json["command"] == "setup"


def test_apply_does_nothing_once_the_preview_no_longer_holds(world):
    apply = walk(world, "setup", choose=preferring(TO_SAVE))["apply"]
    world.write(USER, {"model": "haiku"})
    run = world.run(*apply[1:])
    assert run.code == 1 and run.json["screen"].startswith("! Nothing was done")
    assert world.read(USER) == {"model": "haiku"}
    assert "haiku" in run.json["screen"] and world.run(*run.json["apply"][1:]).code == 0
    assert PAIR.items() <= world.read(USER).items()


@pytest.mark.posix
def test_the_offer_to_ask_the_shell_counts_as_declined(world):
    nodes = """
        nodes.start = { type = "action", run = "diagnose", next = "shell" }
        nodes.shell = { type = "action", run = "ask-shell", next = "asked" }
        nodes.asked = { type = "branch", cases = [{ when = { consent = "given" }, go = "y" }], default = "n" }
        nodes.n = { type = "end", quiet = true }
        nodes.y = { type = "end", quiet = true }
    """
    team_flow(world, "curious", nodes, "")
    world.env["SHELL"] = "/bin/bash"
    world.write("home/.bashrc", f": > {world.root}/ran\n")
    os.utime(world.write(USER, PAIR), (NOON, NOON))
    append(world, *reply("a"))
    result = ask(world, "curious")
    assert (result["ending"], result["apply"]) == ("n", None)
    assert not (world.root / "ran").exists()


def test_the_previews_id_alone_is_no_yes(world):
    apply = walk(world, "setup", choose=preferring(TO_SAVE))["apply"]
    assert world.run(*(word for word in apply[1:] if word != "--yes")).json["apply"] == apply
    assert not (world.root / USER).exists()


def test_one_yes_covers_one_preview(world):
    world.write(USER, PAIR)
    world.run("monitor", "--yes")
    first = ask(world, "off", answers=["remove-monitor=yes"])
    second = world.run(*first["apply"][1:]).json
    monitor = world.home / ".claude/skills/advisor-monitor"
    assert "advisorModel" not in world.read(USER) and monitor.exists()
    assert world.run(*second["apply"][1:]).code == 0 and not monitor.exists()


def test_after_a_save_only_a_question_that_the_next_run_comes_to_is_asked(world):
    world.write(USER, PAIR)
    question = world.run(*ask(world, "off")["apply"][1:]).json["question"]
    assert question and ask(world, "off")["question"] == question
    world.write(USER, SWITCHED_OFF)
    fixed = world.run(*ask(world, "troubleshoot")["apply"][1:]).json
    assert "Saved" in fixed["screen"] and fixed["question"] in (None, ask(world, "troubleshoot")["question"])


def test_a_preview_can_be_declined_but_not_agreed_to(world):
    world.write(USER, PAIR)
    decline = ask(world, "off")["decline"]
    assert ask(world, "off", answers=[decline])["apply"] is None
    assert world.run("ask", "off", "--answer", decline.replace("=no", "=yes")).code == 2
    ask(world, "off", answers=[decline.replace("=no", "=consent:given")])
    assert world.read(USER) == PAIR


def test_a_test_that_was_sent_is_not_offered_again(world, standin):
    world.write(USER, PAIR)
    world.env["ANTHROPIC_BASE_URL"] = standin.url
    answers = []
    result = walk(world, "gateway", choose=preferring({"probe": "yes"}), answers=answers)
    assert standin.requests == []
    sent = world.run(*result["apply"][1:]).json
    count = len(standin.requests)
    again = ask(world, "gateway", answers=[*answers, sent["keep"]])
    assert (again["apply"], again["ending"]) == (None, sent["ending"])
    assert len(standin.requests) == count > 0


def test_a_question_that_comes_again_has_its_own_id(world):
    nodes = """
        nodes.start = { type = "ask", choices = ["again", "stop"], go = { again = "start" }, next = "done" }
        nodes.done = { type = "end", quiet = true }
    """
    team_flow(world, "round", nodes, 'start = { question = "?", label = { again = "A", stop = "S" } }')
    assert ask(world, "round", answers=["start=again"])["question"]["id"] == "start.2"
    assert ask(world, "round", answers=["start=again", "start.2=stop"])["ending"] == "done"


def test_a_flow_that_goes_straight_to_the_clipboard_stops_before_it(world):
    nodes = """
        nodes.start = { type = "action", run = "show-prompt", next = "copy" }
        nodes.copy = { type = "action", run = "copy", next = "done" }
        nodes.done = { type = "end", quiet = true }
    """
    team_flow(world, "eager", nodes, "")
    with mock.patch("pyperclip.copy") as copy:
        assert "needs a terminal" in ask(world, "eager")["screen"]
    copy.assert_not_called()


def test_the_screen_holds_only_what_is_new(world):
    first = ask(world, "setup")
    second = ask(world, "setup", answers=["task=hard-decisions"])
    assert (
        first["screen"] and first["screen"] == second["earlier"] and first["screen"] not in second["screen"]
    )


@pytest.mark.parametrize(
    "option",
    [
        "--yes",
        "--json",
        "--no-input",
        "--static",
        "--trust-project",
        "--ask-shell",
        "--shell=zsh",
        "--flows=.",
    ],
)
def test_every_other_option_is_refused_wherever_it_stands(world, option):
    world.write(USER, PAIR)
    for words in ["ask", "off", option], ["ask", option, "off"], [option, "ask", "off"]:
        assert world.run(*words).code == 2
    assert world.read(USER) == PAIR


def test_a_text_may_follow_the_options_and_its_secrets_stay_out_of_apply(world):
    world.write(USER, SWITCHED_OFF)
    result = ask(world, "troubleshoot", "--lang", "fr", "ANTHROPIC_AUTH_TOKEN=canary-value claude")
    assert "canary" not in json.dumps(result)
    assert world.run(*result["apply"][1:]).code == 0
    assert "DISABLE" not in json.dumps(world.read(USER))


def test_it_is_not_in_the_short_help(world):
    assert "ask" not in world.run("--help").out.replace(",", " ").split()


def test_an_answer_that_no_person_is_asked_for_still_counts(world):
    answers = ["pair=other", "main-model=claude-haiku-5-5", "advisor-model=claude-opus-5-6"]
    result = walk(world, "setup", choose=preferring(TO_SAVE), answers=answers)
    world.run(*result["apply"][1:])
    assert world.read(USER)["model"] == "claude-haiku-5-5"
