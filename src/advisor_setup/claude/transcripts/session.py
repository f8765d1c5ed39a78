"""One session with its subagents, read as evidence. Reading it again takes only what is new."""

import re
from collections import Counter
from pathlib import Path

from msgspec import Struct, field

from advisor_setup.claude.transcripts.calls import ADVISOR, Calls
from advisor_setup.claude.transcripts.files import files_under, subagent_folder
from advisor_setup.claude.transcripts.reader import Cursor, Reader, Replaced
from advisor_setup.claude.transcripts.records import LOCAL_MODEL, Record
from advisor_setup.claude.transcripts.replies import Replies
from advisor_setup.claude.transcripts.subagents import model_in_call
from advisor_setup.rules.usage.answers import AGENT_TOOLS, Reply
from advisor_setup.rules.usage.outcomes import refusal_in
from advisor_setup.rules.usage.timeline import Failure, Timeline
from advisor_setup.rules.usage.tokens import ModelTotal
from advisor_setup.rules.usage.verdict import Consultation, SessionResult, judge

# The oldest client that was seen to record its offer of an advisor.
_RECORDS_OFFERS = (2, 1, 278)
_ASKS = r"(?i)(?<!not )(?<!n't )(?<!never )\b(consult\w*|ask|call|use) (the|your|le) (advisor|conseiller)\b"
_SELECTED_MODEL = r"issue with the selected model \(([^\s()]{1,200})\)"
_TURN_GOES_ON = (None, "tool_use")
_LATEST_SUBAGENTS = 3
_MAX_ERROR_LENGTH = 2000


class _Part(Struct):
    """One file: the main transcript, or a subagent's."""

    calls: Calls
    cursor: Cursor = field(default_factory=Cursor)


class ReadState(Struct):
    """All that has been read so far. Without `keeps_text`, it holds offsets, counts and names only."""

    parts: dict[str, _Part] = {}
    timeline: Timeline = field(default_factory=Timeline)
    shapes: dict[str, bool] = {}
    """For each shape of request, whether it declares the advisor."""
    totals: dict[str, ModelTotal] = {}
    version: str | None = None
    entrypoint: str | None = None
    provider: str | None = None
    main: str | None = None
    agent: str | None = None
    context: int = 0
    """The conversation's size in tokens. After a compaction it is 0, until the next reply shows it."""
    any_line: bool = False


class Session:
    def __init__(
        self,
        path: Path,
        progress: ReadState | None = None,
        *,
        keeps_text: bool = True,
        tail_bytes: int | None = None,
    ) -> None:
        """With `tail_bytes`, only the end of the main transcript and of its latest subagents is read.

        `progress` does not hold the replies, so a session that goes on from it does not say who answered.
        """
        self.path = path
        self.progress = progress or ReadState()
        self._keeps_text = keeps_text
        self._tail_bytes = tail_bytes
        self._cut = False
        """The start of the main transcript was not read."""
        self._unlisted: list[str] = []
        self._lists_replies = progress is None
        self._replies: dict[str, Replies] = {}
        """By the path of their file."""

    @property
    def id(self) -> str:
        return self.path.stem

    @property
    def skipped(self) -> Counter[str]:
        counts = Counter(unreadable=len(self._unlisted))
        for part in self.progress.parts.values():
            counts.update(part.cursor.skipped)
        return +counts  # Without the zeros.

    def read(self) -> bool:
        """Whether anything was new."""
        try:
            return self._read()
        except Replaced:
            self.progress = ReadState()
            self._replies.clear()
            self._read()
            return True

    def consultations(self) -> list[Consultation]:
        found = {
            call.id: call for part in self.progress.parts.values() for call in part.calls.consultations()
        }
        return sorted(found.values(), key=lambda call: call.time)

    def replies(self, since: float = 0) -> list[Reply]:
        """Oldest first."""
        found: dict[tuple[str, str], Reply] = {}
        for path, replies in self._replies.items():
            new = {key: reply for key, reply in replies.by_id.items() if reply.time >= since}
            if new and path != str(self.path) and (asked_for := model_in_call(Path(path))):
                new = {key: reply._replace(model_in_call=asked_for) for key, reply in new.items()}
            # The main conversation comes first. A subagent that forks it repeats its last reply.
            for key, reply in new.items():
                found.setdefault((key, reply.model), reply)
        return sorted(found.values(), key=lambda reply: reply.time)

    def judge(self, since: float = 0) -> SessionResult:
        progress = self.progress
        skipped = self.skipped
        result = judge(
            progress.timeline,
            self.consultations(),
            since,
            doubtful=self._may_hide_a_consultation(skipped),
            blind=self._cut or _records_no_offers(progress.version),
        )
        return result._replace(
            path=self.path,
            replies=self.replies(since),
            subagent_states={
                replies.state for path, replies in self._replies.items() if path != str(self.path)
            },
            skipped=skipped,
            totals=progress.totals,
            version=progress.version,
            entrypoint=progress.entrypoint,
            main=progress.main,
            agent=progress.agent,
            through_gateway=progress.provider == "customEndpoint" if progress.provider else None,
        )

    def _read(self) -> bool:
        self._unlisted.clear()
        subagents = sorted(files_under(subagent_folder(self.path), self._unlisted), reverse=True)
        grew = self._read_part(str(self.path), subagent=False)
        for file in subagents[: _LATEST_SUBAGENTS if self._tail_bytes else None]:
            part = self.progress.parts.get(file.path)
            if not part or part.cursor.offset != file.size:
                grew |= self._read_part(file.path, subagent=True)
        return grew

    def _read_part(self, path: str, *, subagent: bool) -> bool:
        part = self.progress.parts.setdefault(path, _Part(Calls(subagent, self._keeps_text)))
        replies = self._replies.setdefault(path, Replies(subagent=subagent)) if self._lists_replies else None
        before = part.cursor.offset
        for record in Reader(Path(path), part.cursor, requests=not subagent, tail_bytes=self._tail_bytes):
            if record.type == "assistant":
                part.calls.take(record)
            if replies:
                replies.take(record)
            if not subagent:
                self._take(record)
        if not subagent and self._tail_bytes and part.cursor.offset > self._tail_bytes:
            self._cut = True
        return part.cursor.offset != before

    def _may_hide_a_consultation(self, skipped: Counter[str]) -> bool:
        progress = self.progress
        parts = progress.parts.values()
        if skipped["unreadable"] or any(part.cursor.doubtful or part.calls.doubtful for part in parts):
            return True
        if progress.timeline.replied is not None:
            return False
        # With no reply that we can read, anything else may have been one.
        lost = skipped["damaged"] or skipped["oversized"] or (skipped and not progress.any_line)
        return bool(lost) or any(part.cursor.foreign for part in parts)

    def _take(self, record: Record) -> None:
        """Takes one line of the main transcript."""
        progress = self.progress
        progress.any_line = True
        match record.type:
            case "assistant":
                self._take_reply(record)
            case "attachment":
                self._take_notice(record)
            case "api-request" | "api-request-shape" | "api-request-route":
                self._take_request(record)
            case "agent-setting":
                progress.agent = record.agent_setting
            case "cost-state":
                progress.totals = record.model_totals()
            case "system" if record.subtype == "compact_boundary":
                progress.context = 0
            case "user" if record.is_interrupt:
                progress.timeline.interrupt(record.time)
            case "user" if record.is_prompt and re.search(_ASKS, record.text):
                progress.timeline.asked = record.time

    def _take_request(self, record: Record) -> None:
        progress = self.progress
        shape = record.shape_hash or ""
        if record.type == "api-request-route":
            progress.provider = record.provider
        elif record.type == "api-request-shape" and record.shape and shape:
            kinds = (tool.type or "" for tool in record.shape.tools or ())
            progress.shapes[shape] = any(kind.startswith(f"{ADVISOR}_") for kind in kinds)
        elif record.type == "api-request" and record.params and shape in progress.shapes:
            beta = any(name.startswith(f"{ADVISOR}-tool") for name in record.params.betas or ())
            sender = f"{record.query_source} {record.params.model}"
            progress.timeline.request(record.time, sender, tool=progress.shapes[shape], beta=beta)

    def _take_notice(self, record: Record) -> None:
        timeline = self.progress.timeline
        notice = record.advisor_notice
        if notice is None:
            return
        if notice.available:
            timeline.offer(record.time, notice.model)
        elif notice.by_base:
            timeline.withdraw(record.time, "dropped", "outranked")
        else:
            # Only the user's own choice names the model that it takes away.
            timeline.withdraw(record.time, "turned-off" if notice.model else "dropped")

    def _take_reply(self, record: Record) -> None:
        progress = self.progress
        message = record.message
        if record.is_api_error_message:
            text = record.text[:_MAX_ERROR_LENGTH]
            kept_text = text if self._keeps_text else ""
            named = re.search(_SELECTED_MODEL, kept_text)
            model = named[1] if named else None
            failure = Failure(record.time, record.api_error_status, refusal_in(text), kept_text, model)
            progress.timeline.reply(record.time, failure)
        elif message and message.model != LOCAL_MODEL:
            progress.timeline.reply(record.time, ends_turn=message.stop_reason not in _TURN_GOES_ON)
            progress.main = message.model
            if message.usage and message.usage.context:
                progress.context = message.usage.context
            for block in message.blocks:
                if block.type == "tool_use" and block.name == ADVISOR:
                    progress.timeline.client_tool = record.time
                elif block.type == "tool_use" and block.name in AGENT_TOOLS:
                    progress.timeline.delegated = record.time
        if record.version:
            progress.version = str(record.version)
        if record.entrypoint:
            progress.entrypoint = record.entrypoint


def _records_no_offers(version: str | None) -> bool:
    numbers = tuple(int(part) for part in re.findall(r"\d{1,6}", version or "")[:3])
    return bool(numbers) and numbers < _RECORDS_OFFERS
