"""How Claude Code is started: its options as its own parser reads them, and what surrounds them."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.shell_commands import Lookup
from advisor_setup.rules.config.shell_line import Command, Token
from advisor_setup.rules.config.sources import PASTED, Layer, Source

SETTING_SOURCES = ("user", "project", "local")
LONG_DASHES = "—–−‑‒―"
DASHES = f"-{LONG_DASHES}"
MODEL_OPTIONS = ("--model", "--advisor")
SOURCE_OPTIONS = ("--managed-settings", "--restricted", "--setting-sources")
DENYING_OPTIONS = ("--disallowedTools", "--disallowed-tools")
TOOL_OPTIONS = ("--tools", *DENYING_OPTIONS)
"""Each takes every word up to the next option."""
ROLE_OPTIONS = ("--effort", "--safe-mode", *TOOL_OPTIONS)
"""They change the effort or the subagents, and never the advisor."""
DECISIVE_OPTIONS = (
    *MODEL_OPTIONS, *SOURCE_OPTIONS, "--agent", "--agents", "--permission-mode", "--plugin-dir", "--settings",
)  # fmt: skip
SUBCOMMANDS = (
    "accept-program", "agents", "attach", "auth", "auto-mode", "doctor", "gateway", "import", "install",
    "kill", "logs", "mcp", "plugin", "plugins", "purge", "remote-control", "respawn", "rm", "setup-token",
    "stop", "ultrareview", "update", "upgrade",
)  # fmt: skip

DoubtKind = Literal[
    # In a pasted line.
    "syntax", "expansion", "command", "program", "subcommand", "worktree", "no-repository", "empty-advisor",
    # In the user's shell, or in a script around the client.
    "alias", "profile", "profile-uses", "shell-silent", "wrapper",
    # In what the client loads.
    "policy-helper", "agent", "key",
]  # fmt: skip


class Word(NamedTuple):
    """An option with its value, or a bare word such as a prompt."""

    typed: str
    """The option as it was typed. It is empty for a bare word."""
    value: str | None = None
    mistake: Literal["dash", "unknown", "no-value", "no-file"] | None = None
    """The client takes an option with a long dash for a prompt. It exits on the other mistakes."""
    meant: str | None = None
    expands: bool = False
    """The shell fills in a part of it, so we do not know its value."""
    splits: bool = False
    """The shell may make several words of it."""
    origin: Source = PASTED
    wrapped: bool = False
    """A wrapper script adds it, to our own starts of the client as well."""
    last: bool = False
    """A wrapper or a function puts it after the user's own words."""


class Variable(NamedTuple):
    name: str
    value: str
    """Empty where it is unset."""
    origin: Source = PASTED

    @property
    def layer(self) -> Layer:
        values = {"env": {self.name: self.value}}
        return Layer("shell", None, values, lambda keys: self.origin, pasted=self.origin == PASTED)


class Doubt(NamedTuple):
    """Something that could change the answer, and that was not seen or not understood."""

    what: DoubtKind
    name: str
    origin: Source = PASTED
    client_knows: bool = False
    """The client's own answer takes it into account."""


class MissingProgram(NamedTuple):
    """A program that the shell's alias or function starts, and that is not there."""

    shown: str
    origin: Source


class Unconfirmed(NamedTuple):
    """An alias or a function named `claude` that a profile's text shows. It may or may not be in effect."""

    place: Source
    adds: "Launch"
    was_asked: bool
    """The shell was asked, and did not show it."""

    @property
    def route_variable(self) -> Variable | None:
        """One that would choose where requests go, or keep Claude Code from contacting Anthropic."""
        variables = self.adds.variables
        return next(
            (each for each in variables if var.is_routing(each.name) or each.name in var.PRIVACY), None
        )


class Launch(NamedTuple):
    words: Sequence[Word] = ()
    variables: Sequence[Variable] = ()
    doubts: Sequence[Doubt] = ()
    program: str = "claude"
    lookup: Lookup = "alias"
    """Where the shell starts to look for `program`."""
    folder: str = ""
    """Where a `cd` leads first."""
    commands: Sequence[Command] = ()
    """Every command of the line, for correcting it."""
    position: int = 0
    """Which of those commands starts the client."""
    missing: MissingProgram | None = None
    unconfirmed: Sequence[Unconfirmed] = ()
    """The rest describes the launch without these."""

    def word(self, option: str) -> Word | None:
        """An option's last use, which is the one that counts."""
        return next((word for word in reversed(self.words) if word.typed == option), None)

    def get(self, option: str) -> str | None:
        word = self.word(option)
        return word.value if word else None

    def values(self, option: str) -> list[str]:
        """Every value of an option that can be repeated, such as `--plugin-dir`."""
        return [word.value for word in self.words if word.typed == option and word.value]

    def lists(self, *options: str) -> list[tuple[Word, list[str]]]:
        """Each use of an option that takes every word up to the next option, as `--tools Read Edit` does."""
        uses: list[tuple[Word, list[str]]] = []
        is_open = False
        for word in self.words:
            if word.typed:
                is_open = word.typed in options
                if is_open:
                    uses.append((word, []))
            if is_open and word.value:
                uses[-1][1].append(word.value)
        return uses

    def uses(self, *options: str) -> bool:
        return any(word.typed in options for word in self.words)

    @property
    def models(self) -> dict[str, str]:
        return {option: value for option in MODEL_OPTIONS if (value := self.get(option))}

    @property
    def continues(self) -> bool:
        return self.uses("-c", "--continue")

    @property
    def resumes(self) -> str | None:
        """The session that it resumes. This is empty where the user, or a pull request, is to choose it."""
        if word := self.word("--resume") or self.word("-r"):
            return word.value or ""
        return "" if self.uses("--from-pr") else None

    @property
    def subcommand(self) -> Word | None:
        """The `agents` of `claude agents`. In print mode, the same word is a prompt."""
        first = next((word for word in self.words if not word.typed), None)
        if first and first.value in SUBCOMMANDS and not self.uses("-p", "--print", "--"):
            return first
        return None

    @property
    def subcommand_words(self) -> Sequence[Word]:
        """The subcommand and what follows it, which another parser reads."""
        return self.words[self.words.index(self.subcommand) :] if self.subcommand else []

    @property
    def own_words(self) -> Sequence[Word]:
        """The words before the subcommand, or all of them if there is none."""
        return self.words[: self.words.index(self.subcommand)] if self.subcommand else self.words

    @property
    def hides_something(self) -> bool:
        """Whether even the client's answer could be about another launch."""
        return any(not doubt.client_knows for doubt in self.doubts)

    @property
    def unseen_routes(self) -> list[Source]:
        """The definitions that may choose a gateway or set a privacy variable. Nothing is sent past them."""
        return [each.route_variable.origin for each in self.unconfirmed if each.route_variable]

    @property
    def folder_doubt(self) -> Doubt | None:
        """A definition or a wrapper that may give Claude Code another config folder."""
        doubts = (doubt for doubt in self.doubts if doubt.name == var.CONFIG_DIR and doubt.origin != PASTED)
        return next(doubts, None)

    @property
    def names_other_program(self) -> bool:
        """Whether a pasted line starts a program that we will not run, so that its version is unknown."""
        return any(doubt.what == "program" and doubt.origin == PASTED for doubt in self.doubts)

    def loads(self, scope: str) -> bool:
        if scope not in SETTING_SOURCES:
            return True
        if self.uses("--restricted"):
            return False
        sources = self.get("--setting-sources")
        return sources is None or scope in listed(sources)

    def within(self, outer: "Launch") -> "Launch":
        """This launch, made through an alias, a function or a wrapper."""
        leading = [word for word in outer.words if not word.last]
        trailing = [word for word in outer.words if word.last]
        return self._replace(
            words=[*leading, *self.words, *trailing],
            variables=[*self.variables, *outer.variables],
            doubts=[*self.doubts, *outer.doubts],
            missing=self.missing or outer.missing,
        )

    def adding(self, options: Mapping[str, str]) -> "Launch":
        """With more options at the end of the user's own words."""
        words = [*self.words, *(Word(name, value) for name, value in options.items())]
        return self._replace(words=sorted(words, key=lambda word: word.last))

    def doubting(self, *doubts: Doubt) -> "Launch":
        return self._replace(doubts=[*self.doubts, *doubts])


def listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def read_words(tokens: Sequence[Token], options: Mapping[str, str], origin: Source) -> list[Word]:
    """`options` says what each of the client's options takes: `nothing`, a `value` or an `optional` one."""
    rest = deque(tokens)
    words = []
    while rest and rest[0].text != "--":
        token = rest.popleft()
        if separate := _separated(token, options):
            rest.extendleft(reversed(separate))
        elif option := _option(token, options):
            words.append(_with_value(option, token, rest, options))
        else:
            words.append(_bare_word(token))
    if rest:
        words.append(Word(rest.popleft().text))
        words += map(_bare_word, rest)
    return [word._replace(origin=origin) for word in words]


def _bare_word(token: Token) -> Word:
    return Word("", token.text, expands=token.expands, splits=token.splits)


def _separated(token: Token, options: Mapping[str, str]) -> list[Token]:
    """Short options that were typed as one word: `-pc` gives `-p` and `-c`, and `-nNAME` gives `-n=NAME`."""
    if not token.text.startswith("-") or token.text.partition("=")[0] in options:
        return []
    separate: list[Token] = []
    for position, letter in enumerate(token.text[1:], start=2):
        option = f"-{letter}"
        if option not in options:
            return []
        if options[option] != "nothing" and token.text[position:]:
            return [*separate, token._replace(text=f"{option}={token.text[position:]}")]
        separate.append(Token(option))
    return separate


def _option(token: Token, options: Mapping[str, str]) -> Word | None:
    typed = token.text.partition("=")[0]
    if typed in options:
        return Word(typed, meant=typed)
    with_hyphens = "--" + typed.lstrip(DASHES)
    if typed.startswith(tuple(LONG_DASHES)) and with_hyphens in options:
        return Word(typed, mistake="dash", meant=with_hyphens)
    if not typed.startswith("-") or token.text == "-":
        return None
    from difflib import get_close_matches

    similar = get_close_matches(with_hyphens, options, n=1, cutoff=0.7)
    return Word(typed, mistake="unknown", meant=similar[0] if similar else None)


def _with_value(word: Word, token: Token, rest: deque[Token], options: Mapping[str, str]) -> Word:
    """The value follows an `=` in the option's own token, or is taken from the `rest`."""
    word = word._replace(expands=token.expands, splits=token.splits)
    if "=" in token.text:
        return word._replace(value=token.text.partition("=")[2])
    takes = options.get(word.meant or "", "optional")
    if rest and (takes == "value" or (takes == "optional" and not rest[0].text.startswith("-"))):
        value = rest.popleft()
        return word._replace(
            value=value.text, expands=word.expands or value.expands, splits=word.splits or value.splits
        )
    if takes == "value" and not word.mistake:
        return word._replace(mistake="no-value")
    return word
