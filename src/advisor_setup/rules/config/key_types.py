"""Which keys of a settings file the client rejects."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from advisor_setup.rules.catalog import Catalog
from advisor_setup.rules.config.snapshot import KeyPath

_TYPES: dict[str, Callable[[Any], bool]] = {
    "string": lambda value: isinstance(value, str),
    "boolean": lambda value: isinstance(value, bool),
    "null": lambda value: value is None,
    "number": lambda value: isinstance(value, float),
    "count": lambda value: isinstance(value, float) and value.is_integer() and value > 0,
    "list": lambda value: isinstance(value, list),
    "strings": lambda value: isinstance(value, list) and all(isinstance(item, str) for item in value),
    "object": lambda value: isinstance(value, dict),
}


class Rejected(NamedTuple):
    keys: KeyPath
    reason: str
    expected: str


def rejected_keys(values: Mapping[str, Any], catalog: Catalog) -> Iterator[Rejected]:
    for types, names in catalog.settings["types"].items():
        for name in names.split():
            for keys, value in _lookup(values, name):
                if not any(_TYPES[kind](value) for kind in types.split()):
                    yield Rejected(keys, f"not-{types.split()[0]}", "")
    for name, choices in catalog.settings["choices"].items():
        for keys, value in _lookup(values, name):
            if value not in choices.split():
                yield Rejected(keys, "not-a-choice", ", ".join(choices.split()))
    for name, required in catalog.settings["required"].items():
        if isinstance(value := values.get(name), dict) and not value.keys() >= set(required.split()):
            yield Rejected((name,), "incomplete", ", ".join(required.split()))


def managed_values(values: Mapping[str, Any], catalog: Catalog) -> dict[str, Any]:
    """Managed settings lose only their bad keys, but a bad allowlist fails closed."""
    bad = {rejected.keys[0] for rejected in rejected_keys(values, catalog)}
    kept = {key: value for key, value in values.items() if key not in bad}
    for key in "availableModels", "deniedModels":
        if key in values:
            entries = values[key] if isinstance(values[key], list) else []
            kept[key] = [entry for entry in entries if isinstance(entry, str)]
    return kept


def _lookup(values: Mapping[str, Any], name: str) -> list[tuple[KeyPath, Any]]:
    outer, _, inner = name.partition(".")
    if outer not in values:
        return []
    if not inner:
        return [((outer,), values[outer])]
    table = values[outer] if isinstance(values[outer], dict) else {}
    return [((outer, key), value) for key, value in table.items() if inner in (key, "*")]
