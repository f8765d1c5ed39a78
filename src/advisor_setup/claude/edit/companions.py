"""The main model and the effort that we saved, and what was there before, as the undo records show them."""

from collections.abc import Callable, Sequence
from pathlib import Path

from advisor_setup.claude.config import jsontext
from advisor_setup.claude.edit import edits, journal, jsonedit
from advisor_setup.claude.edit.journal import FileEdit
from advisor_setup.claude.machine import Machine
from advisor_setup.rules.config.sources import KeyPath

Values = dict[KeyPath, str | None]
"""What to put back in a settings file. None removes the key."""


def values_before_advisor(machine: Machine, path: Path) -> Values:
    """What a file held before we saved a main model or an effort together with its advisor."""
    return _values_before(machine, path, journal.history(), _saves_a_pair)


def values_before_us(machine: Machine, path: Path, history: Sequence[FileEdit]) -> Values:
    """What a file held before we saved any main model or effort in it."""
    return _values_before(machine, path, history, lambda edit: True)


def _values_before(
    machine: Machine, path: Path, history: Sequence[FileEdit], counts: Callable[[FileEdit], bool]
) -> Values:
    """A value that the user has chosen since is left out, and so is one that is already back."""
    target = edits.target_of(machine, path)
    text = edits.settings_text(machine, path, edits.contents(machine, target) or b"")
    history = [edit for edit in history if edit.target == target]
    companions = dict.fromkeys(keys for edit in history for keys in edit.keys if _is_companion(keys))
    values: Values = {}
    for keys in companions:
        first = _first_of_series(history, keys, text, counts)
        if first is None:
            continue
        old = jsonedit.literal(first.text_before, keys)
        if jsonedit.same(old, jsonedit.literal(text, keys)):
            continue
        if old is None:
            values[_with_new_parents(keys, text, first.text_before)] = None
        elif isinstance(value := jsontext.parse(old), str):
            values[keys] = value
    return values


def _is_companion(keys: KeyPath) -> bool:
    return keys == ("model",) or keys[-1] == "effortLevel"


def _first_of_series(
    history: Sequence[FileEdit], keys: KeyPath, text: str, counts: Callable[[FileEdit], bool]
) -> FileEdit | None:
    """The oldest of the unbroken series of our edits that count, and that led to a key's present value."""
    first = None
    value = jsonedit.literal(text, keys)
    for edit in history:
        if keys not in edit.keys:
            continue
        if not counts(edit) or not jsonedit.same(jsonedit.literal(edit.text_after, keys), value):
            break
        first = edit
        value = jsonedit.literal(edit.text_before, keys)
    return first


def _saves_a_pair(edit: FileEdit) -> bool:
    """Choosing opusplan, or the advisor's own model, is not choosing an advisor, though one stays saved."""
    settings = jsontext.parse(edit.text_after)
    advisor = settings.get("advisorModel")
    return bool(advisor) and settings.get("model") not in (advisor, "opusplan", None)


def _with_new_parents(keys: KeyPath, text: str, before: str) -> KeyPath:
    """A key, or the outermost object that we created for it and that holds nothing else."""
    while parent_keys := keys[:-1]:
        parent = jsontext.find(text, parent_keys)
        if not parent or len(jsontext.children(text, parent)) > 1 or jsontext.find(before, parent_keys):
            break
        keys = parent_keys
    return keys
