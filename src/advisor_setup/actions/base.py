"""What every action takes and returns."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from types import MappingProxyType
from typing import Any, NamedTuple

from advisor_setup.blocks import Block
from advisor_setup.claude.machine import Machine
from advisor_setup.errors import Exit

Facts = Mapping[str, Any]

_EMPTY: Facts = MappingProxyType({})


class Context(NamedTuple):
    machine: Machine
    shell: str
    interactive: bool
    static: bool
    """Run nothing but `claude --version`."""
    waiting: Callable[[str], AbstractContextManager[Callable[[str], None]]]
    """Shows a spinner with a label while its block runs, and yields a function that changes the label."""


class Result(NamedTuple):
    blocks: Sequence[Block] = ()
    """For people."""
    data: Facts = _EMPTY
    """For `--json`."""
    facts: Facts = _EMPTY
    """For the flow that ran the action."""
    exit_code: Exit = Exit.OK


class Proposal(NamedTuple):
    """Something that writes, spends or sends a credential. The caller shows `preview` and gets a yes."""

    preview: Result
    question: str
    perform: Callable[[], Result]
    in_person: bool = False
    """`--yes` does not count: only an answer typed at the prompt does."""


Action = Callable[[Context, Facts], Result | Proposal]


def yes_no(condition: object) -> str:
    """Flows match strings."""
    return "yes" if condition else "no"
