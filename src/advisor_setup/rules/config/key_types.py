"""Which keys of a settings file the client rejects."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from advisor_setup.rules.config.sources import KeyPath

_TYPES: dict[str, Callable[[Any], bool]] = {
    "anything": lambda value: True,
    "string": lambda value: isinstance(value, str),
    "boolean": lambda value: isinstance(value, bool),
    "null": lambda value: value is None,
    "number": lambda value: isinstance(value, float),
    "count": lambda value: isinstance(value, float) and value.is_integer() and value > 0,
    "fraction": lambda value: isinstance(value, float) and 0 < value <= 1,
    "zero": lambda value: isinstance(value, float) and value == 0,
    "list": lambda value: isinstance(value, list),
    "object": lambda value: isinstance(value, dict),
}


class Rejected(NamedTuple):
    keys: KeyPath
    """An item of a list has its index as key."""
    reason: str
    expected: str = ""


class KeyTypes:
    """content/key-types.toml. In its dotted names, `*` is any key of an object or item of a list."""

    def __init__(self, tables: Mapping[str, Mapping[str, str]]) -> None:
        self.types = {
            name: kinds.split() for kinds, names in tables["types"].items() for name in names.split()
        }
        self.choices = {name: words.split() for name, words in tables["choices"].items()}
        self._required = {name: keys.split() for name, keys in tables["required"].items()}

    def rejected(self, value: Any, prefix: str = "", keys: KeyPath = ()) -> Iterator[Rejected]:
        """What is wrong below `value`."""
        items = (
            value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
        )
        for key, item in items:
            name = f"{prefix}*" if f"{prefix}*" in self.types else f"{prefix}{key}"
            if name in self.types and (name.endswith("*") or "." not in str(key)):
                yield from self._wrong(item, name, (*keys, str(key)))

    def managed_values(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Managed settings lose only their bad keys, but a bad allowlist fails closed."""
        bad = {rejected.keys[0] for rejected in self.rejected(values)}
        kept = {key: value for key, value in values.items() if key not in bad}
        for key in "availableModels", "deniedModels":
            if key in values:
                entries = values[key] if isinstance(values[key], list) else []
                kept[key] = [entry for entry in entries if isinstance(entry, str)]
        return kept

    def _wrong(self, value: Any, name: str, keys: KeyPath) -> Iterator[Rejected]:
        kinds, required = self.types[name], self._required.get(name, ())
        fits = any(_TYPES[kind](value) for kind in kinds)
        if name in self.choices and (not fits or isinstance(value, str)):
            if value not in self.choices[name]:
                yield Rejected(keys, "not-a-choice", ", ".join(self.choices[name]))
        elif not fits:
            yield Rejected(keys, f"not-{kinds[0]}")
        elif isinstance(value, dict) and not value.keys() >= set(required):
            yield Rejected(keys, "incomplete", ", ".join(required))
        else:
            yield from self.rejected(value, f"{name}.", keys)
