"""One session with its subagents, read as evidence. Reading it again takes only what is new."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from advisor_setup.claude.transcripts.calls import ADVISOR, Calls
from advisor_setup.claude.transcripts.locate import files_under, subagent_folder
from advisor_setup.claude.transcripts.reader import Reader
from advisor_setup.claude.transcripts.records import LOCAL_MODEL, READ_TYPES, ContentBlock, Record
from advisor_setup.knowledge.catalog import load_catalog
from advisor_setup.rules.usage.outcomes import refusal_in
from advisor_setup.rules.usage.verdict import Event, Evidence

# What a session can hold before its first reply. Without a reply, any other line may be one in a new format.
_PREAMBLE = READ_TYPES - {"assistant"} | {
    "api-request-blob",
    "api-request-route",
    "atis-latch",
    "file-history-snapshot",
    "last-prompt",
    "mode",
    "permission-mode",
    "queue-operation",
    "summary",
    "system",
    "user",
}
_TURN_GOES_ON = (None, "tool_use")
_LATEST_SUBAGENTS = 3


class Session:
    def __init__(self, path: Path, tail_bytes: int | None = None) -> None:
        """With `tail_bytes`, only the end of the main transcript and its latest subagents are read."""
        self.path = path
        self._main = Reader(path, tail_bytes=tail_bytes)
        self._files = {path: (self._main, Calls())}
        self._tail_bytes = tail_bytes
        self._unlisted: list[str] = []
        self._events: list[Event] = []
        self._shapes: dict[str | None, bool] = {}
        self._types: set[str] = set()

    @property
    def id(self) -> str:
        return self.path.stem

    @property
    def skipped(self) -> Counter[str]:
        return sum(
            (reader.skipped for reader, _ in self._files.values()), Counter(unreadable=len(self._unlisted))
        )

    def read(self) -> bool:
        """Whether anything was new."""
        self._unlisted.clear()
        subagents = sorted(files_under(subagent_folder(self.path), self._unlisted), reverse=True)
        for file in subagents[: _LATEST_SUBAGENTS if self._tail_bytes else None]:
            if (path := Path(file.path)) not in self._files:
                self._files[path] = (
                    Reader(path, usage_only=True, tail_bytes=self._tail_bytes),
                    Calls(subagent=True),
                )
        grew = False
        for reader, calls in self._files.values():
            for record in reader:
                grew = True
                if record.type == "assistant":
                    calls.take(record)
                if reader is self._main:
                    self._types.add(record.type)
                    self._events += self._events_of(record)
        return grew

    def evidence(self) -> Evidence:
        files = self._files.values()
        found = {call.id: call for _, calls in files for call in calls.consultations(load_catalog())}
        replied = any(event.kind in ("reply", "failure") for event in self._events)
        foreign = not self._types <= _PREAMBLE or bool(self.skipped["damaged"] or self.skipped["oversized"])
        doubtful = (
            any(reader.doubtful or calls.doubtful for reader, calls in files)
            or bool(self.skipped["unreadable"])
            or (not replied and (foreign or (bool(self.skipped) and not self._types)))
        )
        return Evidence(sorted(found.values(), key=lambda call: call.time), self._events, doubtful)

    def _events_of(self, record: Record) -> Iterator[Event]:
        time, message, attachment = record.time, record.message, record.attachment
        blocks = message.blocks if message else []
        match record.type:
            case "attachment" if attachment and attachment.type == "advisor_tool":
                if attachment.available:
                    yield Event(time, "offered", attachment.model or "")
                else:
                    # Only the user's own choice names the model that it takes away.
                    yield Event(time, "turned-off" if attachment.model else "withdrawn")
            case "api-request-shape" if record.shape:
                kinds = (tool.type or "" for tool in record.shape.tools or ())
                self._shapes[record.shape_hash] = any(kind.startswith(f"{ADVISOR}_") for kind in kinds)
            case "api-request" if record.shape_hash in self._shapes:
                who = f"{record.query_source} {record.params and record.params.model}"
                yield Event(time, "request" if self._shapes[record.shape_hash] else "bare-request", who)
            case "assistant" if record.is_api_error_message:
                yield Event(time, "failure", "", record.api_error_status, refusal_in(_text(blocks)))
            case "assistant" if message and message.model != LOCAL_MODEL:
                yield Event(time, "reply")
                if any(block.type == "tool_use" and block.name == ADVISOR for block in blocks):
                    yield Event(time, "client-tool")
                if message.stop_reason not in _TURN_GOES_ON:
                    yield Event(time, "turn-end")
            case "user" if _text(blocks).startswith("[Request interrupted by user"):
                yield Event(time, "turn-end")


def _text(blocks: list[ContentBlock]) -> str:
    return "".join(block.text or "" for block in blocks)
