"""Reads the everyday forms of a launch line. Anything else that could matter becomes a doubt."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PureWindowsPath

from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.launch import (
    DASHES,
    DECISIVE_OPTIONS,
    Doubt,
    Launch,
    Variable,
    Word,
    read_words,
)
from advisor_setup.rules.config.shell_line import Command, NotSimple, Token, split_line
from advisor_setup.rules.config.sources import PASTED, Source
from advisor_setup.rules.shells import quote

ALL_ARGUMENTS = ("$@", "${@}", "$*", "$argv")

_ASSIGNMENT = re.compile(r"(?:\$env:)?([A-Za-z_]\w*)=(.*)", re.DOTALL | re.IGNORECASE)
# They start the next word as a program, unchanged.
_PREFIXES = ("$", "env", "exec", "command", "time", "nohup", "nice", "caffeinate", "winpty")
# They change nothing for a later command, and take no secret.
_HARMLESS = (
    "cat",
    "clear",
    "date",
    "grep",
    "head",
    "jq",
    "less",
    "ls",
    "mkdir",
    "pwd",
    "sleep",
    "tail",
    "tee",
    "true",
)
_MOVES = ("HOME", "PATH")
_QUIET = (*_HARMLESS, "echo", "printf")


class LineReader:
    def __init__(self, options: Mapping[str, str], shell: str, home: str, env: Mapping[str, str]) -> None:
        self._options, self._shell, self._home, self._env = options, shell, home, env

    def pasted(self, argv: Sequence[str]) -> Launch:
        """`argv` is the whole line as one word, or its words as the user's shell has split them."""
        line = " ".join(argv if len(argv) == 1 else map(self._requoted, argv))
        if not line.strip():
            return Launch()
        # Only the options were given.
        return self.read(f"claude {line}" if argv[0].lstrip()[:1] in DASHES else line, PASTED)

    def read(self, line: str, origin: Source) -> Launch:
        """The client is the last command that is named `claude`, or that is given a script's arguments."""
        try:
            commands = self.split(line)
        except NotSimple as error:
            return Launch(doubts=[Doubt("syntax", str(error), origin)])
        ours = [index for index, command in enumerate(commands) if self._starts_client(command)]
        position = ours[-1] if ours else len(commands) - 1
        # What follows the last word is a redirection or a comment, which may hold anything.
        end = commands[-1].tokens[-1].end if commands else 0
        launch = Launch(
            text=line[:end] + re.sub(r"#.*", "", line[end:]),
            private=[span for each in commands for span in self._private(each)],
        )
        for command in commands[:position]:
            launch = self._before(launch, command, origin)
        return self._client(launch, commands[position], origin) if commands else launch

    def split(self, line: str) -> list[Command]:
        return split_line(line, self._shell, self._home)

    def exported(self, command: Command) -> list[tuple[str, Token]] | None:
        """What a command puts in the environment, or None unless that is all it does."""
        name, *words = (token.text for token in command.tokens)
        last = command.tokens[-1]
        if name.lower().startswith("$env:") and len(words) == 2 and words[0] == "=":
            return [(name[5:], last)]
        if name == "set" and len(words) == 3 and re.fullmatch(r"-[gU]?x[gU]?|--export", words[0]):
            return [(words[1], last)]
        if name == "unset" or (name == "set" and words[:1] == ["-e"]):
            return [(word, Token("", 0, 0)) for word in words if not word.startswith("-")]
        pairs = [_assigned(token) for token in command.tokens[name == "export" :]]
        if None in pairs:
            return None
        # Without `export`, a variable stays in the shell unless it was exported before.
        return [
            pair for pair in pairs if pair and (name == "export" or name[0] == "$" or pair[0] in self._env)
        ]

    def _requoted(self, word: str) -> str:
        match = re.fullmatch(r"([A-Za-z_]\w*=)(.*)", word, re.DOTALL)
        return match[1] + quote(match[2], self._shell) if match else quote(word, self._shell)

    def _starts_client(self, command: Command) -> bool:
        rest = _prefixed(command.tokens)[1]
        return bool(rest) and (_is_claude(rest[0].text) or any(each.text in ALL_ARGUMENTS for each in rest))

    def _before(self, launch: Launch, command: Command, origin: Source) -> Launch:
        name, *words = command.tokens
        if command.then.startswith("|") and command.then != "||":
            return launch  # It runs in a shell of its own.
        if command.then != "||":
            if (pairs := self.exported(command)) is not None:
                return _setting(launch, pairs, origin)
            if (
                name.text in ("cd", "pushd")
                and len(words) == 1
                and not words[0].expands
                and words[0].text != "-"
            ):
                return launch._replace(folder=posixpath.join(launch.folder, words[0].text))
            if name.text in _QUIET:
                return launch
        return launch._replace(doubts=[*launch.doubts, Doubt("command", _shown(name), origin)])

    def _client(self, launch: Launch, command: Command, origin: Source) -> Launch:
        pairs, rest = _prefixed(command.tokens)
        launch = _setting(launch, pairs, origin)
        if not rest or not self._starts_client(command):
            name = _shown((rest or command.tokens)[0])
            return launch._replace(doubts=[*launch.doubts, Doubt("program", name, origin)])
        program, *tokens = rest
        middle = next((index for index, each in enumerate(tokens) if each.text in ALL_ARGUMENTS), len(tokens))
        words = read_words(tokens[:middle], self._options, origin)
        words += [
            word._replace(last=True) for word in read_words(tokens[middle + 1 :], self._options, origin)
        ]
        doubts = [Doubt("expansion", word.typed or "$", origin) for word in words if _is_unclear(word)]
        before = command.tokens[: -len(rest)]
        aliased = program.text == "claude" and all(
            _assigned(each) or each.text in ("$", "time") for each in before
        )
        return launch._replace(
            words=words, program=program.text, aliased=aliased, doubts=[*launch.doubts, *doubts]
        )

    def _private(self, command: Command) -> Iterator[tuple[int, int]]:
        pairs, rest = _prefixed(command.tokens)
        exported = self.exported(command)
        for name, value in [*pairs, *(exported or ())]:
            if value.text and not var.is_decisive(name) and name != var.CONFIG_DIR:
                yield value.start, value.end
        known = exported is not None or not rest[1:] or self._starts_client(command)
        if not known and rest[0].text not in (*_HARMLESS, "cd", "pushd"):
            yield rest[1].start, rest[-1].end


def _is_claude(program: str) -> bool:
    return PureWindowsPath(program).stem.lower() == "claude"


def _assigned(token: Token) -> tuple[str, Token] | None:
    match = _ASSIGNMENT.fullmatch(token.text)
    if not match:
        return None
    expands = token.expands and bool(re.search("[$`]", match[2]))
    start = token.start + match.start(2) * (not token.opens_quoted)
    return match[1], token._replace(text=match[2], start=start, expands=expands)


def _prefixed(tokens: Sequence[Token]) -> tuple[list[tuple[str, Token]], list[Token]]:
    """The variables that a command sets for its program, and the rest from that program on."""
    pairs, rest = [], list(reversed(tokens))
    while rest:
        if pair := _assigned(rest[-1]):
            pairs.append(pair)
        elif rest[-1].text == "-u" and rest[1:]:
            pairs.append((rest.pop(-2).text, Token("", 0, 0)))
        elif PureWindowsPath(rest[-1].text).name not in _PREFIXES:
            break
        rest.pop()
    return pairs, rest[::-1]


def _setting(launch: Launch, pairs: Sequence[tuple[str, Token]], origin: Source) -> Launch:
    unclear = [
        name for name, value in pairs if name in _MOVES or (value.expands and var.changes_verdict(name))
    ]
    variables = [Variable(name, value.text, origin) for name, value in pairs if name not in unclear]
    doubts = [Doubt("expansion", name, origin) for name in unclear]
    return launch._replace(variables=[*launch.variables, *variables], doubts=[*launch.doubts, *doubts])


def _is_unclear(word: Word) -> bool:
    decisive = word.typed in DECISIVE_OPTIONS
    return any(token.expands and (decisive or token.splits) for token in word.tokens)


def _shown(token: Token) -> str:
    """A program's name. A longer or odder word may be a secret that was pasted by mistake."""
    name = PureWindowsPath(token.text).name
    return name if re.fullmatch(r"[a-z.-][a-z_.-]{0,19}", name) else "…"
