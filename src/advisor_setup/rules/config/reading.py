"""Reads the everyday forms of a launch: a pasted line, an alias, a function. The rest become doubts."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath

from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.harmless import QUIET_PROGRAMS, shown_option, shown_program
from advisor_setup.rules.config.launch import (
    DASHES,
    DECISIVE_OPTIONS,
    ROLE_OPTIONS,
    Doubt,
    Launch,
    Variable,
    Word,
    read_words,
)
from advisor_setup.rules.config.shell_commands import (
    Assignment,
    Invocation,
    program_name,
    read_exports,
    read_invocation,
)
from advisor_setup.rules.config.shell_line import Command, NotSimple, Token, split_line
from advisor_setup.rules.config.sources import PASTED, Source
from advisor_setup.rules.shells import quote

# How each shell passes on the arguments of a function or a script.
_ALL_ARGUMENTS = ("$@", "${@}", "$*", "${@[@]}", "$argv", "@args", "$args")
# Before `&&`, these decide whether the next command runs.
_CONDITIONS = ("cat", "grep", "head", "jq", "ls", "tail", "tmux")
# `local model=sonnet`, `local options=(--verbose)` and fish's `set -l options --verbose`, on a line each.
_CONSTANT = re.compile(
    r"""^[ \t]*
        (?: (?:local|typeset)(?:[ ]-a)?[ ](?P<name>[a-z_]+)=(?:\((?P<list>[^$`()]*)\)|(?P<word>[\w."'-]+))
          | set[ ]-l[ ](?P<fish_name>[a-z_]+)[ ](?P<fish_list>[^$();\n]*)
        )[ ;]*$""",
    re.MULTILINE | re.VERBOSE,
)
_BRANCHES = ("if", "case", "switch", "for", "foreach", "while", "until")


class LineReader:
    def __init__(self, options: Mapping[str, str], shell: str, home: str, env: Mapping[str, str]) -> None:
        self._options = options
        self._shell = shell
        self._home = home
        self._env = env

    def pasted(self, argv: Sequence[str]) -> Launch:
        """`argv` is the whole line as one word, or its words as the user's shell has split them."""
        line = argv[0] if len(argv) == 1 else " ".join(map(self._requoted, argv))
        if not line.strip():
            return Launch()
        has_only_options = argv[0].lstrip().startswith(tuple(DASHES))
        return self.read(f"claude {line}" if has_only_options else line, PASTED)

    def alias(self, text: str, origin: Source) -> Launch:
        """The shell puts the user's own words after an alias's text."""
        return self.function(f"{text} $@", origin)

    def function(self, body: str, origin: Source) -> Launch:
        """What a function adds to the launch, provided that it runs straight through to the client."""
        body = body.strip()
        if self._shell in ("bash", "zsh") and body.startswith("(") and body.endswith(")"):
            body = body[1:-1]
        if branch := re.search(rf"^\s*({'|'.join(_BRANCHES)})\b", body, re.MULTILINE):
            return Launch(doubts=[Doubt("alias", branch[1], origin)])
        launch = self.read(_with_locals_written_out(body), origin)
        doubts = [doubt._replace(what="alias") for doubt in launch.doubts]
        if launch.hides_something:
            return Launch(doubts=doubts)
        if not launch.commands or not _passes_arguments(launch.commands[launch.position].tokens):
            # The words that the user types go elsewhere, or nowhere.
            return Launch(doubts=[Doubt("alias", "claude", origin)])
        return launch._replace(doubts=doubts)

    def read(self, line: str, origin: Source) -> Launch:
        try:
            commands = self.split(line)
        except NotSimple as error:
            return Launch(doubts=[Doubt("syntax", str(error), origin)])
        if not commands:
            return Launch()
        position = self._client_position(commands)
        launch = Launch(commands=commands, position=position)
        for command in commands[:position]:
            launch = self._after_command(launch, command, origin)
        return self._with_client(launch, commands[position], origin)

    def split(self, line: str) -> list[Command]:
        return split_line(line, self._shell, self._home)

    def exports(self, command: Command) -> list[Assignment] | None:
        return read_exports(command.tokens, self._env)

    def invocation(self, command: Command) -> Invocation:
        return read_invocation(command.tokens, self._shell)

    def _requoted(self, word: str) -> str:
        if assignment := re.fullmatch(r"([A-Za-z_]\w*=)(.*)", word, re.DOTALL):
            return assignment[1] + quote(assignment[2], self._shell)
        return quote(word, self._shell)

    def _client_position(self, commands: Sequence[Command]) -> int:
        """The last command that is named `claude`, or else the last that is given a script's arguments."""
        programs = [self.invocation(command).tokens for command in commands]
        named = [index for index, tokens in enumerate(programs) if tokens and _is_claude(tokens[0])]
        forwarding = [index for index, tokens in enumerate(programs) if _passes_arguments(tokens)]
        return (named or forwarding or [len(commands) - 1])[-1]

    def _after_command(self, launch: Launch, command: Command, origin: Source) -> Launch:
        """The launch, once a command that comes before the client has run."""
        if command.then in ("|", "|&"):
            return launch  # It runs in a shell of its own.
        program, *arguments = command.tokens
        if command.then != "||":
            exports = read_exports(command.tokens, {*self._env, *(known.name for known in launch.variables)})
            if exports is not None:
                return _with_variables(launch, exports, origin)
            if program.text in ("cd", "pushd") and len(arguments) == 1 and _is_plain_path(arguments[0]):
                return launch._replace(folder=posixpath.join(launch.folder, arguments[0].text))
            if _changes_nothing(command):
                return launch
        return launch.doubting(Doubt("command", _shown(program, origin), origin))

    def _with_client(self, launch: Launch, command: Command, origin: Source) -> Launch:
        invocation = self.invocation(command)
        launch = _with_variables(launch, invocation.assignments, origin)
        program, *arguments = invocation.tokens or command.tokens
        if not invocation.tokens or not (_is_claude(program) or _passes_arguments(arguments)):
            return launch.doubting(Doubt("program", _shown(program, origin), origin))
        texts = [token.text for token in arguments]
        middle = next((index for index, text in enumerate(texts) if text in _ALL_ARGUMENTS), len(texts))
        leading = read_words(arguments[:middle], self._options, origin)
        trailing = read_words(arguments[middle + 1 :], self._options, origin)
        words = [*leading, *(word._replace(last=True) for word in trailing)]
        doubts = [
            Doubt("expansion", shown_option(word) if word.typed else "$", origin) for word in _unclear(words)
        ]
        return launch._replace(words=words, program=program.text, lookup=invocation.lookup).doubting(*doubts)


def _with_locals_written_out(body: str) -> str:
    """A function's body, with the value of each local constant in the place where it is used."""
    for match in list(_CONSTANT.finditer(body)):
        name = match["name"] or match["fish_name"]
        value = (match["list"] or match["word"] or match["fish_list"] or "").replace("\n", " ")
        rest = body.replace(match[0], "", 1)
        is_set_again = re.search(rf"\b{name}\+?=|\bset\s+(-\w+\s+)*{name}\b", rest)
        if not is_set_again and "#" not in value:
            # A whole word only. In bash, a list needs its `[@]`.
            reference = rf"\$\{{{name}\[@\]\}}" if match["list"] else rf"\${name}|\$\{{{name}\}}"
            body = value.join(re.split(rf'(?<=[\s=])(?:"(?:{reference})"|{reference})(?![^\s;])', rest))
    return body


def _is_claude(program: Token) -> bool:
    return PureWindowsPath(program.text).stem.lower() == "claude"


def _passes_arguments(tokens: Sequence[Token]) -> bool:
    return any(token.text in _ALL_ARGUMENTS for token in tokens)


def _changes_nothing(command: Command) -> bool:
    name = command.tokens[0].text.lower()
    is_condition = command.then == "&&" and name in _CONDITIONS
    may_write_settings = any(target.endswith(".json") for target in command.targets)
    return name in QUIET_PROGRAMS and not is_condition and not may_write_settings


def _is_plain_path(token: Token) -> bool:
    return not token.expands and token.text != "-"


def _with_variables(launch: Launch, assignments: Sequence[Assignment], origin: Source) -> Launch:
    for name, value in assignments:
        if name in ("HOME", "PATH") or (value.expands and var.changes_verdict(name)):
            launch = launch.doubting(Doubt("expansion", name, origin))
            continue
        launch = launch._replace(variables=[*launch.variables, Variable(name, value.text, origin)])
        if value.expands and var.is_routing(name) and origin != PASTED:
            # A key from a password manager, say. The verdict does not need it, but a request would.
            launch = launch.doubting(Doubt("expansion", name, origin, client_knows=True))
    return launch


def _unclear(words: Sequence[Word]) -> list[Word]:
    """The words whose unknown part could choose a model or a setting."""
    may_be_options = [word for word in words if word.splits and not word.meant]
    options = (*DECISIVE_OPTIONS, *ROLE_OPTIONS)
    return may_be_options + [word for word in words if word.expands and word.typed in options]


def _shown(program: Token, origin: Source) -> str:
    """Anything may be pasted, a password included. In a user's own function, a command's name is one."""
    if origin != PASTED and re.fullmatch(r"[A-Za-z_.\[-]{1,30}", program_name(program)):
        return program_name(program)
    return shown_program(program)
