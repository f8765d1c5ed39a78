import base64
import json
import stat
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from advisor_setup.claude.edit import edits, journal
from advisor_setup.errors import Problem
from advisor_setup.rules.config.changes import with_value
from advisor_setup.workbench.results import Proposal
from support.editing import AGENT, BUNDLE, RECORDS, Editor
from support.world import LOCAL, PAIR, USER

FORMAT_1 = Path(__file__).parents[2] / "data/undo-format-1.json"
OLD_MONITOR = FORMAT_1.with_name("undo-monitor-0.2.0.json")
OUR_LINE = {"statusLine.type": "command", "statusLine.command": "ours"}
DENY = {"permissions": {"deny": ["Bash"]}}


def line(command, **more):
    return {"type": "command", "command": command, **more}


@pytest.fixture
def editor(world):
    with Editor(world) as editor:
        yield editor


def test_with_no_edit_there_is_nothing_to_do(world):
    run = world.run("undo", "--json")
    assert (run.code, run.json["undone"]) == (0, False)
    assert not (world.root / RECORDS).exists()


def test_without_a_yes_it_only_previews(world, editor):
    editor.save(PAIR)
    run = world.run("undo")
    assert run.code == 2
    assert "~/.claude/settings.json (to be removed)" in run.text
    assert '- line 3: advisorModel = "opus"' in run.text
    assert world.read(USER) == PAIR


def test_one_undo_takes_back_a_group_with_its_new_files_and_folders(world, editor):
    world.write(USER, '{ "advisorModel":"fable" ,"advisorModel" : "opus" }')
    before = editor.tree()
    removal = editor.changes(USER, {"advisorModel": None})
    editor.propose(*removal, *editor.changes(LOCAL, PAIR), editor.agent()).perform()

    run = world.run("undo", "--yes", "--json")
    assert run.json["written"] == [str(world.root / name) for name in (USER, LOCAL, AGENT)]
    assert editor.tree() == before


def test_repeated_undos_walk_back(world, editor):
    trees = []
    for values in PAIR, {"env.DO_NOT_TRACK": "1"}, {"advisorModel": None}:
        trees.append(editor.tree())
        editor.save(values)
    while trees:
        run = world.run("undo", "--yes", "--json")
        assert editor.tree() == trees.pop()
        assert run.json["remaining"] == len(trees)


@pytest.mark.parametrize(
    ("before", "ours", "theirs", "expected", "kept"),
    [
        ({"model": "a"}, PAIR, {**PAIR, "theme": "x"}, {"model": "a", "theme": "x"}, []),
        ({"model": "a"}, PAIR, {**PAIR, "model": "b"}, {"model": "b"}, ["model"]),
        ({"model": "a"}, PAIR, {"advisorModel": "opus"}, {}, ["model"]),
        ({"model": None}, PAIR, {**PAIR, "x": 1}, {"model": "sonnet", "x": 1}, ["model"]),
        ({"model": None}, PAIR, PAIR, {"model": "sonnet"}, ["model"]),
        ({}, {"env.A": "1", "env.B": "1"}, {"env": {"A": "1", "B": "2"}}, {"env": {"B": "2"}}, ["env.B"]),
        ({}, OUR_LINE, {"statusLine": line("mine")}, {"statusLine": line("mine")}, ["statusLine"]),
        ({}, OUR_LINE, {"statusLine": line("ours", padding=2)}, {"statusLine": line("", padding=2)}, []),
        ({}, OUR_LINE, {"x": 1}, {"x": 1}, []),
        ({"statusLine": line("a")}, OUR_LINE, {"x": 1}, {"x": 1}, ["statusLine"]),
        (
            {"statusLine": line("a")},
            OUR_LINE,
            {"statusLine": line("ours", padding=2)},
            {"statusLine": line("a", padding=2)},
            [],
        ),
        ({"statusLine": line("a")}, {"statusLine": None}, {"x": 1}, {"x": 1, "statusLine": line("a")}, []),
        ({"model": "a"}, {"model": None}, {"x": 1}, {"x": 1, "model": "a"}, []),
        ({"model": "a"}, {"model": None}, {"model": "b"}, {"model": "b"}, ["model"]),
        ({}, {"env.A": "1"}, {"env": {"A": "1"}, "x": 1}, {"x": 1}, []),
        ({}, {"env.A": "1"}, {"env": {"A": "1", "B": "2"}}, {"env": {"B": "2"}}, []),
        ({"env": {}}, {"env.A": "1"}, {"env": {"A": "1"}, "x": 1}, {"env": {}, "x": 1}, []),
        ({"env": {"A": "1"}}, {"env.A": None}, {"x": 1}, {"x": 1, "env": {"A": "1"}}, []),
        ({"env": {"A": "1"}}, {"env.A": None}, {"env": []}, {"env": []}, ["env.A"]),
        (None, PAIR, {**PAIR, "x": 1}, {"x": 1}, []),
        (None, PAIR, PAIR, None, []),
    ],
)
def test_a_later_change_is_never_discarded(world, editor, before, ours, theirs, expected, kept):
    if before is not None:
        world.write(USER, before)
    editor.save(ours)
    path = world.write(USER, json.dumps(theirs, indent=4))
    run = world.run("undo", "--yes", "--json")
    assert (world.read(USER) if path.exists() else None) == expected
    assert [entry["key"] for entry in run.json["kept"]] == kept
    assert (run.code, editor.records()) == (0, [])


def test_an_agent_file_that_was_edited_stays_and_so_does_its_folder(world, editor):
    editor.propose(editor.agent(), *editor.changes(LOCAL, PAIR)).perform()
    path = world.write(AGENT, "mine now")
    assert "reviewer.md has changed since" in world.run("undo", "--yes").text
    assert path.read_text() == "mine now"
    assert not (world.root / LOCAL).exists()


def test_an_edit_that_is_already_gone_is_forgotten_and_the_one_before_is_left(world, editor):
    editor.save(PAIR, LOCAL)
    path = world.write(USER, {"theme": "dark"})
    editor.save(PAIR)
    path.unlink()
    assert "nothing to take back" in world.run("undo", "--yes").text
    assert not path.exists()
    assert world.read(LOCAL) == PAIR
    assert len(editor.records()) == 1


def relink(path):
    path.symlink_to(path.rename(path.with_name("moved.json")))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_text('{\n"model": "sonnet",}'), "settings.json:2: "),
        (lambda path: path.chmod(0o400), "read-only"),
        (relink, "settings.json no longer leads to ~/.claude/settings.json"),
    ],
)
def test_an_undo_that_is_not_safe_changes_nothing_and_keeps_its_record(world, editor, spoil, cause):
    editor.save(PAIR)
    spoil(world.root / USER)
    before = editor.tree()
    run = world.run("undo", "--yes")
    assert run.code == 1
    assert cause in run.text
    assert "{" not in run.text and "None" not in run.text
    assert editor.records()[0].name in run.text
    assert editor.tree() == before


def test_a_change_after_the_preview_stops_the_undo(world, editor):
    editor.save(PAIR)
    proposal = editor.propose_undo()
    world.write(USER, {**PAIR, "theme": "dark"})
    with pytest.raises(Problem, match="changed"):
        proposal.perform()
    assert world.run("undo", "--yes").code == 0
    assert world.read(USER) == {"theme": "dark"}


def test_a_preview_does_not_agree_to_undoing_a_newer_edit(world, editor):
    editor.save(PAIR)
    proposal = editor.propose_undo()
    world.run("undo", "--yes")
    editor.save(PAIR, LOCAL)
    with pytest.raises(Problem, match="overtaken"):
        proposal.perform()
    assert len(editor.records()) == 1


@pytest.mark.posix
def test_records_are_private(world, editor):
    (world.root / RECORDS).mkdir(0o755, parents=True)
    editor.save(PAIR)
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (world.root / RECORDS, *editor.records())]
    assert modes == [0o700, 0o600]


@pytest.mark.posix
def test_a_path_that_is_not_unicode_is_recorded(world, editor):
    world.cwd = world.cwd.rename(world.root / "caf\udce9")
    editor.propose(editor.agent()._replace(path=world.cwd / "agent.md")).perform()
    assert world.run("undo", "--yes").code == 0
    assert list(world.cwd.iterdir()) == []


def test_old_records_go_unless_they_cannot_be_read(world, editor, monkeypatch):
    monkeypatch.setattr(journal, "MAX_RECORDS", 2)
    world.write(f"{RECORDS}/000001.json", {"format": 2})
    for model in "abcd":
        editor.save({"model": model})
    assert [int(path.stem) for path in editor.records()] == [1, 4, 5]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "has format 2"),
        ('"format": 1', '"format": "1"', "damaged"),
        ('"format": 1,', "", "damaged"),
        ("\n}", "", "damaged"),
        ('"after": "', '"after": "!', "damaged"),
        ('"after": "', '"after": "AAAA', "damaged"),
        ('"target": "', '"target": "x', "damaged"),
        ('"target": "', '"target": "/\\u0000', "damaged"),
        ('"path": ', '"path": 1, "x": ', "damaged"),
        ('"folders": [', '"folders": ["/elsewhere", ', "damaged"),
        ('"bundle": null', '"bundle": "/elsewhere"', "damaged"),
        ('"keys": [', '"keys": [[], ', "damaged"),
        ('"time": "', '"time": "noon', "damaged"),
    ],
)
def test_a_record_that_cannot_be_read_is_named_and_kept(world, editor, old, new, message):
    editor.save(PAIR)
    [record] = editor.records()
    record.write_text(record.read_text().replace(old, new))
    run = world.run("undo", "--yes")
    assert run.code == 3
    assert message in run.text
    assert record.name in run.text
    assert world.read(USER) == PAIR

    editor.save({"model": "opus"})
    assert world.run("undo", "--yes").code == 0
    assert editor.records() == [record]


@pytest.mark.parametrize("since", [b"", b" "], ids=["as-we-left-it", "changed-since"])
def test_format_1_is_read_by_every_release(world, editor, since):
    world.write(f"{RECORDS}/000007.json", FORMAT_1.read_text().replace("/ROOT", world.root.as_posix()))
    edited = b'\xef\xbb\xbf{\r\n\t"model": "sonnet",\r\n\t"env": {},\r\n\t"advisorModel": "opus"\r\n}\r\n'
    path = world.write(USER, edited + since)
    world.write(AGENT, "---\nname: reviewer\n---\nRelis l'été.\n")

    assert world.run("undo", "--yes").code == 0
    original = b'\xef\xbb\xbf{\r\n\t"model": "opus",\r\n\t"env": {\r\n\t\t"DO_NOT_TRACK": "1"\r\n\t}\r\n}\r\n'
    assert path.read_bytes() == original + since
    assert list(world.cwd.iterdir()) == []


@pytest.mark.parametrize("padded", [False, True])
def test_a_monitor_that_0_2_0_installed_is_taken_back(world, editor, padded):
    record = OLD_MONITOR.read_text().replace("/ROOT", world.root.as_posix())
    world.write(f"{RECORDS}/000001.json", record)
    for edit in json.loads(record)["files"]:
        world.write(edit["path"], base64.b64decode(edit["after"]))
    if padded:
        world.write(USER, with_value(world.read(USER), ("statusLine", "padding"), 2))

    run = world.run("undo", "--yes", "--json")
    assert (run.json["command"], run.json["kept"]) == (None, [])
    assert world.read(USER) == DENY | ({"statusLine": line("", padding=2)} if padded else {})
    assert [path.name for path in (world.home / ".claude").iterdir()] == ["settings.json"]


def test_undo_names_the_command_that_it_takes_back(world, editor):
    world.write(USER, PAIR)
    world.run("off", "--yes")
    run = world.run("undo", "--json")
    assert run.json["command"] == "off"
    assert "advisor-setup off" in run.text


def test_only_the_command_of_a_status_line_with_padding_is_in_the_preview(world, editor):
    editor.save(OUR_LINE)
    world.write(USER, {"statusLine": line("ours", padding=2)})
    preview = world.run("undo").text
    assert 'statusLine.command = ""' in preview and "padding" not in preview


def test_the_files_of_a_bundle_go_back_together_or_not_at_all(world, editor):
    editor.propose(*editor.bundle(), *editor.changes(USER, PAIR)).perform()
    world.write(f"{BUNDLE}/hooks/run.sh", "mine now")
    run = world.run("undo", "--yes", "--json")
    assert run.json["kept"] == [{"path": str(world.root / BUNDLE), "key": None}]
    assert (world.root / BUNDLE / "plugin.json").exists()
    assert not (world.root / USER).exists()


@pytest.mark.parametrize(("command", "stays"), [(f"date; sh {BUNDLE}/hooks/run.sh", True), ("date", False)])
def test_a_bundle_stays_while_a_kept_setting_uses_it(world, editor, command, stays):
    editor.propose(*editor.bundle(), *editor.changes(USER, OUR_LINE)).perform()
    world.write(USER, {"statusLine": line(command)})
    run = world.run("undo", "--yes")
    assert (world.root / BUNDLE).exists() == ("still uses it" in run.text) == stays
    assert world.read(USER) == {"statusLine": line(command)}


@pytest.mark.parametrize(("advisor", "warns"), [("sonnet", True), ("opus", False), ("fable", False)])
def test_an_undo_that_leaves_a_pair_which_cannot_work_says_so(world, editor, advisor, warns):
    world.write(USER, {"model": "opus"})
    editor.save(PAIR)
    world.write(USER, {**PAIR, "advisorModel": advisor})
    assert ("the advisor will be off" in world.run("undo").text) == warns


def test_an_undo_points_out_a_file_that_stays_ignored(world, editor):
    editor.save(PAIR)
    world.write(USER, {**PAIR, "verbose": "yes"})
    assert "will ignore this whole file" in world.run("undo", "--yes").text
    assert world.read(USER) == {"verbose": "yes"}


STARTS = [
    {},
    PAIR,
    {"statusLine": line("own", padding=1)},
    {"model": None},
    {"statusLine": {"command": "own"}},
]
OUR_EDITS = [
    PAIR,
    OUR_LINE,
    {"statusLine": None},
    {"advisorModel": None, "model": None},
    {"env.A": "1"},
    {"env.A": None},
    {"modelSettings.claude-opus-5-6.effortLevel": "high"},
]
THEIR_EDITS = [
    ("statusLine", None),
    ("statusLine", line("other")),
    ("statusLine.command", "other"),
    ("statusLine.padding", 2),
    ("model", "haiku"),
    ("model", None),
    ("env", None),
    ("env.B", "2"),
    ("modelSettings.claude-opus-5-6", {}),
]


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    start=st.sampled_from(STARTS),
    ours=st.lists(st.sampled_from(OUR_EDITS), min_size=1, max_size=2),
    theirs=st.lists(st.sampled_from(THEIR_EDITS), max_size=3),
)
def test_no_undo_leaves_a_file_that_the_client_drops(world, editor, start, ours, theirs):
    path = world.write(USER, {**DENY, **start})
    for values in ours:
        if isinstance(proposal := editor.propose(*editor.changes(USER, values)), Proposal):
            proposal.perform()
    for key, value in theirs:
        edited = json.dumps(with_value(world.read(USER), tuple(key.split(".")), value)).encode()
        if not edits.load_fault(edited):
            path.write_bytes(edited)

    while editor.records():
        was_loaded = not edits.load_fault(path.read_bytes())
        editor.propose_undo().perform()
        assert not (was_loaded and edits.load_fault(path.read_bytes()))
        assert world.read(USER)["permissions"] == DENY["permissions"]


def test_records_are_taken_in_the_order_of_their_numbers(world, editor):
    editor.save({"model": "first"})
    editor.records()[0].rename(world.root / RECORDS / "999999.json")
    world.write(f"{RECORDS}/notes.json", {})
    editor.save({"model": "second"})
    world.run("undo", "--yes")
    assert world.read(USER) == {"model": "first"}


@pytest.mark.parametrize("text", ["ours, newer", None], ids=["update", "removal"])
def test_whole_files_get_their_earlier_contents_back(world, editor, text):
    editor.propose(*editor.bundle()).perform()
    before = editor.tree()
    editor.propose(*editor.bundle(text)).perform()
    world.run("undo", "--yes")
    assert editor.tree() == before


def test_the_preview_leaves_out_the_part_of_a_setting_that_stays(world, editor):
    world.write(USER, {"statusLine": line("own")})
    editor.save(OUR_LINE)
    world.write(USER, {"statusLine": line("ours", padding=2)})
    assert "padding" not in world.run("undo").text
