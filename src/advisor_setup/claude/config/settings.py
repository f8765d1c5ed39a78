"""Takes a snapshot: reads every place that the client reads, in its order. Nothing is run or written."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from advisor_setup.claude.config import jsontext
from advisor_setup.claude.config.layers import layer_from_text, read_bytes, read_layer
from advisor_setup.claude.config.policy import read_policy
from advisor_setup.claude.config.profiles import find_in_profiles
from advisor_setup.claude.config.project import is_trusted, local_settings_root, project_root
from advisor_setup.claude.config.state import read_state
from advisor_setup.claude.machine import Machine
from advisor_setup.knowledge.catalog import load_catalog
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.launch import Launch, parse_launch
from advisor_setup.rules.config.snapshot import Fault, Layer, Scope, Snapshot, Source

SETTINGS = ".claude/settings.json"
LOCAL_SETTINGS = ".claude/settings.local.json"


def config_dir(machine: Machine) -> Path:
    """The folder of user settings and transcripts. The client does not expand `~` in its variable."""
    first = _first_config_dir(machine)
    user = _read("user", first / "settings.json")
    moved = user.env.get(var.CONFIG_DIR) if user and not user.fault else None
    # JSON can hold characters that no path can.
    is_path = isinstance(moved, str) and re.fullmatch(r"[^\0\ud800-\udfff]+", moved)
    return machine.cwd / str(moved) if is_path else first


def take_snapshot(machine: Machine, argv: Sequence[str] = (), state: Layer | None = None) -> Snapshot:
    """`argv` is a launch line to judge. `state` is the state file, if it was already read.

    `installed` is left unset: finding it runs the client.
    """
    catalog = load_catalog()
    launch = parse_launch(argv, catalog.options)
    folder, root = config_dir(machine), project_root(machine)
    state = state or read_state(state_path(machine))
    targets: dict[Scope, Path] = {
        "user": folder / "settings.json",
        "project": machine.cwd / SETTINGS,
        "local": local_settings_root(machine) / LOCAL_SETTINGS,
    }
    # At home the project's file is the user's, and at a git root the two local files are one.
    files: list[tuple[Path, Scope]] = [
        (targets["user"], "user"),
        (targets["project"], "project"),
        (machine.cwd / LOCAL_SETTINGS, "local"),
        (targets["local"], "local"),
    ]
    scopes: dict[Path, Scope] = {}
    for path, scope in files:
        scopes.setdefault(path, scope)
    layers = [
        Layer("shell", None, {"env": machine.env}, lambda keys: find_in_profiles(machine, keys[-1])),
        Layer("shell", None, {"env": dict(launch.assignments)}, lambda keys: Source("args")),
        state,
        _redirecting_layer(machine, folder),
        *(_read(scope, path) for path, scope in scopes.items()),
        _settings_argument(machine, launch),
    ]
    elsewhere: dict[Path, Scope] = {
        machine.home / LOCAL_SETTINGS: "user",
        machine.home / SETTINGS: "user",
        root / SETTINGS: "project",
    }
    snapshot = Snapshot(
        catalog=catalog,
        layers=[layer for layer in layers if layer],
        state=state,
        config_dir=folder,
        targets=targets,
        project_root=root,
        trusted=is_trusted(machine, state.values),
        launch=launch,
        stored_login=os.path.exists(folder / ".credentials.json"),
        agents=dict(_agent_files([folder, machine.cwd / ".claude"])),
        agents_file=_text_of(machine.cwd / name) if (name := launch.get("--agents")) else None,
        strays=[
            layer for path, scope in elsewhere.items() if path not in scopes and (layer := _read(scope, path))
        ],
    )
    server_cache = None if snapshot.gateway or snapshot.provider else folder / "remote-settings.json"
    return replace(snapshot, layers=[*snapshot.layers, *read_policy(machine, server_cache, catalog)])


def _first_config_dir(machine: Machine) -> Path:
    """Where the client looks before user settings can send it elsewhere."""
    return machine.cwd / (machine.env.get(var.CONFIG_DIR) or machine.home / ".claude")


def _read(scope: Scope, path: Path) -> Layer | None:
    return read_layer(scope, path, load_catalog())


def state_path(machine: Machine) -> Path:
    first = _first_config_dir(machine)
    if os.path.exists(legacy := first / ".config.json"):
        return legacy
    return (first if machine.env.get(var.CONFIG_DIR) else machine.home) / ".claude.json"


def _redirecting_layer(machine: Machine, folder: Path) -> Layer | None:
    """A user file that moves the config folder still contributes its `env`, and nothing else."""
    first = _first_config_dir(machine)
    layer = _read("user", first / "settings.json") if first != folder else None
    return layer and layer._replace(values={"env": layer.env})


def _settings_argument(machine: Machine, launch: Launch) -> Layer | None:
    value = launch.get("--settings")
    if not value:
        return None
    if value.strip().startswith("{") and value.strip().endswith("}"):
        return layer_from_text("args", None, value, load_catalog())
    found = os.path.exists(machine.cwd / value) and _read("args", machine.cwd / value)
    return found or Layer("args", None, {}, fault=Fault("not-found"))


def _text_of(path: Path) -> str | None:
    with suppress(OSError, ValueError):
        data = read_bytes(path)
        return None if data is None else jsontext.decode(data)
    return None


def _agent_files(folders: Sequence[Path]) -> Iterator[tuple[str, str | None]]:
    for folder in folders:
        for path in sorted([*folder.glob("agents/*.md"), *folder.glob("agents/*/*.md")]):
            front_matter = (_text_of(path) or "").partition("\n---")[0]
            fields = dict(re.findall(r"""^(name|model):[ \t]*["']?([^\s"']+)""", front_matter, re.MULTILINE))
            if "name" in fields:
                yield fields["name"], fields.get("model")
