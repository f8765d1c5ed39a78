"""Where a project begins, and whether the user has trusted it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from advisor_setup.claude.config.layers import text_of
from advisor_setup.claude.machine import Machine


def project_root(machine: Machine) -> Path:
    """The git root, unless it holds all of home, as with dotfiles; otherwise the current folder."""
    root = next(
        (folder for folder in (machine.cwd, *machine.cwd.parents) if os.path.exists(folder / ".git")), None
    )
    return root if root and not machine.home.is_relative_to(root) else machine.cwd


def main_checkout(root: Path) -> Path:
    """The repository that a worktree belongs to, if that one points back at it. Otherwise `root` itself."""
    pointer = (text_of(root / ".git") or "").removeprefix("gitdir:").strip()
    git_dir = Path(os.path.normpath(root / pointer))
    if git_dir.parts[-3:-1] != (".git", "worktrees"):
        return root
    # A clone or an archive can hold any `.git` file, and must not borrow another folder's trust.
    back = (text_of(git_dir / "gitdir") or "").strip()
    points_back = "\0" not in back and os.path.realpath(git_dir / back) == os.path.realpath(root / ".git")
    return git_dir.parents[2] if points_back else root


def folders_up(machine: Machine) -> list[Path]:
    """From the current folder to the project's root."""
    root = project_root(machine)
    return [folder for folder in (machine.cwd, *machine.cwd.parents) if folder.is_relative_to(root)]


def is_trusted(machine: Machine, state: Mapping[str, Any]) -> bool:
    """A repository has its own trust, and a worktree its main checkout's. Elsewhere it passes down."""
    projects, root = state.get("projects"), project_root(machine)
    if machine.trusts_project or not isinstance(projects, dict):
        return machine.trusts_project
    in_git = os.path.exists(root / ".git")
    folders = [*folders_up(machine), main_checkout(root)] if in_git else [root, *root.parents]
    entries = (projects.get(spell(folder)) for folder in folders for spell in (str, Path.as_posix))
    return any(isinstance(entry, dict) and entry.get("hasTrustDialogAccepted") is True for entry in entries)


def local_settings_root(machine: Machine) -> Path:
    """The folder whose `.claude/settings.local.json` counts most. Worktrees share the main checkout's."""
    root = project_root(machine)
    if machine.platform == "windows" or (hasattr(os, "geteuid") and root.stat().st_uid != os.geteuid()):
        return machine.cwd
    return main_checkout(root)
