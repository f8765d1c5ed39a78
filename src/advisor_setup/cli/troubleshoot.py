"""`advisor-setup troubleshoot`."""

from argparse import ArgumentParser

from advisor_setup.cli import values
from advisor_setup.cli.app import App
from advisor_setup.errors import Exit
from advisor_setup.knowledge.text import t


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", metavar="TEXT", help=t("troubleshoot.help.text"))
    values.add_approach(parser)


def run(app: App) -> Exit:
    from advisor_setup.cli.runner import run_flow

    app.in_session()
    return run_flow(app, "troubleshoot", " ".join(app.args.text))
