"""Our own cache: offsets, counts and prices, never text. It may be deleted or unwritable at any time."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from advisor_setup import __version__
from advisor_setup.claude.machine import Machine

_Value = TypeVar("_Value")
_KEPT_SECONDS = 30 * 86400


def folder(machine: Machine) -> Path:
    # Not platformdirs, whose import would be a sixth of a status line's time.
    variable, usual = {
        "windows": ("LOCALAPPDATA", "AppData/Local"),
        "macos": ("XDG_CACHE_HOME", "Library/Caches"),
    }.get(machine.platform, ("XDG_CACHE_HOME", ".cache"))
    chosen = Path(machine.env.get(variable, ""))
    return (chosen if chosen.is_absolute() else machine.home / usual) / "advisor-setup" / "cache"


def load(machine: Machine, name: str, kind: type[_Value]) -> _Value | None:
    try:
        return msgspec.json.decode(_path(machine, name).read_bytes(), type=kind)
    except (OSError, ValueError, RecursionError):
        return None


def store(machine: Machine, name: str, value: object) -> None:
    """Whole or not at all, since the client kills a status line that is still running."""
    path = _path(machine, name)
    staged = path.with_suffix(f".{os.getpid()}")
    with suppress(OSError, ValueError):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        staged.write_bytes(msgspec.json.encode(value))
        os.replace(staged, path)


def sweep(machine: Machine) -> None:
    """Removes what has not been written for a while."""
    with suppress(OSError), os.scandir(folder(machine)) as entries:
        for entry in entries:
            if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                os.unlink(entry)


def _path(machine: Machine, name: str) -> Path:
    return folder(machine) / f"{name}-v{__version__}.json"
