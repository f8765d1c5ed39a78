"""Takes a snapshot: reads every place that the client reads, in its order. Nothing is run or written."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from advisor_setup.claude.config.agents import read_agent_files
from advisor_setup.claude.config.layers import layer_from_text, read_layer, text_of
from advisor_setup.claude.config.option_files import with_missing_files
from advisor_setup.claude.config.policy import read_policy
from advisor_setup.claude.config.profiles import find_in_profiles
from advisor_setup.claude.config.project import is_in_git, is_trusted, local_settings_root, project_root
from advisor_setup.claude.config.startup import read_startup, with_variables
from advisor_setup.claude.config.state import read_state
from advisor_setup.claude.config.worktree import worktree_doubts
from advisor_setup.claude.machine import Machine, file_version, session_id
from advisor_setup.claude.programs import search_path
from advisor_setup.claude.shell.answer import NoAnswer, ShellAnswer
from advisor_setup.knowledge.catalog import load_catalog
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.launch import Doubt, Launch
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import PASTED, Fault, Layer, Scope

SETTINGS = ".claude/settings.json"
LOCAL_SETTINGS = ".claude/settings.local.json"

StateReader = Callable[[Path], Layer]


class Snapshots:
    """Reads each file once a run, until it is told that they have changed."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._state_by_version = cache(lambda path, version: read_state(path))
        self._states = cache(self.current_state)
        self._take = cache(lambda argv, answer: take_snapshot(machine, argv, self._states, answer))
        self.shell_answer: ShellAnswer | NoAnswer = "not-asked"

    def take(self, argv: Sequence[str] = ()) -> Snapshot:
        return self._take(tuple(argv or self._machine.launch), self.shell_answer)

    def ask_shell(self) -> None:
        """Runs the user's profiles, so it needs their yes. Later snapshots use the answer."""
        from advisor_setup.claude.shell.question import ask_shell

        path = search_path(self._machine, _untrusted_root(self._machine, self._states))
        self.shell_answer = ask_shell(self._machine, path)

    def current_state(self, path: Path) -> Layer:
        """The state file as it is now. It can be huge, so it is read again only if it was written."""
        return self._state_by_version(path, file_version(path))

    def forget(self, *, state: bool = False) -> None:
        self._take.cache_clear()
        if state:
            self._states.cache_clear()


def config_dir(machine: Machine) -> Path:
    """The folder of user settings and transcripts. The client does not expand `~` in its variable."""
    first = machine.first_config_dir
    user = read_layer("user", first / "settings.json")
    moved = user.env.get(var.CONFIG_DIR) if user and not user.fault else None
    # JSON can hold characters that no path can.
    is_path = isinstance(moved, str) and re.fullmatch(r"[^\0\ud800-\udfff]+", moved)
    return machine.cwd / str(moved) if is_path else first


def take_snapshot(
    machine: Machine,
    argv: Sequence[str] = (),
    states: StateReader = read_state,
    answer: ShellAnswer | NoAnswer = "not-asked",
) -> Snapshot:
    """`argv` is a launch line to judge. `installed` is left unset, because finding it runs the client."""
    # Which program may be run depends on the trust that we have now, whatever the line would change.
    startup = read_startup(machine, argv, answer, _untrusted_root(machine, states))
    launch = startup.launch
    folder = machine.cwd / launch.folder
    if not os.path.isdir(folder):
        launch = launch.doubting(Doubt("command", "cd"))
    elif folder != machine.cwd:
        folder = folder.resolve()
        # `--trust-project` vouches for the current folder, and not for one outside it.
        still_trusted = machine.trusts_project and folder.is_relative_to(machine.cwd)
        machine = machine._replace(cwd=folder, trusts_project=still_trusted)
    if not machine.launch:  # A running session has read its files, which may be gone by now.
        launch = with_missing_files(launch, machine.cwd)
    snapshot = snapshot_of(machine, launch, states)
    launch = launch.doubting(*worktree_doubts(machine, snapshot))
    return replace(snapshot, launch=launch, env=startup.env, programs=startup.programs)


def snapshot_of(machine: Machine, launch: Launch, states: StateReader = read_state) -> Snapshot:
    """The settings that this launch reads."""
    shell = _shell_layer(machine)
    machine = with_variables(machine, launch.variables)
    folder = config_dir(machine)
    root = project_root(machine)
    state = states(_state_path(machine))
    targets: dict[Scope, Path] = {
        "user": folder / "settings.json",
        "project": machine.cwd / SETTINGS,
        "local": local_settings_root(machine) / LOCAL_SETTINGS,
    }
    # At home the project's file is the user's, and at a git root the two local files are one.
    scopes: dict[Path, Scope] = {targets["user"]: "user"}
    scopes.setdefault(targets["project"], "project")
    scopes[machine.cwd / LOCAL_SETTINGS] = "local"
    scopes[targets["local"]] = "local"
    layers = [
        shell,
        *(variable.layer for variable in launch.variables),
        state,
        _redirecting_layer(machine, folder),
        *(read_layer(scope, path) for path, scope in scopes.items()),
        _settings_argument(machine, launch),
    ]
    elsewhere: dict[Path, Scope] = {
        root / SETTINGS: "project",
        machine.home / LOCAL_SETTINGS: "user",
        machine.home / SETTINGS: "user",
    }
    strays = (read_layer(scope, path) for path, scope in elsewhere.items() if path not in scopes)
    agents_name = launch.get("--agents")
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
        in_git=is_in_git(machine),
        in_session=bool(session_id(machine.env)),
        agent_files=read_agent_files(machine, folder, launch),
        agents_file=text_of(machine.cwd / agents_name) if agents_name else None,
        strays=list(filter(None, strays)),
        is_root=machine.is_root,
    )
    server_cache = None if snapshot.gateway or snapshot.provider else folder / "remote-settings.json"
    return replace(snapshot, layers=[*snapshot.layers, *read_policy(machine, server_cache)])


def _state_path(machine: Machine) -> Path:
    first = machine.first_config_dir
    if os.path.exists(legacy := first / ".config.json"):
        return legacy
    return (first if machine.env.get(var.CONFIG_DIR) else machine.home) / ".claude.json"


def _untrusted_root(machine: Machine, states: StateReader) -> Path | None:
    return None if is_trusted(machine, states(_state_path(machine)).values) else project_root(machine)


def _shell_layer(machine: Machine) -> Layer:
    return Layer("shell", None, {"env": machine.env}, cache(lambda keys: find_in_profiles(machine, keys[-1])))


def _redirecting_layer(machine: Machine, folder: Path) -> Layer | None:
    """A user file that moves the config folder still contributes its `env`, and nothing else."""
    first = machine.first_config_dir
    layer = read_layer("user", first / "settings.json") if first != folder else None
    return layer and layer._replace(values={"env": layer.env})


def _settings_argument(machine: Machine, launch: Launch) -> Layer | None:
    word = launch.word("--settings")
    if not word or not (value := word.value):
        return None
    is_json = value.lstrip().startswith("{")
    # A relative path leads into the current folder, whoever wrote it.
    pasted = word.origin == PASTED or not (is_json or Path(value).is_absolute())
    if is_json and value.rstrip().endswith("}"):
        return layer_from_text("args", None, value)._replace(locate=lambda keys: word.origin, pasted=pasted)
    path = machine.cwd / value
    layer = read_layer("args", path) if os.path.exists(path) else None
    return (layer or Layer("args", None, {}, fault=Fault("not-found")))._replace(pasted=pasted)


def _has_profile(machine: Machine) -> bool:
    """Whether there is a sign-in made by Anthropic's own command line. Its files are not opened."""
    env = machine.env
    base_variable = "APPDATA" if machine.platform == "windows" else "XDG_CONFIG_HOME"
    base = env.get(base_variable) or machine.home / ".config"
    folder = Path(env.get("ANTHROPIC_CONFIG_DIR") or Path(base, "anthropic"))
    name = env.get("ANTHROPIC_PROFILE") or (text_of(folder / "active_config") or "").strip() or "default"
    return all(os.path.exists(folder / kind / f"{name}.json") for kind in ("configs", "credentials"))
