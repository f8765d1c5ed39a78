"""Takes back the latest edit, and nothing that anyone did after it."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from advisor_setup.claude.config import jsontext
from advisor_setup.claude.edit import edits, journal, jsonedit
from advisor_setup.claude.edit.journal import FileEdit, UndoRecord
from advisor_setup.claude.machine import Machine
from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge.text import explain
from advisor_setup.rules.config.sources import KeyPath

_MODEL = ("model",)


class Kept(NamedTuple):
    """A key, or with no keys a whole file, that someone has changed since."""

    path: Path
    keys: KeyPath = ()


class Undo(NamedTuple):
    path: Path
    record: UndoRecord
    reversals: list[FileEdit]
    kept: list[Kept]


def plan(machine: Machine) -> Undo | None:
    """How to take back the latest edit, if there is one. Nothing is written."""
    records = journal.records()
    if not records:
        return None
    undo = Undo(records[-1], journal.read(records[-1]), [], [])
    try:
        for edit in undo.record.files:
            reversal, kept = _reverse(machine, edit)
            undo.kept.extend(kept)
            if reversal.before != reversal.after:
                edits.check_writable(machine, edit.target)
                undo.reversals.append(reversal)
    except Problem as problem:
        cause = explain(problem)
        raise Problem(Error.BLOCKED, cause=cause, record=machine.short(undo.path)) from None
    return undo


def apply(machine: Machine, undo: Undo) -> None:
    """The record goes last, so that a second `undo` finishes what a killed one began."""
    with journal.locked():
        if journal.records()[-1:] != [undo.path] or journal.read(undo.path) != undo.record:
            raise Problem(Error.OVERTAKEN)
        edits.write(machine, undo.reversals)
        edits.tidy(undo.record.files)
        journal.forget(undo.path)


def _reverse(machine: Machine, edit: FileEdit) -> tuple[FileEdit, list[Kept]]:
    if edits.target_of(machine, edit.path) != edit.target:
        raise Problem(Error.MOVED, path=machine.short(edit.path), target=machine.short(edit.target))
    now = edits.contents(machine, edit.path)
    if now in (edit.before, edit.after):
        return FileEdit(edit.path, edit.target, now, edit.before, edit.keys), []
    if now is None or not edit.keys:
        return FileEdit(edit.path, edit.target, now, now), [Kept(edit.path)]

    before, after = edit.texts
    text = edits.settings_text(machine, edit.path, now)
    reverted, kept = [], []
    for keys in edit.keys:
        old, ours, current = (jsonedit.literal(version, keys) for version in (before, after, text))
        if jsonedit.same(current, old):
            continue
        if jsonedit.same(current, ours) and (restored := _restore(text, keys, before)):
            text = restored
            reverted.append(keys)
        else:
            kept.append(Kept(edit.path, keys))
    only_ours = edit.before is None and reverted and not jsontext.parse(text)
    data = None if only_ours else jsontext.encode(text, like=now)
    return FileEdit(edit.path, edit.target, now, data, tuple(reverted)), kept


def _restore(text: str, keys: KeyPath, before: str) -> str | None:
    """`text` with a key as it was in `before`, or None if its parent is no longer an object."""
    if old := jsonedit.literal(before, keys):
        try:
            return jsonedit.put(text, keys, old)
        except jsonedit.NotAnObject:
            return None
    text = jsonedit.remove(text, keys)
    parent = keys[:-1]
    emptied = jsonedit.same(jsonedit.literal(text, parent), "{}")
    return _restore(text, parent, before) if emptied and not jsontext.find(before, parent) else text


def model_before_advisor(target: Path, now: str) -> tuple[bool, str | None]:
    """Whether our saves of a pair set the main model that a file has `now`, and what it had before them."""
    model, restores = jsonedit.literal(now, _MODEL), False
    for path in reversed(journal.records()):
        with suppress(Problem):  # A record that we cannot read is for `undo` to report.
            for edit in journal.read(path).files:
                if edit.target != target or _MODEL not in edit.keys:
                    continue
                before, after = edit.texts
                saved, advisor = jsonedit.literal(after, _MODEL), jsonedit.literal(after, ("advisorModel",))
                is_pair = advisor and saved not in (advisor, '"opusplan"', None)
                if not is_pair or not jsonedit.same(saved, model):
                    return restores, model
                model, restores = jsonedit.literal(before, _MODEL), True
    return restores, model
