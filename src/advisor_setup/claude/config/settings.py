"""Takes a snapshot: reads every place that the client reads, in its order. Nothing is run or written."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from advisor_setup.claude.config.agents import agent_files
from advisor_setup.claude.config.layers import layer_from_text, read_layer, text_of
from advisor_setup.claude.config.policy import read_policy
from advisor_setup.claude.config.profiles import find_in_profiles
from advisor_setup.claude.config.project import folders_up, is_trusted, local_settings_root, project_root
from advisor_setup.claude.config.startup import find_programs, typed_launch, with_variables
from advisor_setup.claude.config.state import read_state
from advisor_setup.claude.config.wrappers import search_path
from advisor_setup.claude.machine import Machine
from advisor_setup.knowledge.catalog import load_catalog
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.launch import Doubt, Launch, Variable
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import PASTED, Fault, KeyPath, Layer, Scope, Source

SETTINGS = ".claude/settings.json"
LOCAL_SETTINGS = ".claude/settings.local.json"

StateReader = Callable[[Path], Layer]


class Snapshots:
    """Reads each file once a run, until it is told that they have changed."""

    def __init__(self, machine: Machine) -> None:
        self._states = cache(read_state)
        self._take = cache(lambda argv: take_snapshot(machine, argv or machine.launch, self._states))

    def take(self, argv: Sequence[str] = ()) -> Snapshot:
        return self._take(tuple(argv))

    def forget(self, *, state: bool = False) -> None:
        self._take.cache_clear()
        if state:
            self._states.cache_clear()


def config_dir(machine: Machine) -> Path:
    """The folder of user settings and transcripts. The client does not expand `~` in its variable."""
    first = _first_config_dir(machine)
    user = read_layer("user", first / "settings.json")
    moved = user.env.get(var.CONFIG_DIR) if user and not user.fault else None
    # JSON can hold characters that no path can.
    is_path = isinstance(moved, str) and re.fullmatch(r"[^\0\ud800-\udfff]+", moved)
    return machine.cwd / str(moved) if is_path else first


def take_snapshot(machine: Machine, argv: Sequence[str] = (), states: StateReader = read_state) -> Snapshot:
    """`argv` is a launch line to judge. `installed` is left unset: finding it runs the client."""
    line, alias = typed_launch(machine, argv)
    # Which program may be run depends on the trust that we have now, whatever the line would change.
    distrusted = None if is_trusted(machine, states(_state_path(machine)).values) else project_root(machine)
    path = search_path(machine, distrusted)
    programs, wrapper = find_programs(machine, path, line, alias)
    env = {**with_variables(machine, alias.variables).env, "PATH": os.pathsep.join(map(str, path))}
    launch = line.within(alias).within(wrapper)
    folder = machine.cwd / line.folder / alias.folder
    if not os.path.isdir(folder):
        launch, folder = launch._replace(doubts=[*launch.doubts, Doubt("command", "cd")]), machine.cwd
    there = machine._replace(cwd=folder.resolve()) if folder != machine.cwd else machine
    there = there._replace(trusts_project=machine.trusts_project and there.cwd.is_relative_to(machine.cwd))
    return replace(snapshot_of(there, launch, states), env=env, programs=programs)


def snapshot_of(machine: Machine, launch: Launch, states: StateReader = read_state) -> Snapshot:
    """The settings that this launch reads."""
    shell = Layer("shell", None, {"env": machine.env}, cache(partial(_in_profiles, machine)))
    machine = with_variables(machine, launch.variables)
    folder, root, state = config_dir(machine), project_root(machine), states(_state_path(machine))
    targets: dict[Scope, Path] = {
        "user": folder / "settings.json",
        "project": machine.cwd / SETTINGS,
        "local": local_settings_root(machine) / LOCAL_SETTINGS,
    }
    # At home the project's file is the user's, and at a git root the two local files are one.
    scopes: dict[Path, Scope] = {targets["user"]: "user"}
    scopes.setdefault(targets["project"], "project")
    scopes |= dict.fromkeys((machine.cwd / LOCAL_SETTINGS, targets["local"]), "local")
    layers = [
        shell,
        *map(_variable_layer, launch.variables),
        state,
        _redirecting_layer(machine, folder),
        *(read_layer(scope, path) for path, scope in scopes.items()),
        _settings_argument(machine, launch),
    ]
    elsewhere: dict[Path, Scope] = {root / SETTINGS: "project"}
    elsewhere |= dict.fromkeys((machine.home / LOCAL_SETTINGS, machine.home / SETTINGS), "user")
    strays = (read_layer(scope, path) for path, scope in elsewhere.items() if path not in scopes)
    snapshot = Snapshot(
        catalog=load_catalog(),
        layers=list(filter(None, layers)),
        state=state,
        config_dir=folder,
        targets=targets,
        project_root=root,
        trusted=is_trusted(machine, state.values),
        launch=launch,
        cwd=machine.cwd,
        env=machine.env,
        stored_login=os.path.exists(folder / ".credentials.json"),
        profile_login=_has_profile(machine),
        agents=dict(agent_files(_agent_folders(machine, folder))),
        agents_file=text_of(machine.cwd / name) if (name := launch.get("--agents")) else None,
        strays=list(filter(None, strays)),
    )
    server_cache = None if snapshot.gateway or snapshot.provider else folder / "remote-settings.json"
    return replace(snapshot, layers=[*snapshot.layers, *read_policy(machine, server_cache)])


def _first_config_dir(machine: Machine) -> Path:
    """Where the client looks before user settings can send it elsewhere."""
    return machine.cwd / (machine.env.get(var.CONFIG_DIR) or machine.home / ".claude")


def _state_path(machine: Machine) -> Path:
    first = _first_config_dir(machine)
    if os.path.exists(legacy := first / ".config.json"):
        return legacy
    return (first if machine.env.get(var.CONFIG_DIR) else machine.home) / ".claude.json"


def _in_profiles(machine: Machine, keys: KeyPath) -> Source:
    return find_in_profiles(machine, keys[-1])


def _variable_layer(variable: Variable) -> Layer:
    name, value, origin = variable
    return Layer("shell", None, {"env": {name: value}}, lambda keys: origin, pasted=origin == PASTED)


def _redirecting_layer(machine: Machine, folder: Path) -> Layer | None:
    """A user file that moves the config folder still contributes its `env`, and nothing else."""
    first = _first_config_dir(machine)
    layer = read_layer("user", first / "settings.json") if first != folder else None
    return layer and layer._replace(values={"env": layer.env})


def _settings_argument(machine: Machine, launch: Launch) -> Layer | None:
    word = launch.word("--settings")
    if not word or not (value := word.value):
        return None
    # A relative path leads into the current folder, whoever wrote it.
    pasted = word.origin == PASTED or not (value.lstrip().startswith("{") or Path(value).is_absolute())
    if value.strip().startswith("{") and value.strip().endswith("}"):
        return layer_from_text("args", None, value)._replace(locate=lambda keys: word.origin, pasted=pasted)
    found = os.path.exists(machine.cwd / value) and read_layer("args", machine.cwd / value)
    return (found or Layer("args", None, {}, fault=Fault("not-found")))._replace(pasted=pasted)


def _has_profile(machine: Machine) -> bool:
    """Whether there is a sign-in made by Anthropic's own command line. Its files are not opened."""
    env = machine.env
    base = (
        env.get("APPDATA" if machine.platform == "windows" else "XDG_CONFIG_HOME") or machine.home / ".config"
    )
    folder = Path(env.get("ANTHROPIC_CONFIG_DIR") or Path(base, "anthropic"))
    name = env.get("ANTHROPIC_PROFILE") or (text_of(folder / "active_config") or "").strip() or "default"
    return all(os.path.exists(folder / kind / f"{name}.json") for kind in ("configs", "credentials"))


def _agent_folders(machine: Machine, config: Path) -> Iterator[tuple[Scope, Path]]:
    """Weakest first."""
    yield "user", config
    yield from (("project", folder / ".claude") for folder in reversed(folders_up(machine)))
