"""Takes back the latest edit, and nothing that anyone did after it."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from advisor_setup.claude.config import jsontext
from advisor_setup.claude.edit import edits, journal, jsonedit
from advisor_setup.claude.edit.journal import FileEdit, UndoRecord
from advisor_setup.claude.machine import Machine
from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge.text import explain
from advisor_setup.rules.config.sources import KeyPath
from advisor_setup.rules.monitor.commands import NO_LINE, has_own_options

# Each entry of these objects is a setting of its own. Any other object, such as `statusLine`, is one setting.
_COLLECTIONS = ("env", "modelSettings")


class Kept(NamedTuple):
    """A setting, or with no keys a whole file, that the undo leaves as it is."""

    path: Path
    keys: KeyPath = ()
    reason: Literal["changed", "invalid", "in-use"] = "changed"
    """Someone has changed it since, the client would reject its old value, or a setting still needs it."""


class Undo(NamedTuple):
    record_path: Path
    record: UndoRecord
    reversals: list[FileEdit]
    kept: list[Kept]


def plan(machine: Machine) -> Undo | None:
    """How to take back the latest edit, if there is one. Nothing is written."""
    records = journal.records()
    if not records:
        return None
    record_path = records[-1]
    record = journal.read(record_path)
    try:
        reversals, kept = _reverse_all(machine, record.files)
        for reversal in reversals:
            edits.check_writable(machine, reversal.target)
    except Problem as problem:
        raise Problem(Error.BLOCKED, cause=explain(problem), record=machine.short(record_path)) from None
    return Undo(record_path, record, reversals, kept)


def apply(machine: Machine, undo: Undo) -> None:
    """The record goes last, so that a second `undo` finishes what a killed one began."""
    with journal.locked():
        if journal.records()[-1:] != [undo.record_path] or journal.read(undo.record_path) != undo.record:
            raise Problem(Error.OVERTAKEN)
        edits.write(machine, undo.reversals)
        edits.tidy(undo.record.files)
        journal.forget(undo.record_path)


def _reverse_all(machine: Machine, files: Sequence[FileEdit]) -> tuple[list[FileEdit], list[Kept]]:
    present = {edit.path: _present_contents(machine, edit) for edit in files}
    pending = [edit for edit in files if present[edit.path] != edit.before]
    reversals: list[FileEdit] = []
    kept: list[Kept] = []
    for edit in pending:
        if edit.keys:
            reversal, kept_settings = _reverse_settings(machine, edit, present[edit.path])
            reversals.append(reversal)
            kept += kept_settings

    # The whole files of one edit, such as those of a plugin, need each other: all go back, or none does.
    whole_files = [edit for edit in pending if not edit.keys]
    if any(present[edit.path] != edit.after for edit in whole_files):
        kept += [Kept(edit.bundle or edit.path) for edit in whole_files]
    elif needed := _bundle_in_use(whole_files, kept, present):
        kept.append(Kept(needed, reason="in-use"))
    else:
        reversals += [
            msgspec.structs.replace(edit, before=edit.after, after=edit.before) for edit in whole_files
        ]
    return [edit for edit in reversals if edit.before != edit.after], list(dict.fromkeys(kept))


def _bundle_in_use(
    whole_files: Sequence[FileEdit], kept: Sequence[Kept], present: Mapping[Path, bytes | None]
) -> Path | None:
    """A folder of ours that a setting which stays still names, as a status line names its script."""
    values = [jsonedit.literal(jsontext.decode(present[item.path] or b""), item.keys) for item in kept]
    for edit in whole_files:
        if edit.bundle and any(edit.bundle.name in value for value in values if value):
            return edit.bundle
    return None


def _present_contents(machine: Machine, edit: FileEdit) -> bytes | None:
    if edits.target_of(machine, edit.path) != edit.target:
        raise Problem(Error.MOVED, path=machine.short(edit.path), target=machine.short(edit.target))
    return edits.contents(machine, edit.path)


def _reverse_settings(machine: Machine, edit: FileEdit, now: bytes | None) -> tuple[FileEdit, list[Kept]]:
    """An untouched file gets its exact bytes back. In any other, each setting goes back whole or stays."""
    if now is None:
        return FileEdit(edit.path, edit.target, None, None), [Kept(edit.path)]
    if now == edit.after and not edits.newly_rejected(edit.text_after, edit.text_before):
        return FileEdit(edit.path, edit.target, now, edit.before, edit.keys), []

    text = edits.settings_text(machine, edit.path, now)
    reverted: list[KeyPath] = []
    kept = []
    for setting, changed_keys in _by_setting(edit.keys).items():
        restored = _restore_setting(text, setting, changed_keys, edit)
        if restored is None:
            kept.append(Kept(edit.path, setting))
        elif edits.newly_rejected(text, restored):
            kept.append(Kept(edit.path, setting, "invalid"))
        elif restored != text:
            text = restored
            reverted += changed_keys if jsontext.find(text, setting) else [setting]
    held_only_our_keys = edit.before is None and reverted and not jsontext.parse(text)
    data = None if held_only_our_keys else jsontext.encode(text, like=now)
    return FileEdit(edit.path, edit.target, now, data, tuple(reverted)), kept


def _by_setting(changed_keys: Sequence[KeyPath]) -> dict[KeyPath, list[KeyPath]]:
    settings: dict[KeyPath, list[KeyPath]] = {}
    for keys in changed_keys:
        setting = keys if keys[0] in _COLLECTIONS else keys[:1]
        settings.setdefault(setting, []).append(keys)
    return settings


def _restore_setting(
    text: str, setting: KeyPath, changed_keys: Sequence[KeyPath], edit: FileEdit
) -> str | None:
    """`text` with one setting as it was before the edit, or None if someone has changed our part since."""
    before = edit.text_before
    to_restore = [keys for keys in changed_keys if not _has_same_value(text, before, keys)]
    if not all(_has_same_value(text, edit.text_after, keys) for keys in to_restore):
        return None
    if to_restore and not jsontext.find(before, setting):
        if setting == ("statusLine",) and has_own_options(jsontext.parse(text)["statusLine"]):
            return jsonedit.put(text, ("statusLine", "command"), json.dumps(NO_LINE))
        to_restore = [setting]
    try:
        for keys in to_restore:
            text = _restore_key(text, keys, before)
    except jsonedit.NotAnObject:
        return None
    return text


def _has_same_value(text: str, other_text: str, keys: KeyPath) -> bool:
    return jsonedit.same(jsonedit.literal(text, keys), jsonedit.literal(other_text, keys))


def _restore_key(text: str, keys: KeyPath, before: str) -> str:
    """`text` with a key as it was in `before`. An object that was created to hold it goes once empty."""
    if old := jsonedit.literal(before, keys):
        return jsonedit.put(text, keys, old)
    text = jsonedit.remove(text, keys)
    parent = keys[:-1]
    is_empty = jsonedit.same(jsonedit.literal(text, parent), "{}")
    if is_empty and not jsontext.find(before, parent):
        return _restore_key(text, parent, before)
    return text
