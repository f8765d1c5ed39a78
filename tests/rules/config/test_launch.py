import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from advisor_setup.knowledge.catalog import load_catalog
from advisor_setup.rules.config.agents import agents_fault, mended_agents
from advisor_setup.rules.config.launch import parse_launch

OPTIONS = load_catalog().options
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["name", "description", "prompt", "model", "tools", "a"]), inner)
    ),
    max_leaves=8,
)
WORDS = (
    st.sampled_from([*OPTIONS, "—advisor", "–model", "-advisor", "--subagents", "--", "opus", "", "A=b"])
    | st.text()
)


@pytest.mark.parametrize(
    "argv",
    [
        ["--model", "sonnet", "--advisor", "opus"],
        ["claude", "--model=sonnet", "--advisor", "fable", "--advisor=opus"],
        ["$ claude --model sonnet \\\n --advisor 'opus'"],
        ["claude\xa0--model sonnet --advisor opus"],
        ["A=1", "/usr/bin/claude", "-pc", "fix it", "--model", "sonnet", "--advisor", "opus"],
        ["claude.exe", "--resume", "--model", "sonnet", "--advisor", "opus", "--", "--advisor", "x"],
    ],
)
def test_ways_to_write_the_same_line(argv):
    launch = parse_launch(argv, OPTIONS)
    assert launch.models == {"--model": "sonnet", "--advisor": "opus"}
    assert not any(word.mistake for word in launch.words)


def test_a_prompt_with_a_long_dash_is_no_mistake():
    assert not any(word.mistake for word in parse_launch(["-p", "— what about this?"], OPTIONS).words)


@given(st.lists(WORDS, min_size=2, max_size=6))
def test_a_quoted_line_reads_like_its_words(words):
    words = [word.replace("\\\n", "").replace("\xa0", "") for word in words]
    assert parse_launch([shlex.join(words)], OPTIONS) == parse_launch(words, OPTIONS)


@given(JSON.map(json.dumps) | st.text())
def test_mended_agents_are_always_valid(text):
    assert agents_fault(json.loads(mended_agents(text))) is None


@pytest.mark.parametrize(
    ("text", "name", "kept"),
    [
        ("haiku", "helper", {"model": "haiku"}),
        ('{"s": "haiku"}', "s", {"model": "haiku"}),
        (
            '[{"name": "s", "description": "Finds", "prompt": "Go"}]',
            "s",
            {"description": "Finds", "prompt": "Go"},
        ),
        ("{“s”: {“description”: “Finds”, “tools”: “Read, Grep”,}}", "s", {"tools": ["Read", "Grep"]}),
        ('{"name": "s", "description": "Finds"}', "s", {"description": "Finds"}),
    ],
)
def test_mending_keeps_what_was_meant(text, name, kept):
    assert json.loads(mended_agents(text))[name].items() >= kept.items()
