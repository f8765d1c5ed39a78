"""The fields of a transcript line that we read. The decoder steps over all others without building them."""

import json
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from msgspec import DecodeError, Meta, Raw, Struct, field
from msgspec.json import Decoder

from advisor_setup.rules.usage.outcomes import ADVISOR_PASS
from advisor_setup.rules.usage.tokens import ModelTotal, Tokens, total

Count = Annotated[int, Meta(ge=0, le=10**15)] | None

# The model on replies that the client makes up itself, such as errors.
LOCAL_MODEL = "<synthetic>"
# The subtype of the `cost-state` line that we write for a job's log.
LOG_TOTALS = "from-a-log"
READ_TYPES = frozenset({"assistant", "attachment", "api-request", "api-request-shape", "cost-state"})
# Outside these years, some platforms cannot turn a date into a time, or back.
_FIRST_YEAR = 1971
_LAST_YEAR = 2999
_SIGNS_OF_A_REPLY = rb'"(?:assistant|usage|output_tokens|server_tool_use|advisor_tool_result)"'


class CacheWrites(Struct, gc=False):
    ephemeral_1h_input_tokens: Count = 0


class ServerToolUse(Struct, gc=False):
    web_search_requests: Count = 0


class Iteration(Struct, gc=False):
    type: str | None = None
    model: str | None = None
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    cache_creation: CacheWrites | None = None

    def tokens(self) -> Tokens:
        return Tokens(*self.counts())

    def counts(self) -> tuple[int, ...]:
        """The same as a plain tuple, which is several times quicker to make and to send."""
        # The split can date from the start of the stream. The client prices the rest as 5-minute writes.
        written = self.cache_creation_input_tokens or 0
        for_an_hour = (self.cache_creation and self.cache_creation.ephemeral_1h_input_tokens) or 0
        return (
            self.input_tokens or 0,
            self.output_tokens or 0,
            self.cache_read_input_tokens or 0,
            written - for_an_hour if written > for_an_hour else 0,
            for_an_hour,
        )


class Usage(Iteration, gc=False):
    """The usage of a whole reply. Its own counts leave the advisor out."""

    iterations: list[Iteration] | None = None
    inference_geo: str | None = None
    speed: str | None = None
    server_tool_use: ServerToolUse | None = None

    @property
    def web_searches(self) -> int:
        return (self.server_tool_use and self.server_tool_use.web_search_requests) or 0

    def passes(self, kind: str) -> list[Iteration]:
        return [iteration for iteration in self.iterations or () if iteration.type == kind]

    @property
    def context(self) -> int:
        """The conversation's size. A reply that consulted read it twice, and its own counts add the two."""
        passes = self.passes("message")
        last = passes[-1] if passes else self
        return last.tokens().prompt

    def billed(self) -> Sequence[Iteration]:
        """The main model's passes, one by one if they account for all of the reply's own counts.

        They say more than those counts, which name one model and have only the first pass's cache split.
        """
        if not self.iterations or len(self.iterations) == 1:
            return (self,)
        own = [iteration for iteration in self.iterations if iteration.type != ADVISOR_PASS]
        counted = total(iteration.counts() for iteration in own)
        whole = self.tokens()
        if not own or sum(counted) < sum(whole) or counted.write_1h < whole.write_1h:
            return (self,)
        *attempts, last = own
        if last.type == "fallback_message":
            # An attempt that is declined before any output is free.
            attempts = [attempt for attempt in attempts if attempt.output_tokens]
        return [*attempts, last]


class ContentBlock(Struct, gc=False):
    type: str = ""
    id: str | None = None
    name: str | None = None
    text: str | None = None
    tool_use_id: str | None = None
    content: Raw = Raw(b"null")


class Advice(Struct, gc=False):
    """The content of an `advisor_tool_result` block."""

    type: str = ""
    text: str | None = None
    stop_reason: str | None = None
    error_code: str | None = None


class Message(Struct, gc=False):
    content: list[ContentBlock] | str
    id: str | None = None
    model: str | None = None
    stop_reason: str | None = None
    usage: Usage | None = None

    @property
    def blocks(self) -> list[ContentBlock]:
        return [] if isinstance(self.content, str) else self.content


class Attachment(Struct, gc=False):
    type: str = ""
    available: bool | None = None
    model: str | None = None
    by_base: bool | None = field(default=None, name="byBase")


class Tool(Struct, gc=False):
    type: str | None = None


class Shape(Struct, gc=False):
    tools: list[Tool] | None = None


class Params(Struct, gc=False):
    model: str | None = None
    betas: list[str] | None = None


class ModelUsage(Struct, rename="camel", gc=False):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    cost_usd: float | None = field(default=None, name="costUSD")

    def tokens(self) -> Tokens:
        return Tokens(
            self.input_tokens,
            self.output_tokens,
            self.cache_read_input_tokens,
            self.cache_creation_input_tokens,
        )


class Record(Struct, rename="camel", gc=False):
    type: str
    subtype: str | None = None
    timestamp: datetime | None = None
    cwd: str | None = None
    uuid: str | None = None
    version: str | int | None = None
    entrypoint: str | None = None
    # assistant and user
    message: Message | None = None
    is_sidechain: bool | None = None
    advisor_model: str | None = None
    request_ref: str | None = None
    request_session_id: str | None = None
    is_api_error_message: bool | None = None
    api_error_status: int | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    permission_mode: str | None = None
    effort: str | float | None = None
    attribution_agent: str | None = None
    """The name of the subagent that replied."""
    # system, with the subtype model_fallback
    trigger: str | None = None
    original_model: str | None = None
    fallback_model: str | None = None
    # custom-title and ai-title
    custom_title: str | None = None
    ai_title: str | None = None
    # agent-setting
    agent_setting: str | None = None
    # api-request-route
    provider: str | None = None
    # attachment
    attachment: Attachment | None = None
    # api-request and api-request-shape
    shape_hash: str | None = None
    shape: Shape | None = None
    query_source: str | None = None
    params: Params | None = None
    # cost-state
    total_cost_usd: float | None = field(default=None, name="totalCostUSD")
    start_time: float | None = None
    has_unknown_model_cost: bool | None = None
    model_usage: dict[str, ModelUsage] | None = None

    @property
    def time(self) -> float:
        """0 if the line has no time, or one that no clock could have given."""
        stamp = self.timestamp
        return stamp.timestamp() if stamp and _FIRST_YEAR <= stamp.year <= _LAST_YEAR else 0

    @property
    def reply_id(self) -> str:
        """Some gateways give every reply the same id. Claude Code's own reference tells them apart."""
        message_id = self.message.id if self.message else None
        return f"{message_id or self.time}{self.request_ref or ''}"

    @property
    def text(self) -> str:
        content = self.message.content if self.message else ""
        return content if isinstance(content, str) else "".join(block.text or "" for block in content)

    @property
    def is_prompt(self) -> bool:
        """Typed by the user, unlike a tool's result, a command's output or a notice."""
        typed = self.type == "user" and not (self.is_meta or self.is_compact_summary)
        return typed and self.text[:1] not in ("", "<") and not self.is_interrupt

    @property
    def is_interrupt(self) -> bool:
        return self.type == "user" and self.text.startswith("[Request interrupted by user")

    @property
    def advisor_notice(self) -> Attachment | None:
        return self.attachment if self.attachment and self.attachment.type == "advisor_tool" else None

    def model_totals(self) -> dict[str, ModelTotal]:
        """None of them where the client made a price up."""
        if self.has_unknown_model_cost or not self.model_usage:
            return {}
        return {
            name: ModelTotal(sum(usage.tokens()), usage.cost_usd, exact=self.subtype == LOG_TOTALS)
            for name, usage in self.model_usage.items()
            if usage.cost_usd
        }


decode = Decoder(Record).decode
decode_advice = Decoder(Advice).decode


def looks_like_a_reply(line: bytes) -> bool:
    return bool(re.search(_SIGNS_OF_A_REPLY, line))


def decode_leniently(line: bytes) -> Record:
    """For a line that `decode` rejects. Raises ValueError unless it is JSON."""
    # The client cuts text in the middle of an emoji, and only the json module accepts the half that is left.
    value = json.loads(line.decode("utf-8-sig", "replace"))
    kind = value.get("type") if isinstance(value, dict) else None
    try:
        return decode(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except DecodeError:
        if isinstance(kind, str) and kind not in READ_TYPES:
            return Record(kind)
        raise
