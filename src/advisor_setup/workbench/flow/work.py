"""What passes between the steps of a flow."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from advisor_setup.blocks import Block, Choice
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.results import Proposal

if TYPE_CHECKING:
    from concurrent.futures import Future

    from advisor_setup.rules.config.snapshot import Snapshot
    from advisor_setup.rules.diagnosis.findings import Finding, Repair
    from advisor_setup.rules.diagnosis.verdict import Diagnosis
    from advisor_setup.rules.models.offers import AdvisedPair
    from advisor_setup.rules.plan import Plan, Setup
    from advisor_setup.rules.usage.tally import Tally
    from advisor_setup.workbench.flow.data import FlowData
    from advisor_setup.workbench.flow.facts import Facts, YesNo

Menu = Literal["pairs", "main-models", "advisor-models", "remedies", "outcomes", "approaches", "wishes"]
"""What `choices_from` can name."""

_Value = TypeVar("_Value")
_Word = TypeVar("_Word", bound=str)


class Unusable(Exception):
    """A flow ran an action too early, or gave a fact a value that the action cannot use."""

    def __init__(self, fact: str, value: str | None = None, possible: Collection[str] = ()) -> None:
        self.fact = fact
        self.value = value
        self.possible = possible


class Work(NamedTuple):
    """All that the steps so far have produced. It never changes in place, so Back can return to it."""

    facts: Mapping[str, str] = {}
    """The answers, and what flows match and quote."""
    ahead: Mapping[str, str] = {}
    """The answers given on the command line, asked for yet or not."""
    menus: Mapping[Menu, Sequence[Choice]] = {}
    pasted: str = ""
    """An error or a description. It is used once and never shown, since it may hold a secret."""
    snapshot: "Snapshot | None" = None
    diagnosis: "Diagnosis | None" = None
    plan: "Plan | None" = None
    before: "Setup | None" = None
    """What the user ran on when the walkthrough began."""
    weighed: "AdvisedPair | None" = None
    """The pair that the fact `pair-cost` is about."""
    announced: "Setup | None" = None
    """The setup whose changes were last shown."""
    evidence: Sequence["Finding"] = ()
    """For the obstacle that decides the recommendation."""
    shown: Sequence["Finding"] = ()
    """What the user has already read, so that it is not repeated."""
    offered: Sequence["Repair"] = ()
    """The repairs that the user has already been asked about."""
    argv: Sequence[str] = ()
    """How to start Claude Code."""
    clipboard: str | None = None
    costs: "Future[Tally] | None" = None
    """The user's history, which is read in the background."""
    since: float | None = None
    """When the verification prompt was shown."""

    def fact(self, name: str) -> str:
        return required(self.facts.get(name), name)

    def choice(self, name: str, possible: Collection[_Word]) -> _Word:
        """A fact that must be one of these values, typed as such."""
        value = self.fact(name)
        for candidate in possible:
            if candidate == value:
                return candidate
        raise Unusable(name, value, possible)

    def offering(self, menu: Menu, choices: Sequence[Choice]) -> "Work":
        return self._replace(menus={**self.menus, menu: choices})


class Step(NamedTuple):
    """What one action of a flow found or did."""

    blocks: Sequence[Block] = ()
    data: "FlowData" = {}  # noqa: RUF012
    facts: "Facts" = {}  # noqa: RUF012
    work: Work | None = None
    """The work as it now stands, if that has changed."""
    is_outdated: bool = False
    """What earlier steps found has changed meanwhile, so they should be taken again."""


Action = Callable[[Context, Work], Step | Proposal[Step]]


def required(value: _Value | None, name: str) -> _Value:
    """`value`, which an earlier step must have produced. If none did, the flow's author is told of `name`."""
    if value is None:
        raise Unusable(name)
    return value


def yes_no(condition: object) -> "YesNo":
    return "yes" if condition else "no"
