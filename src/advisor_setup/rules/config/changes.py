"""Edits as values, so that the rules can judge one before it is made."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from advisor_setup.rules.config.agent_definition import AgentDefinition, file_definition
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import EDITABLE_SCOPES, SCOPES, KeyPath, Layer, Scope, Setting


class Change(NamedTuple):
    """A new value for one key of a settings file."""

    scope: Scope
    path: Path
    keys: KeyPath
    value: str | None
    """None removes the key."""
    shown: str | None = None
    """What the preview shows in place of a value that may hold a secret."""


class NewFile(NamedTuple):
    """A file that is ours as a whole, such as an agent."""

    scope: Scope
    path: Path
    text: str | None
    """None removes the file."""
    mark: str = ""
    """An existing file is replaced only if it contains this text."""
    bundle: Path | None = None
    """A folder that holds only our files. A preview lists them by name, and the folder goes with them."""


def change_of(setting: Setting, value: str | None) -> Change | None:
    """The edit that gives a setting another value, if its file is one that we may edit."""
    scope, path = setting.layer.scope, setting.layer.path
    return Change(scope, path, setting.keys, value) if path and scope in EDITABLE_SCOPES else None


def after(snapshot: Snapshot, changes: Iterable[Change | NewFile]) -> Snapshot:
    """The snapshot as it would be once the changes are saved."""
    layers = list(snapshot.layers)
    agent_files = list(snapshot.agent_files)
    unsaved = set(snapshot.unsaved)
    for change in changes:
        if isinstance(change, NewFile):
            agent_files = _with_file(agent_files, change)
            continue
        unsaved.add(change.keys[0])
        if all(layer.path != change.path for layer in layers):
            layers.append(Layer(change.scope, change.path, {}))
        for index, layer in enumerate(layers):
            if layer.path == change.path:
                layers[index] = layer._replace(values=with_value(layer.values, change.keys, change.value))
    layers.sort(key=lambda layer: SCOPES.index(layer.scope))
    return replace(snapshot, layers=layers, agent_files=agent_files, unsaved=frozenset(unsaved))


def without(snapshot: Snapshot, setting: Setting) -> Snapshot:
    """The snapshot once the user has taken a setting, a variable or an option out of its place."""
    words = [word for word in snapshot.launch.words if word.typed != setting.key]
    layers = [
        layer._replace(values=with_value(layer.values, setting.keys, None))
        if layer is setting.layer
        else layer
        for layer in snapshot.layers
    ]
    return replace(snapshot, launch=snapshot.launch._replace(words=words), layers=layers)


def _with_file(agent_files: list[AgentDefinition], new: NewFile) -> list[AgentDefinition]:
    """The agent files, weakest first, once that file is written or removed."""
    files = [file for file in agent_files if file.path != new.path]
    if new.text is None or new.bundle or new.path.parent.name != "agents":
        return files

    def loads_earlier(file: AgentDefinition) -> bool:
        if file.layer.scope != new.scope:
            return SCOPES.index(file.layer.scope) < SCOPES.index(new.scope)
        return file.path is None or not file.path.is_relative_to(new.path.parent) or file.path < new.path

    files.insert(sum(map(loads_earlier, files)), file_definition(new.scope, new.path, new.text))
    return files


def with_value(values: object, keys: KeyPath, value: str | None) -> dict[str, Any]:
    """A copy of `values` in which a key is set, or with None removed."""
    table = dict(values) if isinstance(values, Mapping) else {}
    name, inner_keys = keys[0], keys[1:]
    if inner_keys:
        table[name] = with_value(table.get(name), inner_keys, value)
    elif value is None:
        table.pop(name, None)
    else:
        table[name] = value
    return table
