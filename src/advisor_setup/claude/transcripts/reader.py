"""Turns a file into records, in bounded memory, however damaged the file is and while it grows."""

import os
import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import BinaryIO
from zlib import crc32

from msgspec import DecodeError, Struct, ValidationError

from advisor_setup.claude.transcripts.records import (
    READ_TYPES,
    Record,
    decode,
    decode_leniently,
    looks_like_a_reply,
)

# Far above any reply. Longer lines are pasted files and images.
MAX_LINE_BYTES = 8_000_000

_CHUNK_BYTES = 1 << 17
# Sifting several chunks and then decoding them is faster than taking turns at every chunk.
_CHUNKS_IN_A_BATCH = 8
_MARK_BYTES = 256
_TOO_SHORT = -1
_REJECTED = (DecodeError, ValueError, RecursionError)
_ADVISOR_BLOCK = rb'"(?:advisor_tool_result|advisor_message|server_tool_use)"'
# The kinds of line that we read, and those that may quote a reply without being one.
_KNOWN_TYPES = READ_TYPES | {"user", "api-request-blob", "system", "progress", "queue-operation"}
# How the client starts the lines that make up most of a history, and how a whole line ends.
# A line that is laid out in any other way is decoded.
_FAMILIAR_START = re.compile(
    rb"""\{" (?:
        parent [^{]*+ (?:                                       # on to the line's first inner object
            (?<="message":) \{" (?:
                model [^,]*+ ,"id":"(?P<reply>[^"]++)           # a reply, whose block is plain
                [^{]*+ (?<="content":\[) \{"type":"
                (?: text" | thinking" | tool_use" (?!,"id":"[^"]*+","name":"advisor") )
              | role":"user" [^{]*+ (?<=\[) \{"                 # a tool's result
                (?: tool_use_id | type":"tool_result )
            )
          | (?<="attachment":) \{"type":"                       # an attachment about something else
                (?!advisor_tool" | plan_mode)
        )
      | type":"api-request (?: -blob" | (?P<request>) )         # the record of a request
    ) (?s:.*+) (?<=\}\n)""",
    re.VERBOSE,
)
_REPLY_ID = _FAMILIAR_START.groupindex["reply"]


class Cursor(Struct):
    """How far a file has been read."""

    offset: int = 0
    mark: int = 0
    """A checksum of the bytes before the offset."""
    skipped: dict[str, int] = {}
    """`damaged`, `oversized` and `unfinished` lines, and `unreadable` files."""
    doubtful: bool = False
    """Something that was skipped may have been a consultation."""
    foreign: bool = False
    """A kind of line that we do not know looks like a reply."""


class Replaced(Exception):
    """The file no longer starts with what was read of it."""


class Reader:
    """Each pass over it yields the records that were written since the last."""

    def __init__(
        self,
        path: Path,
        cursor: Cursor | None = None,
        *,
        requests: bool = False,
        tail_bytes: int | None = None,
    ) -> None:
        """`requests` keeps the `api-request` lines. With `tail_bytes`, only the end of a file is read.

        Tool results, and a reply's plain lines except the last, may be left out.
        """
        self.path = path
        self.cursor = cursor or Cursor()
        self._requests = requests
        self._tail_bytes = tail_bytes

    def __iter__(self) -> Iterator[Record]:
        cursor = self.cursor
        # These two may have mended since the last pass.
        cursor.skipped.pop("unfinished", None)
        cursor.skipped.pop("unreadable", None)
        try:
            # Not mmap: it kills the process when a file shrinks under it.
            with open(self.path, "rb") as file:
                if cursor.offset and (cursor.mark == _TOO_SHORT or self._mark(file) != cursor.mark):
                    raise Replaced
                yield from self._records(file)
                cursor.mark = self._mark(file)
        except OSError:
            cursor.skipped["unreadable"] = 1

    def _mark(self, file: BinaryIO) -> int:
        start = file.seek(max(0, self.cursor.offset - _MARK_BYTES))
        data = file.read(self.cursor.offset - start)
        return crc32(data) if len(data) == self.cursor.offset - start else _TOO_SHORT

    def _records(self, file: BinaryIO) -> Iterator[Record]:
        size = file.seek(0, os.SEEK_END)
        if not self.cursor.offset and self._tail_bytes and size > self._tail_bytes:
            file.seek(size - self._tail_bytes - 1)
            self._pass_line(file)
        lines: list[bytes] = []
        chunks = 0
        # Reading the start of a line twice costs less than joining chunks.
        while b"\n" in (chunk := self._next_chunk(file)):
            lines += _lines_to_decode(chunk, self._requests)
            self.cursor.offset += chunk.rfind(b"\n") + 1
            chunks += 1
            if chunks % _CHUNKS_IN_A_BATCH == 0:
                yield from self._decoded(lines)
                lines = []
        yield from self._decoded(lines)
        if chunk:
            yield from self._unterminated(chunk)

    def _decoded(self, lines: list[bytes]) -> Iterator[Record]:
        for line in lines:
            try:
                record = decode(line)
            except _REJECTED:
                yield from self._salvage(line)
            else:
                yield record if record.type in _KNOWN_TYPES else self._checked(record, line)

    def _checked(self, record: Record, line: bytes) -> Record:
        """The same record. If it is of an unknown kind and looks like a reply, the cursor notes that."""
        self.cursor.foreign |= record.type not in _KNOWN_TYPES and looks_like_a_reply(line)
        return record

    def _next_chunk(self, file: BinaryIO) -> bytes:
        """The bytes at the offset. They hold a line end, unless the file stops first."""
        while True:
            for size in _CHUNK_BYTES, 8 * _CHUNK_BYTES, MAX_LINE_BYTES:
                file.seek(self.cursor.offset)
                chunk = file.read(size)
                if len(chunk) < size or b"\n" in chunk:
                    return chunk
            self._skip("oversized", chunk)
            self._pass_line(file)

    def _pass_line(self, file: BinaryIO) -> None:
        while (part := file.readline(_CHUNK_BYTES)) and not part.endswith(b"\n"):
            pass
        self.cursor.offset = file.tell()

    def _salvage(self, line: bytes) -> Iterator[Record]:
        """A second try at a line that the fast decoder rejected."""
        try:
            yield self._checked(decode_leniently(line), line)
        except _REJECTED as error:
            if line.strip():
                self._skip("damaged", line)
            self.cursor.doubtful |= isinstance(error, ValidationError) and b'"assistant"' in line

    def _unterminated(self, line: bytes) -> Iterator[Record]:
        """The client may still be writing it. If so, the next pass starts with it again."""
        try:
            yield self._checked(decode_leniently(line), line)
            self.cursor.offset += len(line)
        except _REJECTED:
            self.cursor.skipped["unfinished"] = 1

    def _skip(self, reason: str, line: bytes) -> None:
        self.cursor.skipped[reason] = self.cursor.skipped.get(reason, 0) + 1
        self.cursor.doubtful |= bool(re.search(_ADVISOR_BLOCK, line))


def _lines_to_decode(chunk: bytes, requests: bool) -> list[bytes]:
    """The fast path: of a chunk's whole lines, it leaves out those whose start shows that we need nothing.

    Of the plain lines of one reply, only the last is kept, since it repeats all that the others say.
    """
    kept: list[bytes] = []
    previous_reply = None
    lines = BytesIO(chunk).readlines()
    if not chunk.endswith(b"\n"):
        lines.pop()
    for line, familiar in zip(lines, map(_FAMILIAR_START.match, lines), strict=True):
        reply = familiar and familiar[_REPLY_ID]
        if familiar is None:
            kept.append(line)
        elif reply is None:
            is_wanted_request = requests and familiar["request"] is not None
            if is_wanted_request:
                kept.append(line)
        elif reply == previous_reply:
            kept[-1] = line
        else:
            kept.append(line)
        previous_reply = reply
    return kept
