"""Edits as values, so that the rules can judge one before it is made."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import EDITABLE_SCOPES, SCOPES, KeyPath, Layer, Scope, Setting


class Change(NamedTuple):
    scope: Scope
    path: Path
    keys: KeyPath
    value: str | None
    """None removes the key."""


class NewFile(NamedTuple):
    scope: Scope
    path: Path
    text: str | None
    """None removes the file."""
    mark: str = ""
    """What makes an existing file ours to replace."""


def change_of(setting: Setting, value: str | None) -> Change | None:
    """The edit that gives a setting another value, if its file is one that we may edit."""
    scope, path = setting.layer.scope, setting.layer.path
    return Change(scope, path, setting.keys, value) if path and scope in EDITABLE_SCOPES else None


def after(snapshot: Snapshot, changes: Iterable[Change | NewFile]) -> Snapshot:
    layers = list(snapshot.layers)
    for change in changes:
        if isinstance(change, NewFile):
            continue
        if all(layer.path != change.path for layer in layers):
            layers.append(Layer(change.scope, change.path, {}))
        layers = [
            layer._replace(values=with_value(layer.values, change.keys, change.value))
            if layer.path == change.path
            else layer
            for layer in layers
        ]
    return replace(snapshot, layers=sorted(layers, key=lambda layer: SCOPES.index(layer.scope)))


def with_value(values: object, keys: KeyPath, value: str | None) -> dict[str, Any]:
    table = dict(values) if isinstance(values, Mapping) else {}
    if keys[1:]:
        table[keys[0]] = with_value(table.get(keys[0]), keys[1:], value)
    elif value is None:
        table.pop(keys[0], None)
    else:
        table[keys[0]] = value
    return table
