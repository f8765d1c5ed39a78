import json
import shutil
import subprocess
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from advisor_setup.claude.config import jsontext
from advisor_setup.claude.config.jsontext import MAX_DEPTH
from advisor_setup.claude.edit.edits import settings_text
from advisor_setup.claude.machine import Machine
from advisor_setup.errors import Problem
from support.documents import DOCUMENTS, PATHS

MACHINE = Machine({}, Path("home"), Path("project"), "linux", Path("system"))
SLIPS = [
    *"{}[],:\"\\'/-+.eE01 \t\n\r\f\v\0\x1f\x7f\x85\xa0\u2028\ufeff\ud83d\udce9٣１",
    *(
        "NaN",
        "Infinity",
        "-Infinity",
        "null",
        "True",
        "//",
        "/**/",
        "\\u",
        "\\u12",
        "\\ud83d",
        "\\u+123",
        "\\x41",
    ),
    *("\\u1_23", "1_0", "0x1", "1e999", "9" * 5000, "0." + "1" * 5000),
]
_JAVASCRIPT = """
const accepts = text => { try { JSON.parse(text); return true } catch { return false } };
console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(accepts)));
"""


def accepts(text):
    try:
        jsontext.parse(text)
    except json.JSONDecodeError:
        return False
    return True


def nested(depth):
    return '{"a":' * depth + '"[{"' + "}" * depth


def test_the_same_texts_are_accepted_as_by_javascript():
    if not (node := shutil.which("node")):
        pytest.skip("node is not on PATH")
    texts = [template % slip for slip in SLIPS for template in ("[%s]", "[1%s]", '["%s"]', "%s{}", "{}%s")]
    random = Random(0)

    @settings(max_examples=100)
    @given(DOCUMENTS)
    def damage(text):
        for _ in range(100):
            at = random.randrange(len(text))
            texts.append(text[:at] + random.choice(SLIPS) + text[at + random.randrange(2) :])

    damage()
    done = subprocess.run(
        [node, "-e", _JAVASCRIPT], input=json.dumps(texts).encode(), stdout=subprocess.PIPE, env={}
    )
    verdicts = json.loads(done.stdout)
    assert min(verdicts.count(True), verdicts.count(False)) > 1000
    assert [text for text, verdict in zip(texts, verdicts, strict=True) if accepts(text) != verdict] == []


@given(
    DOCUMENTS,
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"]),
    st.integers(0, 40),
    st.binary(max_size=4),
)
def test_damaged_bytes_give_a_fault_or_text_that_encodes_back(text, encoding, at, noise):
    data = text.encode(encoding)
    data = data[:at] + noise + data[at:]
    try:
        loaded = settings_text(MACHINE, Path("settings.json"), data)
    except Problem as problem:
        assert problem.error.id == "faulty"
        assert noise or encoding in ("utf-16-be", "utf-32")
    else:
        assert jsontext.encode(loaded, like=data) == data
        assert noise or loaded == text


@given(DOCUMENTS, PATHS)
def test_a_key_is_found_where_the_parser_finds_it(text, keys):
    missing = object()
    value = json.loads(text)
    for key in keys:
        value = value.get(key, missing) if isinstance(value, dict) else missing
    member = jsontext.find(text, keys)
    assert (json.loads(text[member.value_start : member.end]) if member else missing) == value


def test_the_line_is_that_of_the_last_duplicate():
    text = '{"env": {"A": 1},\r\n"x": "\\"env\\":",\r\n"env": {\r\n"B": 1}}'
    assert [jsontext.line_of(text, keys) for keys in [("env",), ("env", "B"), ("env", "A")]] == [3, 4, None]


def test_nesting_is_read_up_to_the_limit():
    assert jsontext.line_of(nested(MAX_DEPTH), ("a",) * MAX_DEPTH) == 1
    assert accepts(nested(MAX_DEPTH))
    assert accepts(json.dumps([["[" * 1000]] * 1000))


@pytest.mark.parametrize(
    "text",
    [nested(MAX_DEPTH + 1), f'{{"a": {nested(MAX_DEPTH)}, "a": 1}}', nested(100_000), "[" * 5_000_000],
    ids=["just-over", "behind-a-duplicate", "far-over", "never-closed"],
)
def test_deeper_nesting_is_refused(text):
    with pytest.raises(json.JSONDecodeError, match="Nested too deeply"):
        jsontext.parse(text)


@pytest.mark.parametrize(
    ("text", "loads"), [("", True), (" \r\n", True), ("\xa0\ufeff", True), ("\x1c", False), ("\x85", False)]
)
def test_a_blank_file_is_what_the_client_takes_for_one(text, loads):
    assert accepts(text) == loads


def test_a_huge_number_is_infinite_as_in_javascript():
    assert jsontext.parse("[" + "9" * 100_000 + ", 1e999999]") == [float("inf")] * 2


def test_a_constant_is_placed_outside_the_strings_that_name_it():
    with pytest.raises(json.JSONDecodeError) as caught:
        jsontext.parse('{"NaN": "\\"NaN",\n"b": NaN}')
    assert (caught.value.lineno, caught.value.colno) == (2, 6)
