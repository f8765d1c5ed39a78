"""The command line. Each command's module adds its own options, and only the chosen one is imported."""

import argparse
import re
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from advisor_setup import __version__
from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge import library
from advisor_setup.knowledge.text import strings_in, t
from advisor_setup.rules.redaction import hide_arguments
from advisor_setup.rules.shells import SHELLS

PROGRAM = "advisor-setup"
EVERYDAY_COMMANDS = (
    "setup",
    "on",
    "troubleshoot",
    "doctor",
    "docs",
    "verify",
    "cost",
    "monitor",
    "tune",
    "gateway",
    "off",
    "undo",
)
OTHER_COMMANDS = ("flows", "statusline", "completion")
COMMANDS = (*EVERYDAY_COMMANDS, *OTHER_COMMANDS, "status", "ask", "hook")
_OTHER_NAMES = {"status": "doctor"}
IN_SESSION = ("statusline", "hook")
_DEFAULTS = {
    **dict.fromkeys(("json", "no_input", "yes", "static", "trust_project", "ask_shell"), False),
    **dict.fromkeys(("lang", "shell", "flows", "client", "approach")),
}


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise Problem(Error.USAGE, reason=message, program=self.prog)

    def _get_value(self, action: argparse.Action, text: str) -> Any:
        """Takes a choice in any letter case."""
        is_choice = action.dest != "command" and text.lower() in (action.choices or ())
        return super()._get_value(action, text.lower() if is_choice else text)

    def _check_value(self, action: argparse.Action, value: Any) -> None:
        if action.dest == "command" and value not in COMMANDS:
            raise _unknown_command(value)
        super()._check_value(action, value)


class _ProgramParser(Parser):
    def format_help(self) -> str:
        """One screen of commands. The options are in each command's own help."""
        import shutil
        import textwrap

        width = max(shutil.get_terminal_size().columns - 1, 40)
        indent = max(map(len, EVERYDAY_COMMANDS)) + 4
        lines = [t("common.help.usage"), "", textwrap.fill(t("common.help.summary"), width), ""]
        for name in EVERYDAY_COMMANDS:
            row = f"  {name}".ljust(indent) + t(f"common.commands.{name}")
            lines.append(textwrap.fill(row, width, subsequent_indent=" " * indent))
        others = t("common.help.others", commands=", ".join(OTHER_COMMANDS))
        lines += ["", textwrap.fill(others, width), "", t("common.help.examples"), ""]
        return "\n".join(lines)


class _CommandParser(Parser):
    """Imports its command and reads its texts only when it is the one chosen."""

    def __init__(self, command: str, **options: Any) -> None:
        super().__init__(**options)
        self._command = command

    def load(self) -> None:
        self.description = t(f"common.commands.{self._command}")
        self.epilog = t(f"{self._command}.help.examples")
        module_of(self._command).add_arguments(self)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if not self.epilog:
            self.load()
        parsed, rest = super().parse_known_args(args, namespace)
        if "query" in parsed:  # Any text is a query, even one that looks like an option.
            parsed.query += rest
        elif getattr(parsed, "target", "") is None and len(rest) == 1 and not rest[0].startswith("-"):
            parsed.target = rest[0]  # argparse gives up on it at the first option.
        elif "text" in parsed and not any(re.fullmatch(r"-\S*", word) for word in rest):
            parsed.text += rest
        elif rest:
            self.error(t("argparse.unrecognized") % " ".join(rest))
        return parsed, []


class _Commands(argparse._SubParsersAction):  # type: ignore[type-arg]
    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        earlier = vars(namespace).pop("answer", [])
        super().__call__(parser, namespace, values, option_string)
        # argparse would keep only the answers that follow the command.
        namespace.answer = [*earlier, *getattr(namespace, "answer", [])]


def module_of(command: str) -> ModuleType:
    """The module that has a command's `add_arguments` and `run`."""
    name = "flow_commands" if command in ("monitor", "on", "off", "tune") else command
    return import_module(f"advisor_setup.cli.{name}")


def parse(argv: Sequence[str], env: Mapping[str, str]) -> argparse.Namespace:
    """Also sets the language, which help and errors need, and the folder that `--flows` names."""
    try:
        args = _parse(argv, env)
    except Problem as problem:
        problem.params = {name: hide_arguments(str(value), argv) for name, value in problem.params.items()}
        raise
    if args.flows:
        use_team_folder(Path(args.flows))
    return args


def _parse(argv: Sequence[str], env: Mapping[str, str]) -> argparse.Namespace:
    _speak(library.language_of(env))
    if any(word.startswith("--lang") for word in argv):
        early = Parser(prog=PROGRAM, add_help=False)
        early.add_argument("--lang", choices=library.languages())
        _speak(early.parse_known_args(argv)[0].lang or library.current().language)
    # Most runs start with their command, and then need no other.
    names = argv[:1] if argv and argv[0] in COMMANDS else COMMANDS
    args = whole_parser(names).parse_args(argv, argparse.Namespace(**_DEFAULTS))
    args.bare = not args.command
    args.command = _OTHER_NAMES.get(args.command, args.command or "setup")
    args.answer = getattr(args, "answer", [])
    return args


def use_team_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise Problem(Error.NO_FOLDER, path=folder)
    library.use(library.current()._replace(team=folder.absolute()))


def whole_parser(names: Sequence[str] = COMMANDS, *, loaded: bool = False) -> Parser:
    """Shell completion needs every command `loaded`."""
    parents: list[Any] = [_common_options()]
    parser = _ProgramParser(prog=PROGRAM, parents=parents)
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    commands = parser.add_subparsers(
        dest="command", prog=PROGRAM, action=_Commands, parser_class=_CommandParser
    )
    for name in names:
        common = [] if name == "ask" else parents
        meant = _OTHER_NAMES.get(name, name)
        command = commands.add_parser(name, command=meant, help=t(f"common.commands.{meant}"), parents=common)
        if loaded:
            command.load()
    return parser


def _common_options() -> Parser:
    """They may stand before or after the command, so neither place may set a default over the other."""
    parser = Parser(prog=PROGRAM, add_help=False, argument_default=argparse.SUPPRESS)
    add = parser.add_argument_group(t("common.help.options")).add_argument
    for flag in "json", "no-input", "yes", "static", "trust-project", "ask-shell":
        add(f"--{flag}", action="store_true", help=t(f"common.help.{flag}"))
    add("--answer", action="append", metavar="KEY=VALUE", help=t("common.help.answer"))
    add("--lang", choices=library.languages(), help=t("common.help.lang"))
    add("--shell", choices=SHELLS, help=t("common.help.shell"))
    add("--client", type=Path, metavar="PATH", help=t("common.help.client"))
    add("--flows", metavar="DIR", help=t("common.help.flows"))
    return parser


def _speak(language: str) -> None:
    library.use(library.Library(language))
    # argparse looks its own sentences up through this name, by their English text.
    english = strings_in(library.CONTENT / library.FALLBACK_LANGUAGE / "strings/argparse.toml")
    own = {text: t(f"argparse.{key}") for key, text in english.items()}

    def translate(text: str | None) -> str | None:
        if not text:
            return text
        sentence = text.strip()
        return text.replace(sentence, own.get(sentence, sentence))

    vars(argparse)["_"] = translate


def _unknown_command(word: str) -> Problem:
    from difflib import get_close_matches

    if close := get_close_matches(word.lower(), COMMANDS, 1):
        return Problem(Error.DID_YOU_MEAN, word=word, command=close[0])
    return Problem(Error.NO_COMMAND, word=word)
