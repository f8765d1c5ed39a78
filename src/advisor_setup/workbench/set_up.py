"""Which approaches someone has set up here, and the edits that would take each away."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from advisor_setup.claude.edit import journal
from advisor_setup.claude.edit.journal import FileEdit
from advisor_setup.claude.machine import Machine
from advisor_setup.errors import Problem
from advisor_setup.rules.approach import Checkable
from advisor_setup.rules.config.changes import Change, NewFile, change_of
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import EDITABLE_SCOPES, Scope, Setting
from advisor_setup.rules.models.pairs import spells_opusplan


def names_an_advisor(snapshot: Snapshot) -> bool:
    """Whether a file or the user's command names one, even where Claude Code will not take it."""
    layers = (layer for layer in (*snapshot.layers, *snapshot.strays) if layer.scope != "state")
    is_saved = any(layer.values.get("advisorModel") for layer in layers)
    return is_saved or bool(snapshot.launch.get("--advisor"))


def set_up_approaches(machine: Machine, snapshot: Snapshot) -> list[Checkable]:
    """A saved model or an agent counts only if we saved it, because most people have one of their own."""
    approaches: list[Checkable] = []
    if names_an_advisor(snapshot):
        approaches.append("advisor")
    if _opusplan_settings(snapshot):
        approaches.append("opusplan")
    history = journal.history()
    if not approaches and _model_restorations(machine, snapshot, history):
        approaches.append("model")
    if _agent_removals(snapshot, history):
        approaches.append("subagent")
    return approaches


def removal(machine: Machine, snapshot: Snapshot, approach: Checkable) -> list[Change | NewFile]:
    """The edits that take away an approach other than the advisor, for which there is `off`."""
    history = journal.history()
    if approach == "subagent":
        return list(_agent_removals(snapshot, history))
    restorations = _model_restorations(machine, snapshot, history)
    if approach != "opusplan":
        return list(restorations)
    # An opusplan that we did not save has no earlier value to go back to.
    removals = [change for setting in _opusplan_settings(snapshot) if (change := change_of(setting, None))]
    files = {change.path for change in removals}
    earlier = [
        change for change in restorations if change.path in files and not spells_opusplan(change.value)
    ]
    # Of two changes to one key, the later is the one that stays.
    return list({(change.path, change.keys): change for change in [*removals, *earlier]}.values())


def _opusplan_settings(snapshot: Snapshot) -> list[Setting]:
    return [setting for setting in snapshot.settings("model") if spells_opusplan(setting.value)]


def _model_restorations(machine: Machine, snapshot: Snapshot, history: Sequence[FileEdit]) -> list[Change]:
    """For each main model or effort of ours that is still saved, what was there before it."""
    changes: list[Change] = []
    edited = {edit.path for edit in history}
    for layer in snapshot.active:
        if layer.scope in EDITABLE_SCOPES and layer.path and layer.path in edited:
            from advisor_setup.claude.edit.companions import values_before_us

            with suppress(Problem):  # A file that we cannot edit has nothing that we can take back.
                values = values_before_us(machine, layer.path, history)
                changes += [Change(layer.scope, layer.path, keys, value) for keys, value in values.items()]
    return changes


def _agent_removals(snapshot: Snapshot, history: Sequence[FileEdit]) -> list[NewFile]:
    """The agent files that our latest edit of them wrote, and that are still there."""
    # At home, the project's folder is the user's.
    folders: dict[Path, Scope] = {
        snapshot.targets["project"].parent / "agents": "project",
        snapshot.targets["user"].parent / "agents": "user",
    }
    latest = {edit.path: edit for edit in reversed(history)}
    return [
        NewFile(folders[path.parent], path, None, mark=path.stem)
        for path, edit in latest.items()
        if path.parent in folders and edit.after is not None and os.path.isfile(path)
    ]
