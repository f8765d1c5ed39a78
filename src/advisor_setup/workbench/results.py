"""What every command and action returns."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Generic, Literal, NamedTuple, TypedDict, TypeVar

from advisor_setup.errors import Exit

if TYPE_CHECKING:
    from advisor_setup.blocks import Block

Consent = Literal["given", "declined", "missing"]
Waiting = Callable[[str], AbstractContextManager[Callable[[str], None]]]
"""Shows a spinner with a label while its block runs, and yields a function that changes the label."""

Data = TypeVar("Data", bound=Mapping[str, object], covariant=True)
Done = TypeVar("Done", covariant=True)


def silently(label: str) -> AbstractContextManager[Callable[[str], None]]:
    return nullcontext(lambda label: None)


class Result(NamedTuple, Generic[Data]):
    """What a command found or did."""

    blocks: Sequence["Block"]
    """For people."""
    data: Data
    """For `--json`."""
    exit_code: Exit = Exit.OK


class Proposal(NamedTuple, Generic[Done]):
    """Something that writes, spends or sends a credential. The caller shows `preview` and gets a yes."""

    preview: Done
    question: str
    perform: Callable[[], Done]
    in_person: bool = False
    """`--yes` does not count: only an answer typed at the prompt does."""
    agreed: bool = False
    """The user has just chosen it at a prompt that said what it does, so that was the yes."""


class ErrorDetail(TypedDict):
    id: str
    message: str


class ErrorData(TypedDict):
    error: ErrorDetail
