"""`advisor-setup setup`: the walkthrough."""

from argparse import ArgumentParser

from advisor_setup.cli.app import App
from advisor_setup.errors import Exit


def add_arguments(parser: ArgumentParser) -> None:
    """It takes only the common options."""


def run(app: App) -> Exit:
    from advisor_setup.cli.runner import run_flow

    saved = (
        app.interactive
        and app.args.bare
        and not app.args.answer
        and app.context.files.take().setting("advisorModel")
    )
    return run_flow(app, "home" if saved and saved.value else "setup")
