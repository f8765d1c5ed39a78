"""The places that hold settings, and the values found there."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

KeyPath = tuple[str, ...]
Scope = Literal["shell", "state", "user", "project", "local", "args", "managed"]
"""Weakest first."""

SCOPES: tuple[Scope, ...] = get_args(Scope)
PROJECT_SCOPES: tuple[Scope, ...] = ("project", "local")
EDITABLE_SCOPES: tuple[Scope, ...] = ("user", *PROJECT_SCOPES)


class Source(NamedTuple):
    """A place to show to the user."""

    scope: Scope
    path: Path | None = None
    line: int | None = None
    in_alias: bool = False
    """It is inside the shell's alias or function named `claude`."""


PASTED = Source("args")
"""The launch line. With a path, `args` is the alias, wrapper or plugin that adds to it."""


class Fault(NamedTuple):
    """Why a file does not load. It never holds the file's text, which may be secret."""

    reason: str
    line: int | None = None
    key: str | None = None
    detail: str = ""

    @property
    def is_ours(self) -> bool:
        """It is past one of our limits, and the client may well load it."""
        return self.reason in ("too-large", "too-deep")


@dataclass(frozen=True)
class _Everywhere:
    """Locates every key at one source. Unlike a lambda, it equals another for the same source."""

    source: Source

    def __call__(self, keys: KeyPath) -> Source:
        return self.source


class Layer(NamedTuple):
    """One place that holds settings."""

    scope: Scope
    path: Path | None
    values: Mapping[str, Any]
    locate: Callable[[KeyPath], Source] | None = None
    fault: Fault | None = None
    strange_keys: Sequence[str] = ()
    """The keys in it that are not in our table of settings."""
    pasted: bool = False
    """It comes from a pasted line, which is trusted no more than a stranger's project."""

    @classmethod
    def at(cls, source: Source) -> "Layer":
        """An empty layer, for a value that no settings file holds, such as an option's."""
        return cls("args", None, {}, _Everywhere(source))

    def source(self, keys: KeyPath) -> Source:
        return self.locate(keys) if self.locate else Source(self.scope, self.path)

    def value_at(self, keys: KeyPath) -> object:
        """A nested value, or None if it is not there."""
        value: object = self.values
        for key in keys:
            value = value.get(key) if isinstance(value, Mapping) else None
        return value

    @property
    def env(self) -> Mapping[str, Any]:
        env = self.values.get("env")
        return env if isinstance(env, Mapping) else {}


class Setting(NamedTuple):
    """One value, and the place that gives it."""

    keys: KeyPath
    value: Any
    layer: Layer
    overrides: Sequence["Setting"] = ()

    @property
    def key(self) -> str:
        return self.keys[-1]

    @property
    def is_managed(self) -> bool:
        return self.layer.scope == "managed"

    @property
    def source(self) -> Source:
        return self.layer.source(self.keys)


def winner(settings: Sequence[Setting]) -> Setting | None:
    """The last of these, which are weakest first. It carries the others, strongest first, as `overrides`."""
    if not settings:
        return None
    *weaker, strongest = settings
    return strongest._replace(overrides=weaker[::-1])
