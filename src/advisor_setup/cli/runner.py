"""Drives the engine: from prompts, from `--answer`, or from both."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from advisor_setup.actions.base import Facts, Proposal, Result, yes_no
from advisor_setup.actions.flowtools import runnable_flows
from advisor_setup.actions.nodes import choices_of, node_text, text_blocks
from advisor_setup.actions.registry import ACTIONS
from advisor_setup.blocks import Choice, Gap, Line
from advisor_setup.cli.app import App
from advisor_setup.engine.schema import Ask, End, Flow, Run
from advisor_setup.engine.stepping import Position, Record, back, replay
from advisor_setup.errors import Exit, Problem
from advisor_setup.knowledge import library
from advisor_setup.knowledge.flows import FlowFiles, flow_format
from advisor_setup.knowledge.text import t

if TYPE_CHECKING:
    from advisor_setup.ui.prompts import Prompter

_FIRST_PAINT_SECONDS = 0.1


def run_flow(app: App, entry: str, facts: Facts | None = None) -> Exit:
    return _Run(app, entry, {"interactive": yes_no(app.interactive), **(facts or {})}).to_the_end()


class _Run:
    def __init__(self, app: App, entry: str, facts: Facts) -> None:
        self.app, self.entry, self.facts = app, entry, facts
        self.files = FlowFiles()
        self.flows = runnable_flows(self.files)
        self.validated = False
        if not app.interactive:
            self._validate()
        self.given = _given_answers(app.args.answer, self.flows)
        self.records: list[Record] = []
        self.data: dict[str, Any] = {}
        self.previous: Facts = {}
        """After Back, the answer to preselect."""

    def to_the_end(self) -> Exit:
        while True:
            position = replay(self.flows, self.entry, self.facts, self.records)
            if position.revisited and not self.app.interactive:
                self.app.show([Gap(), Line(t("flows.needs-a-person"), "warn")])
                return self._finish("stopped", Exit.NO)
            node = position.node
            if isinstance(node, Ask):
                record = self._ask(position, node)
            elif isinstance(node, Run):
                record = self._act(position, node)
            else:
                self.app.show(text_blocks(position, node))
                record = Record({})
            if isinstance(node, End) and position.finished:
                return self._finish(position.name, Exit(node.exit))
            if record:
                self.records.append(record)
            elif (keep := back(self.records)) is not None:
                self.previous = self.records[keep].facts
                del self.records[keep:]

    def _validate(self) -> None:
        if not self.validated:
            self.files.validate()
            self.validated = True

    @contextmanager
    def _prompting(self) -> Iterator["Prompter"]:
        """Validation and the slow imports wait for the first prompt, and are ready when it is answered."""
        prompter = self.app.prompter
        warm_up = threading.Timer(_FIRST_PAINT_SECONDS, _warm_up)
        if not self.validated:
            warm_up.start()
        try:
            yield prompter
        finally:
            warm_up.cancel()
        if warm_up.is_alive():
            warm_up.join()
        self._validate()

    def _finish(self, ending: str, exit_code: Exit) -> Exit:
        return self.app.finish(Result(data={**self.data, "ending": ending}, exit_code=exit_code))

    @property
    def _can_go_back(self) -> bool:
        return back(self.records) is not None

    def _ask(self, position: Position, node: Ask) -> Record | None:
        """None means Back."""
        key, facts = position.name, position.facts
        choices = choices_of(position, node)
        ids = [choice.id for choice in choices]
        if key in self.given and not position.revisited:
            _check_answer(key, self.given[key], ids)
            return Record({key: self.given[key]})
        unattended = None if self.app.interactive else node.unattended
        likely = self.previous.get(key), facts.get(node.detected or ""), unattended, node.default
        default = next((each for each in likely if each is not None and (not ids or each in ids)), None)
        if self.app.interactive:
            return self._prompt(position, node, choices, default)
        if default is None:
            chose_to = self.app.args.json or self.app.args.no_input
            problem = "flows.no-answer" if chose_to else "flows.no-terminal"
            raise Problem(problem, Exit.USAGE, key=key, values=", ".join(ids) or "TEXT")
        return Record({key: default})

    def _prompt(
        self, position: Position, node: Ask, choices: list[Choice], default: str | None
    ) -> Record | None:
        from advisor_setup.ui.prompts import BACK

        question = node_text(position, "question")
        mark = f"[{node.step}/{self.flows[position.flow].steps}]" if node.step else "?"
        with self._prompting() as prompter:
            if choices:
                answer = prompter.select(question, choices, default, mark=mark, back=self._can_go_back)
            else:
                hint = node_text(position, "hint")
                answer = prompter.text(question, hint, default or "", mark=mark, back=self._can_go_back)
        return None if answer == BACK else Record({position.name: answer}, asked=True)

    def _act(self, position: Position, node: Run) -> Record | None:
        entry = ACTIONS[node.run]
        if missing := [fact for fact in entry.needs if fact not in position.facts]:
            raise Problem(
                "flows.too-early", Exit.USAGE, flow=position.flow, node=position.name, fact=missing[0]
            )
        try:
            outcome = entry.load()(self.app.context, position.facts)
        except (LookupError, AttributeError, TypeError):
            # A team's flow can give a fact any value. With only our own flows, this is our bug.
            if not library.current().team:
                raise
            raise Problem("flows.odd-facts", Exit.USAGE, flow=position.flow, node=position.name) from None
        if not isinstance(outcome, Proposal):
            return Record(self._absorb(outcome))
        self._validate()
        self.data.update(outcome.preview.data)
        consent = self.app.consent(outcome, back=self._can_go_back)
        if consent == "back":
            return None
        self.data["consent"] = consent
        facts = {**outcome.preview.facts, "consent": consent}
        if consent != "given":
            return Record(facts)
        return Record({**facts, **self._absorb(outcome.perform())}, final=True)

    def _absorb(self, result: Result) -> Facts:
        self.app.show(result.blocks)
        self.data.update(result.data)
        return result.facts


def _warm_up() -> None:
    flow_format()
    for entry in ACTIONS.values():
        entry.load()


def _given_answers(pairs: Sequence[str], flows: Mapping[str, Flow]) -> dict[str, str]:
    """Checked before the first step, so that a slip changes nothing."""
    questions = [
        (key, node) for flow in flows.values() for key, node in flow.nodes.items() if isinstance(node, Ask)
    ]
    answers = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        nodes = [node for name, node in questions if name == key]
        if not equals or not nodes:
            keys = ", ".join(sorted({name for name, _ in questions}))
            raise Problem("flows.unknown-question", Exit.USAGE, key=key, keys=keys)
        if all(node.choices for node in nodes):
            _check_answer(
                key, value, list(dict.fromkeys(choice for node in nodes for choice in node.choices))
            )
        answers[key] = value
    return answers


def _check_answer(key: str, value: str, ids: Sequence[str]) -> None:
    if ids and value not in ids:
        raise Problem("flows.unknown-answer", Exit.USAGE, key=key, value=value, values=", ".join(ids))
