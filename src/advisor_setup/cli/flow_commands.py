"""`monitor`, `on`, `off` and `tune`: each only runs the flow of its own name."""

from argparse import ArgumentParser

from advisor_setup.cli.app import App
from advisor_setup.errors import Exit


def add_arguments(parser: ArgumentParser) -> None:
    """They take only the common options."""


def run(app: App) -> Exit:
    from advisor_setup.cli.runner import run_flow

    return run_flow(app, app.args.command)
