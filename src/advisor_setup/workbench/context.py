"""What every command and action is given."""

from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from advisor_setup.claude.machine import Machine
from advisor_setup.knowledge.text import t
from advisor_setup.rules.approach import Checkable
from advisor_setup.workbench.results import Waiting

# Each part is imported when it is first used, because imports are most of a short run's time.
if TYPE_CHECKING:
    from advisor_setup.claude.config.settings import Snapshots
    from advisor_setup.claude.transcripts.locate import Locator
    from advisor_setup.workbench.evidence import Evidence
    from advisor_setup.workbench.examiner import Examiner


class Context:
    """What stays the same for a whole run."""

    def __init__(
        self,
        machine: Machine,
        waiting: Waiting,
        *,
        interactive: bool = False,
        static: bool = False,
        asks_shell: bool = False,
        command: str = "",
        approach: Checkable | None = None,
    ) -> None:
        self.machine = machine
        self.waiting = waiting
        self.cleanup = ExitStack()
        """For what must be gone when the run ends."""
        self.interactive = interactive
        self.static = static
        """Run nothing but `claude --version`."""
        self._asks_shell = asks_shell
        self.command = command
        """The name of the command that the user ran."""
        self.approach = approach
        """What `--for` named."""
        self.has_written = False
        """An edit has been made, which `undo` can take back."""

    @cached_property
    def files(self) -> "Snapshots":
        from advisor_setup.claude.config.settings import Snapshots

        files = Snapshots(self.machine)
        if self._asks_shell and self.can_ask_shell:
            self._ask_shell(files)
        return files

    @cached_property
    def locator(self) -> "Locator":
        from advisor_setup.claude.transcripts.locate import Locator

        return Locator(self.machine, *self.files.take().config_dirs)

    @cached_property
    def examiner(self) -> "Examiner":
        from advisor_setup.workbench.examiner import Examiner

        return Examiner(self.machine, self.files, self.waiting, static=self.static)

    @cached_property
    def evidence(self) -> "Evidence":
        from advisor_setup.workbench.evidence import Evidence

        return Evidence(self.machine, self.files, self.locator)

    @property
    def can_ask_shell(self) -> bool:
        """With `--client`, or inside a session, we know the program and its options already."""
        return not (self.static or self.machine.client or self.machine.launch)

    def ask_shell(self) -> None:
        """Runs the user's profiles, so call it only after a yes. Everything is then looked at afresh."""
        self.close()
        vars(self).pop("locator", None)
        self._ask_shell(self.files)

    def _ask_shell(self, files: "Snapshots") -> None:
        with self.waiting(t("shell.asking")):
            files.ask_shell()

    def close(self) -> None:
        """Ends the conversation with the client and forgets the files, so that both are seen afresh."""
        if "files" in vars(self):
            self.files.forget()
        vars(self).pop("evidence", None)
        if "examiner" in vars(self):
            self.examiner.close()
