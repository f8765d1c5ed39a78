"""The logs of `claude -p`, in stream-json or JSON. One leads to its transcript, or is rewritten as one."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from advisor_setup.claude.transcripts.calls import ADVISOR
from advisor_setup.claude.transcripts.session import LOG_VERSION
from advisor_setup.errors import Error, Problem
from advisor_setup.rules.catalog import bare
from advisor_setup.rules.usage.outcomes import ADVISOR_PASS, RESULT_BLOCK

MAX_LOG_BYTES = 200_000_000

Event = dict[str, Any]

_COUNTS = {
    "input_tokens": "inputTokens",
    "output_tokens": "outputTokens",
    "cache_read_input_tokens": "cacheReadInputTokens",
    "cache_creation_input_tokens": "cacheCreationInputTokens",
}
_SNIFFED_BYTES = 100_000


def is_log(head: bytes) -> bool:
    """By a file's first bytes. A transcript spells the key another way."""
    text = _decoded(head[:_SNIFFED_BYTES])
    first = re.search(r'(?<!\\)"session(_id|Id)"\s*:', text)
    return bool(first and first[1] == "_id")


def read_whole(stream: BinaryIO) -> bytes:
    data = stream.read(MAX_LOG_BYTES + 1)
    if len(data) > MAX_LOG_BYTES:
        raise Problem(
            Error.FILE_TOO_LARGE, path=getattr(stream, "name", "-"), megabytes=MAX_LOG_BYTES // 10**6
        )
    return data


def events_of(data: bytes) -> list[Event]:
    """Lines that are not JSON, such as a CI job's own, are passed over."""
    text, decoder, events, position = _decoded(data), json.JSONDecoder(), [], 0
    for start in re.finditer(r"^[{\[]", text, re.MULTILINE):
        if start.start() >= position:
            try:
                value, position = decoder.raw_decode(text, start.start())
            except (ValueError, RecursionError):
                continue
            events += value if isinstance(value, list) else [value]
    return [each for each in events if isinstance(each, dict) and isinstance(each.get("session_id"), str)]


def write_transcript(events: Sequence[Event], path: Path) -> None:
    """What the events show, as lines that `verify` and `cost` read. Raises Problem for an unknown form."""
    try:
        lines = [json.dumps({"type": "assistant", "version": LOG_VERSION, **line}) for line in _lines(events)]
    except (LookupError, TypeError, AttributeError):
        raise Problem(Error.ODD_LOG) from None
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")


def _decoded(data: bytes) -> str:
    # PowerShell 5 redirects as UTF-16.
    return data.decode(json.detect_encoding(data), "replace")


def _lines(events: Sequence[Event]) -> Iterator[Event]:
    """Replies carry only their opening usage, so every count comes from the result."""
    replies = [each["message"] for each in events if each.get("type") == "assistant"]
    result = next((each for each in reversed(events) if each.get("type") == "result"), {})
    totals = {
        bare(name): {ours: usage.get(theirs, 0) for ours, theirs in _COUNTS.items()}
        for name, usage in result.get("modelUsage", {}).items()
    }
    blocks = [
        block
        for reply in replies
        for block in reply["content"]
        if ADVISOR in f"{block['type']} {block.get('name')}"
    ]
    passes = _advisor_passes(blocks, replies, result, totals)
    if not replies:  # A JSON log has the passes of its last request, and none of their results.
        blocks = [{"type": RESULT_BLOCK, "tool_use_id": f"pass-{index}"} for index in range(len(passes))]
    for each in passes:
        for count in _COUNTS if each["model"] in totals else ():
            totals[each["model"]][count] = max(0, totals[each["model"]][count] - each.get(count, 0))
    main = replies[-1]["model"] if replies else next(iter(totals), "")
    session = events[-1]["session_id"]
    if replies or result:
        usage = {**totals.pop(main, {}), "iterations": passes}
        yield {
            "message": {
                "id": session,
                "model": main,
                "content": blocks,
                "stop_reason": "end_turn" if result else None,
                "usage": usage,
            }
        }
    for name, usage in totals.items():
        if any(usage.values()):
            # Another model's tokens may be consultations that the log does not show, such as a subagent's.
            hidden = [] if "haiku" in name or passes else [{"type": f"{ADVISOR}-perhaps"}]
            yield {
                "message": {
                    "id": f"{session} {name}",
                    "model": name,
                    "content": hidden,
                    "stop_reason": "end_turn",
                    "usage": usage,
                }
            }
    if result.get("is_error") and result.get("subtype") == "success":  # The API's error is then its text.
        failure = {"isApiErrorMessage": True, "apiErrorStatus": result.get("api_error_status")}
        yield {**failure, "message": {"model": "<synthetic>", "content": str(result.get("result"))}}


def _advisor_passes(
    blocks: Sequence[Event], replies: Sequence[Event], result: Event, totals: dict[str, Any]
) -> list[Event]:
    """Those of the last request are exact. Earlier calls share what is left of the advisor's total."""
    last = [each for each in result.get("usage", {}).get("iterations") or () if each["type"] == ADVISOR_PASS]
    answered = [
        each for each in blocks if each["type"] == RESULT_BLOCK and "error_code" not in each["content"]
    ]
    earlier, others = len(answered) - len(last), totals.keys() - {bare(reply["model"]) for reply in replies}
    # Background work runs on Haiku, which is nobody's usual advisor.
    names = {each["model"] for each in last} or {name for name in others if "haiku" not in name}
    if earlier <= 0:
        return last
    if len(names) != 1 or not names <= others:
        return []  # One model's two roles cannot be told apart.
    (name,) = names
    left = {
        count: max(0, totals[name][count] - sum(each.get(count, 0) for each in last)) for count in _COUNTS
    }
    shares = ({count: (n + index) // earlier for count, n in left.items()} for index in range(earlier))
    return [*({"type": ADVISOR_PASS, "model": name, **share} for share in shares), *last]
