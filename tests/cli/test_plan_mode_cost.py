"""Which replies opusplan would give to Opus, read from whole transcripts."""

import pytest

from advisor_setup.workbench.cost.history import read_history
from support.transcripts import NOON, append, entry, notice, prompt, reply


def kinds(world):
    """For each reply in order: O if it goes to Opus and s otherwise, then ! if the model changes there."""
    groups = sorted(read_history(world.context, 0).cost.requests)
    return " ".join(("O" if group.kind.planning else "s") + "!" * group.kind.switches for group in groups)


def at(hour, **usage):
    return reply(hour, at=NOON + 3600 * hour, **usage)


def test_the_model_changes_on_the_way_into_plan_mode_and_on_the_way_out(world):
    append(
        world, prompt(), *at(0), prompt(mode="plan"), *at(1), *at(2), notice("plan_mode_exit"), *at(3), *at(4)
    )
    assert kinds(world) == "s O! O s! s"


def test_a_long_conversation_plans_on_sonnet_until_it_is_compacted(world):
    compaction = entry("system", subtype="compact_boundary")
    append(world, prompt(mode="plan"), *at(0, input_tokens=200_000), *at(1), compaction, *at(2))
    assert kinds(world) == "O s! O!"


@pytest.mark.parametrize(("hour", "wanted"), [(1, "O O s!"), (3, "O s! s")])
def test_a_subagent_follows_the_mode_of_its_session(world, hour, wanted):
    append(world, prompt(mode="plan"), *at(0), notice("plan_mode_exit"), *at(2))
    append(world, *at(hour), session="session/subagents/agent-1")
    assert kinds(world) == wanted


@pytest.mark.parametrize(("meta", "own"), [('{"model": "sonnet"}', True), ('{"modelNotNamed": true}', False)])
def test_a_subagent_that_claude_gave_a_model_keeps_it(world, meta, own):
    append(world, *at(0))
    append(world, *at(1), session="session/subagents/agent-1").with_suffix(".meta.json").write_text(meta)
    assert [group.kind.own_model for group in sorted(read_history(world.context, 0).cost.requests)] == [
        False,
        own,
    ]
