"""The approaches that we recommend, each described once. flows/recommend.toml says when each one suits.

Every run imports this module, so it imports nothing of ours.
"""

from enum import Enum, auto
from typing import Literal, NamedTuple, assert_never, get_args

Approach = Literal["advisor", "model", "opusplan", "subagent", "none"]
"""`model` is one strong model, and `none` is one everyday model."""
Checkable = Literal["advisor", "opusplan", "subagent", "model"]
"""What `--for` can name."""

APPROACHES: tuple[Approach, ...] = get_args(Approach)


class Pick(Enum):
    """A main model that depends on the machine and on the user's answers."""

    PAIRED = auto()
    """The one that comes with the chosen advisor."""
    STRONG = auto()
    """Opus, or the user's own model if that is stronger."""
    EVERYDAY = auto()
    """Sonnet, or the user's own model if that is cheaper."""


class Description(NamedTuple):
    """Who plays each role. The command, the edit and the snippets for other machines all follow from it."""

    promise: Checkable
    """What `doctor --for` must confirm of a plan, and what the test looks for."""
    main: Pick | str | None = None
    """A string is a name that Claude Code knows. None leaves the main model as it is."""
    has_advisor: bool = False
    has_subagent: bool = False


def describe(approach: Approach) -> Description:
    match approach:
        case "advisor":
            return Description(promise="advisor", main=Pick.PAIRED, has_advisor=True)
        case "model":
            return Description(promise="model", main=Pick.STRONG)
        case "opusplan":
            return Description(promise="opusplan", main="opusplan")
        case "subagent":
            return Description(promise="subagent", has_subagent=True)
        case "none":
            return Description(promise="model", main=Pick.EVERYDAY)
        case _:
            assert_never(approach)
