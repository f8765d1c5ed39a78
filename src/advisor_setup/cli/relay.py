"""Runs a flow for a program that relays our questions to a person.

Nothing is kept between runs. Each one walks from the start, as if that person were typing the given answers,
and stops at the first question or yes that they have not given.
"""

import hashlib
import re
import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import wait
from contextlib import suppress
from pathlib import Path
from typing import NoReturn, TypedDict

from advisor_setup.actions.flows.view import choices_of, node_text
from advisor_setup.actions.registry import ACTIONS
from advisor_setup.blocks import Block, Choice, Gap, Line
from advisor_setup.cli.answers import choice_leading_to, choice_meant
from advisor_setup.cli.app import App
from advisor_setup.cli.arguments import PROGRAM
from advisor_setup.cli.runner import Walk, for_a_person
from advisor_setup.engine.schema import Ask, Run
from advisor_setup.engine.stepping import Move, Position, advance
from advisor_setup.errors import Error, Exit, Problem
from advisor_setup.knowledge.text import t
from advisor_setup.rules.redaction import HIDDEN
from advisor_setup.workbench.flow.work import Step
from advisor_setup.workbench.results import Proposal

# The answers that only a relay takes: to a question that comes again, as in `scope.2`, and to a preview.
_OWN_KEY = re.compile(r"[a-z0-9-]+\.\d+|preview-[0-9a-f]{12}")
# The offer to ask the user's shell. Its answer is kept nowhere, so every later run would have to ask again.
_RUNS_PROFILES = "ask-shell"
_CREDENTIAL = re.compile(
    r"""
    ( (?:key|token|secret|password|headers|authorization)["']? \s*[=:]\s* (?:bearer\s+)? | bearer\s+ )
    (?: "[^"]*" | '[^']*' | \S+ )
    """,
    re.IGNORECASE | re.VERBOSE,
)


class ChoiceData(TypedDict):
    id: str
    label: str
    hint: str


class QuestionData(TypedDict):
    id: str
    text: str
    hint: str
    default: str | None
    choices: list[ChoiceData]


class AskData(TypedDict):
    earlier: str
    screen: str
    """What has been shown since the last answer."""
    question: QuestionData | None
    confirm: str | None
    """The question that `apply` answers with a yes, and `decline` with a no."""
    apply: list[str] | None
    decline: str | None
    keep: str | None
    """One more answer for later runs, which holds the result of a test."""
    ending: str | None


def relay_flow(app: App, entry: str, text: str, *, agreed: str | None = None) -> Exit:
    """`agreed` is the id of the one preview that has a yes. Without it, nothing is ever performed."""
    context = app.in_session()
    context.interactive = True
    context.command = entry
    relay = _walked(app, entry, text, agreed)
    report = relay.report()
    question = report["question"]
    if question and relay.data.get("written") and not _comes_again(app, entry, text, question):
        report["question"] = None
    app.screen.json(report)
    return Exit.NO if relay.is_outdated else Exit.OK


def _walked(app: App, entry: str, text: str, agreed: str | None) -> "_Relay":
    relay = _Relay(app, entry, text, agreed)
    # An answer that is known ahead can change the way to its own question, so the first walk knows none.
    relay.walk(ahead={})
    if unasked := relay.unasked_answers():
        relay = _Relay(app, entry, text, agreed)
        relay.walk(ahead=unasked)
    return relay


def _comes_again(app: App, entry: str, text: str, question: QuestionData) -> bool:
    """After a save, the next run starts from other files, and may never come to this question."""
    app.context.close()
    try:
        again = _walked(app, entry, text, None).report()["question"]
    except Problem:  # An earlier answer is no longer among the choices.
        return False
    return again is not None and again["id"] == question["id"]


class _Stop(Exception):
    """The walk has come to something that is the person's to decide."""


class _Relay(Walk):
    def __init__(self, app: App, entry: str, text: str, agreed: str | None) -> None:
        pairs = [pair.partition("=") for pair in app.args.answer]
        own = {key: value for key, _, value in pairs if _OWN_KEY.fullmatch(key)}
        usual = ["".join(pair) for pair in pairs if pair[0] not in own]
        super().__init__(app, entry, usual, text)
        self._answers = self.given | own
        self._text = text
        self._agreed = agreed
        self._has_performed = False
        self._times_asked: Counter[str] = Counter()
        self._earlier: list[Block] = []
        self._latest: list[Block] = []
        self._out = AskData(
            earlier="",
            screen="",
            question=None,
            confirm=None,
            apply=None,
            decline=None,
            keep=None,
            ending=None,
        )

    def walk(self, ahead: Mapping[str, str]) -> None:
        self.work = self.work._replace(ahead=ahead)
        with suppress(_Stop):
            self.to_the_end()

    def unasked_answers(self) -> dict[str, str]:
        """Those whose question did not come up before a yes or the end, as when `on` is given a `scope`."""
        if self._out["question"] or self._has_performed:
            return {}
        return {key: answer for key, answer in self.given.items() if key not in self._times_asked}

    @property
    def is_outdated(self) -> bool:
        """The yes was for a preview that this walk did not come to."""
        return self._agreed is not None and not self._has_performed

    def report(self) -> AskData:
        screen = self._latest
        if self.is_outdated:
            # Running `ask` again would not do: in the sandbox, it would come to the old preview for ever.
            screen = [Line(t("ask.other-preview"), "warn"), Gap(), *screen]
        as_text = self.app.screen.as_text
        return self._out | {"earlier": as_text(self._earlier), "screen": as_text(screen)}

    def _show(self, blocks: Sequence[Block]) -> None:
        self._latest += blocks

    def _turn_the_page(self) -> None:
        self._earlier += [*self._latest, Gap()]
        self._latest = []

    def _ask(self, position: Position, node: Ask) -> Move:
        choices = choices_of(position, node, self.work)
        ids = [choice.id for choice in choices]
        key = self._next_key(position.name)
        if key in self._answers:
            answer = self._answers[key]
            detour = choice_leading_to(answer, self.flows, position, node)
            if detour:  # The question of the same name that it leads to takes this answer too.
                self._times_asked[position.name] -= 1
            self._turn_the_page()
            return Move({position.name: detour or choice_meant(key, answer, ids)})

        shown = for_a_person(position, node, choices)
        offered = [choice for choice in shown if not choice.disabled and self._can_follow(position, choice)]
        if len(offered) == 1 and not position.revisited:
            return Move({position.name: offered[0].id})
        if choices and not offered:
            self._stop_for_a_terminal()
        self._show(
            [Line(f"{choice.label} ({choice.disabled})", "note") for choice in shown if choice.disabled]
        )
        self._out["question"] = {
            "id": key,
            "text": node_text(position, "question"),
            "hint": node_text(position, "hint"),
            "default": self._default(position, node, [choice.id for choice in offered]),
            "choices": [{"id": each.id, "label": each.label, "hint": each.hint} for each in offered],
        }
        raise _Stop

    def _next_key(self, name: str) -> str:
        self._times_asked[name] += 1
        times = self._times_asked[name]
        return name if times == 1 else f"{name}.{times}"

    def _can_follow(self, position: Position, choice: Choice) -> bool:
        target = advance(self.flows, position, Move({position.name: choice.id})).node
        return not (isinstance(target, Run) and ACTIONS[target.run].needs_terminal)

    def _act(self, node: Run) -> Move | None:
        if ACTIONS[node.run].needs_terminal:
            self._stop_for_a_terminal()
        if self.work.costs:
            # At a terminal, the history is read while the person thinks. These answers took no time.
            wait([self.work.costs])
        return super()._act(node)

    def _propose(self, node: Run, proposal: Proposal[Step]) -> Move:
        if node.run == _RUNS_PROFILES:
            return self._settle(proposal, "declined")
        preview = _id_of(proposal)
        key = self._next_key(f"preview-{preview}")
        self._show([Gap(), *proposal.preview.blocks])
        if key in self._answers:
            self._turn_the_page()
            if self._answers[key] == "no":
                return self._settle(proposal, "declined")
            return Move(self._absorb(proposal.preview) | _kept_facts(node, key, self._answers[key]))
        if preview != self._agreed or self._has_performed:
            self._out["confirm"] = proposal.question
            self._out["apply"] = list(self._apply(preview))
            self._out["decline"] = f"{key}=no"
            raise _Stop
        self._has_performed = True
        self._turn_the_page()
        move = self._settle(proposal, "given")
        if not self.data.get("written"):
            # A later run sees an edit in the files. Of a test it must be told, or it would offer another.
            self._out["keep"] = f"{key}=" + ",".join(f"{name}:{value}" for name, value in move.facts.items())
        return move

    def _apply(self, preview: str) -> Iterator[str]:
        """This same walk, with a yes for this preview and for no other."""
        args = self.app.args
        yield from (_this_program(self.app.machine.env), "flows", "run", self.entry)
        if self._text:
            # The space keeps a text that starts with a hyphen from being taken for an option.
            yield " " * self._text.startswith("-") + _without_credentials(self._text)
        for pair in args.answer:
            yield from ("--answer", _without_credentials(pair))
        for option, value in ("--for", args.approach), ("--lang", args.lang):
            if value:
                yield from (option, value)
        yield from ("--previewed", preview, "--yes")

    def _finish(self, ending: str, exit_code: Exit) -> Exit:
        self._out["ending"] = ending
        return exit_code

    def _stop_for_a_terminal(self) -> NoReturn:
        self._show([Gap(), Line(t("ask.needs-terminal"), "warn")])
        raise _Stop


def _kept_facts(node: Run, key: str, answer: str) -> dict[str, str]:
    """Reads `keep` back. It cannot give a yes: the action is not performed."""
    facts = dict(re.findall(r"([a-z-]+):([\w-]*)", answer))
    if not facts or not facts.keys() <= {"consent", *ACTIONS[node.run].gives}:
        raise Problem(Error.UNKNOWN_ANSWER, key=key, value=answer, values="no")
    return facts


def _this_program(env: Mapping[str, str]) -> str:
    """By its path, if the PATH has no `advisor-setup` or another one."""
    script = sys.argv[0]
    if Path(script).stem != PROGRAM or shutil.which(PROGRAM, path=env.get("PATH", "")) == script:
        return PROGRAM
    return script


def _id_of(proposal: Proposal[Step]) -> str:
    """It changes with any word of the preview."""
    shown = proposal.question, list(proposal.preview.blocks), proposal.preview.data.get("would_write")
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:12]


def _without_credentials(text: str) -> str:
    return _CREDENTIAL.sub(lambda match: match[1] + HIDDEN, text)
