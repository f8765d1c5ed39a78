"""Reads the files that define custom agents."""

import os
from itertools import islice
from pathlib import Path

from advisor_setup.claude.config.layers import read_bytes, unreadable
from advisor_setup.claude.config.project import folders_up
from advisor_setup.claude.machine import Machine
from advisor_setup.rules.config.agent_definition import AgentDefinition, file_definition, plugin_definition
from advisor_setup.rules.config.launch import Launch
from advisor_setup.rules.config.sources import Fault, Layer, Scope

_MAX_FOLDERS = 1000
"""Links are followed, so a loop of them must end somewhere."""


def read_agent_files(machine: Machine, config_dir: Path, launch: Launch) -> list[AgentDefinition]:
    """Weakest first, including the files that do not load."""
    folders: dict[Path, Scope] = {config_dir: "user"}
    added = [machine.cwd / name for _, names in launch.lists("--add-dir") for name in names]
    for folder in (*added, *reversed(folders_up(machine))):
        folders.setdefault(folder / ".claude", "project")  # At home, the project's folder is the user's.
    folders[machine.policy_folder / ".claude"] = "managed"
    files = (_read(scope, path) for folder, scope in folders.items() for path in _markdown_files(folder))
    return [file for file in files if not _is_documentation(file)]


def read_plugin_agents(plugin: str, folder: Path) -> list[AgentDefinition]:
    contents = ((path, _content(path)) for path in _markdown_files(folder))
    return [
        plugin_definition(plugin, path, _text(data)) for path, data in contents if isinstance(data, bytes)
    ]


def _read(scope: Scope, path: Path) -> AgentDefinition:
    data = _content(path)
    if isinstance(data, Fault):
        return AgentDefinition(path.stem, Layer(scope, path, {}, fault=data))
    return file_definition(scope, path, _text(data))._replace(content=data)


def _content(path: Path) -> bytes | Fault:
    try:
        data = read_bytes(path)
    except OSError as error:
        return unreadable(error)._replace(line=1)
    if data is None:
        return Fault("broken-link", 1)
    # Claude Code does not read the UTF-16 that Windows PowerShell writes.
    return Fault("encoding", 1) if b"\0" in data[:8] else data


def _text(data: bytes) -> str:
    return data.decode(errors="replace")  # Claude Code gets past a stray byte.


def _is_documentation(file: AgentDefinition) -> bool:
    """A README or the like, which people keep beside their agents."""
    has_no_header = file.layer.fault is not None and file.layer.fault.reason == "no-header"
    is_in_capitals = file.name.isupper() and file.name not in ("AGENT", "SKILL")
    return has_no_header and (is_in_capitals or file.name.lower() == "readme")


def _markdown_files(folder: Path) -> list[Path]:
    """Those under its `agents` folder, at any depth. A file that links lead to several times comes once."""
    if not os.path.isdir(folder / "agents"):
        return []
    seen = set()
    paths: list[Path] = []
    for parent, subfolders, names in islice(os.walk(folder / "agents", followlinks=True), _MAX_FOLDERS):
        real_parent = os.path.realpath(parent)
        if real_parent in seen:
            subfolders.clear()
            continue
        seen.add(real_parent)
        paths += [Path(parent, name) for name in names if name.endswith(".md")]
    return sorted(paths)
