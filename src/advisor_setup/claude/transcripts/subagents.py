"""What is recorded about the choice of a subagent's model. The `model` of its definition is not."""

from pathlib import Path

from msgspec import Struct
from msgspec.json import decode

_MAX_BYTES = 100_000


class _Meta(Struct, rename="camel"):
    """The file beside a subagent's transcript."""

    model: str | None = None
    model_not_named: bool = False


def model_in_call(transcript: Path) -> str | None:
    """The model that Claude asked for when it called this subagent, which beats the definition's."""
    try:
        with open(transcript.with_suffix(".meta.json"), "rb") as file:
            meta = decode(file.read(_MAX_BYTES), type=_Meta)
    except (OSError, ValueError, RecursionError):
        return None
    return None if meta.model_not_named else meta.model
