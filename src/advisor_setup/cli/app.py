"""What every command is given."""

import os
import shutil
import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from advisor_setup.blocks import Block, Line
from advisor_setup.claude.client.running import as_session, without_budget_stop
from advisor_setup.claude.machine import ASKING, Machine, session_id
from advisor_setup.errors import Error, Exit, Problem
from advisor_setup.knowledge.text import t
from advisor_setup.rules.shells import command_line, detect_shell
from advisor_setup.ui.screen import Screen
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.results import Consent, Proposal, Result

if TYPE_CHECKING:
    from advisor_setup.ui.prompts import Prompter
    from advisor_setup.workbench.flow.work import Step

AnyResult = Result[Mapping[str, object]]


def has_terminal() -> bool:
    if os.name == "nt" and not sys.stdout.isatty():
        return False  # On Windows, prompts can only be drawn on standard output.
    return sys.stdin.isatty() and sys.stderr.isatty()


def _how_to_start(machine: Machine) -> str | None:
    """The words that start this tool, if `advisor-setup` alone would not because it is not on the PATH."""
    script = Path(sys.argv[0])
    if script.stem == "advisor-setup":
        argv = [sys.argv[0]]
    elif script.parts[-2:] == ("advisor_setup", "__main__.py"):
        argv = [sys.executable, "-m", "advisor_setup"]
    else:
        return None
    if shutil.which("advisor-setup", path=machine.env.get("PATH", "")):
        return None
    return command_line(argv, machine.shell)


class App:
    def __init__(self, args: Namespace, machine: Machine, screen: Screen) -> None:
        self.args = args
        self.machine = without_budget_stop(machine)._replace(
            shell=args.shell or detect_shell(machine.env, machine.platform),
            client=args.client and machine.cwd / args.client,
            trusts_project=args.trust_project,
        )
        if session_id(machine.env):
            from advisor_setup.claude.inherited import without_settings_variables

            self.machine = without_settings_variables(self.machine)
        if (client := self.machine.client) and not (os.path.isfile(client) and os.access(client, os.X_OK)):
            raise Problem(Error.NO_PROGRAM, path=client)
        self.screen = screen
        screen.program = _how_to_start(self.machine)
        self.interactive = not (args.json or args.no_input) and has_terminal()
        self.context = self._context()

    def in_session(self) -> Context:
        """From here on, the subject is the session that is running us, if there is one."""
        if (machine := as_session(self.machine)) != self.machine:
            self.machine = machine
            self.context = self._context()
        return self.context

    def with_policy(self, path: Path) -> Context:
        """The client reads only the real policy, so it is not asked."""
        if not os.path.isfile(self.machine.cwd / path):
            raise Problem(Error.NO_FILE, path=path)
        self.machine = self.machine._replace(policy=self.machine.cwd / path)
        self.args.static = True
        self.context = self._context()
        return self.context

    def offer_to_ask_shell(self, line: Sequence[str] = ()) -> None:
        """At a terminal, where a profile has a definition of `claude` that may matter."""
        if not self.interactive:
            return
        from advisor_setup.actions.diagnose.shell import offer_at_the_start

        offer = offer_at_the_start(self.context, line)
        if offer and self.consent(offer) == "given":
            offer.perform()

    def close(self) -> None:
        with self.context.cleanup:
            self.context.close()

    def _context(self) -> Context:
        static = self.args.static or ASKING in self.machine.env
        return Context(
            self.machine,
            self.screen.waiting,
            interactive=self.interactive,
            static=static,
            asks_shell=self.args.ask_shell,
            command=self.args.command,
            approach=self.args.approach,
        )

    @cached_property
    def prompter(self) -> "Prompter":
        from advisor_setup.ui.prompts import Prompter

        return Prompter(self.screen)

    def prepare_screen(self) -> None:
        """Loads what draws the result, for a command that has to wait anyway."""
        if not self.args.json:
            self.screen.show([])

    def show(self, blocks: Sequence[Block]) -> None:
        if blocks and not self.args.json:
            self.screen.show(blocks)

    def finish(self, outcome: AnyResult | Proposal[AnyResult]) -> Exit:
        """Print a command's result. A proposal is previewed, and performed only after a yes."""
        if isinstance(outcome, Result):
            self.show(outcome.blocks)
            if self.args.json:
                self.screen.json(outcome.data)
            return outcome.exit_code
        consent = self.consent(outcome)
        if consent == "given":
            return self.finish(outcome.perform())
        if consent == "declined":
            return self.finish(Result([Line(t("common.nothing-done"))], {}, Exit.NO))
        self.screen.aside([Line(t("common.needs-yes"), "warn")])
        return self.finish(Result([], {**outcome.preview.data, "consent": consent}, Exit.USAGE))

    def consent(self, proposal: "Proposal[AnyResult | Step]", *, back: bool = False) -> Consent | None:
        """The one way to a write or a spend. None is Back."""
        self.screen.aside(proposal.preview.blocks)
        if self.args.yes and not proposal.in_person:
            return "given"
        if not self.interactive:
            return "missing"
        if proposal.agreed:
            return "given"
        answers: dict[str, Consent] = {"yes": "given", "no": "declined"}
        return answers.get(self.prompter.consent(proposal.question, back=back))
