"""Finds the runs of `claude -p` in a job's log, among whatever else the job printed."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, TextIO

from msgspec import ValidationError, convert

from advisor_setup.claude.transcripts.events import Event, is_event
from advisor_setup.claude.transcripts.logged_replies import LoggedReplies
from advisor_setup.claude.transcripts.runs import Run
from advisor_setup.errors import Error, Problem

MAX_LOG_BYTES = 200_000_000
MAX_EVENT_LENGTH = 20_000_000
"""Of one line or one indented object, which has to be held in memory several times over."""

_HEAD_BYTES = 100_000
_CHUNK_BYTES = 1 << 20
# Events name their session in this way, and the lines of a transcript as `sessionId`.
_SESSION_KEY = '"session_id"'
_TRANSCRIPT_KEY = re.compile(rb'"(?:parentUuid|sessionId)"')
_START_OF_JSON = re.compile(r'\[?\{ ?"')
# Text that has one of these keys and is not JSON was an event that we needed.
_NEEDED = re.compile(r'"(?:modelUsage|advisor_tool_result)"')
_DECODER = json.JSONDecoder()


class _TooLong(Exception):
    """A line or an indented object is longer than `MAX_EVENT_LENGTH`."""


class Log:
    """What one log holds, in stream-json or JSON."""

    def __init__(self) -> None:
        self.runs: list[Run] = []
        """In the order in which they started."""
        self.replies: defaultdict[str, LoggedReplies] = defaultdict(LoggedReplies)
        """By session."""
        self.damaged = 0
        """How many events that we needed could not be read."""
        self.quoted = 0
        """How many lines of a transcript the job printed. They may be from any session, and prove nothing."""
        self._unfinished: dict[str, Run] = {}
        self._seen: set[str] = set()

    def take(self, text: str) -> None:
        """Takes one line, or one indented object. Anything that is not an event is passed over."""
        if _is_from_a_transcript(text):
            self.quoted += 1
            return
        if _SESSION_KEY not in text and not _NEEDED.search(text):
            return
        readable = False
        for value in _json_values(text):
            if is_event(value):
                self._add(_event(value))
            readable = True
        if not readable and _NEEDED.search(text):
            self.damaged += 1

    def _add(self, event: Event) -> None:
        # A job may print a run twice: as it happens, and again from a file.
        if event.uuid in self._seen:
            return
        if event.uuid:
            self._seen.add(event.uuid)
        self.replies[event.session_id].take(event)
        if event.type not in ("assistant", "result") and event.subtype != "init":
            return
        run = self._unfinished.get(event.session_id)
        if run is None:
            run = self._unfinished[event.session_id] = Run(event.session_id)
            self.runs.append(run)
        run.take(event)
        if event.type == "result":
            del self._unfinished[event.session_id]


def read_log(path: Path, name: str) -> Log | None:
    """None if the file is no log, and may be a transcript. Raises Problem for a log that is too large.

    `name` is what the user called the file.
    """
    log = Log()
    with open(path, "rb") as file:
        head = file.read(_HEAD_BYTES)
        is_too_large = file.seek(0, io.SEEK_END) > MAX_LOG_BYTES
        like_a_transcript = _starts_like_a_transcript(head)
        if like_a_transcript and (is_too_large or not _may_hold_an_event(file)):
            return None
        if is_too_large:
            raise too_large(name)
        file.seek(0)
        # PowerShell 5 redirects output as UTF-16.
        with io.TextIOWrapper(file, json.detect_encoding(head), "replace") as text_file:
            try:
                for text in _with_objects_joined(_lines(text_file, skips_long_ones=like_a_transcript)):
                    log.take(text)
            except (_TooLong, MemoryError):  # JSON with many small values takes far more than its length.
                raise Problem(Error.LINE_TOO_LONG, name=name, megabytes=MAX_EVENT_LENGTH // 10**6) from None
    only_quotes = log.quoted and not like_a_transcript
    return log if log.runs or only_quotes else None


def too_large(name: str) -> Problem:
    return Problem(Error.FILE_TOO_LARGE, path=name, megabytes=MAX_LOG_BYTES // 10**6)


def _starts_like_a_transcript(head: bytes) -> bool:
    """Whether most of its first lines are records. A damaged transcript may have others among them."""
    lines = [line.strip() for line in head.splitlines() if line.strip()]
    records = [line for line in lines if line.startswith(b"{") or line.endswith(b"}")]
    return 2 * len(records) > len(lines) and any(map(_TRANSCRIPT_KEY.search, records))


def _may_hold_an_event(file: BinaryIO) -> bool:
    """A quick search, which spares most transcripts a reading as a log."""
    key = _SESSION_KEY.encode()
    file.seek(0)
    end_of_last = b""
    while chunk := file.read(_CHUNK_BYTES):
        if key in end_of_last + chunk:
            return True
        end_of_last = chunk[-len(key) :]
    return False


def _is_from_a_transcript(text: str) -> bool:
    start = text.find("{")
    return start >= 0 and text.startswith('"parentUuid"', start + 1)


def _lines(file: TextIO, *, skips_long_ones: bool) -> Iterator[str]:
    while line := file.readline(MAX_EVENT_LENGTH + 1):
        if len(line) <= MAX_EVENT_LENGTH:
            yield line
        elif not skips_long_ones:
            raise _TooLong
        else:
            while line and not line.endswith("\n"):
                line = file.readline(_CHUNK_BYTES)


def _with_objects_joined(lines: Iterable[str]) -> Iterator[str]:
    """The same lines, except that an indented JSON object comes as one text.

    The column of its opening brace is the margin. What is left of it, such as a timestamp, is dropped.
    """
    opened = io.StringIO()
    margin = 0
    for line in lines:
        if opened.tell():
            first = line[margin : margin + 1]
            if first in (" ", "\t"):
                opened.write(line[margin:].strip())
                if opened.tell() > MAX_EVENT_LENGTH:
                    raise _TooLong
                continue
            # Without its closing brace, the first one was the job's own, or the object was cut short.
            is_closed = first == "}"
            yield opened.getvalue() + ("}" if is_closed else "")
            opened = io.StringIO()
            if is_closed:
                continue
        if line.endswith("{\n") and _SESSION_KEY not in line:
            opened.write("{")
            margin = len(line) - len("{\n")
        else:
            yield line
    yield opened.getvalue()


def _json_values(text: str) -> Iterator[object]:
    """The objects in a text, after any prefix. It stops at the first that is not JSON."""
    position = 0
    while start := _START_OF_JSON.search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            return
        yield from value if isinstance(value, list) else [value]


def _event(value: object) -> Event:
    try:
        return convert(value, Event)
    except ValidationError:
        raise Problem(Error.ODD_LOG) from None
