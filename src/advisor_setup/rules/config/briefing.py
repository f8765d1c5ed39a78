"""What the client may be told when we start it. Nothing that we distrust may steer it anywhere."""

import json
from enum import Enum
from pathlib import PurePath
from typing import Any, NamedTuple

from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.launch import SOURCE_OPTIONS, Word
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import Layer, Source

INERT_KEYS = (
    "model", "advisorModel", "availableModels", "enforceAvailableModels", "modelOverrides",
    "effortLevel", "maxEffortLevel", "modelSettings",
)  # fmt: skip
"""These settings hold names, levels and lists, and never a command or an address."""
_CREDENTIAL_KEYS = ("apiKeyHelper", "customHeadersHelper", "proxyAuthHelper")


class Silence(Enum):
    """Why the client gave no answer, so that the rules decide alone."""

    STATIC = "static"
    NO_CLIENT = "no-client"
    TIMEOUT = "timeout"
    NO_ANSWER = "no-answer"
    EXITED = "exited"
    FORBIDDEN = "forbidden"
    UNTRUSTED = "untrusted"
    LAUNCH_LINE = "launch-line"


class Briefing(NamedTuple):
    settings: str
    """The JSON for our `--settings`.

    It holds a wrapper's own `--settings`, which ours would replace, and the inert values of distrusted files.
    """
    trusted: bool


def briefing(snapshot: Snapshot) -> Briefing | Silence:
    """Silence where the client would start on another route than the user's, or with another credential."""
    launch = snapshot.launch
    is_unseen = launch.hides_something or launch.unseen_routes
    if launch.folder or is_unseen or any(_steers(snapshot, word) for word in launch.words):
        return Silence.LAUNCH_LINE
    # A relative config folder is one that the current folder provides.
    if not PurePath(snapshot.env.get(var.CONFIG_DIR) or snapshot.config_dir).is_absolute():
        return Silence.UNTRUSTED
    settings: dict[str, Any] = {}
    for layer in snapshot.active:
        if snapshot.distrusts(layer):
            if chooses_route(layer):
                return Silence.LAUNCH_LINE if layer.pasted else Silence.UNTRUSTED
            settings = laid_over(settings, _inert(snapshot, layer))
        elif layer.scope == "args":
            settings = laid_over(settings, dict(layer.values))
    # A privacy choice counts even in a file that is dropped, and the client will not see an untrusted one.
    for opt_out in map(snapshot.switch, var.OPT_OUTS):
        if opt_out and opt_out.layer.fault and snapshot.distrusts(opt_out.layer):
            settings = laid_over(settings, {"env": {opt_out.key: opt_out.value}})
    return Briefing(json.dumps(settings), snapshot.trusted)


def what_hides_route(snapshot: Snapshot) -> Source:
    """Where to look when there can be no briefing."""
    launch = snapshot.launch
    places = [doubt.origin for doubt in launch.doubts if not doubt.client_knows] + launch.unseen_routes
    for layer in filter(snapshot.distrusts, snapshot.active):
        places += [layer.source(("env", name)) for name in layer.env if var.is_routing(name)]
        places += [layer.source((key,)) for key in _CREDENTIAL_KEYS if key in layer.values]
    places += [word.origin for word in launch.words]
    return places[0] if places else Source("shell")


def chooses_route(layer: Layer) -> bool:
    """Whether a layer decides where requests go, or with which credential."""
    return any(map(var.is_routing, layer.env)) or any(key in layer.values for key in _CREDENTIAL_KEYS)


def _steers(snapshot: Snapshot, word: Word) -> bool:
    """Whether an option chooses the client's settings in a way that our own start cannot safely repeat."""
    if word.typed == "--settings":
        return word.last  # A wrapper's that comes after ours would replace our guards.
    if word.typed not in SOURCE_OPTIONS:
        return False
    # A wrapper passes its options to our start too. In an untrusted folder, ours would replace them.
    is_repeated_safely = word.wrapped and not word.last and snapshot.trusted
    return not is_repeated_safely


def _inert(snapshot: Snapshot, layer: Layer) -> dict[str, Any]:
    """The part of a distrusted layer that can neither run nor contact anything."""
    env = {}
    for name in layer.env:
        if var.is_decisive(name) or name == var.EFFORT:
            # The client ranks our `--settings` above the user's files, so only a winning value is passed.
            setting = snapshot.effective(name)
            if setting and setting.layer is layer:
                env[name] = setting.value
    values = {key: layer.values[key] for key in INERT_KEYS if key in layer.values}
    return {**values, "env": env}


def laid_over(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """As the client merges two files: lists are joined, and tables merged."""
    merged = under | over
    for key in under.keys() & over.keys():
        if isinstance(under[key], list) and isinstance(over[key], list):
            merged[key] = under[key] + over[key]
        elif isinstance(under[key], dict) and isinstance(over[key], dict):
            merged[key] = under[key] | over[key]
    return merged
