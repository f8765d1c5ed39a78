import time

import pytest

from support.scripted import Script, converse
from support.transcripts import append, consultation, install
from support.world import KEY, LOCAL, MANAGED, PAIR, PROJECT, USER

KILL = {"CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1"}


def test_when_all_is_well_it_gives_the_prompt(world):
    world.write(USER, PAIR)
    run = world.run("troubleshoot", "--no-input")
    assert run.code == 0
    assert "Claude chooses when to consult" in run.text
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
    run = converse(world, Script("yes", "", "later"), "troubleshoot", "--yes")
    assert "sends usage data again" in run.text
    assert "quit Claude Code and start it again" in run.text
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
    assert "still off" in run.text


def test_a_pasted_launch_line_is_checked_and_only_its_models_are_ever_run(world):
    world.fake_client(script=f'[ "$1" = -p ] || echo "$1 $2 $3" > {world.root}/launched')
    line = f"ANTHROPIC_API_KEY={KEY} claude --model sonnet --advisor opus --dangerously-skip-permissions"
    script = Script("flag", line, "nothing", "new-session", "", "here", "yes", "reviewed")
    run = converse(world, script, "troubleshoot")
    assert (run.code, KEY in run.text) == (0, False)
    assert (world.root / "launched").read_text() == "--model=sonnet --advisor=opus --\n"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("⎿ Advisor unavailable (prompt_too_long)", "`prompt_too_long`:"),
        ("400 unexpected `tool_use_id` found in `advisor_tool_result` blocks", "try `/advisor off`"),
        ("API Error: Response stalled mid-stream.", "Advice is not streamed"),
        ("400 Input tag 'advisor_20260301' found using 'type'", "`/clear` is not enough"),
        (
            '"opus" cannot advise "fable" (the advisor must be at least as capable',
            "type `/clear` or `/compact`",
        ),
        ("/advisor isn't available in this environment.", "Editors, apps and SDKs"),
        ("Claude no longer consults your advisor model.", "that notice came from"),
        ("Unknown command: /advisor", "Nothing here turns the feature off"),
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
        ("rejected-one-turn", "https://gw.example", "this route refused the advisor"),
        ("gateway-client-tool", "https://gw.example", "into an ordinary tool"),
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
    assert "The route must be repaired" in run.text
