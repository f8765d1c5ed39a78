"""`advisor-setup ask`: a flow's next question, for a program that puts it to the user."""

from argparse import SUPPRESS, ArgumentParser, Namespace

from advisor_setup.cli import values
from advisor_setup.cli.app import App
from advisor_setup.errors import Error, Exit, Problem
from advisor_setup.knowledge import library
from advisor_setup.knowledge.text import t

_TAKEN = ("command", "bare", "flow", "text", "answer", "approach", "lang")


def add_arguments(parser: ArgumentParser) -> None:
    """Claude may run this command unasked, so it has none of the common options that trust, name or agree."""
    parser.add_argument("flow", metavar="FLOW", help=t("ask.help.flow"))
    parser.add_argument("text", nargs="*", metavar="TEXT", help=t("ask.help.text"))
    parser.add_argument(
        "--answer", action="append", default=[], metavar="KEY=VALUE", help=t("ask.help.answer")
    )
    values.add_approach(parser)
    parser.add_argument("--lang", choices=library.languages(), default=SUPPRESS, help=t("common.help.lang"))


def run(app: App) -> Exit:
    from advisor_setup.cli.relay import relay_flow

    _refuse_other_options(app.args)
    return relay_flow(app, app.args.flow, " ".join(app.args.text))


def _refuse_other_options(args: Namespace) -> None:
    """Those that stand before the command, where its own parser does not see them."""
    for name, value in vars(args).items():
        if name not in _TAKEN and value not in (None, False):
            raise Problem(Error.NOT_FOR_ASK, option="--" + name.replace("_", "-"))
