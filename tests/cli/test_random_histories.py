"""What must hold of the figures on any history. Each seed gives a random mix of sessions."""

import random
import shutil
import time

import pytest
from pytest import approx

from advisor_setup.knowledge.prompts import verification_prompt
from advisor_setup.rules.usage.forecast import cost_of_opusplan, forecast
from advisor_setup.rules.usage.history import Cost
from advisor_setup.workbench.cost.history import read_history
from support.transcripts import (
    advisor_pass,
    append,
    consultation,
    failed,
    notice,
    offer,
    project_folder,
    prompt,
    reply,
)
from support.world import PAIR, USER

SONNET, OPUS, FABLE = "claude-sonnet-5-6", "claude-opus-5-6", "claude-fable-5-2"
MAIN_MODELS = [SONNET, OPUS, FABLE, "claude-sonnet-4-6", "glm-9"]
SEEDS = range(12)


def write_session(
    world, name, chance, replies, *, advised, model=SONNET, advisor=OPUS, text="Go on.", **usage
):
    """`chance` decides its tokens and its consultations, and nothing about its models."""
    now = time.time()
    size = chance.randrange(5000, 180_000)
    planned = chance.choice([0, 0, chance.randint(1, replies)])
    lines = [prompt(text, now, "plan" if planned else "default"), *([offer(now)] if advised else [])]
    for index in range(replies):
        size += chance.randrange(2000)
        fields = {"at": now + index, "model": model, "cache_read_input_tokens": size, **usage}
        fields["server_tool_use"] = {"web_search_requests": int(chance.random() < 0.02)}
        if planned and index == planned:
            lines.append(notice("plan_mode_exit", now))
        if not advised or chance.random() > 2 / replies:
            lines += reply(f"{name}-{index}", **fields)
        elif chance.random() < 0.1:
            lines += consultation(f"{name}-{index}", failed("overloaded"), **fields)
        else:
            advice = advisor_pass(input_tokens=size, output_tokens=chance.randrange(50, 6000), model=advisor)
            lines += consultation(f"{name}-{index}", iterations=[advice], **fields)
    append(world, *lines, session=name)
    if chance.random() < 0.3:
        subagent_model = chance.choice([model, "claude-haiku-4-5"])
        lines = reply(f"{name}-sub", at=now, model=subagent_model)
        append(world, *lines, session=f"{name}/subagents/agent-1")


def write_history(world, seed, models=None, advised_share=None):
    """With `models`, a source of chance, the same tokens run on random models and at random speeds."""
    chance = random.Random(seed)
    share = chance.choice([0, 0.2, 0.7, 1]) if advised_share is None else advised_share
    for index in range(chance.randint(3, 14)):
        ran_on = {}
        if models:
            ran_on["model"] = models.choice(MAIN_MODELS)
            ran_on["advisor"] = models.choice([OPUS, FABLE])
            ran_on["speed"] = models.choice(["standard", "fast"])
        replies = chance.randint(1 if index else 10, 50)
        write_session(world, f"s{index}", chance, replies, advised=chance.random() < share, **ran_on)


def rows(world):
    history = read_history(world.context, 0)
    found = forecast(history, SONNET, OPUS)
    opusplan = cost_of_opusplan(history, SONNET, OPUS) or found.main_alone
    return {
        "main": found.main_alone.usd,
        "low": found.low_usd,
        "pair": found.pair.usd,
        "high": found.high_usd,
        "alone": found.advisor_alone.usd,
        "opusplan": opusplan.usd,
    }


def cost(world, *options):
    return world.run("cost", "--json", *options).json


@pytest.mark.parametrize("seed", SEEDS)
def test_no_row_depends_on_the_models_that_really_ran(world, seed):
    write_history(world, seed)
    on_the_pair = rows(world)
    shutil.rmtree(project_folder(world))
    write_history(world, seed, models=random.Random(seed))
    assert rows(world) == approx(on_the_pair)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", ["advised", "test", "plain"])
def test_a_few_short_sessions_move_no_figure_by_much_more_than_their_own_cost(world, seed, kind):
    write_history(world, seed)
    before = rows(world)
    chance = random.Random(seed)
    text = verification_prompt() if kind == "test" else "Go on."
    for index in range(3):
        replies = chance.randint(1, 7)
        write_session(world, f"short{index}", chance, replies, advised=kind != "plain", text=text)
    short = [session for session in read_history(world.context, 0).sessions if session.id.startswith("short")]
    # Without the cache's discount, which neither a consultation nor a change of model gets.
    own_cost = Cost.of(short).usd + Cost.of(short).main_tokens.cache_read * 2 / 10**6
    for row, usd in rows(world).items():
        assert -1e-9 <= usd - before[row] <= 2 * own_cost, row


@pytest.mark.parametrize("seed", SEEDS)
def test_every_command_gives_one_answer(world, seed):
    world.write(USER, PAIR)
    write_history(world, seed, advised_share=1)
    spent, foreseen = cost(world), cost(world, "forecast")
    tuned = world.run("tune", "--json", "--answer=wish=default").json
    options = {option["id"]: option["cost_usd"] for option in world.setup("--json").json["options"]}

    compared = [spent["comparison"][key] for key in ("main_alone_usd", "pair_usd", "advisor_alone_usd")]
    assert compared == [foreseen[key] for key in ("main_usd", "pair_usd", "advisor_alone_usd")]
    assert compared == [options[key] for key in ("none", "advisor", "model")]
    assert spent["total_usd"] == foreseen["actual_usd"] == foreseen["pair_usd"]
    assert spent["calls_per_session"] == foreseen["calls"] == tuned["calls_per_session"]
    assert spent["per_call_usd"] == foreseen["per_call_usd"]
    assert spent["per_call_usd"] == approx(cost(world, "estimate")["cost_usd"], abs=1e-4)
    assert spent["break_even_calls"] == foreseen["break_even_calls"]
    assert (spent["verdict"] == "saved") == (spent["total_usd"] < spent["advisor_as_main"]["cost_usd"])
