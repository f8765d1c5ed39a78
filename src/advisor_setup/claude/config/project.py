"""Where a project begins, and whether the user has trusted it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from advisor_setup.claude.config.layers import read_bytes
from advisor_setup.claude.machine import Machine


def project_root(machine: Machine) -> Path:
    """The git root, unless it holds all of home, as with dotfiles; otherwise the current folder."""
    root = next(
        (folder for folder in (machine.cwd, *machine.cwd.parents) if os.path.exists(folder / ".git")), None
    )
    return root if root and not machine.home.is_relative_to(root) else machine.cwd


def is_trusted(machine: Machine, state: Mapping[str, Any]) -> bool:
    projects = state.get("projects")
    if not isinstance(projects, dict):
        return False
    names = {
        spell(folder) for folder in (machine.cwd, project_root(machine)) for spell in (str, Path.as_posix)
    }
    entries = (projects.get(name) for name in names)
    return any(isinstance(entry, dict) and entry.get("hasTrustDialogAccepted") is True for entry in entries)


def local_settings_root(machine: Machine) -> Path:
    """The folder whose `.claude/settings.local.json` counts most. Worktrees share the main checkout's."""
    root = project_root(machine)
    if machine.platform == "windows" or (hasattr(os, "geteuid") and root.stat().st_uid != os.geteuid()):
        return machine.cwd
    if not (root / ".git").is_file():
        return root
    pointer = os.fsdecode(read_bytes(root / ".git") or b"").removeprefix("gitdir:").strip()
    git_dir = Path(os.path.normpath(root / pointer))
    return git_dir.parents[2] if git_dir.parts[-3:-1] == (".git", "worktrees") else root
