"""Turns a file into records, in bounded memory, however damaged the file is and while it grows."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from msgspec import DecodeError, ValidationError

from advisor_setup.claude.transcripts.records import Record, decode, decode_leniently

# Far above any reply. Longer lines are pasted files and images.
MAX_LINE_BYTES = 8_000_000

_CHUNK_BYTES = 1 << 18
_CLOSING_BRACE = ord("}")
_REJECTED = (DecodeError, ValueError, RecursionError)
_ADVISOR_BLOCK = re.compile(rb'"(?:advisor_tool_result|advisor_message|server_tool_use)"')
# How the client starts the lines that make up most of a history. A line laid out any other way is decoded.
_FAMILIAR_START = re.compile(
    rb"""\{"(?: type":"api-request
              | parentUuid":[^,]*+,"isSidechain":\w++,(?:"(?:agent|prompt)Id":"[^"]*+",)*+"
                (?: type":"user" | attachment": | message":\{"
                    (?: role":"user"
                      | model":"[^"]*+","id":"(?P<reply>[^"]++)","type":"message","role":"assistant",
                        "content":\[\{"type":"(?:text|thinking|tool_use)" )))""",
    re.VERBOSE,
)


class Reader:
    """Each pass over it yields the records that were written since the last."""

    def __init__(self, path: Path, usage_only: bool = False, tail_bytes: int | None = None) -> None:
        """With `usage_only`, lines that can hold no new usage or consultation may be left out."""
        self.path = path
        self.skipped: Counter[str] = Counter()
        """`damaged`, `oversized` and `unfinished` lines, and `unreadable` files."""
        self.doubtful = False
        """Something that was skipped may have been a consultation."""
        self._split = _usage_lines if usage_only else _all_lines
        self._tail_bytes = tail_bytes
        self._offset = 0

    def __iter__(self) -> Iterator[Record]:
        del self.skipped["unfinished"], self.skipped["unreadable"]
        try:
            # Not mmap: it kills the process when a file shrinks under it.
            with open(self.path, "rb") as file:
                yield from self._records(file)
        except OSError:
            self.skipped["unreadable"] = 1

    def _records(self, file: BinaryIO) -> Iterator[Record]:
        self._place(file)
        # Reading the start of a line twice costs less than joining chunks.
        while chunk := self._next_chunk(file):
            if not (end := chunk.rfind(b"\n") + 1):
                yield from self._unterminated(chunk)
                return
            for line in self._split(chunk):
                try:
                    yield decode(line)
                except _REJECTED:
                    yield from self._salvage(line)
            self._offset += end

    def _place(self, file: BinaryIO) -> None:
        size = file.seek(0, os.SEEK_END)
        if self._offset > size:
            self._offset = 0
        if not self._offset and self._tail_bytes and size > self._tail_bytes:
            file.seek(size - self._tail_bytes - 1)
            self._pass_line(file)

    def _next_chunk(self, file: BinaryIO) -> bytes:
        """The bytes at the offset. They hold a line end, unless the file stops first."""
        while True:
            for size in _CHUNK_BYTES, MAX_LINE_BYTES:
                file.seek(self._offset)
                chunk = file.read(size)
                if len(chunk) < size or b"\n" in chunk:
                    return chunk
            self._skip("oversized", chunk)
            self._pass_line(file)

    def _pass_line(self, file: BinaryIO) -> None:
        while (part := file.readline(_CHUNK_BYTES)) and not part.endswith(b"\n"):
            pass
        self._offset = file.tell()

    def _salvage(self, line: bytes) -> Iterator[Record]:
        try:
            yield decode_leniently(line)
        except _REJECTED as error:
            if line.strip():
                self._skip("damaged", line)
            self.doubtful |= isinstance(error, ValidationError) and b'"assistant"' in line

    def _unterminated(self, line: bytes) -> Iterator[Record]:
        """The client may still be writing it. If so, the next pass starts with it again."""
        try:
            yield decode_leniently(line)
            self._offset += len(line)
        except _REJECTED:
            self.skipped["unfinished"] = 1

    def _skip(self, reason: str, line: bytes) -> None:
        self.skipped[reason] += 1
        self.doubtful |= bool(_ADVISOR_BLOCK.search(line))


def _all_lines(chunk: bytes) -> list[bytes]:
    return chunk.split(b"\n")[:-1]


def _usage_lines(chunk: bytes) -> list[bytes]:
    """Leaves out prompts, tool results and requests, and a reply's plain lines but for the last."""
    lines: list[bytes] = []
    start, previous = 0, None
    find, match = chunk.find, _FAMILIAR_START.match
    while (end := find(b"\n", start)) >= 0:
        familiar = match(chunk, start, end) if chunk[end - 1] == _CLOSING_BRACE else None
        reply = familiar and familiar["reply"]
        if reply and reply == previous:
            lines[-1] = chunk[start:end]
        elif reply or not familiar:
            lines.append(chunk[start:end])
        start, previous = end + 1, reply
    return lines
