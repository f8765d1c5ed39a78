"""The monitor on this machine: what is installed, and the changes that install or remove it."""

import os
from pathlib import Path
from typing import NamedTuple

from advisor_setup.claude.machine import Machine
from advisor_setup.rules.config.changes import Change, NewFile
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.monitor import commands
from advisor_setup.rules.monitor.alerts import Watch
from advisor_setup.workbench.monitor import manifest, plugin_files
from advisor_setup.workbench.monitor.shell import hook_shell


class Monitor(NamedTuple):
    """The user's choices."""

    status_line: bool = False
    watch: Watch = Watch()

    @property
    def is_wanted(self) -> bool:
        return self.status_line or self.watch.alerts or self.watch.budget is not None


def folder(snapshot: Snapshot) -> Path:
    return manifest.plugin_folder(snapshot.config_dir)


def installed(snapshot: Snapshot) -> Monitor:
    has_line = commands.is_ours(user_line(snapshot))
    metadata = manifest.read(folder(snapshot))
    return Monitor(has_line, metadata.watch if metadata else Watch())


def is_installed(snapshot: Snapshot) -> bool:
    """Whether any part of it is there, working or not."""
    paths = (folder(snapshot) / name for name in plugin_files.NAMES)
    return commands.is_ours(user_line(snapshot)) or any(map(os.path.exists, paths))


def changes(machine: Machine, snapshot: Snapshot, monitor: Monitor) -> list[Change | NewFile]:
    if not monitor.is_wanted:
        return removal(snapshot)
    shell = hook_shell(machine, snapshot)
    files = _files(snapshot, plugin_files.texts(machine, folder(snapshot), monitor.watch, shell))
    theirs = commands.own_part(user_line(snapshot))
    if not monitor.status_line or commands.shows_the_advisor(theirs or ""):
        return [*files, *_own_line_restored(snapshot)]
    line = commands.status_line(plugin_files.launcher_path(folder(snapshot), shell), theirs, shell.name)
    settings = snapshot.targets["user"]
    return [
        *files,
        Change("user", settings, ("statusLine", "type"), "command"),
        Change("user", settings, ("statusLine", "command"), line, shown=commands.masked(line)),
    ]


def removal(snapshot: Snapshot) -> list[Change | NewFile]:
    """Removes the plugin's files, and gives the user's own status line back."""
    return [*_files(snapshot, {}), *_own_line_restored(snapshot)]


def user_line(snapshot: Snapshot) -> str:
    """The status line in user settings. It is read even from a file that Claude Code drops, to keep it."""
    command = _user_setting(snapshot).get("command")
    return command if isinstance(command, str) else ""


def _user_setting(snapshot: Snapshot) -> dict[str, object]:
    for layer in snapshot.layers:
        line = layer.values.get("statusLine")
        if layer.path == snapshot.targets["user"] and isinstance(line, dict):
            return line
    return {}


def _files(snapshot: Snapshot, texts: dict[str, str]) -> list[NewFile]:
    """Writes these files, and removes any other of ours."""
    plugin = folder(snapshot)
    return [
        NewFile("user", plugin / name, texts.get(name), plugin_files.MARK, bundle=plugin)
        for name in plugin_files.NAMES
    ]


def _own_line_restored(snapshot: Snapshot) -> list[Change]:
    line = user_line(snapshot)
    if not commands.is_ours(line):
        return []
    settings = snapshot.targets["user"]
    if theirs := commands.own_part(line):
        return [Change("user", settings, ("statusLine", "command"), theirs, shown=commands.masked(theirs))]
    if commands.has_own_options(_user_setting(snapshot)):
        return [Change("user", settings, ("statusLine", "command"), commands.NO_LINE)]
    return [Change("user", settings, ("statusLine",), None)]
