"""Nothing is lost when an edit or an undo is killed, runs out of space, or has company."""

import errno
import os
import signal
import sys
from itertools import count

import pytest

from advisor_setup.claude.edit import files, journal
from advisor_setup.errors import Problem
from support.clock import Clock, press_ctrl_c
from support.editing import Editor, message_of
from support.world import LOCAL, PAIR, USER

# The calls that reach the disk, as a profiler names them.
STEPS = {"open", "write", "flush", "fsync", "mkdir", "chmod", "chown", "utime", "replace", "unlink", "rmdir"}

# The children only write files and exit, so the threads of other tests cannot deadlock them.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture
def editor(world):
    world.write(USER, {"env": {"TOKEN": "secret"}, "model": "opus", "padding": "x" * 5000})
    with Editor(world) as editor:
        yield editor


def propose_group(editor):
    return editor.propose(*editor.changes(USER, PAIR), *editor.changes(LOCAL, PAIR), editor.agent())


@pytest.fixture
def trees(editor):
    """The files without the group's edit, and with it."""
    old = editor.tree()
    propose_group(editor).perform()
    new = editor.tree()
    editor.propose_undo().perform()
    return old, new


def start(perform, prepare=lambda: None):
    """Performs in a process of its own, which exits with 1 for a Problem and 2 for any other error."""
    if pid := os.fork():
        return pid
    code = 2
    try:
        prepare()
        perform()
        code = 0
    except (Problem, KeyboardInterrupt):
        code = 1
    finally:
        sys.setprofile(None)
        os._exit(code)


def finish(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def signal_at(step, number):
    steps = count()

    def watch(frame, event, function):
        reaches_disk = event == "c_call" and function.__name__ in STEPS
        if reaches_disk and not isinstance(function.__self__, str) and next(steps) == step:
            signal.raise_signal(number)

    def prepare():
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
        sys.setprofile(watch)

    return prepare


def assert_whole(editor, old, new):
    now = editor.tree()
    assert all(now.get(path) in (old.get(path), new[path]) for path in new)


def assert_recovers(editor, old):
    if editor.records():
        editor.propose_undo().perform()
    assert (editor.tree(), editor.records()) == (old, [])


@pytest.mark.parametrize("number", [9, signal.SIGINT])
@pytest.mark.parametrize("undoing", [False, True], ids=["edit", "undo"])
@pytest.mark.posix
def test_a_signal_at_any_step_leaves_whole_files_that_undo_restores(
    editor, trees, undoing, number, monkeypatch
):
    monkeypatch.setattr(files, "STALE_SECONDS", -1)
    old, new = trees
    for step in count():
        proposal = propose_group(editor)
        if undoing:
            proposal.perform()
            proposal = editor.propose_undo()
        code = finish(start(proposal.perform, signal_at(step, number)))
        assert code in (0, 1, -signal.SIGKILL)
        assert_whole(editor, old, new)
        assert_recovers(editor, old)
        if code == 0:
            break
    assert step > 15


@pytest.mark.parametrize("call", ["fsync", "replace", "mkdir"])
def test_a_full_disk_at_any_step_is_reported_and_loses_nothing(editor, trees, monkeypatch, call):
    old, new = trees
    real, problems = getattr(os, call), []
    for room in count():
        proposal, calls = propose_group(editor), count()

        def run_out(*args, room=room, calls=calls):
            if next(calls) >= room:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return real(*args)

        with monkeypatch.context() as patch:
            patch.setattr(os, call, run_out)
            try:
                proposal.perform()
                break
            except Problem as problem:
                problems.append(problem.error.id)
                assert problems[-1] == "partial" or os.strerror(errno.ENOSPC) in message_of(problem)
                assert "/" in message_of(problem)
        assert_whole(editor, old, new)
        assert (editor.tree() != old) == bool(editor.records()) == (problems[-1] == "partial")
        assert_recovers(editor, old)
    assert editor.tree() == new
    assert {"failed"} <= set(problems) <= {"no-record", "failed", "partial"}


@pytest.mark.posix
def test_a_write_that_the_system_cuts_short_changes_nothing(editor, trees):
    def limit():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    old, new = trees
    assert finish(start(propose_group(editor).perform, limit)) == 1
    assert (editor.tree(), editor.records()) == (old, [])
    propose_group(editor).perform()
    assert finish(start(editor.propose_undo().perform, limit)) == 1
    assert editor.tree() == new
    assert_recovers(editor, old)


@pytest.mark.posix
def test_of_edits_that_race_one_wins_and_the_rest_are_refused(world, editor, trees):
    proposals = [editor.propose(*editor.changes(USER, {"model": str(n)})) for n in range(6)]
    codes = [finish(pid) for pid in [start(proposal.perform) for proposal in proposals]]
    assert sorted(codes) == [0, 1, 1, 1, 1, 1]
    assert world.read(USER)["model"] == str(codes.index(0))
    assert_recovers(editor, trees[0])


@pytest.mark.posix
def test_undos_that_race_take_back_one_edit(world, editor):
    editor.save({"model": "first"})
    editor.save({"model": "second"})
    proposal = editor.propose_undo()
    assert sorted(finish(pid) for pid in [start(proposal.perform) for _ in range(4)]) == [0, 1, 1, 1]
    assert world.read(USER)["model"] == "first"


def test_an_edit_gives_up_on_a_lock_that_stays_held(editor, monkeypatch):
    monkeypatch.setattr(journal, "LOCK_SECONDS", 0)
    with journal.locked(), pytest.raises(Problem, match="busy") as caught:
        editor.save(PAIR)
    assert "undo/lock" in message_of(caught.value)
    assert editor.records() == []


def test_the_client_may_rewrite_the_file_while_ours_is_staged(world, editor, monkeypatch):
    staged = files.staged

    def rewrite_first(target, *rest):
        if target == world.root / USER:
            world.write(USER, {"theme": "dark"})
        return staged(target, *rest)

    monkeypatch.setattr(files, "staged", rewrite_first)
    with pytest.raises(Problem, match="changed"):
        editor.save(PAIR)
    assert world.read(USER) == {"theme": "dark"}
    assert os.listdir(world.home / ".claude") == ["settings.json"]


def test_the_clients_own_lock_is_waited_for_and_a_stale_one_taken_over(world, editor, monkeypatch):
    monkeypatch.setattr(files, "LOCK_SECONDS", 0.2)
    lock = world.write(USER, "{}").with_name("settings.json.lock")
    lock.mkdir()
    with pytest.raises(Problem, match="busy"):
        editor.save(PAIR)
    assert (world.read(USER), lock.exists()) == ({}, True)
    os.utime(lock, (0, 0))
    editor.save(PAIR)
    assert (world.read(USER), lock.exists()) == (PAIR, False)


@pytest.mark.parametrize("undoing", [False, True], ids=["edit", "undo"])
def test_a_held_lock_is_named_and_leaves_no_half_installed_bundle(world, editor, monkeypatch, undoing):
    monkeypatch.setattr(files, "LOCK_SECONDS", 0)
    proposal = editor.propose(*editor.bundle(), *editor.changes(USER, PAIR))
    if undoing:
        proposal.perform()
        proposal = editor.propose_undo()
    (world.home / ".claude/settings.json.lock").mkdir()
    before = editor.tree(), editor.records()
    with pytest.raises(Problem, match="busy") as caught:
        proposal.perform()
    assert "settings.json.lock" in message_of(caught.value)
    assert (editor.tree(), editor.records()) == before


def test_ctrl_c_while_waiting_for_the_lock_leaves_nothing_to_undo(world, editor, monkeypatch):
    (world.home / ".claude/settings.json.lock").mkdir()
    before = editor.tree()
    proposal = editor.propose(*editor.bundle(), *editor.changes(USER, PAIR))
    Clock(monkeypatch, files, press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        proposal.perform()
    assert (editor.tree(), editor.records()) == (before, [])


def test_a_leftover_that_cannot_be_removed_does_not_stop_an_edit(world, editor):
    (world.home / ".claude/.advisor-setup-0.tmp").mkdir()
    editor.save(PAIR)
    assert world.read(USER)["advisorModel"] == "opus"
