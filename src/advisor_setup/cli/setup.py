"""`advisor-setup setup`: the walkthrough."""

from argparse import ArgumentParser

from advisor_setup.cli.app import App
from advisor_setup.errors import Exit


def add_arguments(parser: ArgumentParser) -> None:
    """It takes only the common options."""


def run(app: App) -> Exit:
    """A person who comes back, and names no command, gets the home menu instead."""
    from advisor_setup.cli.runner import run_flow

    if app.interactive and app.args.bare and not app.args.answer:
        from advisor_setup.actions.home import is_returning

        if is_returning(app.context):
            return run_flow(app, "home")
    return run_flow(app, "setup")
