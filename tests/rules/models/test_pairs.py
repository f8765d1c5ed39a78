"""Corners of model resolution, each observed with Claude Code 2.1.358."""

import pytest

from advisor_setup.claude.config.settings import take_snapshot
from advisor_setup.rules.models.pairs import effective_pair
from support.world import MANAGED, USER

ENFORCED = {"enforceAvailableModels": True}
PLAN = {"model": "opusplan", "permissions": {"defaultMode": "plan"}}


@pytest.mark.parametrize(
    ("user", "managed", "main"),
    [
        ({"model": "default"}, {}, "default"),
        ({"model": ""}, {}, "claude-opus-5-6"),
        ({"env": {"ANTHROPIC_DEFAULT_MODEL": "fable"}}, {}, "claude-fable-5-2"),
        ({"env": {"ANTHROPIC_DEFAULT_MODEL": "haiku"}}, {}, "claude-opus-5-6"),
        ({"env": {"ANTHROPIC_DEFAULT_MODEL": "sonnet"}}, {"availableModels": ["haiku"]}, "claude-opus-5-6"),
        ({}, {"deniedModels": ["claude-opus-5"]}, "claude-opus-4-8"),
        ({"model": "sonnet"}, {"deniedModels": ["claude-sonnet-5-6"]}, "claude-sonnet-5-5"),
        ({"model": "best", "availableModels": ["opus-5-5"]}, {}, "claude-opus-5-6"),
        ({}, {**ENFORCED, "availableModels": ["haiku", "sonnet"]}, "claude-haiku-5-5"),
        ({**ENFORCED, "availableModels": ["claude-sonnet-5-5"]}, {}, "claude-sonnet-5-5"),
        (ENFORCED, {"availableModels": ["haiku"]}, "claude-opus-5-6"),
        (PLAN, {}, "claude-opus-5-6"),
        (PLAN, {"availableModels": ["sonnet"]}, "claude-sonnet-5-6"),
    ],
)
def test_the_main_model(world, user, managed, main):
    world.write(USER, user)
    world.write(MANAGED, managed)
    assert effective_pair(take_snapshot(world.machine)).main.id == main


def test_an_agents_model_beats_the_variable_but_not_the_option(world):
    world.env["ANTHROPIC_MODEL"] = "haiku"
    world.write(
        "home/.claude/agents/any.md",
        "\ufeff---\r\nname: s\r\ndescription: d\r\nmodel: 'fable'\r\n---\r\nmodel: opus\r\n",
    )
    assert effective_pair(take_snapshot(world.machine, ["--agent", "s"])).main.id == "claude-fable-5-2"
    assert (
        effective_pair(take_snapshot(world.machine, ["--agent=s", "--model=opus"])).main.id
        == "claude-opus-5-6"
    )


@pytest.mark.parametrize(
    ("pin", "rank"), [("opus", None), ("sonnet", 7), ("claude-opus-4-1", 8), ("glm-5", None)]
)
def test_what_a_pin_makes_of_an_alias(world, pin, rank):
    world.env["ANTHROPIC_DEFAULT_OPUS_MODEL"] = pin
    assert effective_pair(take_snapshot(world.machine, ["--advisor", "opus"])).advisor.rank == rank
