"""The undo records: one private file for each edit, numbered in order. docs/edits.md gives the format."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated

import msgspec

from advisor_setup.claude.config import jsontext
from advisor_setup.claude.edit import files
from advisor_setup.errors import Error, Problem
from advisor_setup.rules.config.sources import KeyPath

FORMAT = 1
MAX_RECORDS = 100
LOCK_SECONDS = 10


class FileEdit(msgspec.Struct, frozen=True):
    """One file's bytes before and after. None is no file. Records store these fields by name."""

    path: Path
    target: Path
    """`path` with its links resolved."""
    before: bytes | None
    after: bytes | None
    keys: tuple[Annotated[KeyPath, msgspec.Meta(min_length=1)], ...] = ()
    """The settings that change. Without any, the file is ours as a whole."""
    folders: tuple[Path, ...] = ()
    """The folders that are created to hold the file."""
    bundle: Path | None = None
    """The folder of ours that the file belongs to, if any: see `NewFile.bundle`."""

    @property
    def text_before(self) -> str:
        return jsontext.decode(self.before or b"")

    @property
    def text_after(self) -> str:
        return jsontext.decode(self.after or b"")


class UndoRecord(msgspec.Struct, frozen=True):
    format: int
    time: datetime
    files: tuple[FileEdit, ...]
    command: str | None = None
    """The command that made the edit. Records of version 0.2.0 do not name it."""


def folder() -> Path:
    from platformdirs import user_state_path

    return user_state_path("advisor-setup", appauthor=False) / "undo"


def records() -> list[Path]:
    """Oldest first."""
    with _saving():
        try:
            paths = list(folder().iterdir())
        except FileNotFoundError:
            paths = []
    numbered = (path for path in paths if path.suffix == ".json" and path.stem.isdecimal())
    return sorted(numbered, key=lambda path: int(path.stem))


def history() -> list[FileEdit]:
    """Every edit that has a record, newest first. What cannot be read is for `undo` to report."""
    edits: list[FileEdit] = []
    with suppress(Problem):
        for path in reversed(records()):
            with suppress(Problem):
                edits += read(path).files
    return edits


@contextmanager
def locked() -> Iterator[None]:
    """Keeps out any other edit or undo. The system releases the lock of a killed process."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder() / "lock", timeout=LOCK_SECONDS, mode=0o600)
    with _saving():
        folder().mkdir(0o700, parents=True, exist_ok=True)
        folder().chmod(0o700)
        try:
            lock.acquire()
        except Timeout:
            raise Problem(Error.BUSY, lock=lock.lock_file) from None
    try:
        files.sweep(folder())
        yield
    finally:
        lock.release()


def append(edits: Sequence[FileEdit], command: str | None) -> Path:
    now = datetime.now().astimezone().replace(microsecond=0)
    record = UndoRecord(FORMAT, now, tuple(edits), command)
    # msgspec's own encoder refuses a path that is not valid Unicode.
    data = json.dumps(msgspec.to_builtins(record, enc_hook=os.fspath), indent=2).encode()
    earlier = records()
    number = int(earlier[-1].stem) + 1 if earlier else 1
    path = folder() / f"{number:06}.json"
    with _saving(), files.staged(path, data, 0o600) as replacement:
        files.commit(replacement, path)
    return path


def read(path: Path) -> UndoRecord:
    try:
        fields = json.loads(path.read_bytes())
        if type(fields["format"]) is int and fields["format"] != FORMAT:
            raise Problem(Error.OTHER_FORMAT, record=path, format=fields["format"])
        record = msgspec.convert(fields, UndoRecord, dec_hook=lambda _, text: Path(text))
        if all(map(_is_sound, record.files)):
            return record
    except (ValueError, LookupError, TypeError, RecursionError, msgspec.ValidationError):
        pass
    raise Problem(Error.DAMAGED, record=path)


def forget(path: Path) -> None:
    files.commit(None, path)


def prune() -> None:
    """Records hold copies of settings, so old ones go. One that we cannot read is not ours to drop."""
    for path in records()[:-MAX_RECORDS]:
        with suppress(Problem, OSError):
            read(path)
            forget(path)


def _is_sound(edit: FileEdit) -> bool:
    """Whether a stored edit is one that we could have made. Raises ValueError for invalid JSON."""
    if not all(path.is_absolute() and "\0" not in str(path) for path in (edit.path, edit.target)):
        return False
    if not set(edit.folders) <= set(edit.target.parents):
        return False
    if edit.bundle and edit.bundle not in edit.path.parents:
        return False
    texts = [edit.text_before, edit.text_after] if edit.keys else []
    return all(isinstance(jsontext.parse(text), dict) for text in texts)


@contextmanager
def _saving() -> Iterator[None]:
    """Turns a failure to use the records' folder into a Problem."""
    try:
        yield
    except OSError as error:
        raise Problem(Error.NO_RECORD, folder=folder(), reason=error.strerror or error) from None
