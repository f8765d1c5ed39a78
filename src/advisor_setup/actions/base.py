"""What every command and action takes and returns."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cached_property
from typing import TYPE_CHECKING, Generic, Literal, NamedTuple, TypedDict, TypeVar

from advisor_setup.blocks import Block
from advisor_setup.claude.machine import Machine
from advisor_setup.errors import Exit

if TYPE_CHECKING:
    from advisor_setup.actions.diagnose.evidence import Evidence
    from advisor_setup.actions.diagnose.examiner import Examiner
    from advisor_setup.claude.config.settings import Snapshots
    from advisor_setup.claude.transcripts.locate import Locator

Consent = Literal["given", "declined", "missing"]
Waiting = Callable[[str], AbstractContextManager[Callable[[str], None]]]
"""Shows a spinner with a label while its block runs, and yields a function that changes the label."""

Data = TypeVar("Data", bound=Mapping[str, object], covariant=True)
Done = TypeVar("Done", covariant=True)


def silently(label: str) -> AbstractContextManager[Callable[[str], None]]:
    return nullcontext(lambda label: None)


class Context:
    """What stays the same for a whole run."""

    def __init__(
        self,
        machine: Machine,
        waiting: Waiting,
        *,
        interactive: bool = False,
        static: bool = False,
    ) -> None:
        self.machine = machine
        self.waiting = waiting
        self.cleanup = ExitStack()
        """For what must be gone when the run ends."""
        self.interactive = interactive
        self.static = static
        """Run nothing but `claude --version`."""

    @cached_property
    def files(self) -> "Snapshots":
        from advisor_setup.claude.config.settings import Snapshots

        return Snapshots(self.machine)

    @cached_property
    def locator(self) -> "Locator":
        from advisor_setup.claude.transcripts.locate import Locator

        return Locator(self.machine, self.files.take().config_dir)

    @cached_property
    def examiner(self) -> "Examiner":
        from advisor_setup.actions.diagnose.examiner import Examiner

        return Examiner(self)

    @cached_property
    def evidence(self) -> "Evidence":
        from advisor_setup.actions.diagnose.evidence import Evidence

        return Evidence(self)

    def close(self) -> None:
        """Ends the conversation with the client. The next question starts another, on fresh files."""
        if "files" in vars(self):
            self.files.forget()
        vars(self).pop("evidence", None)
        if "examiner" in vars(self):
            self.examiner.close()


class Result(NamedTuple, Generic[Data]):
    """What a command found or did."""

    blocks: Sequence[Block]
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


class ErrorDetail(TypedDict):
    id: str
    message: str


class ErrorData(TypedDict):
    error: ErrorDetail
