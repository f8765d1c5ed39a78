"""Replaces files so that each is always wholly old or wholly new, whenever the process dies."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

_STAGED = ".advisor-setup-{}.tmp"


def resolve(path: Path) -> Path:
    """Where a path leads, though it may not exist yet. Raises OSError if a link dangles or loops."""
    existing = next(part for part in (path, *path.parents) if os.path.lexists(part))
    if not os.path.isdir(os.path.realpath(existing, strict=True)) and existing != path:
        raise OSError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), str(existing))
    return Path(os.path.realpath(path))


def missing_folders(target: Path) -> tuple[Path, ...]:
    return tuple(folder for folder in target.parents if not folder.exists())


def read_only_part(target: Path) -> Path | None:
    """The file or folder that forbids a write. The mode counts even for root, who could ignore it."""
    folder = next(folder for folder in target.parents if folder.exists())
    for part in [target, folder] if target.exists() else [folder]:
        # On Windows, a folder's read-only mark only says that Explorer customised it.
        marked = not part.stat().st_mode & 0o222 and (part == target or sys.platform != "win32")
        if marked or not os.access(part, os.W_OK):
            return part
    return None


@contextmanager
def staged(target: Path, data: bytes, mode: int = 0o666) -> Iterator[Path]:
    """A file beside `target` that holds `data` on disk, ready to take its place.

    It has the target's owner, mode and attributes. `mode`, less the umask, is for a new target.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    path = target.with_name(_STAGED.format(os.urandom(6).hex()))
    exists = target.exists()
    try:
        with open(
            path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if exists else mode)
        ) as file:
            if exists:
                _copy_owner(target, path)
                shutil.copystat(target, path)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield path
    finally:
        path.unlink(missing_ok=True)


def commit(replacement: Path | None, target: Path) -> None:
    """Put a staged file in place, or with None remove the target."""
    if replacement:
        os.replace(replacement, target)
    else:
        target.unlink()
    # Windows and some network file systems cannot sync a folder.
    with suppress(OSError):
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def sweep(folder: Path) -> None:
    """Remove what a killed process had staged: it may hold a copy of a secret."""
    for path in folder.glob(_STAGED.format("*")):
        with suppress(OSError):
            path.unlink()


def remove_if_empty(folders: Sequence[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()


def _copy_owner(source: Path, path: Path) -> None:
    if sys.platform != "win32":
        status = source.stat()
        # Only root may give a file away, but any member of the group may keep that.
        for owner in (-1, status.st_gid), (status.st_uid, -1):
            with suppress(OSError):
                os.chown(path, *owner)
