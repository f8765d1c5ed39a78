"""The command line. Each command's module adds its own options, and only the chosen one is imported."""

import argparse
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from advisor_setup import __version__
from advisor_setup.errors import Exit, Problem
from advisor_setup.knowledge import library
from advisor_setup.knowledge.text import strings_in, t
from advisor_setup.rules.shells import SHELLS

PROGRAM = "advisor-setup"
COMMANDS = (
    "setup",
    "troubleshoot",
    "doctor",
    "docs",
    "verify",
    "cost",
    "gateway",
    "off",
    "undo",
    "flows",
    "completion",
)


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(
            **{"formatter_class": argparse.RawDescriptionHelpFormatter, "allow_abbrev": False, **options}
        )

    def error(self, message: str) -> NoReturn:
        raise Problem("errors.usage", Exit.USAGE, reason=message, program=self.prog)


def parse(argv: Sequence[str], env: Mapping[str, str]) -> argparse.Namespace:
    """Also settles the language and the team's folder, first, since help and errors need them."""
    _speak(library.language_of(env))
    first = Parser(prog=PROGRAM, add_help=False)
    first.add_argument("--lang", choices=library.languages())
    if language := first.parse_known_args(argv)[0].lang:
        _speak(language)
    early = Parser(prog=PROGRAM, add_help=False)
    _add_common_options(early)
    common, rest = early.parse_known_args(argv)
    if common.flows:
        use_team_folder(Path(common.flows))
    if not rest or rest[0].startswith("-"):
        if {"-h", "--help", "--version"}.intersection(rest):
            whole_parser().parse_args(rest)
        return _command_parser("setup").parse_args(argv)
    if rest[0] not in COMMANDS:
        raise _unknown_command(rest[0])
    others = list(argv)
    others.remove(rest[0])
    parser = _command_parser(rest[0])
    if rest[0] != "docs":
        return parser.parse_args(others)
    # Any text is a query, even one that looks like an option.
    args, leftovers = parser.parse_known_args(others)
    args.query += leftovers
    return args


def use_team_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise Problem("errors.no-folder", Exit.USAGE, path=folder)
    library.use(library.current()._replace(team=folder.absolute()))


def whole_parser() -> Parser:
    """Every command at once, for the top-level help and for shell completion."""
    parser = Parser(prog=PROGRAM, description=t("common.help.summary"), epilog=t("common.help.examples"))
    parser.add_argument(
        "--version", action="version", version=f"{PROGRAM} {__version__}", help=t("common.help.version")
    )
    commands = parser.add_subparsers(title=t("common.help.commands"), metavar=t("common.help.command"))
    for command in COMMANDS:
        _fill(commands.add_parser(command, help=t(f"{command}.help.summary")), command)
    return parser


def _command_parser(command: str) -> Parser:
    summary, examples = t(f"{command}.help.summary"), t(f"{command}.help.examples")
    parser = Parser(prog=f"{PROGRAM} {command}", description=summary, epilog=examples)
    _fill(parser, command)
    return parser


def _fill(parser: Parser, command: str) -> None:
    parser.set_defaults(command=command)
    import_module(f"advisor_setup.cli.{command}").add_arguments(parser)
    _add_common_options(parser)


def _add_common_options(parser: Parser) -> None:
    common = parser.add_argument_group(t("common.help.options"))
    for flag in "json", "no-input", "yes":
        common.add_argument(f"--{flag}", action="store_true", help=t(f"common.help.{flag}"))
    common.add_argument(
        "--answer", action="append", default=[], metavar="KEY=VALUE", help=t("common.help.answer")
    )
    common.add_argument("--lang", choices=library.languages(), help=t("common.help.lang"))
    common.add_argument("--shell", choices=SHELLS, help=t("common.help.shell"))
    common.add_argument("--flows", metavar="DIR", help=t("common.help.flows"))


def _speak(language: str) -> None:
    library.use(library.Library(language))
    # argparse looks its own sentences up through this name, by their English text.
    english = strings_in(library.CONTENT / library.FALLBACK_LANGUAGE / "strings/argparse.toml")
    own = {text: t(f"argparse.{key}") for key, text in english.items()}
    vars(argparse)["_"] = lambda text: (
        text and text.replace(text.strip(), own.get(text.strip(), text.strip()))
    )


def _unknown_command(word: str) -> Problem:
    from difflib import get_close_matches

    if close := get_close_matches(word, COMMANDS, 1):
        return Problem("errors.did-you-mean", Exit.USAGE, word=word, command=close[0])
    return Problem("errors.no-command", Exit.USAGE, word=word)
