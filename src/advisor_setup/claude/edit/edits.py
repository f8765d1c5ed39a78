"""Works out an edit without writing, then writes exactly that."""

import errno
import json
import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from advisor_setup.claude.config import jsontext
from advisor_setup.claude.config.layers import layer_from_bytes, read_bytes, unreadable
from advisor_setup.claude.edit import files, journal, jsonedit
from advisor_setup.claude.edit.journal import FileEdit
from advisor_setup.claude.machine import Machine
from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge.findings import describe_fault
from advisor_setup.rules.config.changes import Change, NewFile
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import EDITABLE_SCOPES, PROJECT_SCOPES, Fault


def plan(machine: Machine, snapshot: Snapshot, changes: Sequence[Change | NewFile]) -> list[FileEdit]:
    """One edit for each file that would change. Raises Problem if any of them cannot be made safely."""
    # Two scopes may be links to one file.
    by_target: dict[Path, list[Change | NewFile]] = {}
    for change in changes:
        by_target.setdefault(_allowed_target(machine, snapshot, change), []).append(change)
    planned = (_plan_file(machine, target, group) for target, group in by_target.items())
    edits = [edit for edit in planned if edit.before != edit.after]
    for edit in edits:
        check_writable(machine, edit.target)
    return edits


def apply(machine: Machine, edits: Sequence[FileEdit]) -> None:
    """The record comes first, so that `undo` can finish whatever a killed process began."""
    with journal.locked():
        record = journal.append(edits)
        try:
            write(machine, edits)
        except Problem as problem:
            if problem.error != Error.PARTIAL:
                tidy(edits)
                journal.forget(record)
            raise
        journal.prune()


def write(machine: Machine, edits: Sequence[FileEdit]) -> None:
    """Stage every file before replacing any: a full disk then stops the edit before it has begun."""
    written = 0
    try:
        with ExitStack() as stack:
            for edit in edits:
                _check_unchanged(machine, edit)
                check_writable(machine, edit.target)
                files.sweep(edit.target.parent)
            replacements = []
            for edit in edits:
                staging = None if edit.after is None else files.staged(edit.target, edit.after)
                replacements.append(stack.enter_context(staging) if staging else None)
            for edit, replacement in zip(edits, replacements, strict=True):
                with files.client_lock({edit.path, edit.target} if edit.keys else ()):
                    _check_unchanged(machine, edit)
                    files.commit(replacement, edit.target)
                written += 1
    except (OSError, Problem) as error:
        path = machine.short(edit.path)
        if written:
            raise Problem(Error.PARTIAL, path=path) from None
        if isinstance(error, OSError):
            raise Problem(Error.FAILED, path=path, reason=error.strerror or error) from None
        raise


def tidy(edits: Sequence[FileEdit]) -> None:
    """Remove what is left of edits that are no longer, or never were, in place."""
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
    try:
        return read_bytes(path)
    except OSError as error:
        raise _faulty(machine, path, unreadable(error)) from None


def settings_text(machine: Machine, path: Path, data: bytes) -> str:
    """The text of a file that we can edit. One with a wrongly typed key is, or it could not be mended."""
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


def check_writable(machine: Machine, target: Path) -> None:
    if part := files.read_only_part(target):
        raise Problem(Error.READ_ONLY, path=machine.short(part))
    # A replacement would detach the other names, and writing in place is not atomic.
    if target.exists() and target.stat().st_nlink > 1:
        raise Problem(Error.HARD_LINK, path=machine.short(target))


def _allowed_target(machine: Machine, snapshot: Snapshot, change: Change | NewFile) -> Path:
    path = machine.short(change.path)
    if change.scope not in EDITABLE_SCOPES:
        raise Problem(Error.NOT_EDITABLE, path=path)
    target = target_of(machine, change.path)
    policy = (layer.path for layer in snapshot.layers if layer.scope == "managed" and layer.path)
    if str(target) in map(os.path.realpath, policy):
        raise Problem(Error.NOT_EDITABLE, path=machine.short(target))
    confined = change.scope in PROJECT_SCOPES and not snapshot.trusted
    roots = snapshot.project_root, snapshot.targets["local"].parent.parent  # A worktree's main checkout.
    if confined and not any(target.is_relative_to(root.resolve()) for root in roots):
        raise Problem(Error.LEAVES_PROJECT, path=path, target=machine.short(target))
    return target


def _plan_file(machine: Machine, target: Path, changes: Sequence[Change | NewFile]) -> FileEdit:
    path = changes[0].path
    before = after = contents(machine, path)
    keys = []
    for change in changes:
        if isinstance(change, NewFile):
            data = None if change.text is None else change.text.encode()
            if after not in (None, data) and not (change.mark and change.mark.encode() in (after or b"")):
                raise Problem(Error.EXISTS, path=machine.short(path))
            after = data
        elif (changed := _with_change(machine, after or b"", change)) != (after or b""):
            after = changed
            keys.append(change.keys)
    return FileEdit(path, target, before, after, tuple(dict.fromkeys(keys)), files.missing_folders(target))


def _with_change(machine: Machine, data: bytes, change: Change) -> bytes:
    text = settings_text(machine, change.path, data)
    if change.value is None:
        text = jsonedit.remove(text, change.keys)
    elif not jsonedit.same(jsonedit.literal(text, change.keys), value := json.dumps(change.value)):
        try:
            text = jsonedit.put(text, change.keys, value)
        except jsonedit.NotAnObject as error:
            fault = Fault("not-object", jsontext.line_of(text, error.keys), ".".join(error.keys))
            raise _faulty(machine, change.path, fault) from None
    return jsontext.encode(text, like=data)


def _check_unchanged(machine: Machine, edit: FileEdit) -> None:
    if target_of(machine, edit.path) != edit.target or contents(machine, edit.target) != edit.before:
        raise Problem(Error.CHANGED, path=machine.short(edit.path))


def _faulty(machine: Machine, path: Path, fault: Fault) -> Problem:
    return Problem(Error.FAULTY, place=machine.short(path, fault.line), reason=describe_fault(fault))
