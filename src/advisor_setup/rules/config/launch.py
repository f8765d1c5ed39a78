"""How Claude Code is started: its options as its own parser reads them, and what surrounds them."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from advisor_setup.rules.config.shell_line import Token
from advisor_setup.rules.config.sources import PASTED, Source

SETTING_SOURCES = ("user", "project", "local")
DASHES = "-—–−‑‒―"
MODEL_OPTIONS = ("--model", "--advisor")
SOURCE_OPTIONS = ("--managed-settings", "--restricted", "--setting-sources")
DECISIVE_OPTIONS = (*MODEL_OPTIONS, *SOURCE_OPTIONS, "--agent", "--agents", "--permission-mode", "--settings")


class Word(NamedTuple):
    """An option with its value, or a bare word."""

    typed: str
    value: str | None = None
    mistake: Literal["dash", "unknown", "no-value"] | None = None
    """After a long dash, the client takes it for a prompt. On the others, it exits."""
    meant: str | None = None
    tokens: Sequence[Token] = ()
    origin: Source = PASTED
    wrapped: bool = False
    """A wrapper adds it, to our own starts of the client as well."""
    last: bool = False
    """The wrapper puts it after the user's own words."""


class Variable(NamedTuple):
    name: str
    value: str
    """Empty where it is unset."""
    origin: Source = PASTED


class Doubt(NamedTuple):
    """Something that could change the answer, and that was not seen or not understood."""

    what: Literal[
        "syntax",
        "expansion",
        "command",
        "program",
        "alias",
        "export",
        "wrapper",
        "policy-helper",
        "agent",
        "key",
    ]
    name: str
    origin: Source = PASTED
    client_knows: bool = False
    """The client's own answer takes it into account."""


class Launch(NamedTuple):
    words: Sequence[Word] = ()
    variables: Sequence[Variable] = ()
    doubts: Sequence[Doubt] = ()
    program: str = "claude"
    aliased: bool = True
    """The shell looks `program` up as an alias or a function first."""
    folder: str = ""
    """Where a `cd` leads first."""
    text: str = ""
    """The line, which the places of its tokens refer to."""
    private: Sequence[tuple[int, int]] = ()
    """Its parts, outside the client's own words, that may hold a secret."""

    def word(self, option: str) -> Word | None:
        """An option's last use: repeats are not merged."""
        return next((word for word in reversed(self.words) if word.typed == option), None)

    def get(self, option: str) -> str | None:
        return word.value if (word := self.word(option)) else None

    @property
    def models(self) -> dict[str, str]:
        return {option: value for option in MODEL_OPTIONS if (value := self.get(option))}

    @property
    def hides_something(self) -> bool:
        """Whether even the client's answer could be about another launch."""
        return any(not doubt.client_knows for doubt in self.doubts)

    def uses(self, *options: str) -> bool:
        return any(word.typed in options for word in self.words)

    def loads(self, scope: str) -> bool:
        if scope not in SETTING_SOURCES:
            return True
        sources = self.get("--setting-sources")
        return not self.uses("--restricted") and (sources is None or scope in listed(sources))

    def within(self, outer: "Launch") -> "Launch":
        """This launch, made through an alias or a wrapper."""
        return self._replace(
            words=sorted([*outer.words, *self.words], key=lambda word: word.last),
            variables=[*self.variables, *outer.variables],
            doubts=[*self.doubts, *outer.doubts],
        )

    def adding(self, options: Mapping[str, str]) -> "Launch":
        """With more options at the end of the user's own words."""
        words = [*self.words, *(Word(name, value) for name, value in options.items())]
        return self._replace(words=sorted(words, key=lambda word: word.last))


def listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def read_words(tokens: Sequence[Token], options: Mapping[str, str], origin: Source) -> list[Word]:
    rest, words = list(reversed(tokens)), []
    while rest and rest[-1].text != "--":
        words.append(_next_word(rest, options))
    words += [Word("", token.text, tokens=[token]) for token in reversed(rest)]
    return [word._replace(origin=origin) for word in words]


def _next_word(rest: list[Token], options: Mapping[str, str]) -> Word:
    tokens = [rest.pop()]
    text = tokens[0].text
    typed, equals, attached = text.partition("=")
    spelled = "--" + typed.lstrip(DASHES)
    if typed in options:
        word = Word(typed, meant=typed)
    elif text[:1] in DASHES[1:] and spelled in options and spelled != "--" + typed:
        word = Word(typed, mistake="dash", meant=spelled)
    elif not text.startswith("-") or text == "-" or _is_short_cluster(text, options):
        return Word("", text, tokens=tokens)
    else:
        from difflib import get_close_matches

        word = Word(
            typed, mistake="unknown", meant=next(iter(get_close_matches(spelled, options, 1, 0.7)), None)
        )
    takes = options.get(word.meant or "", "optional")
    if equals:
        word = word._replace(value=attached)
    elif rest and (takes == "value" or (takes == "optional" and not rest[-1].text.startswith("-"))):
        tokens.append(rest.pop())
        word = word._replace(value=tokens[1].text)
    elif takes == "value" and not word.mistake:
        word = word._replace(mistake="no-value")
    return word._replace(tokens=tokens)


def _is_short_cluster(text: str, options: Mapping[str, str]) -> bool:
    """`-pc`, or `-nNAME`."""
    for letter in text[1:]:
        takes = options.get(f"-{letter}")
        if takes != "nothing":
            return takes is not None
    return True
