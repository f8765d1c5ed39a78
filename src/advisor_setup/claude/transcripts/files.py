"""Lists transcript files: `<session>.jsonl`, with subagents below `<session>/`."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

SUFFIX = ".jsonl"


class File(NamedTuple):
    modified: float
    path: str
    size: int


def entries(folder: Path | str) -> Iterator[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as found:
        yield from found


def files_among(found: Iterable[os.DirEntry[str]]) -> Iterator[File]:
    for entry in found:
        with suppress(OSError):
            if entry.name.endswith(SUFFIX) and entry.is_file():
                status = entry.stat()
                yield File(status.st_mtime, entry.path, status.st_size)


def sessions_in(folders: Iterable[Path]) -> list[File]:
    """Main transcripts, latest first. Old clients kept subagents' files beside them."""
    found = {entry.name: entry for folder in folders for entry in entries(folder)}
    mains = (entry for name, entry in found.items() if not name.startswith("agent-"))
    return sorted(files_among(mains), reverse=True)


def files_under(folder: Path | str, unreadable: list[str]) -> Iterator[File]:
    """Every transcript at any depth. Folders that cannot be listed are added to `unreadable`."""
    try:
        with os.scandir(folder) as listing:
            found = list(listing)
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError:
        unreadable.append(str(folder))
        return
    yield from files_among(found)
    for entry in found:
        if entry.is_dir(follow_symlinks=False):
            yield from files_under(entry.path, unreadable)


def subagent_folder(session: Path) -> Path:
    return session.with_suffix("") / "subagents"
