"""What is recorded about the choice of a subagent's model. The `model` of its definition is not."""

from collections.abc import Collection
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


def has_own_model(transcript: Path, model: str, main_models: Collection[str]) -> bool:
    """Whether the subagent would keep `model` under another main model than its session's `main_models`.

    One whose definition names the very model that the session ran on looks like one that inherits it.
    """
    return model not in main_models or model_in_call(transcript) is not None
