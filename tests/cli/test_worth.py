"""`cost forecast`, the answer that `cost` leads with, and `tune`."""

import json
import os
import runpy
import time
from pathlib import Path

import pytest

from support.scripted import Script, converse
from support.transcripts import advisor_pass, append, consultation, failed, offer, reply
from support.world import MANAGED, PAIR, USER

SONNET, OPUS = "claude-sonnet-5-6", "claude-opus-5-6"
RULES = "home/.claude/rules/advisor-tuning.md"


def cost(world, *options):
    return world.run("cost", "--json", *options).json


def sessions(world, count, replies, model=OPUS):
    usage = {"input_tokens": 0, "output_tokens": 500, "cache_read_input_tokens": 100_000}
    for name in range(count):
        lines = (reply(f"{name}-{n}", at=time.time(), model=model, **usage) for n in range(replies))
        append(world, *(line for each in lines for line in each), session=f"s{name}")


@pytest.mark.parametrize("seed", [3, 4])
def test_the_forecast_equals_a_plain_calculation(world, seed):
    runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/history.py"))["write_history"](
        world.home / ".claude", 8, seed
    )
    lines = [
        json.loads(line) for path in world.home.glob("**/*.jsonl") for line in path.read_bytes().splitlines()
    ]
    replies = [line for line in lines if line["type"] == "assistant" and "requestSessionId" not in line]
    usages = {line["message"]["id"]: line["message"]["usage"] for line in replies}.values()
    kinds = "input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"
    counts, count = (
        [sum(each[kind] for each in usages) for kind in kinds],
        len({line["sessionId"] for line in replies}),
    )
    on_sonnet, on_opus = (
        sum(n * rate for n, rate in zip(counts, rates, strict=True)) / 1e6
        for rates in ((2, 10, 0.1, 2.5), (4, 20, 0.2, 5))
    )
    advice = [each["output_tokens"] for usage in usages for each in usage["iterations"][1:]]
    call = ((sum(counts) - counts[1]) / len(usages) * 4 + sum(advice) / len(advice) * 20) / 1e6
    wanted = {
        "sessions": count,
        "main_usd": on_sonnet,
        "per_call_usd": call,
        "pair_usd": on_sonnet + count * 3 * call,
        "break_even_calls": (on_opus - on_sonnet) / call / count,
    }
    found = cost(world, "forecast", "--since", "60d", "--calls", "3")
    assert {key: found[key] for key in wanted} == pytest.approx(wanted, rel=1e-4)
    assert cost(world)["advisor_as_main"] == {"model": OPUS, "cost_usd": pytest.approx(on_opus)}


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


@pytest.mark.parametrize(("replies", "words"), [(200, "stays cheaper"), (10, "probably cost more")])
def test_the_walkthrough_says_when_the_pair_would_cost_more(world, replies, words):
    assert "sessions" not in world.setup().text
    sessions(world, 3, replies)
    text = world.setup().text
    assert f"${3 * replies * 0.03:.2f}" in text
    assert words in text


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
    assert "The pair cost" in converse(world, Script("yes", "with", "without"), "cost", "compare").text


def test_a_companys_prices_and_names(world):
    rates = {"input": 1, "output": 10, "cacheRead": 0.1, "cacheWrite": 2}
    world.write(
        MANAGED,
        {"modelOverrides": {OPUS: "big"}, "modelPricing": {"multiplier": 0.5, "overrides": {OPUS: rates}}},
    )
    append(world, *consultation("a", iterations=[advisor_pass(model="big")]))
    assert (cost(world)["advisor"]["cost_usd"], cost(world)["main"]["cost_usd"]) == (0.035, 0.0015)
    assert cost(world, "estimate")["cost_usd"] < 0.035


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
