"""`advisor-setup on`, the short walkthrough, and the way for people who work in an editor."""

import pytest

from advisor_setup.workbench.examiner import Examiner
from support.scripted import Script, converse
from support.transcripts import append, reply
from support.world import LOCAL, MANAGED, PAIR, USER

TOKEN_ONLY = {
    "ANTHROPIC_BASE_URL": "http://127.0.0.1:9",
    "ANTHROPIC_API_KEY": "",
    "ANTHROPIC_AUTH_TOKEN": "t",
}
EXTENSION = "home/.vscode/extensions/anthropic.claude-code-2.1.358-linux-x64/resources/native-binary/claude"


def last_session_in(world, entrypoint):
    append(world, {**reply("a")[0], "entrypoint": entrypoint})


@pytest.mark.parametrize(
    "variables", [{}, {"ANTHROPIC_BASE_URL": "http://127.0.0.1:9"}, {"ANTHROPIC_API_KEY": ""}]
)
def test_on_asks_for_one_yes(world, variables):
    world.env |= variables
    assert converse(world, Script("yes"), "on").code == 0
    assert world.read(USER) == PAIR


def test_on_saves_nothing_without_a_yes(world):
    missing, declined = world.run("on", "--json"), converse(world, Script("no"), "on")
    assert (missing.code, missing.json["settings"]["values"], declined.code) == (2, PAIR, 1)
    assert not (world.root / USER).exists()


def test_on_says_what_is_given_up_and_shows_no_menu(world):
    text = world.run("on").text
    assert "Opus 5.6 → Sonnet 5.6" in text
    assert "62.7%" in text
    assert "may never ask" in text
    assert "opusplan" not in text


def test_on_takes_the_answers_of_setup(world):
    world.run("on", "--yes", "--answer=scope=local", "--answer=pair=haiku-opus")
    assert world.read(LOCAL) == {"model": "haiku", "advisorModel": "opus"}


@pytest.mark.parametrize(
    ("prepare", "said"),
    [
        (lambda world: world.state(flag=False), "retired"),
        (lambda world: world.env.update(CLAUDE_CODE_USE_BEDROCK="1"), "CLAUDE_CODE_USE_BEDROCK"),
        (lambda world: world.env.update(DISABLE_TELEMETRY="1"), "DISABLE_TELEMETRY"),
        (lambda world: world.write(MANAGED, {"advisorModel": ""}), "policy"),
    ],
)
def test_on_never_saves_something_else_in_place_of_the_advisor(world, prepare, said):
    prepare(world)
    run = world.run("on", "--yes")
    assert (run.code, said in run.text) == (1, True)
    assert not (world.root / USER).exists()


def test_one_question_confirms_billing_and_the_connection(world):
    world.env["CLAUDE_CODE_USE_VERTEX"] = "1"
    person = Script("hard-decisions", "advisor", "yes", "opusplan", "launch", "done")
    converse(world, person, "setup")
    assert person.asked[2][::2] == ("You use Claude through Google Vertex AI. Is that right?", "yes")


def test_they_are_asked_apart_to_change_one(world):
    person = Script("hard-decisions", "advisor", "no", "cloud", "bedrock", "opusplan", "launch", "done")
    assert "does not offer the advisor" in converse(world, person, "setup").text


def test_they_are_asked_apart_when_billing_is_unknown(world):
    del world.env["ANTHROPIC_API_KEY"]
    person = Script("hard-decisions", "advisor", "api", "direct", "advisor", "launch", "done")
    converse(world, person, "setup")
    assert person.answers == []


@pytest.mark.parametrize(
    ("flag", "goal", "preselected"),
    [(None, "advisor", "yes"), (None, "save", "no"), (False, "advisor", "no")],
)
def test_the_opt_in_is_preselected_for_someone_who_came_for_an_advisor_that_is_not_retired(
    world, flag, goal, preselected
):
    world.env |= TOKEN_ONLY
    world.state(flag)
    person = Script("hard-decisions", goal, "yes", "no", "no", "opusplan", "launch", "done")
    converse(world, person, "setup")
    assert person.asked[4][2] == preselected
    assert world.setup("--json").json["recommendation"] != "advisor"


def test_the_note_on_continuing_is_for_someone_with_a_session(world):
    assert "claude -c" not in world.setup().text
    last_session_in(world, "cli")
    assert "claude -c" in world.setup().text


@pytest.mark.parametrize(
    ("entrypoint", "name"), [("claude-vscode", "VS Code"), ("claude-desktop", "Desktop")]
)
def test_an_editors_user_gets_steps_and_no_command(world, entrypoint, name):
    world.remove_client()
    last_session_in(world, entrypoint)
    person = Script("hard-decisions", "advisor", "yes", "advisor", "user", "yes", "done")
    text = converse(world, person, "setup").text
    assert person.asked[4][2] == "user"
    assert "launch" not in person.asked[-1][1]
    assert (name in text, "nstall" in text, "this command" in text) == (True, False, False)


def test_an_editors_script_still_saves_nothing_unasked(world):
    last_session_in(world, "claude-vscode")
    assert "--answer scope=user" in world.setup("--yes").text
    assert not (world.root / USER).exists()


@pytest.mark.posix
def test_the_command_names_the_editors_copy_if_there_is_no_other(world):
    copy = world.write(EXTENSION, "")
    (world.root / "bin/claude").replace(copy)
    assert world.setup("--json").json["command"]["argv"][0] == str(copy)


def test_a_script_does_not_wait_for_the_feature_flag(real_world, monkeypatch):
    monkeypatch.setattr(Examiner, "await_refresh", lambda self: pytest.fail("it waited"))
    assert real_world.setup("--json").json["recommendation"] == "advisor"


def test_a_script_starts_again_if_the_flag_was_withdrawn_meanwhile(world, monkeypatch):
    def withdraw(examiner, snapshot):
        world.state(flag=False)
        examiner._files.forget(state=True)
        return True

    monkeypatch.setattr(Examiner, "close_and_compare_flag", withdraw)
    result = world.setup("--json", "--yes", scope="user").json
    assert (result["recommendation"], world.read(USER)) == ("model", {"model": "opus"})
