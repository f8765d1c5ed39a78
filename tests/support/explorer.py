"""Walks the flows with the real actions, taking every answer of every question, and keeps the screens.

Only the actions that wait on a person or a network are replaced, by each result that they can have.
"""

import io
import re
import sys
from contextlib import contextmanager
from typing import NamedTuple, get_args
from unittest import mock

from advisor_setup.actions.registry import ACTIONS, Entry
from advisor_setup.blocks import Choice, Line
from advisor_setup.cli import runner
from advisor_setup.engine.stepping import replay
from advisor_setup.knowledge.flows import FlowFiles
from advisor_setup.knowledge.text import t
from advisor_setup.rules.gateway.probe import RouteVerdict
from advisor_setup.rules.redaction import safe
from advisor_setup.ui import prose
from advisor_setup.ui.menu import Menu
from advisor_setup.ui.painter import Painter
from advisor_setup.ui.screen import Screen
from advisor_setup.workbench import examiner
from advisor_setup.workbench.flow.work import Step
from advisor_setup.workbench.results import Proposal
from support.scripted import converse

FLOWS = FlowFiles().flows()
COLUMNS, ROWS = 80, 24

_SEEN = ["reviewed", "declined", "unavailable", "no-result", "not-called", "stopped"]
_SEEN_OF_MODELS = ["as-chosen", "not-as-chosen", "stopped"]
# Action: the fact that it gives, and the values to try.
_OUTSIDE = {
    "watch": ("verdict", _SEEN),
    "check": ("verdict", _SEEN),
    "probe": ("gateway-verdict", get_args(RouteVerdict)),
    "run-test": ("gateway-verdict", ["passes"]),
    "launch": ("launched", ["yes"]),
    "launch-planning": ("launched", ["yes"]),
    "launch-with-prompt": ("launched", ["no", "yes"]),
    "copy": (None, [None]),
}
# For each flow, the facts that make a question worth exploring again.
_DECISIVE = {
    "setup": ("approach", "plan-state"),
    "troubleshoot": ("saved", "tested", "attached", "detected-route"),
    "troubleshoot-models": ("subject", "standing", "saved"),
    "own-advisor": ("complaint",),
    "gateway": ("gateway-seen", "can-probe"),
    "verify": ("scope", "subject"),
    "repair": ("saved",),
    "tune": ("wish",),
    "monitor": ("status-line", "alerts"),
    "off": ("left-on", "has-monitor"),
    "home": ("subject", "attached", "set-up", "unwanted"),
}
_TYPED = {
    "budget": ["", "2", "lots"],
    "area": [""],
    "description": ["my subagent never runs"],
    "main-model": ["sonnet"],
    "advisor-model": ["opus"],
    "launch-line": ["claude --model sonnet --advisor opus"],
}


class Shot(NamedTuple):
    """All that was printed between one answer and the next question, or the end."""

    subjects: list[str]
    """The nodes that printed it, and the reason for a recommendation."""
    text: str


@contextmanager
def drawing(root):
    """A painter into a string, on which paths, dates and times are the same on every run."""

    def steady(text):
        text = safe(text).replace(sys.executable, "/opt/advisor-setup/bin/python").replace(str(root), "")
        text = re.sub(r"(?<![\w-])\d{4}-\d\d-\d\d", "2027-01-02", text)  # Not the date in a header's name.
        return re.sub(r"(?<=2027-01-02 )\d\d:\d\d", "12:00", text)

    with mock.patch.object(prose, "safe", steady), mock.patch("advisor_setup.ui.painter.safe", steady):
        painter = Painter(io.StringIO(), {"COLUMNS": str(COLUMNS), "LINES": str(ROWS)})
        painter.unicode = True
        yield painter


def take_text(painter):
    text = painter.console.file.getvalue()
    painter.console.file = io.StringIO()
    return text.strip("\n")


class Walk:
    """One run. It gives the answers of `prefix`, then first answers, and notes the paths not taken."""

    def __init__(self, prefix, explored):
        self.prefix = prefix
        self.explored = explored
        self.taken = []
        self.other_paths = []
        self.shots = []
        self.visited = set()
        self.facts_given = []
        self._subjects = []

    def run(self, world, command, language):
        with (
            drawing(world.root) as self._painter,
            mock.patch.object(Screen, "out", self._painter),
            mock.patch.object(Screen, "err", self._painter),
            mock.patch.object(runner, "replay", self._replay),
            mock.patch.object(runner, "runnable_flows", lambda: FLOWS),
            mock.patch.object(examiner, "read_version", _newest_version),
            mock.patch.object(Entry, "load", lambda entry: self._load(entry)),
        ):
            code = converse(world, self, *command, "--static", "--lang", language).code
            if code != 130:
                self._shoot()
                assert self.position.finished and code == self.position.node.exit, self.shots[-1].text
        return self

    def select(self, question, choices, default, *, hints_title="", back=False, **_):
        heading = f"◆ {question}  {hints_title}".strip()
        rows = [*choices, Choice("back", t("common.back"))] if back else choices
        height = self._rows(heading) + Menu(rows, self._painter.prose, COLUMNS).height
        self._painter.prepare_question(height)
        self._painter.paint([Line(heading)])
        ids = [choice.id for choice in choices if not choice.disabled]
        first = default if default in ids else ids[0]
        menu = Menu(rows, self._painter.prose, COLUMNS).draw([choice.id for choice in choices].index(first))
        self._painter.console.file.write("".join(text for _, text in menu))
        if self.position.name.endswith("-model"):
            ids = ids[-1:]  # Every model leads to the same node.
        return self._answer(list(dict.fromkeys([first, *ids])))

    def consent(self, question, *, back=False):
        choices = [Choice("yes", t("common.yes")), Choice("no", t("common.no"))]
        return self.select(question, choices, "no", back=back)

    def text(self, question, hint, default, **_):
        self._painter.prepare_question(self._rows(question) + self._rows(hint) + 1)
        self._painter.paint([Line(f"◆ {question}"), Line(hint, indent=2)])
        return self._answer(_TYPED[self.position.name])

    def _rows(self, text):
        return len(list(self._painter.prose.lines(text, COLUMNS)))

    def _answer(self, options):
        self._shoot()
        return self._pick("answer", options)

    def _shoot(self):
        self.shots.append(Shot(self._subjects, take_text(self._painter)))
        self._subjects = []

    def _replay(self, *args):
        self.position = position = replay(*args)
        self.visited.add((position.flow, position.name))
        self._subjects.append(f"{position.flow}/{position.name}")
        if position.name == "recommend":
            self._subjects.append(f"{position.facts['approach']} because {position.facts['why']}")
        return position

    def _pick(self, kind, options):
        if len(self.taken) < len(self.prefix):
            self.taken.append(self.prefix[len(self.taken)])
            return self.taken[-1]
        position = self.position
        facts = [position.facts.get(name) for name in _DECISIVE.get(position.flow, ())]
        state = kind, position.flow, position.name, *facts, frozenset(options)
        if state not in self.explored:
            self.explored.add(state)
            self.other_paths += [[*self.taken, option] for option in options[1:]]
        elif self.prefix or position.revisited:
            raise KeyboardInterrupt  # What follows was seen before. A machine's first walk goes on.
        self.taken.append(options[0])
        return options[0]

    def _load(self, entry, load=Entry.load):
        name = next(name for name, known in ACTIONS.items() if known is entry)
        if name not in _OUTSIDE:
            return lambda context, work: self._noted(name, load(entry)(context, work))

        # The facts are read only in here: the thread that loads ahead may call `_load` at any time.
        def perform():
            fact, values = _OUTSIDE[name]
            if fact == "verdict" and self.position.facts["subject"] != "advisor":
                values = _SEEN_OF_MODELS
            return Step(facts={fact: self._pick("result", values)} if fact else {})

        return lambda context, work: Proposal(Step(), "(…)", perform) if entry.asks else perform()

    def _noted(self, name, outcome):
        if isinstance(outcome, Proposal):
            self._noted(name, outcome.preview)
            return outcome._replace(perform=lambda: self._noted(name, outcome.perform()))
        self.facts_given += [(name, fact) for fact in outcome.facts]
        return outcome


def _newest_version(snapshot, read_version=examiner.read_version):
    """Spares each walk the start of a process."""
    newest = snapshot.catalog.newest_client
    if snapshot.programs and str(newest) in snapshot.programs[0].read_text():
        return newest
    return read_version(snapshot)
