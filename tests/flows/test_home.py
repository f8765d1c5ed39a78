"""The bare command, for someone who comes back."""

import pytest

from support.scripted import Script, converse
from support.transcripts import append, consultation, offer
from support.world import LOCAL, PAIR, USER

KILL = {"CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1"}
REVIEWER = "home/.claude/agents/reviewer.md"


class FirstQuestion(Script):
    def select(self, question, choices, default, **_):
        self.ids, self.default = [choice.id for choice in choices], default
        raise KeyboardInterrupt


def opening(world):
    """The first screen, and its question."""
    question = FirstQuestion()
    return converse(world, question).text, question


def set_up(world, task):
    assert world.setup("--yes", task=task, scope="user").code == 0


@pytest.mark.parametrize("before", [{}, {"model": "haiku", "theme": "dark"}])
@pytest.mark.parametrize("task", ["plan-first", "all-hard", "side-job"])
def test_an_approach_is_removed_after_a_yes_and_undo_brings_it_back(world, task, before):
    def saved():
        return world.read(USER), (world.root / REVIEWER).exists()

    world.write(USER, before)
    set_up(world, task)
    after = saved()
    assert after != (before, False)

    assert converse(world, Script("remove", "no")).code == 1
    assert saved() == after
    assert converse(world, Script("remove", "yes")).code == 0
    assert saved() == (before, False)
    assert "hard-decisions" in opening(world)[1].ids
    world.run("undo", "--yes")
    assert saved() == after


def test_a_model_or_an_agent_of_the_users_own_leaves_them_a_newcomer(world):
    world.write(USER, {"model": "opus"})
    world.write(REVIEWER, "---\nname: reviewer\ndescription: Mine\n---\nReview.\n")
    assert "hard-decisions" in opening(world)[1].ids


def test_a_model_that_the_user_chose_since_is_theirs(world):
    set_up(world, "plan-first")
    world.write(USER, {"model": "haiku"})
    assert "hard-decisions" in opening(world)[1].ids


def test_an_opusplan_that_we_did_not_save_is_removed_from_every_file(world):
    world.write(USER, {"model": "opusplan"})
    world.write(LOCAL, {"model": "opusplan[1m]"})
    converse(world, Script("remove", "yes"))
    assert (world.read(USER), world.read(LOCAL)) == ({}, {})


def test_with_two_approaches_only_the_chosen_one_goes(world):
    set_up(world, "side-job")
    world.write(USER, PAIR)
    mine = world.write("home/.claude/agents/mine.md", "---\nname: mine\ndescription: Mine\n---\nWork.\n")
    run = converse(world, Script("remove", "subagent", "yes"))
    assert "Deleted ~/.claude/agents/reviewer.md." in run.text
    assert (world.read(USER), (world.root / REVIEWER).exists(), mine.exists()) == (PAIR, False, True)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({USER: {**PAIR, "env": KILL}}, "CLAUDE_CODE_DISABLE_ADVISOR_TOOL"),
        ({USER: PAIR, LOCAL: {"advisorModel": ""}}, "settings.local.json:2"),
        ({USER: {**PAIR, "cleanupPeriodDays": "7"}}, "cleanupPeriodDays"),
    ],
)
def test_an_advisor_that_is_chosen_and_off_opens_with_the_cause(world, files, cause):
    for name, content in files.items():
        world.write(name, content)
    screen, question = opening(world)
    assert (cause in screen, question.default) == (True, "fix")


def test_so_does_one_that_was_only_named_on_the_command_line(world):
    append(world, offer(), *consultation("a"))
    world.env["DISABLE_TELEMETRY"] = "1"
    screen, question = opening(world)
    assert ("DISABLE_TELEMETRY" in screen, question.default) == (True, "fix")


class Agreeing(Script):
    """After its listed answers, it takes each default and agrees to each change."""

    def select(self, question, choices, default, **options):
        if self.answers:
            return super().select(question, choices, default, **options)
        ids = [choice.id for choice in choices]
        return next((way_out for way_out in ("done", "later") if way_out in ids), default or ids[0])

    def consent(self, question, **_):
        return "yes"

    def text(self, question, hint, default, **_):
        return "2"


@pytest.mark.parametrize(
    ("decision", "model", "advisor", "monitored"),
    [
        ("keep", "sonnet", "opus", False),
        ("budget", "sonnet", "opus", True),
        ("off", "sonnet", None, False),
        ("switch", "opus", None, False),
    ],
)
def test_the_choice_after_the_cost_is_carried_out(world, decision, model, advisor, monitored):
    world.write(USER, PAIR)
    append(world, offer(), *consultation("a"))
    assert converse(world, Agreeing("cost", decision)).code == 0
    saved = world.read(USER)
    assert (saved["model"], saved.get("advisorModel"), "statusLine" in saved) == (model, advisor, monitored)


def test_testing_a_subagent_that_cannot_run_leads_to_its_fix(world):
    set_up(world, "side-job")
    world.write(USER, {"env": {"CLAUDE_CODE_SAFE_MODE": "1"}})
    run = converse(world, Script("test", "no"))
    assert ("has to be fixed first" in run.text, "doctor --for subagent" in run.text) == (True, True)
