"""The fields that we read of the events that `claude -p` prints."""

from collections import Counter
from contextlib import suppress
from datetime import datetime
from typing import Any

from msgspec import Struct, field

Counts = Counter[str]
"""Numbers of tokens, under the names that a transcript gives them."""

_SYSTEM_EVENTS = ("init", "status", "compact_boundary", "model_fallback", "task_started", "task_notification")


class _Tokens(Struct):
    input_tokens: int | None = 0
    output_tokens: int | None = 0
    cache_read_input_tokens: int | None = 0
    cache_creation_input_tokens: int | None = 0

    def counts(self) -> Counts:
        return +Counter({name: getattr(self, name) or 0 for name in _Tokens.__struct_fields__})


class ModelUsage(_Tokens, rename="camel"):
    input_tokens: int | None = 0
    output_tokens: int | None = 0
    cache_read_input_tokens: int | None = 0
    cache_creation_input_tokens: int | None = 0
    cost_usd: float | None = field(default=None, name="costUSD")
    cost_basis: str | None = None
    """`unknown` where Claude Code made the price up."""


class Pass(_Tokens):
    type: str = ""
    model: str | None = None
    cache_creation: Any = None


class _Usage(_Tokens):
    iterations: list[Pass] | None = None
    """Those of the run's last request."""


class _Message(Struct):
    content: list[dict[str, Any]]
    model: str = ""
    id: str | None = None
    usage: _Tokens | None = None
    """As it stood when the reply began."""


class Event(Struct):
    type: str
    session_id: str
    subtype: str | None = None
    uuid: str | None = None
    timestamp: str | None = None
    written_at: str | None = None
    # assistant
    message: _Message | None = None
    parent_tool_use_id: str | None = None
    """The call that started the subagent that replied."""
    # user
    tool_use_result: Any = None
    # system
    permission_mode: str | None = field(default=None, name="permissionMode")
    trigger: str | None = None
    original_model: str | None = None
    fallback_model: str | None = None
    task_id: str | None = None
    tool_use_id: str | None = None
    subagent_type: str | None = None
    status: Any = None
    # result
    usage: _Usage | None = None
    model_usage: dict[str, ModelUsage] = field(default_factory=dict, name="modelUsage")
    model_usage_since_last_result: dict[str, ModelUsage] | None = None
    is_error: bool = False
    api_error_status: int | None = None
    result: Any = None

    @property
    def time(self) -> str | None:
        return self.timestamp or self.written_at


def is_event(value: object) -> bool:
    """Whether it is an event of a kind that we read."""
    if not isinstance(value, dict) or "session_id" not in value:
        return False
    match value.get("type"):
        case "assistant" | "result":
            return True
        case "system":
            return value.get("subtype") in _SYSTEM_EVENTS
        case "user":
            result = value.get("tool_use_result")
            return isinstance(result, dict) and "resolvedModel" in result
    return False


def seconds(time: str | None) -> float:
    """An event's time as a number, or 0 if it has none that can be read."""
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(time or "").timestamp()
    return 0
