import json

import pytest

from advisor_setup.claude.transcripts.mode import Mode
from advisor_setup.claude.transcripts.reader import Reader
from advisor_setup.claude.transcripts.subagents import model_in_call
from support.transcripts import TEXT, append, entry, notice, prompt, reply


def modes(world, *lines):
    mode = Mode()
    seen = {}
    for record in Reader(append(world, *lines)):
        mode.take(record)
        if record.type == "assistant":
            seen[record.message.id] = mode.planning, mode.too_long
    return list(seen.values())


def test_prompts_and_attachments_both_change_the_mode(world):
    lines = [prompt(), *reply("a"), notice("plan_mode"), *reply("b"), notice("plan_mode_exit"), *reply("c")]
    lines += [prompt(mode="plan"), *reply("d"), notice("date"), *reply("e"), prompt(mode="auto"), *reply("f")]
    assert [planning for planning, _ in modes(world, *lines)] == [False, True, False, True, True, False]


@pytest.mark.parametrize(("read", "too_long"), [(199_900, False), (199_901, True)])
def test_the_size_is_that_of_the_reply_before(world, read, too_long):
    large = reply("a", [TEXT, {"type": "redacted_thinking"}], input_tokens=read)
    assert modes(world, prompt(mode="plan"), *large, *reply("b")) == [(True, False), (True, too_long)]


def test_a_compaction_makes_the_conversation_short_again(world):
    lines = [*reply("a", input_tokens=300_000), entry("system", subtype="compact_boundary"), *reply("b")]
    assert modes(world, prompt(mode="plan"), *lines)[-1] == (True, False)


@pytest.mark.parametrize(
    ("meta", "model"),
    [
        (None, None),
        ({"model": "claude-sonnet-5-6", "modelNotNamed": True}, None),
        ({"model": "sonnet"}, "sonnet"),
        (["damaged"], None),
    ],
)
def test_the_model_that_claude_named_for_a_subagent(tmp_path, meta, model):
    if meta:
        (tmp_path / "agent-a.meta.json").write_text(json.dumps(meta))
    assert model_in_call(tmp_path / "agent-a.jsonl") == model
