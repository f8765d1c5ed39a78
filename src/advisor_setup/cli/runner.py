"""Drives the engine: from prompts, from `--answer`, or from both."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, NamedTuple

from advisor_setup.actions.flows.check import runnable_flows
from advisor_setup.actions.flows.view import choices_of, node_text, text_blocks
from advisor_setup.actions.registry import ACTIONS, loading_ahead
from advisor_setup.blocks import Block, Choice, Gap, Line
from advisor_setup.cli.answers import choice_leading_to, choice_meant, parse_answers, standing_answers
from advisor_setup.cli.app import App
from advisor_setup.engine.schema import Ask, End, Run
from advisor_setup.engine.stepping import Move, Position, back, replay, step_number
from advisor_setup.errors import Error, Exit, Problem
from advisor_setup.knowledge.text import t
from advisor_setup.workbench.flow.work import Step, Unusable, Work, yes_no
from advisor_setup.workbench.results import Consent, Proposal, Result

if TYPE_CHECKING:
    from advisor_setup.workbench.flow.data import FlowData


def run_flow(app: App, entry: str, pasted: str = "") -> Exit:
    app.offer_to_ask_shell()
    with loading_ahead() if app.interactive else nullcontext():
        return Walk(app, entry, app.args.answer, pasted).to_the_end()


def for_a_person(position: Position, node: Ask, choices: Sequence[Choice]) -> Sequence[Choice]:
    """Nobody needs "I don't know" for an answer that was found."""
    if position.facts.get(node.detected or "", "unknown") == "unknown":
        return choices
    return [choice for choice in choices if choice.id != "unknown"]


class _Outdated(Exception):
    """An action has seen that what the earlier ones found no longer holds."""


class _Checkpoint(NamedTuple):
    """How things stood before a move, so that Back can return there."""

    work: Work
    screen_rows: int


class Walk:
    """One run of a flow: it visits the node that the engine names, and tells the engine what came of it."""

    def __init__(self, app: App, entry: str, answers: Sequence[str], pasted: str) -> None:
        self.app = app
        self.entry = entry
        self.flows = runnable_flows()
        if entry not in self.flows:
            raise Problem(Error.NO_SUCH_FLOW, names=", ".join(self.flows))
        self.given = parse_answers(answers, self.flows)
        self.moves: list[Move] = []
        self.checkpoints: list[_Checkpoint] = []
        self.work = Work(ahead=self.given, pasted=pasted)
        self.data: FlowData = {}
        self.previous: Mapping[str, str] = {}
        """After Back, the answer to preselect."""
        self._has_started_over = False

    def to_the_end(self) -> Exit:
        interactive = self.app.context.interactive
        at_start = {"interactive": yes_no(interactive), **standing_answers(self.given)}
        while True:
            position = replay(self.flows, self.entry, at_start, self.moves)
            if position.revisited and not interactive:
                self._show([Gap(), Line(t("flows.needs-a-person"), "warn")])
                return self._finish("stopped", Exit.NO)
            self.work = self.work._replace(facts=position.facts)
            checkpoint = _Checkpoint(self.work, self.app.screen.err.rows if self.app.interactive else 0)
            try:
                move = self._visit(position)
            except _Outdated:
                self._start_over()
                continue
            if isinstance(position.node, End) and position.finished:
                return self._finish(position.name, Exit(position.node.exit))
            if move:
                self.moves.append(move)
                self.checkpoints.append(checkpoint)
            else:
                self._go_back()

    def _go_back(self) -> None:
        kept = back(self.moves)
        if kept is None:
            return
        checkpoint = self.checkpoints[kept]
        self.previous = self.moves[kept].facts
        self.work = checkpoint.work
        self.app.screen.err.erase_since(checkpoint.screen_rows)
        del self.moves[kept:]
        del self.checkpoints[kept:]

    def _start_over(self) -> None:
        """Forgets the moves since the last thing that was written or spent, so that they are made again."""
        self._has_started_over = True
        self._show([Gap(), Line(t("flows.starting-over"), "note"), Gap()])
        while self.moves and not self.moves[-1].final:
            self.moves.pop()
            self.work = self.checkpoints.pop().work

    def _visit(self, position: Position) -> Move | None:
        """None means Back."""
        node = position.node
        try:
            if isinstance(node, Ask):
                return self._presumed(position) or self._ask(position, node)
            if isinstance(node, Run):
                return self._act(node)
        except Unusable as unusable:
            raise Problem(
                Error.TOO_EARLY if unusable.value is None else Error.ODD_FACTS,
                flow=position.flow,
                node=position.name,
                fact=unusable.fact,
                value=unusable.value,
                values=", ".join(unusable.possible),
            ) from None
        self._show(text_blocks(position, node))
        return Move({})

    def _show(self, blocks: Sequence[Block]) -> None:
        self.app.show(blocks)

    def _finish(self, ending: str, exit_code: Exit) -> Exit:
        self.data["ending"] = ending
        return self.app.finish(Result([], self.data, exit_code))

    @property
    def _can_go_back(self) -> bool:
        return back(self.moves) is not None

    def _presumed(self, position: Position) -> Move | None:
        """The answer that a flow gives in the user's place, unless `--answer` gives one."""
        key = position.name
        answer = position.facts.get(f"presumed-{key}")
        return Move({key: answer}) if answer and key not in self.given and not position.revisited else None

    def _ask(self, position: Position, node: Ask) -> Move | None:
        key = position.name
        choices = choices_of(position, node, self.work)
        ids = [choice.id for choice in choices]
        # What a person has answered since is newer, also for another flow's question of that name.
        was_asked = any(move.asked and key in move.facts for move in self.moves)
        if key in self.given and not position.revisited and not was_asked:
            answer = self.given[key]
            detour = choice_leading_to(answer, self.flows, position, node)
            return Move({key: detour or choice_meant(key, answer, ids)})
        default = self._default(position, node, ids)
        if self.app.interactive:
            return self._prompt(position, node, for_a_person(position, node, choices), default)
        if default is None:
            refused_input = self.app.args.json or self.app.args.no_input
            error = Error.NO_ANSWER if refused_input else Error.NO_TERMINAL
            raise Problem(error, key=key, values=", ".join(ids) or "TEXT")
        return Move({key: default})

    def _default(self, position: Position, node: Ask, ids: Sequence[str]) -> str | None:
        candidates = [self.previous.get(position.name), position.facts.get(node.detected or "")]
        if not self.app.context.interactive:
            candidates.append(node.unattended)
        candidates.append(node.default)
        for answer in candidates:
            if answer is not None and (answer in ids or not ids):
                return answer
        return None

    def _prompt(
        self, position: Position, node: Ask, choices: Sequence[Choice], default: str | None
    ) -> Move | None:
        from advisor_setup.ui.prompts import BACK

        prompter = self.app.prompter
        question = node_text(position, "question")
        step = step_number(self.flows[position.flow], position) if node.step else None
        hint = node_text(position, "hint")
        if choices:
            answer = prompter.select(
                question, choices, default, step=step, hints_title=hint, back=self._can_go_back
            )
        else:
            answer = prompter.text(question, hint, default or "", step=step, back=self._can_go_back)
        return None if answer == BACK else Move({position.name: answer}, asked=True)

    def _act(self, node: Run) -> Move | None:
        entry = ACTIONS[node.run]
        outcome = entry.load()(self.app.context, self.work)
        if not isinstance(outcome, Proposal):
            if outcome.is_outdated and not self._has_started_over:
                raise _Outdated
            self._show(outcome.blocks)
            facts = self._absorb(outcome)
            if entry.asks:
                facts["consent"] = "given"  # There was nothing to agree to.
            return Move(facts)
        return self._propose(node, outcome)

    def _propose(self, node: Run, proposal: Proposal[Step]) -> Move | None:
        consent = self.app.consent(proposal, back=self._can_go_back)
        return None if consent is None else self._settle(proposal, consent)

    def _settle(self, proposal: Proposal[Step], consent: Consent) -> Move:
        facts = self._absorb(proposal.preview) | {"consent": consent}
        self.data["consent"] = consent
        if consent != "given":
            return Move(facts)
        done = proposal.perform()
        self._show(done.blocks)
        return Move(facts | self._absorb(done), final=True)

    def _absorb(self, step: Step) -> dict[str, str]:
        """Keeps a step's work and JSON, and returns its facts."""
        self.work = step.work or self.work
        earlier = self.data
        self.data = earlier | step.data
        # These two lists cover the whole run, and not only the last step.
        for key in "would_write", "written":
            if key in self.data:
                self.data[key] = list(dict.fromkeys([*earlier.get(key, []), *self.data[key]]))
        return {name: str(value) for name, value in step.facts.items()}
