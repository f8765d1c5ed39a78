"""Turns a file into records, in bounded memory, however damaged the file is and while it grows."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

from msgspec import DecodeError, ValidationError

from advisor_setup.claude.transcripts.records import Record, decode, decode_leniently

# Far above any reply. Longer lines are pasted files and images.
MAX_LINE_BYTES = 8_000_000

_BUFFER_BYTES = 1 << 18
_REJECTED = (DecodeError, ValueError, RecursionError)
_ADVISOR_BLOCK = re.compile(rb'"(?:advisor_tool_result|advisor_message|server_tool_use)"')
# How the client starts the lines that hold no usage, which are most of a history's bytes.
# This is a shortcut only: a line laid out any other way is decoded.
_WITHOUT_USAGE = re.compile(
    rb'\{"(?:type":"api-request|parentUuid":[^,{]*+,"isSidechain":\w++,(?:"\w++Id":"[^"]*+",)*+'
    rb'"(?:type":"user"|message":\{"role":"user"|attachment":))'
)


class Reader:
    """Each pass over it yields the records that were written since the last."""

    def __init__(self, path: Path, usage_only: bool = False, tail_bytes: int | None = None) -> None:
        self.path = path
        self.skipped: Counter[str] = Counter()
        """`damaged`, `oversized` and `unfinished` lines, and `unreadable` files."""
        self.doubtful = False
        """Something that was skipped may have been a consultation."""
        self._usage_only = usage_only
        self._tail_bytes = tail_bytes
        self._offset = 0

    def __iter__(self) -> Iterator[Record]:
        del self.skipped["unfinished"], self.skipped["unreadable"]
        try:
            with open(self.path, "rb", _BUFFER_BYTES) as file:
                self._seek(file)
                yield from self._records(file)
        except OSError:
            self.skipped["unreadable"] = 1

    def _seek(self, file: BinaryIO) -> None:
        size = file.seek(0, 2)
        if self._offset > size:
            self._offset = 0
        if not self._offset and self._tail_bytes and size > self._tail_bytes:
            file.seek(size - self._tail_bytes - 1)
            _finish_line(file)
        else:
            file.seek(self._offset)

    def _records(self, file: BinaryIO) -> Iterator[Record]:
        irrelevant = _WITHOUT_USAGE.match if self._usage_only else None
        unfinished = 0
        for line in iter(partial(file.readline, MAX_LINE_BYTES), b""):
            whole = line[-1] == 10
            if whole and irrelevant and irrelevant(line):
                continue
            if not whole and len(line) == MAX_LINE_BYTES:
                self._skip("oversized", line)
                _finish_line(file)
                continue
            try:
                yield decode(line)
            except _REJECTED:
                try:
                    yield decode_leniently(line)
                except ValidationError:
                    self._skip("damaged", line)
                    self.doubtful |= b'"assistant"' in line
                except _REJECTED:
                    if not whole:
                        # The client may be writing it: the next pass starts here.
                        self.skipped["unfinished"], unfinished = 1, len(line)
                        break
                    if line.strip():
                        self._skip("damaged", line)
        self._offset = file.tell() - unfinished

    def _skip(self, reason: str, line: bytes) -> None:
        self.skipped[reason] += 1
        self.doubtful |= bool(_ADVISOR_BLOCK.search(line))


def _finish_line(file: BinaryIO) -> None:
    while (part := file.readline(_BUFFER_BYTES)) and not part.endswith(b"\n"):
        pass
