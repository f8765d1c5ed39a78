"""What every command is given."""

import sys
from argparse import Namespace

from advisor_setup.actions.base import Context, Proposal, Result
from advisor_setup.blocks import Line
from advisor_setup.claude.machine import Machine
from advisor_setup.errors import Exit
from advisor_setup.knowledge.text import t
from advisor_setup.rules.shells import detect_shell
from advisor_setup.ui.screen import Screen


class App:
    def __init__(self, args: Namespace, machine: Machine, screen: Screen) -> None:
        self.args = args
        self.machine = machine
        self.screen = screen
        self.interactive = not (args.json or args.no_input) and sys.stdin.isatty() and sys.stderr.isatty()
        self.context = Context(
            machine=machine,
            shell=args.shell or detect_shell(machine.env, machine.platform),
            interactive=self.interactive,
            static=getattr(args, "static", False),
            waiting=screen.waiting,
        )

    def finish(self, outcome: Result | Proposal) -> Exit:
        """Print a command's result. A proposal is previewed, and performed only after a yes."""
        if isinstance(outcome, Proposal):
            return self._settle(outcome)
        if self.args.json:
            self.screen.json(outcome.data)
        else:
            self.screen.show(outcome.blocks)
        return outcome.exit_code

    def _settle(self, proposal: Proposal) -> Exit:
        self.screen.aside(proposal.preview.blocks)
        if self.args.yes and not proposal.in_person:
            return self.finish(proposal.perform())
        if not self.interactive:
            self.screen.aside([Line(t("common.needs-yes"), "warn")])
            self.finish(Result(data={**proposal.preview.data, "consent": "missing"}))
            return Exit.USAGE
        from advisor_setup.ui.prompts import Prompter

        if Prompter(self.screen).confirm(proposal.question):
            return self.finish(proposal.perform())
        return self.finish(Result([Line(t("common.nothing-done"))], exit_code=Exit.NO))
