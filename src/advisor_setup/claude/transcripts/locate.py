"""Finds transcripts: `projects/<project>/<session>.jsonl`, with subagents below `<session>/`."""

import os
import re
import string
import struct
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from advisor_setup.claude.config.project import project_root
from advisor_setup.claude.config.settings import config_dir
from advisor_setup.claude.machine import Machine
from advisor_setup.errors import Error, Problem
from advisor_setup.rules.config import variables as var

SUFFIX = ".jsonl"
FOLDER_VARIABLE = "CLAUDE_CODE_PROJECT_DIR_NAME"

_MAX_NAME = 200
_BASE_36 = string.digits + string.ascii_lowercase


class File(NamedTuple):
    modified: float
    path: str
    size: int


def projects_folder(machine: Machine) -> Path:
    return config_dir(machine) / "projects"


def folder_name(path: str) -> str:
    """The client's name for a working folder. It counts in UTF-16 units, so an emoji makes two dashes."""
    units = [unit for (unit,) in struct.iter_unpack("<H", path.encode("utf-16-le", "surrogatepass"))]
    name = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _MAX_NAME:
        return name
    digest = 0
    for unit in units:
        digest = (digest * 31 + unit) % 2**32
    digest, suffix = min(digest, 2**32 - digest), ""
    while digest or not suffix:
        digest, digit = divmod(digest, 36)
        suffix = _BASE_36[digit] + suffix
    return f"{name[:_MAX_NAME]}-{suffix}"


def folder_names(path: str, platform: str) -> list[str]:
    """A name for each way in which that platform may spell the folder to the client."""
    spellings = [path]
    if platform == "windows":
        spellings += [path[:1].upper() + path[1:], path[:1].lower() + path[1:]]
    if platform == "macos":
        spellings += [unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path)]
    return list(dict.fromkeys(map(folder_name, spellings)))


def project_folders(machine: Machine) -> list[Path]:
    """For sessions started here, or above here in the same project. They need not exist yet."""
    root = project_root(machine)
    starts = [folder for folder in (machine.cwd, *machine.cwd.parents) if folder.is_relative_to(root)]
    names = [name for folder in starts for name in folder_names(str(folder), machine.platform)]
    chosen = machine.env.get(FOLDER_VARIABLE, "")
    # The client takes only a plain name, and only together with a config folder.
    if machine.env.get(var.CONFIG_DIR) and re.fullmatch(r"[A-Za-z0-9_-]{1,64}", chosen):
        names.insert(0, chosen)
    projects = projects_folder(machine)
    return [projects / name for name in names]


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


def find_session(machine: Machine, name: str) -> Path | None:
    """A session by its path, its id or the start of its id. This project is searched first."""
    path = machine.home / name[2:] if name.startswith(("~/", "~\\")) else machine.cwd / name
    if os.path.isfile(path):
        return path
    if not re.fullmatch(r"[\w-]+", name):
        return None
    everywhere = (Path(entry.path) for entry in entries(projects_folder(machine)))
    for folders in project_folders(machine), everywhere:
        found = (entry for folder in folders for entry in entries(folder) if entry.name.startswith(name))
        matches = {Path(file.path).stem: Path(file.path) for file in sorted(files_among(found))}
        if len(matches) > 1 and name not in matches:
            raise Problem(Error.AMBIGUOUS_SESSION, name=name, count=len(matches))
        if matches:
            return matches.get(name) or matches.popitem()[1]
    return None
