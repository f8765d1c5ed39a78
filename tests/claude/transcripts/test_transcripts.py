import os
import re
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from advisor_setup.actions.verify.check import Check
from advisor_setup.claude.transcripts import follow, history, reader
from advisor_setup.claude.transcripts.follow import Follower
from advisor_setup.claude.transcripts.locate import folder_name, folder_names
from advisor_setup.claude.transcripts.reader import Reader
from advisor_setup.claude.transcripts.session import Session
from advisor_setup.errors import Problem
from advisor_setup.knowledge.catalog import load_catalog
from advisor_setup.rules.usage.prices import PriceList
from advisor_setup.rules.usage.verdict import strongest
from support.clock import Clock
from support.transcripts import (
    NOON,
    RECORDED,
    TEXT,
    advisor_pass,
    append,
    call_blocks,
    consultation,
    encode,
    entry,
    failed,
    offer,
    project_folder,
    reply,
)


def calls_in(path):
    session = Session(path)
    session.read()
    return PriceList(load_catalog()).priced(session.consultations(), {})


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/home/dev/my_shop.v2", "-home-dev-my-shop-v2"),
        ("C:\\Users\\Zoé\\My Shop", "C--Users-Zo--My-Shop"),
        ("\\\\server\\share\\shop", "--server-share-shop"),
        ("/a/😀", "-a---"),
        ("/a/\udce9", "-a--"),
        ("/" + "x" * 199, "-" + "x" * 199),
    ],
)
def test_folder_names(path, name):
    assert folder_name(path) == name


def test_each_platforms_spellings_are_tried():
    assert folder_names("c:\\shop", "windows") == ["c--shop", "C--shop"]
    assert folder_names("/cafe\u0301", "macos") == ["-cafe-", "-caf-"]
    assert folder_names("/cafe\u0301", "linux") == ["-cafe-"]


@pytest.mark.parametrize(
    ("name", "variables"),
    [
        ("é😀 shop", {}),
        ("x" * 150 + "/" + "é😀y" * 30, {}),
        ("y" * 200, {}),
        ("shop", {"CLAUDE_CODE_PROJECT_DIR_NAME": "chosen"}),
        ("shop", {"CLAUDE_CODE_PROJECT_DIR_NAME": "chosen", "CLAUDE_CONFIG_DIR": "moved"}),
        ("shop", {"CLAUDE_CODE_PROJECT_DIR_NAME": "not plain", "CLAUDE_CONFIG_DIR": "moved"}),
    ],
    ids=["emoji", "long-emoji", "long", "name-alone", "name-and-config", "bad-name"],
)
def test_the_real_client_writes_where_we_look(real_world, name, variables):
    real_world.cwd /= name
    real_world.cwd.mkdir(parents=True)
    real_world.env |= variables
    if "CLAUDE_CONFIG_DIR" in variables:
        real_world.env["CLAUDE_CONFIG_DIR"] = str(real_world.root / "moved")
    real_world.run("verify", "--run", "--yes", "--advisor", "opus")
    (written,) = real_world.root.glob("**/projects/*/*.jsonl")
    assert written.parent == real_world.context.locator.project_folders()[0]


def test_a_subfolder_of_a_repository_sees_the_sessions_of_its_root(world):
    root = project_folder(world)
    (world.cwd / ".git").mkdir()
    world.cwd /= "src"
    world.cwd.mkdir()
    assert world.context.locator.project_folders() == [project_folder(world), root]


def test_a_session_is_found_by_path_id_or_the_start_of_its_id(world):
    elsewhere = world.home / ".claude/projects/other"
    first = append(world, offer(), session="abc-1", folder=elsewhere)
    append(world, offer(), session="abd-2", folder=elsewhere)
    for name in str(first), "abc-1", "abc", "~/.claude/projects/other/abc-1.jsonl":
        assert world.context.locator.find(name) == first
    assert world.context.locator.find("*") is None
    with pytest.raises(Problem, match="ambiguous"):
        world.context.locator.find("ab")


def test_a_line_is_read_once_it_is_finished(world):
    whole = encode(reply("a"))
    path = append(world, offer(), whole[:50])
    lines = Reader(path)
    assert [record.type for record in lines] == ["attachment"]
    assert lines.cursor.skipped == {"unfinished": 1}
    append(world, whole[50:])
    assert [record.type for record in lines] == ["assistant"]
    assert (list(lines), lines.cursor.skipped) == ([], {})


def test_long_lines_are_read_up_to_the_limit_and_then_passed(world):
    def sized(name, size):
        return reply(name, [{"type": "text", "text": "x" * size}])

    path = append(world, *sized("a", 10**6), *sized("b", reader.MAX_LINE_BYTES * 2), *sized("c", 1))
    lines = Reader(path)
    assert [record.message.id for record in lines] == ["msg_a", "msg_c"]
    assert lines.cursor.skipped == {"oversized": 1}


def test_a_file_that_shrinks_or_vanishes_ends_quietly(world):
    path = append(world, *(line for name in range(5000) for line in reply(name)))
    lines = Reader(path)
    records = iter(lines)
    next(records)
    os.truncate(path, 0)
    assert len(list(records)) < 4999
    append(world, offer())
    with pytest.raises(reader.Replaced):
        list(lines)
    path.unlink()
    assert (list(lines), lines.cursor.skipped) == ([], {"unreadable": 1})


def test_the_shortcut_for_usage_changes_no_bill(monkeypatch):
    sources = history.all_files([RECORDED], 0, [])
    quick = list(map(history.read, sources))
    monkeypatch.setattr(reader, "_FAMILIAR_START", re.compile(b"(?!)"))
    assert len(quick) > 30
    assert quick == list(map(history.read, sources))


@given(st.lists(st.binary(max_size=40) | st.sampled_from([b"[]", b"null", b'{"type":7}', b"[" * 5000])))
def test_no_junk_line_hides_a_consultation(tmp_path_factory, junk):
    path = tmp_path_factory.getbasetemp() / "junk.jsonl"
    noise = b"\n".join([*junk, b""])
    path.write_bytes(b"".join(noise + encode([line]) for line in consultation("a")))
    assert [(call.outcome, call.usd) for call in calls_in(path)] == [("reviewed", 0.24)]


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ([1, 2], [None, 1, 2]),
        ([1, 2, 3], [1, 2, 3]),
        ([1], [None, 1, None]),
        ([1, 2, 3, 4], [None, 1, 9]),
    ],
)
def test_passes_go_to_the_calls_that_explain_them(world, sizes, expected):
    blocks = [*call_blocks("a", failed("overloaded")), *call_blocks("b"), *call_blocks("c")]
    path = append(world, *reply("a", blocks, iterations=[advisor_pass(input_tokens=n) for n in sizes]))
    assert [call.tokens and call.tokens.input for call in calls_in(path)] == expected


def test_a_result_in_a_later_message_answers_its_call(world):
    call, result = call_blocks("a")
    path = append(world, *reply("a", [call]), *reply("b", [result], NOON + 9, iterations=[advisor_pass()]))
    assert [(each.outcome, each.wait, each.usd) for each in calls_in(path)] == [("reviewed", 9, 0.24)]


class TestFollowing:
    @pytest.fixture
    def wait(self, world, monkeypatch):
        """Writes one batch of lines at each pause between two looks."""

        def run(*batches):
            writes = [partial(append, world, *lines, session=session) for session, lines in batches]
            clock = Clock(monkeypatch, follow, *writes)
            follower = Follower.of_project(NOON + 1, world.context.locator.project_folders)
            settled = follower.wait(600, Check(world.context, "advisor").is_conclusive)
            assert clock.now == pytest.approx(len(batches) * follow.POLL_SECONDS), "one pause for each batch"
            return strongest(settled).verdict

        return run

    def test_a_session_that_starts_later_is_seen_and_an_earlier_review_is_not(self, world, wait):
        append(world, offer(), *consultation("old"))
        assert wait(("new", consultation("a", failed("overloaded"), at=NOON + 5))) == "unavailable"

    def test_the_first_line_of_a_reply_does_not_end_the_wait(self, wait):
        first, call, *rest = consultation("a", at=NOON + 5)
        assert wait(("s", [offer(), first]), ("s", [call]), ("s", rest)) == "reviewed"

    def test_a_turn_that_ends_without_a_call_ends_it(self, world, wait):
        append(world, offer(), session="s")
        working = reply("a", [TEXT], NOON + 5, stop="tool_use")
        assert wait(("s", working), ("s", []), ("s", reply("b", at=NOON + 6)), ("s", [])) == "not-called"

    def test_a_subagents_result_ends_it(self, world, wait):
        os.utime(append(world, offer(), session="s"), (NOON - 99, NOON - 99))
        assert wait(("s/subagents/agent-1", consultation("a", at=NOON + 5))) == "reviewed"

    def test_a_prompt_that_is_taken_back_does_not(self, wait):
        blocks = [{"type": "text", "text": "[Request interrupted by user]"}]
        interrupt = entry("user", NOON + 2, message={"role": "user", "content": blocks})
        assert wait(("s", [interrupt]), ("s", []), ("s", consultation("a", at=NOON + 5))) == "reviewed"


def test_the_size_of_the_conversation_follows_a_compaction(world):
    session = Session(append(world, *reply("a", input_tokens=150_000)))
    sizes = []
    for lines in [], [entry("system", subtype="compact_boundary")], reply("b", input_tokens=9000):
        append(world, *lines)
        session.read()
        sizes.append(session.progress.context)
    assert sizes == [150_000, 0, 9000]
