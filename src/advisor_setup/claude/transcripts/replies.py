"""Collects who gave each reply of one conversation: the main one, or a subagent's."""

from advisor_setup.claude.transcripts.mode import Mode
from advisor_setup.claude.transcripts.records import LOCAL_MODEL, Message, Record
from advisor_setup.rules.catalog import bare
from advisor_setup.rules.usage.answers import Fallback, Reply, Role, SubagentState


class Replies:
    def __init__(self, *, subagent: bool = False) -> None:
        self.by_id: dict[str, Reply] = {}
        """A reply that takes several lines is there once."""
        self.state: SubagentState = "awaited"
        self._subagent = subagent
        self._mode = Mode()
        self._fallback: Fallback | None = None

    def take(self, record: Record) -> None:
        was_planning = self._mode.planning
        self._mode.take(record)
        if record.type == "assistant":
            self.state = "failed" if record.is_api_error_message else "answered"
            self._take_reply(record)
        elif record.subtype == "model_fallback":
            self._take_fallback(record)
        elif record.permission_mode or self._mode.planning != was_planning:
            # Claude Code chooses the model afresh for a new prompt, and for a new mode.
            self._fallback = None

    def _take_fallback(self, record: Record) -> None:
        original = bare(record.original_model or "")
        # It may step down several times before a model answers.
        if self._fallback and self._fallback.model == original:
            original = self._fallback.original
        self._fallback = Fallback(original, bare(record.fallback_model or ""), record.trigger)

    def _take_reply(self, record: Record) -> None:
        message = record.message
        if message is None or not message.model or message.model == LOCAL_MODEL:
            return
        role = self._role(record)
        self.by_id[record.reply_id] = Reply(
            time=record.time,
            role=role,
            model=message.model,
            effort=None if record.effort is None else str(record.effort),
            agent=record.attribution_agent if role == "subagent" else None,
            too_long=role == "plan" and self._mode.too_long,
            fallback=self._fallback or _servers_fallback(message),
        )

    def _role(self, record: Record) -> Role:
        # Old versions wrote a subagent's lines into the main transcript.
        if self._subagent or record.is_sidechain:
            return "subagent"
        return "plan" if self._mode.planning else "main"


def _servers_fallback(message: Message) -> Fallback | None:
    """The API can also pass a request on to another model by itself. Only the reply's usage shows that."""
    if message.usage is None or not message.usage.passes("fallback_message"):
        return None
    first = next((attempt.model for attempt in message.usage.passes("message") if attempt.model), None)
    return Fallback(bare(first), bare(message.model or ""), None) if first else None
