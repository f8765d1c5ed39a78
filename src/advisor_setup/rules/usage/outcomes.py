"""What the API says of the advisor: how a consultation ended, and why one was refused."""

import re
from typing import Literal, get_args

Outcome = Literal["reviewed", "declined", "unavailable", "no-result", "unknown"]
"""`unknown` is a kind of result that we do not know."""
Refusal = Literal["rejects-tool", "rejects-header", "pair"]
ErrorCode = Literal[
    "too_many_requests",
    "overloaded",
    "prompt_too_long",
    "execution_time_exceeded",
    "model_not_found",
    "max_uses_exceeded",
    "unavailable",
]
"""Specific first: the last is also a word of the message around the others."""

ERROR_CODES: tuple[ErrorCode, ...] = get_args(ErrorCode)
ANSWERED: tuple[Outcome, ...] = ("reviewed", "declined")
RESULT_BLOCK = "advisor_tool_result"
ADVISOR_PASS = "advisor_message"
ENCRYPTED = "advisor_redacted_result"

# The client words these as the API does.
REFUSED_PAIR = r"cannot be used as an advisor|does not support the advisor"
_REFUSALS: dict[Refusal, str] = {
    "rejects-tool": r"(Input tag|unknown variant) \W{0,3}advisor_\d+",
    "rejects-header": r"Unexpected value.{0,200}advisor-tool-",
    "pair": rf"{REFUSED_PAIR}|tools\.\d+\.model:",
}


def outcome_of(kind: object, stop_reason: object) -> Outcome:
    """From the `type` and `stop_reason` of a result block's content."""
    if kind == f"{RESULT_BLOCK}_error":
        return "unavailable"
    if kind not in ("advisor_result", ENCRYPTED):
        return "unknown"
    return "declined" if stop_reason == "refusal" else "reviewed"


def refusal_in(text: str) -> Refusal | None:
    return next((refusal for refusal, pattern in _REFUSALS.items() if re.search(pattern, text)), None)
