"""`troubleshoot` answers the complaint that was made, whichever approach that is about."""

import os
import re
import time

import pytest

from support.scripted import Script, converse
from support.transcripts import append, consultation, offer, prompt, reply
from support.world import LOCAL, PAIR, PROJECT, USER

SONNET, OPUS = "claude-sonnet-5-6", "claude-opus-5-6"
CHECKER = "home/.claude/agents/checker.md"
BEDROCK = {"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_REGION": "us-east-1"}
OLD_SONNET = {"ANTHROPIC_DEFAULT_SONNET_MODEL": "us.anthropic.claude-sonnet-4-5-20250929-v1:0"}
ONE_MODEL = {"model": "opusplan", "env": {"ANTHROPIC_DEFAULT_SONNET_MODEL": OPUS}}
OWN_ADVISOR = {"model": "opus", "advisorModel": "opus"}


def agent(line):
    return f"---\nname: checker\ndescription: Checks a change\n{line}\n---\nReport.\n"


def lay(world, files):
    for name, content in files.items():
        world.write(name, content)


def complain(world, *words):
    return world.run("troubleshoot", "--no-input", *words)


def refused(world, status, text):
    line = reply("refused", [{"type": "text", "text": text}], model="<synthetic>")[0]
    append(world, prompt(), {**line, "isApiErrorMessage": True, "apiErrorStatus": status})


@pytest.mark.parametrize(
    ("files", "words", "said"),
    [
        (
            {USER: {"model": "sonnet"}, PROJECT: {"model": "opus"}},
            "I saved Sonnet as my model but every session starts on Opus",
            ".claude/settings.json:2",
        ),
        ({USER: ONE_MODEL}, "opusplan never changes model", "ANTHROPIC_DEFAULT_SONNET_MODEL"),
        ({USER: ONE_MODEL}, "zzzz qqqq", "ANTHROPIC_DEFAULT_SONNET_MODEL"),
        ({USER: {"model": "opus", "effortLevel": "max"}}, "my saved effort is ignored", "--effort max"),
        ({CHECKER: agent("modelName: sonnet")}, "my subagent runs on the wrong model", "checker.md:4"),
        ({CHECKER: agent("model:sonnet")}, "Agent type 'checker' not found", "checker.md"),
        ({}, "my model is not kept after a restart", "No model is saved"),
        (
            {USER: {"env": {"CLAUDE_CODE_EFFORT_LEVEL": "low"}}},
            "I cannot change the effort",
            "That variable wins",
        ),
        ({USER: {"model": "opusplan"}}, "opusplan plans with Sonnet", "200,000"),
        (
            {USER: {"model": "opusplan", "env": BEDROCK | OLD_SONNET}},
            "why do I get an older Sonnet version",
            "ANTHROPIC_DEFAULT_SONNET_MODEL",
        ),
    ],
)
def test_someone_with_no_advisor_is_not_told_about_it(world, files, words, said):
    lay(world, files)
    text = complain(world, words).text
    assert said in text
    assert not re.search(r"advisor is|chosen an advisor|`/advisor|unset ", text)


def test_a_summary_holds_no_markdown_link(world):
    assert ".md)" not in complain(world, "settings-precedence").text


@pytest.mark.parametrize("words", ["the Explore subagent runs on Opus and not on Haiku", "explore uses opus"])
def test_the_default_of_a_built_in_subagent_is_no_fault(world, words):
    world.write(USER, {"model": "opus"})
    text = complain(world, words).text
    assert ("Explore.md" in text, "✗" in text) == (True, False)


@pytest.mark.parametrize("settings", [{}, {"advisorModel": "opus"}])
@pytest.mark.parametrize("words", [[], ["every request fails"], ["model not found 404"]])
def test_nobody_is_sent_to_a_gateway_that_they_do_not_have(world, settings, words):
    world.write(USER, {"model": "claude-opus-9", **settings})
    refused(world, 404, "There's an issue with the selected model (claude-opus-9). It may not exist.")
    run = complain(world, *words)
    assert (run.code, "claude-opus-9" in run.text, "gateway-connection" in run.text) == (1, True, False)


def test_the_subject_chooses_which_findings_come_first(world):
    lay(world, {USER: {**PAIR, "env": {"DO_NOT_TRACK": "1"}}, CHECKER: agent("model:sonnet")})
    text = complain(world, "my subagent is not found").text
    assert text.index("checker.md") < text.index("DO_NOT_TRACK")
    text = complain(world, "how much does the advisor cost").text
    assert text.index("DO_NOT_TRACK") < text.index("checker.md")


@pytest.mark.parametrize(
    "words",
    ["Advisor unavailable (overloaded)", "API Error: Response stalled mid-stream.", "what-the-advisor-sees"],
)
def test_a_strong_match_does_not_skip_the_diagnosis(world, words):
    world.write(USER, {**PAIR, "env": {"DO_NOT_TRACK": "1"}})
    assert "DO_NOT_TRACK" in complain(world, words).text


@pytest.mark.parametrize(("topic", "code"), [("turn-off", 0), ("advisor-cost", 1)])
def test_a_question_changes_nothing_even_with_a_yes(world, topic, code):
    settings = {**PAIR, "env": {"CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1"}}
    world.write(USER, settings)
    assert (complain(world, "--yes", topic).code, world.read(USER)) == (code, settings)


@pytest.mark.parametrize("words", ["how much does the advisor cost", "le conseiller coûte trop cher"])
def test_a_question_from_a_newcomer_gets_no_cross(world, words):
    run = complain(world, words)
    assert (run.code, "✗" in run.text, "whole conversation" in run.text) == (0, False, True)


@pytest.mark.parametrize(
    ("files", "topic"),
    [
        ({USER: {**PAIR, "env": {"DO_NOT_TRACK": "1"}}}, "feature-switched-off"),
        ({USER: {**PAIR, "model": "fable"}}, "pair-refused"),
        ({USER: PAIR}, None),
    ],
)
def test_findings_decide_between_pages_that_tie(world, monkeypatch, files, topic):
    from advisor_setup.knowledge import search

    pages = ["pair-refused", "feature-switched-off"]
    monkeypatch.setattr(search, "search", lambda text: search.Found(pages, tied=pages))
    lay(world, files)
    assert complain(world, "--json", "some words").json["topic"] == topic


def test_a_complaint_about_cost_gets_the_figures_and_a_choice_that_is_carried_out(world):
    world.write(USER, PAIR)
    append(world, offer(time.time()), *consultation("a", at=time.time()))
    text = complain(world, "the advisor costs too much").text
    assert ("$0.24" in text, "can be normal" in text) == (True, False)
    converse(world, Script("off", "yes", "keep"), "troubleshoot", "the advisor costs too much")
    assert world.read(USER) == {"model": "sonnet"}


def test_an_advisor_that_was_consulted_is_not_called_unconsulted(world):
    world.write(USER, PAIR)
    append(world, offer(), *consultation("a"))
    assert "consulted it once" in complain(world).text


@pytest.mark.parametrize("words", ["model not found", "API Error: 404 model: claude-opus-9"])
def test_words_about_the_model_are_not_taken_for_the_advisor(world, words):
    world.write(USER, PAIR)
    text = complain(world, words).text
    assert ("Your model comes from" in text, "can be normal" in text) == (True, False)


def test_a_script_that_answers_for_the_advisor_is_not_led_elsewhere(world):
    world.write(USER, ONE_MODEL)
    answers = "--answer=chosen-by=flag", "--answer=launch-line=claude --model sonnet --advisor fable"
    assert complain(world, "--json", *answers).json["verdict"] == "on"


def test_a_model_that_advises_itself_explains_the_tokens(world):
    world.write(USER, OWN_ADVISOR)
    text = complain(world, "the advisor inflates my token count").text
    assert ("same-model-advisor" in text, "2.1.273" in text) == (True, False)


@pytest.mark.parametrize("env", [{}, {"CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1"}])
def test_opus_asking_opus_is_offered_the_switch_to_sonnet(world, env):
    world.write(USER, {**OWN_ADVISOR, "env": env})
    assert complain(world, "--yes").code == 0
    assert world.read(USER)["model"] == "opus"

    world.write(USER, {**OWN_ADVISOR, "env": env})
    answers = ["yes", "switch", "yes"] if env else ["switch", "yes", "nothing", "new-session", "insist"]
    run = converse(world, Script(*answers, "later"), "troubleshoot")
    assert "Sonnet 5.6 can ask Opus 5.6" in run.text
    assert world.read(USER) == {**PAIR, "env": {}}


@pytest.mark.parametrize(
    ("files", "likely"),
    [({}, "advisor"), ({USER: ONE_MODEL}, "opusplan"), ({CHECKER: agent("model:opus")}, "subagent")],
)
def test_with_no_words_and_no_advisor_it_asks_what_is_wrong(world, files, likely):
    lay(world, files)
    script = Script("advisor", "flag", "claude --model haiku --advisor opsu")
    assert "opsu" in converse(world, script, "troubleshoot").text
    assert (script.asked[0][0], script.asked[0][2]) == ("What is wrong?", likely)


def test_a_description_typed_at_the_prompt_is_read_like_any_other(world):
    world.write(USER, ONE_MODEL)
    run = converse(world, Script("other", "opusplan never changes model", "no"), "troubleshoot")
    assert (run.code, "ANTHROPIC_DEFAULT_SONNET_MODEL" in run.text) == (1, True)


@pytest.mark.parametrize(
    ("settings", "options", "verdict", "code"),
    [
        ({"model": "opusplan"}, ["--for=opusplan"], "on", 0),
        (ONE_MODEL, ["--for=opusplan"], "off", 1),
        ({}, ["--for=subagent"], "off", 1),
        ({"model": "opus"}, ["--for=model", "the advisor is off"], "on", 0),
        ({"model": "opusplan"}, ["opusplan never changes model"], "off", 1),
        ({"model": "opusplan"}, [], "off", 1),
        ({"model": "opusplan", "advisorModel": "opus"}, ["opusplan never changes model"], "on", 0),
    ],
)
def test_only_the_option_turns_a_scripts_verdict_away_from_the_advisor(
    world, settings, options, verdict, code
):
    world.write(USER, settings)
    run = complain(world, "--json", *options)
    assert (run.json["verdict"], run.code) == (verdict, code)


def test_the_last_session_explains_what_the_settings_cannot(world):
    world.write(USER, {"model": "opusplan"})
    long_reply = reply("a", model=SONNET, cache_read_input_tokens=250_000)
    append(world, prompt(), *long_reply, prompt(mode="plan"), *reply("b", model=SONNET))
    run = complain(world, "--for=opusplan")
    assert (run.code, "Type `/compact` before you plan" in run.text) == (1, True)


def test_a_session_from_before_the_settings_changed_is_not_held_against_them(world):
    os.utime(append(world, prompt(), *reply("a", model=SONNET)), (0, 0))
    world.write(USER, {"model": "opus"})
    run = complain(world, "--for=model")
    assert (run.code, "Your settings have changed since" in run.text) == (0, True)


def test_the_home_menu_opens_with_the_fault_in_another_approach(world):
    lay(world, {USER: {"model": "opusplan"}, LOCAL: {"model": "haiku"}})
    script = Script("quit")
    run = converse(world, script)
    assert ("settings.local.json:2" in run.text, script.asked[0][2]) == (True, "fix")


@pytest.mark.parametrize(
    "words", ["I picked opus and get sonnet", "only sonnet is used", "j'ai choisi Opus mais j'ai Sonnet"]
)
@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({USER: {"model": "opus", "advisorModel": "fable"}, LOCAL: {"model": "sonnet"}}, "✗ You chose Opus"),
        ({USER: {**PAIR, "model": "opusplan"}, PROJECT: {"model": "sonnet"}}, "✗ You chose opusplan"),
        ({USER: PAIR}, "Opus 5.6 is your advisor"),
    ],
)
def test_a_complaint_that_names_models_is_about_them_even_with_an_advisor(world, files, said, words):
    lay(world, files)
    text = complain(world, words).text
    assert (said in text, "can be normal" in text) == (True, False)


def test_a_fault_decides_what_vague_words_are_about(world):
    lay(world, {USER: PAIR, CHECKER: agent("model:sonnet")})
    assert "✗ Claude Code does not load" in complain(world, "checker is never used").text
    lay(world, {USER: {**PAIR, "env": {"DO_NOT_TRACK": "1"}}})
    assert "✗ The advisor is off" in complain(world, "checker is never used").text


def test_words_that_fit_two_sound_approaches_lead_to_a_question(world):
    world.write(USER, PAIR)
    script = Script("model", "quit")
    assert "Your model comes from" in converse(world, script, "troubleshoot", "Opus is never called").text
    assert (script.asked[0][0], script.asked[0][2]) == ("What is wrong?", "advisor")
    assert "add `--for`" in complain(world, "Opus is never called").text
    assert "more than one problem" not in complain(world, "--for=model", "Opus is never called").text


@pytest.mark.parametrize(
    ("settings", "words", "code"),
    [
        ({"model": "opusplan"}, [], 1),
        ({"model": "opusplan"}, ["opusplan never changes model"], 1),
        ({**ONE_MODEL, "advisorModel": "fable"}, ["opusplan never changes model"], 0),
    ],
)
def test_an_exit_code_that_belies_the_screen_is_explained(world, settings, words, code):
    world.write(USER, settings)
    run = complain(world, *words)
    assert (run.code, "✗" in run.text) == (code, code == 0)
    assert f"so it is {code}. Add `--for opusplan`" in run.text
    run = complain(world, "--for=opusplan", *words)
    assert (run.code, "exit code" in run.text) == (1 - code, False)


def test_a_request_that_met_a_limit_says_so(world):
    world.write(USER, {"model": "opus"})
    refused(world, 429, "Request rejected")
    assert "usage limit" in complain(world, "--for=model").text


def test_an_agent_whose_name_cannot_go_in_a_prompt_can_still_be_tested(world):
    world.write(CHECKER, agent("model: opus").replace("checker", "Code Checker"))
    run = converse(world, Script("test", "later"), "troubleshoot", "--for=subagent")
    assert (run.code, "have the custom subagent inspect" in run.text) == (0, True)


def test_a_saved_model_that_is_not_allowed_is_not_called_unsaved(world):
    world.write(USER, {"model": "opus", "availableModels": ["sonnet"]})
    text = complain(world, "model-not-applied").text
    assert ("No effort is saved" in text, "No model is saved" in text) == (True, False)


def test_a_plugins_agent_is_shown_under_its_full_name(world):
    folder = "home/.claude/plugins/cache/market/kit/1.0.0"
    installed = {"kit@market": [{"scope": "user", "installPath": str(world.root / folder)}]}
    files = {
        USER: {"enabledPlugins": {"kit@market": True}},
        "home/.claude/plugins/installed_plugins.json": {"version": 2, "plugins": installed},
        f"{folder}/.claude-plugin/plugin.json": {"name": "kit"},
        f"{folder}/agents/checker.md": agent("model: haiku"),
    }
    lay(world, files)
    assert "such as `kit:checker`" in complain(world, "Agent type 'checker' not found").text
