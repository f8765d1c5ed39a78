"""Which models answered in a session, and in which role."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

PLAN_TOKENS = 200_000
"""In a longer conversation, opusplan plans on Sonnet."""
AGENT_TOOLS = ("Agent", "Task")
"""The tool that calls a subagent, and its older name, which still works."""

Role = Literal["main", "plan", "subagent"]
"""`plan` is the main conversation while it is in plan mode."""
SubagentState = Literal["awaited", "answered", "failed"]
"""`awaited` has started, and has had neither a reply nor an error yet."""


class Fallback(NamedTuple):
    """Claude Code went on with another model, because a request to the first one failed."""

    original: str
    model: str
    trigger: str | None
    """Claude Code's word for the failure, such as `model_not_found`."""


class Reply(NamedTuple):
    time: float
    role: Role
    model: str
    effort: str | None = None
    agent: str | None = None
    """The subagent's name, where the record has it."""
    too_long: bool = False
    """It came in plan mode, in a conversation of more than `PLAN_TOKENS`."""
    fallback: Fallback | None = None
    model_in_call: str | None = None
    """The model that Claude asked for when it called the subagent."""

    @property
    def intended(self) -> str:
        """The model that Claude Code tried first."""
        return self.fallback.original if self.fallback else self.model


class Answered(NamedTuple):
    """The replies that one model gave in one role, at one effort."""

    role: Role
    agent: str | None
    model: str
    effort: str | None
    replies: int


def answered(replies: Iterable[Reply]) -> list[Answered]:
    """By role, and then in the order in which they first answered."""
    counts = Counter((reply.role, reply.agent, reply.model, reply.effort) for reply in replies)
    rows = [Answered(*key, count) for key, count in counts.items()]
    return sorted(rows, key=lambda row: get_args(Role).index(row.role))


def fallbacks(replies: Iterable[Reply]) -> list[Fallback]:
    """Each one once, however many replies it gave."""
    return list(dict.fromkeys(reply.fallback for reply in replies if reply.fallback))
