"""`cost forecast`, the answer that `cost` leads with, and `tune`."""

import json
import os
import re
import time
from datetime import date
from functools import partial
from pathlib import Path

import pytest

from advisor_setup.knowledge import library
from advisor_setup.knowledge.prompts import verification_prompt
from advisor_setup.ui.prompts import BACK
from support.scripted import Script, converse
from support.standin import message
from support.transcripts import advisor_pass, append, consultation, failed, offer, prompt, reply, withdrawal
from support.world import MANAGED, PAIR, USER

SONNET, OPUS = "claude-sonnet-5-6", "claude-opus-5-6"
RULES = "home/.claude/rules/advisor-tuning.md"


def cost(world, *options):
    return world.run("cost", "--json", *options).json


def sessions(world, count, replies, model=OPUS, **more):
    usage = {"input_tokens": 0, "output_tokens": 500, "cache_read_input_tokens": 100_000, **more}
    for name in range(count):
        lines = (reply(f"{name}-{n}", at=time.time(), model=model, **usage) for n in range(replies))
        append(world, *(line for each in lines for line in each), session=f"s{name}")


def advised(world, count, replies, calls, name="advised", size=100_000, model=SONNET):
    """At the default size, a reply costs $0.015 on Sonnet or $0.03 on Opus, and a consultation $0.44."""
    usage = {"input_tokens": 0, "output_tokens": 500, "cache_read_input_tokens": size}
    usage |= {"at": time.time(), "model": model}
    advice = [advisor_pass(input_tokens=size, model=OPUS)]
    for session in (f"{name}{n}" for n in range(count)):
        lines = [offer()]
        for n in range(replies):
            if n < calls:
                lines += consultation(f"{session}-{n}", iterations=advice, **usage)
            else:
                lines += reply(f"{session}-{n}", **usage)
        append(world, *lines, session=session)


def opening(world, *options):
    """The screen from its first word on, with today's date as DAY."""
    return world.run("cost", *options).text.replace(date.today().isoformat(), "DAY")


@pytest.mark.parametrize(
    ("replies", "calls", "words"),
    [
        (
            100,
            1,
            "• On DAY, the advisor added 29% to the cost of Sonnet 5.6. The pair cost 35% less than Opus 5.6 "
            "alone. Sonnet 5.6 alone With the advisor, as it was Opus 5.6 alone $3.00 $3.88 $6.00 "
            "Each amount prices the same tokens, from your 2 sessions with an advisor. "
            "This shows cost, and not quality. "
            "At $0.44 a consultation, the pair costs less than Opus 5.6 alone while "
            "you average fewer than 3.4 a session. You average 1. Total $3.88 in 2 sessions "
            "Advisor $0.88 of that, for 2 consultations",
        ),
        (
            12,
            1,
            "! On DAY, the advisor added 244% to the cost of Sonnet 5.6. The pair cost 72% more than "
            "Opus 5.6 alone. But Opus 5.6 may use up to 2.6 times the tokens",
        ),
        (
            12,
            2,
            "! On DAY, the advisor added 489% to the cost of Sonnet 5.6. The pair cost 194% more than "
            "Opus 5.6 alone. Sonnet 5.6 alone",
        ),
        (29, 1, "• On DAY, the advisor added 101% to the cost of Sonnet 5.6. The pair cost about the same"),
        (12, 0, "• On DAY, 2 sessions had an advisor but never consulted it"),
        (2, 1, "? On DAY, we cannot tell whether the advisor was worth its cost. It takes at least two"),
    ],
    ids=["saved", "cost-more", "far-more", "same", "unused", "few"],
)
def test_cost_opens_with_its_verdict(world, replies, calls, words):
    advised(world, 2, replies, calls)
    assert opening(world).startswith(words)


def test_sessions_without_an_advisor_do_not_move_the_verdict(world):
    sessions(world, 8, 100, SONNET)
    assert opening(world).startswith("• On DAY, none of your sessions had an advisor. Total $12.00")
    assert "cost forecast" in opening(world)
    advised(world, 2, 12, 4)
    found = cost(world)
    assert found["total_usd"] - found["advisor_as_main"]["cost_usd"] == pytest.approx(3.52 - 0.36)
    assert (found["verdict"], found["calls_per_session"], found["advised_sessions"]) == ("cost-more", 4, 2)


def test_an_advisor_that_was_refused_is_not_one_that_went_unused(world):
    append(world, offer(), *reply("a"), withdrawal(), *reply("b"), session="refused")
    append(world, offer(), *reply("c"), withdrawal(model=OPUS), *reply("d"), session="turned-off")
    assert (cost(world)["advised_sessions"], cost(world)["unused_sessions"]) == (1, 1)


def test_failed_consultations_are_named_when_they_alone_pass_the_break_even(world):
    advised(world, 2, 40, 1)
    append(world, *consultation("x", failed("overloaded"), at=time.time()), session="advised0")
    assert "fewer than 1.4 a session. You average 1.5, or 1 without those that failed" in opening(world)
    assert "for 3 consultations (1 brought no advice)" in opening(world)


def test_a_model_that_advises_itself_never_pays(world):
    advised(world, 2, 12, 1, model=OPUS)
    assert "each consultation simply adds about $0.44" in opening(world)
    assert "You spent $0.88 on a model advising itself" in opening(world)


def test_the_advisor_is_not_blamed_for_a_sessions_main_model(world):
    world.write(USER, PAIR)
    advised(world, 2, 100, 1)
    advised(world, 3, 100, 1, "on-opus", model=OPUS)
    found = cost(world)
    assert found["comparison"] == {
        "model": SONNET,
        "advisor": OPUS,
        "main_alone_usd": 7.5,
        "pair_usd": 9.7,
        "advisor_alone_usd": 15,
    }
    assert (found["verdict"], found["total_usd"]) == ("saved", 14.2)
    assert found["advisor_as_main"]["cost_usd"] - found["total_usd"] == pytest.approx(15 - 9.7)
    assert "so it really cost $14.20. The advisor did not cause that difference." in opening(world)
    assert "as it was" not in opening(world)


@pytest.mark.parametrize("language", ["en", "fr"])
def test_our_own_test_gives_no_rate_and_no_verdict(world, language):
    advised(world, 2, 12, 1)
    library.use(library.Library(language))
    for session in "advised0", "advised1":
        append(world, prompt(verification_prompt("the cart"), time.time()), session=session)
    assert opening(world).startswith("• On DAY, only your tests of the setup had an advisor")
    assert [cost(world)[key] for key in ("verdict", "calls_per_session", "total_usd")] == [
        "unknown",
        None,
        1.24,
    ]
    append(world, prompt("Now fix it.", time.time()), session="advised0")
    assert cost(world)["advised_sessions"] == 1


def test_amounts_that_leave_something_out_say_at_least(world):
    advised(world, 2, 100, 1)
    append(world, *consultation("x", iterations=[], at=time.time(), model=SONNET), session="advised0")
    assert "added at least 29%" in opening(world)
    assert "$3.00 at least $3.88 $6.01" in opening(world)
    assert "Sonnet 5.6 with Opus 5.6 at least $3.88" in opening(world, "forecast")
    assert cost(world)["partial"]


def test_fast_mode_explains_why_the_rows_are_lower(world):
    sessions(world, 2, 100, speed="fast")
    assert "As you ran them $12.00" in opening(world, "forecast")
    assert "Fast mode added $6.00, and the other costs are at normal speed" in opening(world, "forecast")


def test_web_searches_count_once_for_a_reply(world):
    passes = [{"type": "message", "input_tokens": 500, "output_tokens": 50}] * 2
    searches = {"web_search_requests": 3}
    append(world, *consultation("a", iterations=[*passes, advisor_pass()], server_tool_use=searches))
    assert cost(world)["total_usd"] == 0.273
    assert "Searches $0.03 of that, for 3 web searches" in opening(world)


@pytest.mark.parametrize("multiplier", [1, 0.5])
def test_a_web_search_costs_what_the_real_client_says(real_world, standin, multiplier):
    standin.answer = partial(message, server_tool_use={"web_search_requests": 3})
    policy = {"modelPricing": {"multiplier": multiplier}}
    theirs = real_world.under_policy(policy, "claude -p hi --output-format json").json
    assert theirs["total_cost_usd"] > 0.01
    assert cost(real_world)["total_usd"] == pytest.approx(theirs["total_cost_usd"])


@pytest.mark.parametrize("mode", [[], ["calls"], ["compare"], ["forecast"]])
def test_fable_is_never_said_to_use_only_a_plans_limits(world, mode):
    def mentions_credits():
        return "bill Fable as usage credits" in " ".join(world.run("cost", *mode).text.split())

    advised(world, 2, 5, 1)
    advised(world, 1, 5, 0, "idle")
    assert not mentions_credits()
    sessions(world, 2, 5, "claude-fable-5-2")
    assert mentions_credits()


@pytest.mark.parametrize(
    ("replies", "options", "words"),
    [
        (200, [], "• Sonnet 5.6 with Opus 5.6 as its advisor would probably cost less than Opus 5.6 alone."),
        (200, [], "Sonnet 5.6 with Opus 5.6 $6.00 to $9.52"),
        (20, [], "could cost more or less than Opus 5.6 alone"),
        (20, ["--model", "opus"], "! Opus 5.6 with Opus 5.6 as its advisor would cost more than"),
        (200, ["--calls", "1"], "about 43% less than Opus 5.6 alone. At $0.44 a consultation"),
        (20, ["--calls", "3"], "! Sonnet 5.6 with Opus 5.6 as its advisor would cost about 170% more"),
        (20, ["--calls", "3"], "You asked for 3 in each session."),
        (20, ["--calls", "3"], "Sonnet 5.6 with Opus 5.6 $3.24"),
    ],
)
def test_a_forecast_in_words(world, replies, options, words):
    sessions(world, 2, replies)
    assert words in opening(world, "forecast", *options)


@pytest.mark.parametrize(
    ("calls", "words"), [(1, "You average 1."), (0, "this is the cost of Sonnet 5.6 alone")]
)
def test_a_forecast_at_the_users_own_rate(world, calls, words):
    advised(world, 2, 100, calls)
    assert words in opening(world, "forecast")
    assert f"about {35 if calls else 50}% less" in opening(world, "forecast")


def test_the_whole_screen_of_a_forecast(world):
    sessions(world, 2, 200)
    bars = re.compile("[■#]+")
    assert bars.sub(lambda bar: f"[{len(bar[0])}]", opening(world, "forecast")).startswith(
        "• Sonnet 5.6 with Opus 5.6 as its advisor would probably cost less than Opus 5.6 alone. "
        "At $0.44 a consultation, the pair costs less than Opus 5.6 alone while you average "
        "fewer than 6.8 a session. "
        "We cannot tell yet how often a session would consult it, so the range goes from never to "
        "4 times in each one that had no advisor. "
        "On DAY, your 2 sessions come to: As you ran them $12.00 [20] "
        "Sonnet 5.6 alone $6.00 [10] Sonnet 5.6 with Opus 5.6 $6.00 to $9.52 [13] Opus 5.6 alone $12.00 [20] "
        "The last three rows put the same tokens on their models"
    )
    assert "docs is-it-worth-it" in opening(world, "forecast")


def test_the_wizard_shows_the_figures_of_the_forecast(world):
    advised(world, 2, 100, 1)
    costs = {option["id"]: option["cost_usd"] for option in world.setup("--json").json["options"]}
    found = cost(world, "forecast")
    assert (costs["advisor"], costs["model"]) == pytest.approx(
        (found["pair_usd"], found["advisor_alone_usd"])
    )


def test_the_forecast_as_json(world):
    sessions(world, 2, 200)
    found = cost(world, "forecast")
    del found["period"]
    assert found == {
        "model": SONNET,
        "advisor": OPUS,
        "calls": 2,
        "sessions": 2,
        "partial": False,
        "actual_usd": 12,
        "main_usd": 6,
        "advisor_alone_usd": 12,
        "per_call_usd": 0.44,
        "pair_low_usd": 6,
        "pair_usd": 7.76,
        "pair_high_usd": 9.52,
        "break_even_calls": pytest.approx(3 / 0.44),
        "input_tokens": 100_000,
        "output_tokens": 2000,
    }


@pytest.mark.parametrize(
    ("saved", "options", "pair"),
    [
        ({}, [], (SONNET, OPUS)),
        ({"model": "haiku", "advisorModel": "sonnet"}, [], ("claude-haiku-5-5", SONNET)),
        ({"model": "haiku", "advisorModel": "sonnet"}, ["--model", "opus"], (OPUS, OPUS)),
        ({"model": "opus", "advisorModel": "fable"}, ["--advisor", "opus"], (SONNET, OPUS)),
        ({}, ["--model", "fable"], ("claude-fable-5-2", "claude-fable-5-2")),
    ],
)
def test_the_pair_that_is_forecast(world, saved, options, pair):
    world.write(USER, saved)
    found = cost(world, "forecast", *options)
    assert (found["model"], found["advisor"]) == pair


def test_a_pair_that_cannot_work_is_refused(world):
    sessions(world, 2, 5)
    run = world.run("cost", "forecast", "--json", "--model", "opus", "--advisor", "sonnet")
    assert (run.code, run.json["error"]["id"]) == (1, "pair-refused")
    assert "at least as strong" in run.text


@pytest.mark.parametrize(
    ("count", "model", "options"), [(0, OPUS, []), (1, OPUS, []), (3, OPUS, ["--advisor", "glm-9"])]
)
def test_too_little_gives_no_figure(world, count, model, options):
    sessions(world, count, 5, model)
    run = world.run("cost", "forecast", "--json", *options)
    assert (run.code, run.json["pair_usd"]) == (3, None)


def test_unpriced_history_gives_a_partial_figure(world):
    sessions(world, 2, 5, "glm-9")
    assert cost(world, "forecast")["partial"]


def test_tips_shares_and_the_list_of_calls(world):
    now = time.time()
    append(
        world,
        offer(),
        *consultation("a", at=now, iterations=[advisor_pass(input_tokens=400_000)]),
        session="long",
    )
    append(world, *consultation("b", at=now - 86400), session="long/subagents/agent-1")
    append(world, offer(), *consultation("c", failed("overloaded"), at=now), session="failing")
    found = cost(world)
    assert [(tip["id"], tip["cost_usd"]) for tip in found["tips"]] == [
        ("long", 1.64),
        ("subagents", 0.24),
        ("failing", 0),
    ]
    assert found["shares"] == pytest.approx({"five_hours": 1.64 / 1.646, "seven_days": 1.88 / 1.889})
    assert [call["cost_usd"] for call in cost(world, "calls")["calls"]][-1] == 0.24


def test_compare_needs_no_ids_and_gives_no_tick(world):
    append(world, *consultation("a"), session="with")
    append(world, *reply("b", input_tokens=900_000), session="without")
    assert cost(world, "compare")["cheaper"] == "unknown"
    assert "✓" not in world.run("cost", "compare").out
    assert [cost(world, "compare")[side]["total_usd"] for side in ("pair", "baseline")] == [0.243, 1.801]
    assert "The pair cost" in converse(world, Script("yes", "with", "without"), "cost", "compare").text


def test_a_companys_prices_and_names(world):
    rates = {"input": 1, "output": 10, "cacheRead": 0.1, "cacheWrite": 2}
    world.write(
        MANAGED,
        {"modelOverrides": {OPUS: "big"}, "modelPricing": {"multiplier": 0.5, "overrides": {OPUS: rates}}},
    )
    append(world, *consultation("a", iterations=[advisor_pass(model="big")]))
    assert (cost(world)["advisor"]["cost_usd"], cost(world)["main"]["cost_usd"]) == (0.035, 0.0015)
    assert cost(world, "estimate")["cost_usd"] <= 0.035


def test_a_companys_rows_are_read_as_the_real_client_reads_them(real_world):
    def row(rate, **more):
        return {
            **dict.fromkeys(["input", "output", "cacheRead", "cacheWrite5m", "cacheWrite1h"], rate),
            **more,
        }

    for model, rows in [
        (
            OPUS,
            {
                f"{OPUS}-20261221": row(1000),
                f"anthropic/{OPUS}": row(2000),
                f"eu.anthropic.{OPUS}": row(3000),
            },
        ),
        ("claude-haiku-4-5", {"claude-haiku-4-5@20251001": row(1000)}),
        (OPUS, {OPUS: row(1000, cacheRead=10_001)}),
        (OPUS, {OPUS: row(1000, longPrompt=row(2000, abovePromptTokens=5))}),
        (OPUS, {OPUS: row(1000, longPrompt=row(2000))}),
    ]:
        command = f"claude -p hi --model {model} --output-format json"
        theirs = real_world.under_policy({"modelPricing": {"overrides": rows}}, command).json
        ours = cost(real_world, "--session", theirs["session_id"])
        assert ours["total_usd"] == pytest.approx(theirs["total_cost_usd"]), rows


def test_desktops_agent_sessions_are_counted(world):
    folder = world.machine.apps / "Claude/local-agent-mode-sessions/a/b/local_c/.claude/projects/p"
    append(world, *consultation("a"), folder=folder)
    assert cost(world)["advisor"]["cost_usd"] == 0.24


def tune(world, wish, *options):
    return world.run("tune", "--yes", f"--answer=wish={wish}", *options)


def test_a_wish_is_replaced_removed_and_undone(world):
    texts = []
    for wish in "more", "less":
        assert "not a guarantee" in tune(world, wish).text
        texts.append((world.root / RULES).read_text())
    tune(world, "default")
    assert not (world.root / RULES).exists()
    for text in reversed(texts):
        world.run("undo", "--yes")
        assert (world.root / RULES).read_text() == text
    world.write(RULES, "My own rule.")
    assert tune(world, "default", "--json").json["error"]["id"] == "exists"


def test_a_person_is_offered_only_the_wishes_that_apply(world):
    def offered():
        script = Script("more", "user", "no")
        converse(world, script, "tune")
        return [answer for answer in script.asked[0][1] if answer != BACK]

    assert offered() == ["more", "less", "main-only"]
    advised(world, 2, 5, 0)
    assert offered() == ["more"]
    advised(world, 1, 5, 1, "busy")
    assert offered() == ["more", "less"]
    append(world, *consultation("sub", at=time.time()), session="busy0/subagents/agent-1")
    tune(world, "less")
    assert offered() == ["more", "less", "main-only", "default"]
    assert (
        "3 sessions had an advisor. They averaged 0.7 consultations each. A consultation cost about $0.34. "
        "2 sessions never consulted it. Subagents made 1 of the 2 consultations."
    ) in tune(world, "less").text


def test_cost_shows_the_rate_before_and_after(world):
    now = time.time()
    tune(world, "less")
    os.utime(world.root / RULES, (now - 100, now - 100))
    append(world, *(line for name in "abc" for line in consultation(name, at=now - 200)), session="before")
    append(world, *consultation("d", at=now), session="after")
    assert [cost(world)["tuning"][key] for key in ("before", "after")] == [3, 1]


@pytest.mark.parametrize(
    ("wish", "scope", "language"),
    [("more", "user", "en"), ("less", "project", "fr"), ("main-only", "user", "en")],
)
def test_each_rules_file_reaches_the_request(real_world, standin, wish, scope, language):
    real_world.write(USER, PAIR)
    (path,) = tune(real_world, wish, "--json", f"--answer=scope={scope}", "--lang", language).json["written"]
    real_world.session()
    sent = json.dumps(standin.messages[0].body, ensure_ascii=False)
    mark, *lines = Path(path).read_text("utf-8").splitlines()
    assert mark not in sent and lines and all(line in sent for line in lines)


@pytest.mark.parametrize(("count", "first"), [(9, "keep"), (10, "rule")])
def test_after_ten_silent_sessions_the_home_menu_leads_with_a_change(world, count, first):
    class Reading(Script):
        def select(self, question, choices, default, **options):
            if self.answers:
                return super().select(question, choices, default, **options)
            self.preselected = default or choices[0].id
            raise KeyboardInterrupt

    world.write(USER, PAIR)
    advised(world, count, 3, 0)
    script = Reading("cost")
    converse(world, script)
    assert script.preselected == first


def test_an_instruction_is_saved_from_there(world):
    world.write(USER, PAIR)
    advised(world, 10, 3, 0)
    converse(world, Script("cost", "rule", "more", "user", "yes", "no"))
    assert "tune: more" in (world.root / RULES).read_text()


def test_a_named_transcript_with_no_usage_is_named(world):
    append(world, prompt(), session="idle")
    assert "No Claude Code usage was found in idle." in opening(world, "--session", "idle")
