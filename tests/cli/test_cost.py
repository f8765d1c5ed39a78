import os
import runpy
import time
from concurrent.futures import Future
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import pytest

from advisor_setup.claude.transcripts import history
from advisor_setup.rules.usage.tally import Tally
from advisor_setup.workbench.cost.history import finished_history, read_in_background
from support.transcripts import (
    EXPECTED,
    NOON,
    advisor_pass,
    append,
    call_blocks,
    consultation,
    entry,
    failed,
    install,
    reply,
)
from support.world import USER

DAY = 86_400


def cost(world, *options):
    return world.run("cost", "--json", *options).json


def client_total(usd, tokens, started=NOON):
    usage = {"any": {"inputTokens": tokens}}
    return {"type": "cost-state", "totalCostUSD": usd, "startTime": started * 1000, "modelUsage": usage}


@pytest.mark.parametrize("scenario", EXPECTED)
def test_recorded_histories(world, scenario):
    expected = EXPECTED[scenario]
    install(world, scenario)
    found = cost(world)
    assert found["consultations"] == expected["consultations"]
    for key in "input_tokens", "output_tokens", "cost_usd":
        assert found["advisor"][key] == pytest.approx(expected[f"advisor_{key}"])
    assert found["advisor"]["unpriced"] == expected["answered_without_usage"]
    assert found["unattributed_usd"] >= expected.get("advisor_cost_only_in_cost_state_usd", 0)
    if "client_total_cost_usd" in expected:
        assert found["total_usd"] == pytest.approx(expected["client_total_cost_usd"], abs=1e-6)
    assert "{" not in world.run("cost").text + world.run("cost", "--lang", "fr").text


@pytest.mark.parametrize("parallel_bytes", [0, history.PARALLEL_BYTES], ids=["several-cores", "one-core"])
def test_a_synthetic_history_adds_up_exactly(world, monkeypatch, parallel_bytes):
    monkeypatch.setattr(history, "PARALLEL_BYTES", parallel_bytes)
    write_history = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/history.py"))["write_history"]
    truth = write_history(world.home / ".claude", 12, seed=2)
    found = cost(world)
    assert found["consultations"] == truth["consultations"]
    for role in "advisor", "main":
        assert {key: found[role][key] for key in truth[role]} == pytest.approx(truth[role], abs=1e-6)


def test_groups_and_since(world):
    append(world, *consultation("a", at=NOON - 3 * DAY), *reply("b"), session="one")
    append(world, *consultation("c"), session="one/subagents/agent-1")
    lines = [{**line, "cwd": "/srv/api"} for line in consultation("d", failed("overloaded"))]
    append(world, *lines, session="two", folder=world.home / ".claude/projects/-srv-api")

    def groups(*options):
        found = cost(world, *options)["groups"]
        return [(row["key"], row["advisor"]["cost_usd"], row["main"]["cost_usd"]) for row in found]

    assert [group[1:] for group in groups()] == [(0.24, 0.009), (0.24, 0.003)]
    assert groups("--by", "session") == [("one", 0.48, 0.009), ("two", 0, 0.003)]
    assert groups("--by", "project")[1] == ("/srv/api", 0, 0.003)
    assert groups("--by", "model")[:2] == [("claude-opus-5-5", 0.48, 0), ("claude-sonnet-5-5", 0, 0.012)]
    assert groups("--by", "session", "--since", "2026-12-14") == [("one", 0.24, 0.006), ("two", 0, 0.003)]
    assert cost(world)["subagents"] == {"consultations": 1, "cost_usd": 0.24}


def test_a_forks_copies_count_for_the_original_even_if_that_changed_later(world):
    original = install(world, "fork")
    os.utime(original, (2**32, 2**32))
    found = {each["key"]: each["advisor"]["cost_usd"] for each in cost(world, "--by", "session")["groups"]}
    assert (found.pop(original.stem), *found.values()) == (0.24, 0.26)


def test_a_forks_copied_replies_count_for_the_original(world):
    copy = {**reply("a")[0], "requestSessionId": "original"}
    os.utime(append(world, copy, *reply("b"), session="fork"), (NOON, NOON))
    append(world, *reply("a"), session="original")
    groups = cost(world, "--by", "session")["groups"]
    assert {group["key"]: group["main"]["cost_usd"] for group in groups} == {"original": 0.003, "fork": 0.003}


def test_the_most_complete_copy_of_a_call_counts(world):
    os.utime(append(world, *reply("a", call_blocks("a")[:1]), session="cut"), (NOON, NOON))
    append(world, *consultation("a"), session="whole")
    assert cost(world)["consultations"] == {"reviewed": 1, "declined": 0, "unavailable": 0, "no_result": 0}


def test_what_a_fork_inherits_is_unattributed_once(world):
    append(world, *reply("a"), client_total(1.003, 9000), session="original")
    append(world, *reply("a"), *reply("b"), client_total(1.006, 10_100), session="fork")
    assert cost(world)["unattributed_usd"] == 1


def test_an_old_clients_other_prices_are_not_unattributed(world):
    append(world, *reply("a"), client_total(0.0075, 1100))
    assert cost(world)["unattributed_usd"] == 0


def test_a_reply_with_no_price_is_not_other_work(world):
    total = {**client_total(5, 9000), "modelUsage": {"claude-haiku-4-5": {"inputTokens": 9000}}}
    append(world, *reply("a", model="claude-haiku-4-5", speed="fast"), total)
    assert (cost(world)["main"]["unpriced"], cost(world)["unattributed_usd"]) == (1, 0)


def test_cache_writes_and_the_regional_multiplier(world):
    writes = {"cache_creation_input_tokens": 30_000, "cache_creation": {"ephemeral_1h_input_tokens": 10_000}}
    append(world, *consultation("a", iterations=[advisor_pass(**writes)], inference_geo="us"))
    assert cost(world)["advisor"]["cost_usd"] == pytest.approx((0.24 + 0.1 + 0.08) * 1.1)


def test_unknown_models_are_unpriced_and_never_free(world):
    append(world, *consultation("a", model="glm-9", iterations=[advisor_pass(model="claude-opus-9")]))
    found = cost(world)
    assert (found["advisor"]["unpriced"], found["main"]["unpriced"]) == (1, 1)
    assert "Total unpriced in 1 session Advisor unpriced" in world.run("cost").text
    append(world, *consultation("b"))
    assert "Advisor at least $0.24" in world.run("cost").text


@pytest.mark.parametrize(("options", "rows"), [([], 3), (["--by", "day"], 15), (["--all"], 17)])
def test_a_long_list_is_cut_unless_all_is_asked_for(world, options, rows):
    append(world, *(line for day in range(17) for line in reply(day, at=NOON - day * DAY)))
    run = world.run("cost", *options)
    assert run.out.count("\n2026-") == rows
    assert (f"There are {17 - rows} more rows" in run.text) == (rows < 17)


def test_no_history(world):
    run = world.run("cost")
    assert (run.code, cost(world)["total_usd"]) == (0, 0)
    assert "No Claude Code usage" in run.text


def test_an_estimate_shows_its_arithmetic(world):
    text = world.run("cost", "estimate", "--model", "opus", "--input-tokens", "50k", "--calls", "3").text
    assert "50,000 × $4.00 per million = $0.20" in text
    assert "3 × $0.24 = $0.72" in text
    assert (
        "3 × $0.104 = $0.312"
        in world.run("cost", "estimate", "--input-tokens", "16,000", "--calls", "3").text
    )


def test_an_estimate_defaults_to_the_users_advisor_and_size(world):
    keys = ("model", "input_basis", "cost_usd")
    assert [cost(world, "estimate")[key] for key in keys] == ["claude-opus-5-6", "example", 0.24]
    world.write(USER, {"advisorModel": "fable"})
    append(world, *reply("a", at=time.time(), input_tokens=100_000))
    assert [cost(world, "estimate")[key] for key in keys] == ["claude-fable-5-2", "history", 0.88]


def test_compare_counts_failures_retries_and_subagents(world):
    append(world, *consultation("a", failed("overloaded")), session="try-1")
    append(world, *reply("b"), client_total(0.346, 99_000), session="try-2")
    append(world, *consultation("c"), session="try-2/subagents/agent-1")
    append(world, *reply("d", model="claude-opus-5-5", input_tokens=99_500), session="alone")
    options = ("compare", "--pair", "try-1", "try-2", "try-2", "--baseline", "alone")
    found = cost(world, *options)
    assert (found["cheaper"], found["pair"]["total_usd"], found["difference_usd"]) == ("pair", 0.349, -0.051)
    assert "The pair cost $0.05 less" in world.run("cost", *options).text
    append(world, *reply("e", model="glm-9"), session="alone")
    assert (cost(world, *options)["cheaper"], world.run("cost", *options).code) == ("unknown", 3)


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        ("--since last-week", 2, "expected a date"),
        ("--since 99999999999d", 2, "expected a date"),
        ("--calls 2", 2, "`advisor-setup cost forecast`"),
        ("estimate --calls 1.5", 2, "expected a whole number"),
        ("estimate --model gpt-5", 3, "price of `gpt-5` is not known"),
        ("compare --pair session", 2, "both sides"),
        ("compare --pair session --baseline session", 2, "is on both sides"),
        ("compare --pair session --baseline lost", 2, "No session has"),
    ],
)
def test_bad_input(world, options, code, message):
    append(world, *reply("a"))
    run = world.run("cost", *options.split())
    assert run.code == code
    assert message in run.text


def test_a_worker_that_is_killed_gives_a_true_message(world, monkeypatch):
    append(world, *reply("a"))
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(history, "PARALLEL_BYTES", 0)
    monkeypatch.setattr(history, "_serve_parent", partial(os._exit, 1))
    assert cost(world)["error"]["id"] == "worker-died"


def test_passes_are_priced_one_by_one(world):
    hour = {
        "type": "message",
        "cache_creation_input_tokens": 10_000,
        "cache_creation": {"ephemeral_1h_input_tokens": 10_000},
    }
    usage = {**hour, "input_tokens": 0, "output_tokens": 0, "cache_creation_input_tokens": 20_000}
    append(world, *consultation("a", **usage, iterations=[hour, advisor_pass(), hour]))
    assert cost(world)["main"] == {"cost_usd": 0.08, "unpriced": 0}
    append(world, *reply("b", stop=None))
    assert "at least" in world.run("cost").text


@pytest.mark.parametrize(
    "stamp",
    ["0001-01-01T00:00:00", "0001-01-01T00:00:00Z", "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59"],
)
def test_an_impossible_time_is_no_time(world, stamp):
    append(world, *({**line, "timestamp": stamp} for line in consultation("a")))
    found = cost(world)
    assert (found["total_usd"], found["groups"][0]["key"], found["dearest"][0]["time"]) == (0.243, "", None)
    assert world.run("cost").text.startswith("? In these sessions, we cannot tell")
    assert world.run("cost", "calls").code == 0


def test_workers_never_import_the_current_folders_files(world, monkeypatch):
    append(world, *consultation("a", at=time.time()))
    for name in "signal", "pickle", "multiprocessing":
        world.write(f"project/{name}.py", "open('imported', 'w')")
    monkeypatch.chdir(world.cwd)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(history, "PARALLEL_BYTES", 0)
    context = world.context
    with context.cleanup:
        found = finished_history(context, read_in_background(context), context.files.take())
    assert not (world.cwd / "imported").exists()
    assert (found.usd, os.environ.get("PYTHONSAFEPATH")) == (pytest.approx(0.243), None)


def test_a_prompt_does_not_wait_for_the_history_unless_it_is_needed(world):
    context = world.context
    context.interactive = True
    snapshot = context.files.take()
    reading = Future()
    assert finished_history(context, reading, snapshot).pending

    def finish_behind_the_spinner(label):
        reading.set_result(Tally([], since=7))
        return nullcontext()

    context.waiting = finish_behind_the_spinner
    found = finished_history(context, reading, snapshot, needed=True)
    assert (found.pending, found.since) == (False, 7)
    assert not finished_history(context, None, snapshot).pending


@pytest.mark.parametrize(("prompt", "usd"), [(100_000, 0.011), (100_001, 0.0550005)])
def test_the_prompt_alone_sets_the_tier(world, prompt, usd):
    append(world, *reply("a", model="claude-haiku-5-5", input_tokens=prompt, output_tokens=2000))
    assert cost(world)["total_usd"] == usd


def test_replies_that_a_gateway_gave_one_id_are_told_apart(world):
    for reference in "aab":
        append(world, entry("api-request"), {**reply("same")[0], "requestRef": reference})
    assert cost(world)["total_usd"] == 0.006
