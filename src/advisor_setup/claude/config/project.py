"""Where a project begins, and whether the user has trusted it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from advisor_setup.claude.config.layers import text_of
from advisor_setup.claude.machine import Machine


def project_root(machine: Machine) -> Path:
    """The git root, unless it holds all of home, as with dotfiles; otherwise the current folder."""
    for folder in machine.cwd, *machine.cwd.parents:
        if os.path.exists(folder / ".git"):
            return machine.cwd if machine.home.is_relative_to(folder) else folder
    return machine.cwd


def is_in_git(machine: Machine) -> bool:
    return any(os.path.exists(folder / ".git") for folder in (machine.cwd, *machine.cwd.parents))


def main_checkout(root: Path) -> Path:
    """The repository that a worktree belongs to, if that one points back at it. Otherwise `root` itself."""
    pointer = (text_of(root / ".git") or "").removeprefix("gitdir:").strip()
    git_dir = Path(os.path.normpath(root / pointer))
    if git_dir.parts[-3:-1] != (".git", "worktrees"):
        return root
    # A clone or an archive can hold any `.git` file, and must not borrow another folder's trust.
    way_back = (text_of(git_dir / "gitdir") or "").strip()
    if "\0" in way_back or os.path.realpath(git_dir / way_back) != os.path.realpath(root / ".git"):
        return root
    return git_dir.parents[2]  # It is CHECKOUT/.git/worktrees/NAME.


def folders_up(machine: Machine) -> list[Path]:
    """From the current folder to the project's root."""
    root = project_root(machine)
    return [folder for folder in (machine.cwd, *machine.cwd.parents) if folder.is_relative_to(root)]


def is_trusted(machine: Machine, state: Mapping[str, Any]) -> bool:
    """A repository has its own trust, and a worktree its main checkout's. Elsewhere it passes down."""
    if machine.trusts_project:
        return True
    projects = state.get("projects")
    if not isinstance(projects, dict):
        return False
    root = project_root(machine)
    in_git = os.path.exists(root / ".git")
    folders = [*folders_up(machine), main_checkout(root)] if in_git else [root, *root.parents]
    for folder in folders:
        # On Windows, the client writes a path with either kind of slash.
        for entry in projects.get(str(folder)), projects.get(folder.as_posix()):
            if isinstance(entry, dict) and entry.get("hasTrustDialogAccepted") is True:
                return True
    return False


def local_settings_root(machine: Machine) -> Path:
    """The folder whose `.claude/settings.local.json` counts most. Worktrees share the main checkout's."""
    root = project_root(machine)
    belongs_to_another_user = hasattr(os, "geteuid") and root.stat().st_uid != os.geteuid()
    if machine.platform == "windows" or belongs_to_another_user:
        return machine.cwd
    return main_checkout(root)
