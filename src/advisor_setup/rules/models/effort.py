"""Effort: how long the main model thinks. Which setting decides it, and where to save a new level."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from advisor_setup.rules.catalog import Efforts
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.changes import Change
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import KeyPath, Layer, Scope, Setting, winner
from advisor_setup.rules.models.pairs import Resolved, option, resolve

LEVELS = ("low", "medium", "high", "xhigh", "max")
"""Lowest first."""
SAVABLE_LEVELS = LEVELS[:-1]
"""Claude Code ignores `max` in a settings file."""

_AUTO = "auto"
"""As the value of the variable, it leaves the level to the API."""


class Effort(NamedTuple):
    level: str | None
    """What is sent. None for a model that has no levels, and under `auto`."""
    setting: Setting | None = None
    """What decides it: a cap, or else the strongest request. None for the model's own default."""


class Request(NamedTuple):
    """A place that asks for a level."""

    setting: Setting
    ignored: Literal["max", "top-level", "unknown"] | None = None
    """Why Claude Code takes no notice of it."""


def is_lower(level: str | None, than: str | None) -> bool:
    """False if either level is not known."""
    return level in LEVELS and than in LEVELS and LEVELS.index(level) < LEVELS.index(than)


def effort_of(snapshot: Snapshot, main: Resolved) -> Effort:
    """The effort that `main` gets as the main model."""
    efforts = efforts_of(snapshot, main)
    if not efforts.levels:
        return Effort(None)
    setting = effort_setting(snapshot, main)
    level = setting.value if setting else efforts.default
    cap = _lowest_cap(snapshot, main)
    if cap and is_lower(cap.value, efforts.default if level == _AUTO else level):
        setting, level = cap, cap.value
    if level == _AUTO:
        return Effort(None, setting)
    return Effort(level if level in efforts.levels else "high", setting)


def efforts_of(snapshot: Snapshot, main: Resolved) -> Efforts:
    return main.model.efforts if main.model else snapshot.catalog.efforts["unknown"]


def effort_setting(snapshot: Snapshot, main: Resolved) -> Setting | None:
    """The strongest request that counts, before any cap. None if `main` is left at its own default."""
    return winner([request.setting for request in effort_requests(snapshot, main) if not request.ignored])


def effort_requests(snapshot: Snapshot, main: Resolved) -> list[Request]:
    """Every place that asks for a level for `main`, weakest first."""
    requests = []
    for layer in _files(snapshot):
        for setting in _saved_in(snapshot, layer, main, "effortLevel"):
            requests.append(_saved_request(setting, efforts_of(snapshot, main)))
    given = [
        (option(snapshot, "--effort"), LEVELS),
        (snapshot.variable(var.EFFORT), (*LEVELS, _AUTO)),
        (snapshot.policy("lockedEffortLevel"), LEVELS),
    ]
    for place, accepted in given:
        if place and isinstance(place.value, str):
            level = place.value.strip().lower()
            requests.append(Request(place._replace(value=level)) if level in accepted else _unknown(place))
    return requests


def effort_change(snapshot: Snapshot, scope: Scope, main: Resolved, level: str) -> Change:
    """The edit that saves `level` for `main`.

    It goes under the model's name, because the newer models ignore a top-level `effortLevel` in user
    settings. An alias follows the model's next version, so it is used unless the file has an entry already.
    """
    path = snapshot.targets[scope]
    layers = [layer for layer in snapshot.layers if layer.path == path]
    taken = [name for layer in layers for name in _entries_for(snapshot, layer, main)]
    # Older versions of Claude Code do not follow an alias that a variable has redefined.
    usual = main.alias if main.alias and (main.guessed or not main.pin) else main.exact
    return Change(scope, path, ("modelSettings", taken[-1] if taken else usual, "effortLevel"), level)


def _saved_request(setting: Setting, efforts: Efforts) -> Request:
    if setting.value not in SAVABLE_LEVELS:
        return Request(setting, "max") if setting.value == "max" else _unknown(setting)
    is_users_top_level = setting.layer.scope == "user" and setting.keys == ("effortLevel",)
    return Request(setting, "top-level" if is_users_top_level and not efforts.top_level else None)


def _unknown(setting: Setting) -> Request:
    """Its value is left out, since it may be anything, a secret included."""
    return Request(setting._replace(value=None), "unknown")


def _lowest_cap(snapshot: Snapshot, main: Resolved) -> Setting | None:
    caps = []
    for layer in _files(snapshot):
        # Within one file, the model's own cap replaces the general one.
        known = [cap for cap in _saved_in(snapshot, layer, main, "maxEffortLevel") if cap.value in LEVELS]
        caps += known[-1:]
    return min(caps, key=lambda cap: LEVELS.index(cap.value), default=None)


def _files(snapshot: Snapshot) -> list[Layer]:
    return [layer for layer in snapshot.active if layer.scope != "state"]


def _saved_in(snapshot: Snapshot, layer: Layer, main: Resolved, key: str) -> Iterator[Setting]:
    """The values that one file gives to that key for `main`, weakest first."""
    places: list[KeyPath] = [(key,)]
    places += [("modelSettings", name, key) for name in _entries_for(snapshot, layer, main)]
    for keys in places:
        if (value := layer.value_at(keys)) is not None:
            yield Setting(keys, value, layer)


def _entries_for(snapshot: Snapshot, layer: Layer, main: Resolved) -> list[str]:
    """The keys of a file's `modelSettings` that mean `main`, weakest first.

    A full id beats an alias. Of two aliases, such as `sonnet` and `opusplan`, the first in the file wins.
    """
    table = layer.values.get("modelSettings")
    if not isinstance(table, Mapping):
        return []
    named = [resolve(snapshot, name) for name in reversed(list(table))]
    same = [model for model in named if model.is_same(main)]
    return [model.typed for model in sorted(same, key=lambda model: model.alias is None)]
