"""Follows a conversation into plan mode and out of it. Replies do not record their mode."""

from msgspec import Struct

from advisor_setup.claude.transcripts.records import LOCAL_MODEL, Record, Usage
from advisor_setup.rules.usage.answers import PLAN_TOKENS

_PLANNING_AFTER = {"plan_mode": True, "plan_mode_exit": False}


class Mode(Struct):
    """Give it every record of a main transcript, in order. After a reply, it describes that reply."""

    planning: bool = False
    too_long: bool = False
    """The conversation was above the size up to which opusplan plans on Opus."""
    reply: str | None = None
    """The id of the latest reply, which may take several lines."""
    usage: Usage | None = None
    """Of that reply, or None after a compaction."""

    def take(self, record: Record) -> None:
        if record.type == "assistant":
            self._take_reply(record)
        elif record.type == "user":
            # Only a prompt has the mode. The `permission-mode` lines are no use: they lag behind it.
            if record.permission_mode:
                self.planning = record.permission_mode == "plan"
        elif record.attachment:
            self.planning = _PLANNING_AFTER.get(record.attachment.type, self.planning)
        elif record.subtype == "compact_boundary":
            self.usage = None

    def _take_reply(self, record: Record) -> None:
        message = record.message
        if message is None or message.model == LOCAL_MODEL:
            return
        reply = record.request_ref or message.id
        if reply != self.reply:
            # Most replies are outside plan mode, and need no sum.
            self.too_long = self.planning and _size(self.usage) > PLAN_TOKENS
            self.reply = reply
        self.usage = message.usage


def _size(usage: Usage | None) -> int:
    """What a reply read and wrote, which is the size of the conversation after it."""
    return usage.context + (usage.output_tokens or 0) if usage else 0
