"""Shows an edit by its own keys alone. A context line, or a neighbor on the line, could hold a secret."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from advisor_setup.blocks import Block, Diff, Gap, Heading, Line
from advisor_setup.claude.config import jsontext
from advisor_setup.claude.edit.edits import load_fault
from advisor_setup.claude.edit.journal import FileEdit
from advisor_setup.claude.machine import Machine
from advisor_setup.knowledge.findings import describe_fault
from advisor_setup.knowledge.text import t
from advisor_setup.rules.config.changes import Change, NewFile
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import KeyPath
from advisor_setup.rules.config.variables import OF_ROLES, is_decisive
from advisor_setup.rules.redaction import HIDDEN, public_url

_HARMLESS_NAMES = ("model", "advisorModel", "effortLevel", "maxEffortLevel", "type", "padding")


class _Entry(NamedTuple):
    """One place where a file sets a key."""

    line: int
    keys: KeyPath
    literal: str


def edit_blocks(
    machine: Machine, edits: Sequence[FileEdit], changes: Sequence[Change | NewFile] = ()
) -> Iterator[Block]:
    """The values that `changes` give are shown. Any other value is shown only if it cannot be a secret."""
    for bundle, group in groupby(edits, lambda edit: edit.bundle):
        if bundle:
            yield from _bundle_blocks(machine, bundle, group)
        else:
            for edit in group:
                yield from _file_blocks(machine, edit, changes)


def ignored_file_warnings(machine: Machine, snapshot: Snapshot, edits: Sequence[FileEdit]) -> Iterator[Block]:
    """For each settings file that the client drops today, and would still drop after the edit."""
    for edit in edits:
        if not edit.keys or edit.after is None:
            continue
        # Only the client knows of a `rejected` fault, so the new bytes cannot show that it is gone.
        faults = (layer.fault for layer in snapshot.layers if layer.path == edit.path and layer.fault)
        rejected = next((fault for fault in faults if fault.reason == "rejected"), None)
        if fault := load_fault(edit.after) or rejected:
            place = machine.short(edit.path, fault.line)
            yield Line(t("edit.still-ignored", place=place, reason=describe_fault(fault)), "warn")
            yield Gap()


def paths(edits: Sequence[FileEdit]) -> list[str]:
    """The edited files, for JSON."""
    return [str(edit.path) for edit in edits]


def names(machine: Machine, edits: Sequence[FileEdit]) -> str:
    """The edited files, for a sentence."""
    return ", ".join(dict.fromkeys(machine.short(edit.bundle or edit.path) for edit in edits))


def _kind(edit: FileEdit) -> str:
    if edit.before is None:
        return "created"
    return "removed" if edit.after is None else "changed"


def _bundle_blocks(machine: Machine, bundle: Path, edits: Iterable[FileEdit]) -> list[Block]:
    signs = {"created": "+", "removed": "-", "changed": "~"}
    lines = [f"{signs[_kind(edit)]} {edit.path.relative_to(bundle).as_posix()}" for edit in edits]
    return [Heading(machine.short(bundle)), Diff("\n".join(lines))]


def _file_blocks(machine: Machine, edit: FileEdit, changes: Sequence[Change | NewFile]) -> Iterator[Block]:
    yield Heading(t(f"edit.file.{_kind(edit)}", path=machine.short(edit.path)))
    if edit.target != edit.path:
        yield Line(t("edit.file.linked", target=machine.short(edit.target)), "quiet")
    if edit.keys:
        ours = {change.keys: change for change in changes if isinstance(change, Change)}
        yield Diff("\n".join(line for keys in edit.keys for line in _key_lines(edit, keys, ours.get(keys))))
    elif edit.after is not None and any(change.path == edit.path for change in changes):
        removed = [f"- {line}" for line in edit.text_before.splitlines()]
        added = [f"+ {line}" for line in edit.text_after.splitlines()]
        yield Diff("\n".join(removed + added))


def _key_lines(edit: FileEdit, keys: KeyPath, change: Change | None) -> Iterator[str]:
    old = list(_entries(edit.text_before, keys))
    new = list(_entries(edit.text_after, keys))
    # Earlier duplicates of a key are left as they are.
    while old and new and old[0].literal == new[0].literal:
        del old[0], new[0]
    for entry in old:
        yield _line("-", entry, _public_value(entry))
    for entry in new:
        if change and entry.literal == json.dumps(change.value):
            yield _line("+", entry, _our_value(change))
        else:
            yield _line("+", entry, _public_value(entry))


def _entries(text: str, keys: KeyPath) -> Iterator[_Entry]:
    for member in jsontext.occurrences(text, keys):
        yield from _leaves(text, keys, member)


def _leaves(text: str, keys: KeyPath, member: jsontext.Member) -> Iterator[_Entry]:
    """An object is shown key by key, so that each value can be shown or hidden."""
    children = jsontext.children(text, member)
    for child in children:
        yield from _leaves(text, (*keys, child.key), child)
    if not children:
        yield _Entry(jsontext.line_at(text, member.start), keys, text[member.value_start : member.end])


def _line(sign: str, entry: _Entry, value: str) -> str:
    return f"{sign} " + t("edit.entry", line=entry.line, key=".".join(entry.keys), value=value)


def _our_value(change: Change) -> str:
    if change.shown:
        return change.shown
    # A command of ours may wrap one of the user's.
    return HIDDEN if change.keys[-1] == "command" else _without_credentials(json.dumps(change.value))


def _public_value(entry: _Entry) -> str:
    name = entry.keys[-1]
    is_harmless_variable = is_decisive(name) or name in OF_ROLES
    is_harmless = is_harmless_variable if entry.keys[0] == "env" else name in _HARMLESS_NAMES
    if entry.literal == '""':
        return entry.literal
    if not is_harmless or entry.literal.startswith("["):
        return HIDDEN
    return _without_credentials(entry.literal)


def _without_credentials(literal: str) -> str:
    return f'"{public_url(literal)}"' if "://" in literal else literal
