"""The command line. Each command's module adds its own options, and only the chosen one is imported."""

import argparse
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from advisor_setup.errors import Exit, Problem
from advisor_setup.knowledge import library
from advisor_setup.knowledge.text import t
from advisor_setup.rules.shells import SHELLS

PROGRAM = "advisor-setup"
COMMANDS = ("setup", "troubleshoot", "doctor", "docs", "verify", "cost", "gateway", "off", "undo", "flows")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Problem("errors.usage", Exit.USAGE, reason=message, program=self.prog)


def choose_library(argv: Sequence[str], env: Mapping[str, str]) -> None:
    """Settle the language first: help and errors need it."""
    library.use(library.Library(library.language_of(env)))
    early = Parser(PROGRAM, add_help=False, allow_abbrev=False)
    early.add_argument("--lang", choices=library.languages(), default=library.current().language)
    early.add_argument("--flows", type=Path)
    args, _ = early.parse_known_args(argv)
    library.use(library.Library(args.lang))
    if args.flows:
        use_team_folder(args.flows)


def use_team_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise Problem("errors.no-folder", Exit.USAGE, path=folder)
    library.use(library.current()._replace(team=folder.absolute()))


def parse(argv: Sequence[str]) -> argparse.Namespace:
    command = next((word for word in argv if word in COMMANDS), "setup")
    rest = list(argv)
    if command in rest:
        rest.remove(command)
    return command_parser(command).parse_args(rest)


def command_parser(command: str) -> Parser:
    parser = Parser(
        f"{PROGRAM} {command}",
        description=t(f"{command}.help.summary"),
        epilog=t(f"{command}.help.examples"),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.set_defaults(command=command)
    import_module(f"advisor_setup.cli.{command}").add_arguments(parser)
    common = parser.add_argument_group(t("common.help.options"))
    for flag in "json", "no-input", "yes":
        common.add_argument(f"--{flag}", action="store_true", help=t(f"common.help.{flag}"))
    common.add_argument(
        "--answer", action="append", default=[], metavar="KEY=VALUE", help=t("common.help.answer")
    )
    common.add_argument("--lang", choices=library.languages(), help=t("common.help.lang"))
    common.add_argument("--shell", choices=SHELLS, help=t("common.help.shell"))
    common.add_argument("--flows", metavar="DIR", help=t("common.help.flows"))
    return parser
