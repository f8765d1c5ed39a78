"""Works out an edit without writing, then writes exactly that."""

import errno
import json
import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from advisor_setup.claude.config import jsontext
from advisor_setup.claude.config.layers import is_null_device, layer_from_bytes, read_bytes, unreadable
from advisor_setup.claude.edit import files, journal, jsonedit
from advisor_setup.claude.edit.journal import FileEdit
from advisor_setup.claude.machine import Machine
from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge.catalog import load_key_types
from advisor_setup.knowledge.findings import describe_fault
from advisor_setup.rules.config.changes import Change, NewFile
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import EDITABLE_SCOPES, PROJECT_SCOPES, Fault, KeyPath


def plan(machine: Machine, snapshot: Snapshot, changes: Sequence[Change | NewFile]) -> list[FileEdit]:
    """One edit for each file that would change. Raises Problem if any of them cannot be made safely."""
    # Two scopes may be links to one file.
    by_target: dict[Path, list[Change | NewFile]] = {}
    for change in changes:
        by_target.setdefault(_allowed_target(machine, snapshot, change), []).append(change)
    planned = (_plan_file(machine, target, group) for target, group in by_target.items())
    edits = [edit for edit in planned if edit.before != edit.after]
    # A preview from inside the sandbox is still of use, since the same command can be run outside it.
    if not machine.is_sandboxed:
        for edit in edits:
            check_writable(machine, edit.target)
    return edits


def apply(machine: Machine, edits: Sequence[FileEdit], command: str | None) -> None:
    """The record comes first, so that `undo` can finish whatever a killed process began."""
    with journal.locked():
        record = journal.append(edits, command)
        try:
            write(machine, edits)
        except (Problem, KeyboardInterrupt) as error:
            if not _has_begun(machine, edits, error):
                tidy(edits)
                journal.forget(record)
            raise
        journal.prune()


def write(machine: Machine, edits: Sequence[FileEdit]) -> None:
    """Every file is staged and locked before any is replaced, so a full disk or a held lock changes none."""
    written = 0
    try:
        with ExitStack() as stack:
            for edit in edits:
                _check_unchanged(machine, edit)
                check_writable(machine, edit.target)
                files.sweep(edit.target.parent)
            replacements: dict[Path, Path] = {}
            for edit in edits:
                if edit.after is not None:
                    replacements[edit.target] = stack.enter_context(files.staged(edit.target, edit.after))
            settings = [path for edit in edits if edit.keys for path in (edit.path, edit.target)]
            stack.enter_context(files.client_lock(settings))
            for edit in edits:
                _check_unchanged(machine, edit)
            for edit in edits:
                files.commit(replacements.get(edit.target), edit.target)
                written += 1
    except OSError as error:
        path = machine.short(edit.path)
        if written:
            raise Problem(Error.PARTIAL, path=path) from None
        raise Problem(Error.FAILED, path=path, reason=error.strerror or error) from None
    _remove_empty_bundles(edits)


def tidy(edits: Sequence[FileEdit]) -> None:
    """Remove the staged files and new folders of edits that failed or were taken back."""
    for edit in edits:
        files.sweep(edit.target.parent)
    files.remove_if_empty([folder for edit in edits for folder in edit.folders])


def target_of(machine: Machine, path: Path) -> Path:
    try:
        return files.resolve(path)
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.ELOOP):
            raise Problem(Error.BROKEN_LINK, path=machine.short(path)) from None
        raise Problem(Error.FAILED, path=machine.short(path), reason=error.strerror) from None


def contents(machine: Machine, path: Path) -> bytes | None:
    if machine.is_sandboxed and is_null_device(path):
        return None
    try:
        return read_bytes(path)
    except OSError as error:
        raise _faulty(machine, path, unreadable(error)) from None


def settings_text(machine: Machine, path: Path, data: bytes) -> str:
    """The text of a file that we can edit. A wrongly typed key is allowed, so that it can be repaired."""
    fault = load_fault(data)
    if fault and not fault.key:
        raise _faulty(machine, path, fault)
    text = jsontext.decode(data)
    if jsontext.encode(text, like=data) != data:
        raise _faulty(machine, path, Fault("encoding"))
    return text


def load_fault(data: bytes) -> Fault | None:
    """Why the client would ignore a settings file with these bytes."""
    return layer_from_bytes("user", Path(), data).fault


def newly_rejected(before: str, after: str) -> set[KeyPath]:
    """The keys that the client would reject in `after` and not in `before`. One makes it drop the file."""
    return rejected_keys(after) - rejected_keys(before)


def rejected_keys(text: str) -> set[KeyPath]:
    return {rejected.keys for rejected in load_key_types().rejected(jsontext.parse(text))}


def check_writable(machine: Machine, target: Path) -> None:
    if part := target if is_null_device(target) else files.read_only_part(target):
        raise Problem(Error.READ_ONLY, path=machine.short(part))
    # A replacement would detach the other names, and writing in place is not atomic.
    if target.exists() and target.stat().st_nlink > 1:
        raise Problem(Error.HARD_LINK, path=machine.short(target))


def _allowed_target(machine: Machine, snapshot: Snapshot, change: Change | NewFile) -> Path:
    """The file that a change would write. Raises Problem if it is not ours to edit."""
    path = machine.short(change.path)
    if change.scope not in EDITABLE_SCOPES:
        raise Problem(Error.NOT_EDITABLE, path=path)
    target = target_of(machine, change.path)
    policy = (layer.path for layer in snapshot.layers if layer.scope == "managed" and layer.path)
    if str(target) in map(os.path.realpath, policy):
        raise Problem(Error.NOT_EDITABLE, path=machine.short(target))
    confined = change.scope in PROJECT_SCOPES and not snapshot.trusted
    # In a git worktree, the local settings are those of the main checkout.
    roots = snapshot.project_root, snapshot.targets["local"].parent.parent
    if confined and not any(target.is_relative_to(root.resolve()) for root in roots):
        raise Problem(Error.LEAVES_PROJECT, path=path, target=machine.short(target))
    return target


def _plan_file(machine: Machine, target: Path, changes: Sequence[Change | NewFile]) -> FileEdit:
    path = changes[0].path
    before = contents(machine, path)
    after = before
    changed_keys: list[KeyPath] = []
    bundle = None
    for change in changes:
        if isinstance(change, NewFile):
            after = _replaced(machine, after, change)
            bundle = change.bundle
            continue
        changed = _with_change(machine, after or b"", change)
        if changed != (after or b""):
            after = changed
            changed_keys.append(change.keys)
    keys = tuple(dict.fromkeys(changed_keys))
    edit = FileEdit(path, target, before, after, keys, files.missing_folders(target), bundle)
    if keys and (rejected := newly_rejected(edit.text_before, edit.text_after)):
        raise Problem(Error.WOULD_BREAK, path=machine.short(path), key=".".join(min(rejected)))
    return edit


def _replaced(machine: Machine, present: bytes | None, new_file: NewFile) -> bytes | None:
    """The bytes of a file of ours. Raises Problem if somebody else's file is in its place."""
    wanted = None if new_file.text is None else new_file.text.encode()
    if present is None or present == wanted:
        return wanted
    if new_file.mark and new_file.mark.encode() in present:
        return wanted
    raise Problem(Error.EXISTS, path=machine.short(new_file.path))


def _with_change(machine: Machine, data: bytes, change: Change) -> bytes:
    text = settings_text(machine, change.path, data)
    value = json.dumps(change.value)
    if change.value is None:
        text = jsonedit.remove(text, change.keys)
    elif not jsonedit.same(jsonedit.literal(text, change.keys), value):
        try:
            text = jsonedit.put(text, change.keys, value)
        except jsonedit.NotAnObject as error:
            fault = Fault("not-object", jsontext.line_of(text, error.keys), ".".join(error.keys))
            raise _faulty(machine, change.path, fault) from None
    return jsontext.encode(text, like=data)


def _has_begun(machine: Machine, edits: Sequence[FileEdit], error: Problem | KeyboardInterrupt) -> bool:
    """Whether a write that `error` stopped had already replaced a file."""
    if isinstance(error, Problem):
        return error.error == Error.PARTIAL
    return any(contents(machine, edit.target) == edit.after for edit in edits)


def _remove_empty_bundles(edits: Sequence[FileEdit]) -> None:
    for edit in edits:
        if edit.bundle:
            files.remove_if_empty([path for path in edit.path.parents if path.is_relative_to(edit.bundle)])


def _check_unchanged(machine: Machine, edit: FileEdit) -> None:
    if target_of(machine, edit.path) != edit.target or contents(machine, edit.target) != edit.before:
        raise Problem(Error.CHANGED, path=machine.short(edit.path))


def _faulty(machine: Machine, path: Path, fault: Fault) -> Problem:
    return Problem(Error.FAULTY, place=machine.short(path, fault.line), reason=describe_fault(fault))
