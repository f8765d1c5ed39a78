"""`advisor-setup monitor`."""

from argparse import ArgumentParser

from advisor_setup.cli.app import App
from advisor_setup.errors import Exit


def add_arguments(parser: ArgumentParser) -> None:
    """It takes only the common options."""


def run(app: App) -> Exit:
    from advisor_setup.cli.runner import run_flow

    return run_flow(app, "monitor")
