import time

import pytest

from advisor_setup.ui.prompts import BACK
from support.scripted import Script, converse
from support.transcripts import append, consultation, entry, failed, install, offer, reply
from support.world import KEY, LOCAL, MANAGED, PAIR, PROJECT, USER

KILL = {"CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1"}
NO_TELEMETRY = {"DISABLE_TELEMETRY": "1"}
OPT_IN = "CLAUDE_CODE_ENABLE_DEPRECATED_ADVISOR"


def test_when_all_is_well_it_gives_the_prompt(world):
    world.write(USER, PAIR)
    run = world.run("troubleshoot", "--no-input")
    assert run.code == 0
    assert "can be normal" in run.text
    assert "Consult the advisor" in run.text


def test_yes_applies_every_safe_fix_and_checks_again(world):
    world.write(USER, {"model": "sonnet", "advisorModel": "claude-opus-4-8"})
    world.write(LOCAL, {"env": KILL})
    assert world.run("troubleshoot", "--json").json["ending"] == "needs-yes"
    assert world.read(LOCAL) == {"env": KILL}
    run = world.run("troubleshoot", "--json", "--yes")
    assert (run.code, run.json["verdict"], run.json["findings"]) == (0, "on", [])
    assert (world.read(USER), world.read(LOCAL)) == (PAIR, {"env": {}})


@pytest.mark.parametrize(
    ("name", "values"),
    [
        (USER, {**PAIR, "env": {"DISABLE_TELEMETRY": "1"}}),
        (USER, {**PAIR, "env": {"CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS": "1"}}),
        (USER, {"model": "opus", "advisorModel": "sonnet"}),
        (PROJECT, {**PAIR, "env": KILL}),
        (MANAGED, {**PAIR, "env": KILL}),
    ],
)
def test_yes_leaves_choices_to_the_user(world, name, values):
    world.write(name, values)
    assert world.run("troubleshoot", "--no-input", "--yes").code == 1
    assert world.read(name) == values


def test_a_privacy_variable_is_removed_only_in_person_even_with_yes(world):
    world.write(USER, {**PAIR, "env": {"DO_NOT_TRACK": "1"}})
    run = converse(world, Script("telemetry", "yes", "later"), "troubleshoot", "--yes")
    assert "usage data" in run.text
    assert "`/clear` is not enough" in run.text
    assert world.read(USER) == {**PAIR, "env": {}}


def test_a_declined_fix_is_not_offered_again(world):
    world.write(USER, {**PAIR, "advisorModel": "opsu", "env": KILL})
    script = Script("no", "yes")
    assert converse(world, script, "troubleshoot").code == 1
    assert (len(script.asked), world.read(USER)) == (2, {**PAIR, "env": KILL})


def test_a_read_only_file_is_named_and_the_run_goes_on(world):
    world.write(USER, {**PAIR, "env": KILL}).chmod(0o444)
    run = world.run("troubleshoot", "--no-input", "--yes")
    assert run.code == 1
    assert "read-only" in run.text
    assert "stays off until" in run.text


def test_a_pasted_launch_line_is_checked_and_only_its_models_are_ever_run(world):
    world.fake_client(script=f'[ "$1" = -p ] || echo "$1 $2 $3" > {world.root}/launched')
    line = f"ANTHROPIC_API_KEY={KEY} claude --model sonnet --advisor opus --dangerously-skip-permissions"
    script = Script("advisor", "flag", line, "nothing", "new-session", "insist", "here", "reviewed")
    run = converse(world, script, "troubleshoot")
    assert (run.code, KEY in run.text) == (0, False)
    assert (world.root / "launched").read_text() == "--model=sonnet --advisor=opus --\n"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("⎿ Advisor unavailable (prompt_too_long)", "`prompt_too_long`:"),
        ("400 unexpected `tool_use_id` found in `advisor_tool_result` blocks", "try `/advisor off`"),
        ("API Error: Response stalled mid-stream.", "waiting will not help"),
        ("400 Input tag 'advisor_20260301' found using 'type'", "No gateway is set here"),
        (
            '"opus" cannot advise "fable" (the advisor must be at least as capable',
            "type `/clear` or `/compact`",
        ),
        ("/advisor isn't available in this environment.", "An editor, an app or an SDK"),
        ("Claude no longer consults your advisor model.", "That notice came from"),
        ("Unknown command: /advisor", "Nothing here turns the advisor off"),
        ("zzzz qqqq", "matches no known problem"),
    ],
)
def test_a_pasted_error_enters_at_its_branch(world, text, said):
    world.write(USER, PAIR)
    assert said in world.run("troubleshoot", "--no-input", text).text


@pytest.mark.parametrize(
    ("scenario", "url", "said"),
    [
        ("rejected-one-turn", "", "type `/clear` or `/compact`"),
        ("rejected-one-turn", "https://gw.example", "lost its advisor"),
        ("gateway-client-tool", "https://gw.example", "turned the advisor into"),
    ],
)
def test_transcripts_are_evidence_even_with_no_saved_advisor(world, scenario, url, said):
    world.env["ANTHROPIC_BASE_URL"] = url
    install(world, scenario)
    run = world.run("troubleshoot", "--no-input")
    assert run.code == 1
    assert said in run.text


def test_off_removes_the_advisor_from_every_scope(world):
    for name in USER, PROJECT, LOCAL:
        world.write(name, PAIR)
    assert world.run("off").code == 2
    run = world.run("off", "--yes", "--shell", "fish")
    assert run.code == 0
    assert [world.read(name) for name in (USER, PROJECT, LOCAL)] == [{"model": "sonnet"}] * 3
    assert "/advisor off" in run.text
    assert "set -gx CLAUDE_CODE_DISABLE_ADVISOR_TOOL 1" in run.text


def test_off_reports_policy_and_does_not_work_around_it(world):
    world.write(MANAGED, PAIR)
    run = world.run("off", "--yes")
    assert (run.code, world.read(MANAGED)) == (1, PAIR)
    assert "managed-settings.json:3" in run.text
    assert "CLAUDE_CODE_DISABLE_ADVISOR_TOOL" not in run.text


def test_a_watched_consultation_does_not_replace_the_diagnosis(world):
    world.write(USER, PAIR)
    append(world, *consultation("a", at=time.time() + 3600))
    found = world.run("troubleshoot", "--json", "--answer", "how=watch").json
    assert (found["verdict"], found["verification"]["verdict"]) == ("on", "reviewed")


def test_a_malformed_gateway_needs_no_probe(world):
    world.write(USER, {**PAIR, "env": {"ANTHROPIC_BASE_URL": "gw example"}})
    script = Script("nothing", "new-session")
    run = converse(world, script, "troubleshoot")
    assert run.code == 1
    assert "The gateway has to be fixed" in run.text


def menu(script):
    """The choices of the first question."""
    return [choice for choice in script.asked[0][1] if choice != BACK]


def test_the_advisor_can_be_turned_on_with_telemetry_kept_off(world):
    world.write(USER, {**PAIR, "env": NO_TELEMETRY})
    script = Script("yes", "yes", "later")
    run = converse(world, script, "troubleshoot")
    assert menu(script) == ["yes", "telemetry", "other", "no"]
    assert (run.code, world.read(USER)["env"]) == (0, {**NO_TELEMETRY, OPT_IN: "1"})


def test_a_variable_of_the_shell_gets_its_command(world):
    world.write(USER, PAIR)
    world.env |= NO_TELEMETRY
    run = converse(world, Script("telemetry"), "troubleshoot", "--shell", "bash")
    assert run.text.count("unset DISABLE_TELEMETRY") == 2
    assert (run.code, world.read(USER)) == (1, PAIR)


@pytest.mark.parametrize(
    ("flag", "env", "policy", "choices"),
    [
        (False, {}, {}, ["other", "yes", "no"]),
        (False, NO_TELEMETRY, {}, ["other", "yes", "no"]),
        (True, {}, NO_TELEMETRY, ["other", "no"]),
        (True, {}, KILL, ["other", "no"]),
        (True, {"CLAUDE_CODE_USE_BEDROCK": "1"}, {}, ["other", "no"]),
    ],
)
def test_only_outcomes_that_can_work_are_offered(world, flag, env, policy, choices):
    world.state(flag)
    world.write(USER, {**PAIR, "env": env})
    world.write(MANAGED, {"env": policy})
    script = Script("no")
    run = converse(world, script, "troubleshoot")
    assert (menu(script), run.code) == (choices, 1)
    assert "advisor-setup troubleshoot" not in run.text


@pytest.mark.parametrize(
    ("options", "ending", "saved"),
    [
        ([], "still-off", False),
        (["--answer", "opt-in=yes"], "still-off", False),
        (["--answer", "opt-in=yes", "--yes"], "later", True),
    ],
)
def test_a_script_opts_in_only_with_the_answer_and_a_yes(world, options, ending, saved):
    world.write(USER, {**PAIR, "env": NO_TELEMETRY})
    assert world.run("troubleshoot", "--json", *options).json["ending"] == ending
    assert (OPT_IN in world.read(USER)["env"]) == saved


def test_an_advisor_that_is_never_consulted_is_called_normal_before_any_question(world):
    world.write(USER, PAIR)
    for session in "ab":
        append(world, offer(), *reply(session), session=session)
    script = Script("insist", "later")
    run = converse(world, script, "troubleshoot")
    assert "any of the last 2 sessions that had one. That can be normal" in run.text
    assert menu(script) == ["insist", "rule", "reviewer", "switch", "other"]
    assert (run.code, "/effort" in run.text) == (0, False)


def test_claude_is_not_asked_in_vain_twice(world):
    world.write(USER, PAIR)
    asked = entry("user", message={"role": "user", "content": "Consult the advisor first."})
    append(world, offer(), asked, *reply("a"))
    assert world.run("troubleshoot", "--json").json["ending"] == "insist"
    assert world.run("troubleshoot", "--json", "--answer", "ignored=switch").json["ending"] == "switch"


class Enter(Script):
    """Takes the default of every question."""

    def select(self, question, choices, default, **_):
        self.asked.append(question)
        assert len(self.asked) < 20, self.asked
        return default or choices[0].id

    def consent(self, question, **_):
        return "no"

    def text(self, question, hint, default, **_):
        return default


@pytest.mark.parametrize("env", [{}, NO_TELEMETRY, KILL, {"ANTHROPIC_BASE_URL": "https://gw.example"}])
@pytest.mark.parametrize("flag", [True, False])
def test_enter_always_reaches_an_ending(world, env, flag):
    world.state(flag)
    world.write(USER, {**PAIR, "env": env})
    prompter = Enter()
    converse(world, prompter, "troubleshoot")
    assert len(prompter.asked) == len(set(prompter.asked))


@pytest.mark.parametrize("failures", [1, 3])
@pytest.mark.parametrize(
    "text",
    [
        "the context size doubles after a consultation",
        "how much does the advisor cost",
        "Advisor unavailable (overloaded)",
        "API Error: Response stalled mid-stream.",
    ],
)
def test_typed_words_do_not_hide_recorded_failures(world, text, failures):
    world.write(USER, PAIR)
    for name in range(failures):
        append(world, offer(), *consultation(name, failed("too_many_requests")))
    assert world.run("troubleshoot", "--no-input", text).text.count("`too_many_requests`") == 1


@pytest.mark.parametrize(("version", "fixed"), [("2.1.260", False), ("2.1.358", True)])
def test_nobody_is_told_to_update_to_an_older_version(world, version, fixed):
    world.fake_client(version)
    text = world.run("troubleshoot", "--no-input", "the context size doubles after a consultation").text
    assert (f"and you have {version}" in text, "Update to 2.1.273" in text) == (fixed, not fixed)


def test_someone_who_passes_the_option_sees_no_cross(world):
    append(world, offer(), *consultation("a"))
    run = world.run("doctor")
    assert (run.code, "✗" in run.text, "Nothing is broken" in run.text) == (1, False, True)
    assert "--advisor claude-opus-5-5`. To save them" in world.run("troubleshoot", "--no-input").text


def test_doctor_gives_the_cause_before_the_inventory(world):
    world.write(USER, {**PAIR, "env": KILL})
    text = world.run("doctor").text
    assert text.index("CLAUDE_CODE_DISABLE_ADVISOR_TOOL") < text.index("2.1.358")


def test_a_reviewer_is_set_up_on_the_spot(world):
    world.write(USER, PAIR)
    append(world, offer(), *reply("a"))
    answers = "--answer", "ignored=reviewer", "--answer", "scope=user"
    found = world.run("troubleshoot", "--json", "--yes", *answers).json
    assert found["written"] == [str(world.home / ".claude/agents/reviewer.md")]


def test_something_else_is_chosen_on_the_spot(world):
    world.state(flag=False)
    world.write(USER, PAIR)
    found = world.run("troubleshoot", "--json", "--answer", "opt-in=other").json
    assert found["chosen"] in ("model", "opusplan")
    assert "--model" in found["command"]["argv"]


def test_a_session_with_no_advisor_is_not_called_normal(world):
    world.write(USER, PAIR)
    append(world, *reply("a"))
    run = world.run("troubleshoot", "--no-input")
    assert "Your last session had no advisor" in run.text
    assert "can be normal" not in run.text


def test_a_command_given_as_the_text_is_the_one_that_is_checked(world):
    world.write(USER, PAIR)
    run = world.run("troubleshoot", "--json", f"ANTHROPIC_API_KEY={KEY} claude --model opus --advisor haiku")
    assert (run.json["verdict"], KEY in run.text) == ("off", False)
    assert world.run("troubleshoot", "--json", "/old/claude --model sonnet").json["client_version"] is None
    assert world.run("troubleshoot", "--json", "claude never asks the advisor").json["verdict"] == "on"


@pytest.mark.parametrize(
    ("env", "options"), [(KILL, []), (NO_TELEMETRY, ["--answer=opt-in=yes"])], ids=["removal", "opt-in"]
)
def test_inside_a_session_a_saved_fix_asks_for_a_restart(world, env, options):
    world.write(USER, {**PAIR, "env": env})
    world.env |= {**env, "CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "session"}
    append(world, *reply("a"))
    run = world.run("troubleshoot", "--no-input", "--yes", *options)
    assert (run.code, "The fix is saved" in run.text, "your shell" in run.text) == (0, True, False)


@pytest.mark.parametrize(("settings", "ending"), [(PAIR, "only-this-session"), ({}, "not-chosen")])
def test_inside_a_session_nobody_is_sent_to_a_terminal(world, settings, ending):
    world.write(USER, settings)
    world.env |= {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "session"}
    append(world, *reply("a"))
    assert world.run("troubleshoot", "--json", "--for=advisor").json["ending"] == ending


def test_a_fix_in_a_settings_file_needs_no_new_terminal(world):
    world.write(USER, {**PAIR, "env": NO_TELEMETRY})
    world.env |= {**NO_TELEMETRY, "CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "session"}
    append(world, *reply("a"))
    text = world.run("troubleshoot", "--no-input", "--answer=opt-in=telemetry").text
    assert ("stays off until" in text, "new terminal" in text) == (True, False)
