"""Finds the transcripts of a project, in `projects/<project>/`."""

import os
import re
import string
import struct
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from advisor_setup.claude.config.project import folders_up
from advisor_setup.claude.machine import Machine
from advisor_setup.claude.transcripts.files import SUFFIX, File, entries, files_among, sessions_in
from advisor_setup.claude.transcripts.reader import Reader
from advisor_setup.errors import Error, Problem
from advisor_setup.rules.config import variables as var

FOLDER_VARIABLE = "CLAUDE_CODE_PROJECT_DIR_NAME"

_MAX_NAME = 200
_BASE_36 = string.digits + string.ascii_lowercase


def folder_name(path: str) -> str:
    """The client's name for a working folder. It counts in UTF-16 units, so an emoji makes two dashes."""
    units = [unit for (unit,) in struct.iter_unpack("<H", path.encode("utf-16-le", "surrogatepass"))]
    name = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _MAX_NAME:
        return name
    return f"{name[:_MAX_NAME]}-{_short_hash(units)}"


def _short_hash(units: Iterable[int]) -> str:
    """The size of the usual signed 32-bit string hash, in base 36."""
    digest = 0
    for unit in units:
        digest = (digest * 31 + unit) % 2**32
    size = min(digest, 2**32 - digest)
    digits = ""
    while size:
        size, digit = divmod(size, 36)
        digits = _BASE_36[digit] + digits
    return digits or "0"


def folder_names(path: str, platform: str) -> list[str]:
    """A name for each way in which that platform may spell the folder to the client."""
    spellings = [path]
    if platform == "windows":
        spellings += [path[:1].upper() + path[1:], path[:1].lower() + path[1:]]
    if platform == "macos":
        spellings += [unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path)]
    return list(dict.fromkeys(map(folder_name, spellings)))


class Locator:
    def __init__(self, machine: Machine, *config_dirs: Path) -> None:
        self._machine = machine
        self._roots = [folder / "projects" for folder in config_dirs]
        self.projects = self._roots[0]

    def project_folders(self) -> list[Path]:
        """For sessions started anywhere in this project. Those up to its root need not exist yet."""
        machine = self._machine
        starts = folders_up(machine)
        names = [name for folder in starts for name in folder_names(str(folder), machine.platform)]
        chosen = machine.env.get(FOLDER_VARIABLE, "")
        # The client takes only a plain name, and only together with a config folder.
        if machine.env.get(var.CONFIG_DIR) and re.fullmatch(r"[A-Za-z0-9_-]{1,64}", chosen):
            names.insert(0, chosen)
        exact = [root / name for root in self._roots for name in names]
        return list(dict.fromkeys([*exact, *self._below(starts[-1])]))

    def sessions(self) -> list[File]:
        """This project's, latest first."""
        return sessions_in(self.project_folders())

    def every_root(self) -> list[Path]:
        """Ours, and the one that Claude Desktop keeps for each of its agent sessions."""
        machine = self._machine
        local = Path(machine.env.get("LOCALAPPDATA") or machine.home / "AppData/Local")
        apps = [machine.apps, *local.glob("Packages/Claude_*/LocalCache/Roaming")]
        patterns = [
            f"Claude/local-agent-mode-sessions/*/*/{below}local_*/.claude/projects"
            for below in ("", "agent/")
        ]
        return [*self._roots, *(root for app in apps for pattern in patterns for root in app.glob(pattern))]

    def find(self, name: str) -> Path | None:
        """A transcript by its path, its id or the start of its id."""
        path = self.by_path(name)
        return path if path and os.path.isfile(path) else self.by_id(name)

    def by_path(self, name: str) -> Path | None:
        """A file or a named pipe, if there is one."""
        path = self._machine.cwd / self._machine.expanded(name)
        return path if os.path.exists(path) and not os.path.isdir(path) else None

    def by_id(self, name: str) -> Path | None:
        """The start of an id is enough. This project is searched first."""
        if not re.fullmatch(r"[\w-]+", name):
            return None
        for folders in self.project_folders(), self._every_project():
            matches = _transcripts_in(folders, lambda file_name: file_name.startswith(name))
            if name in matches:
                return matches[name]
            if len(matches) > 1:
                raise Problem(Error.AMBIGUOUS_SESSION, name=name, count=len(matches))
            if matches:
                return next(iter(matches.values()))
        return None

    def by_ids(self, ids: Iterable[str]) -> dict[str, Path]:
        """The transcripts that exist for these whole ids, found in one pass over every project."""
        wanted = {f"{session}{SUFFIX}" for session in ids}
        return _transcripts_in(self._every_project(), lambda file_name: file_name in wanted)

    def _every_project(self) -> Iterator[Path]:
        for root in self.every_root():
            for entry in entries(root):
                yield Path(entry.path)

    def _below(self, root: Path) -> Iterator[Path]:
        """The folders of sessions started below the root.

        `shop-api` and `shop/api` get the same name, so the folder that a session records decides.
        """
        if self._machine.home.is_relative_to(root):
            return
        prefixes = tuple(f"{name}-" for name in folder_names(str(root), self._machine.platform))
        for entry in chain.from_iterable(map(entries, self._roots)):
            if entry.name.startswith(prefixes) and (cwd := _started_in(Path(entry.path))):
                between = [folder for folder in (cwd, *cwd.parents) if root in folder.parents]
                if between and not any(os.path.isdir(folder / ".git") for folder in between):
                    yield Path(entry.path)


def _transcripts_in(folders: Iterable[Path], is_wanted: Callable[[str], bool]) -> dict[str, Path]:
    """By session id. Of two with the same id, the later one."""
    found = (entry for folder in folders for entry in entries(folder) if is_wanted(entry.name))
    paths = (Path(file.path) for file in sorted(files_among(found)))
    return {path.stem: path for path in paths}


def _started_in(folder: Path) -> Path | None:
    """The working folder that the first lines of its latest sessions record."""
    for file in sessions_in([folder])[:3]:
        for record in islice(Reader(Path(file.path)), 50):
            if record.cwd and "\0" not in record.cwd:
                return Path(record.cwd)
    return None
