"""From what has happened so far to the node that comes next."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from advisor_setup.engine.schema import Ask, Branch, Call, Case, End, Flow, Run, Show, accepted
from advisor_setup.errors import Exit, Problem

Facts = Mapping[str, Any]
Place = tuple[str, str]
"""A flow and one of its nodes."""


class Record(NamedTuple):
    """What came of one node. A replay reads this, and never runs the node again."""

    facts: Facts
    asked: bool = False
    """The user answered it at a prompt."""
    final: bool = False
    """Something was written or spent."""


class Position(NamedTuple):
    flow: str
    name: str
    node: Ask | Show | Run | End
    facts: Facts
    returns: tuple[Place, ...]
    trail: tuple[Place, ...]

    @property
    def finished(self) -> bool:
        return isinstance(self.node, End) and not self.returns

    @property
    def revisited(self) -> bool:
        return (self.flow, self.name) in self.trail


def replay(flows: Mapping[str, Flow], entry: str, facts: Facts, records: Sequence[Record]) -> Position:
    position = _settle(flows, (entry, flows[entry].start), facts, (), ())
    for record in records:
        position = advance(flows, position, record)
    return position


def advance(flows: Mapping[str, Flow], position: Position, record: Record) -> Position:
    flow, name, node, facts, returns, trail = position
    facts = {**facts, **record.facts}
    if isinstance(node, End):
        place, returns = returns[-1], returns[:-1]
    else:
        place = flow, node.go.get(facts[name], node.next) if isinstance(node, Ask) else node.next
    return _settle(flows, place, facts, returns, (*trail, (flow, name)))


def back(records: Sequence[Record]) -> int | None:
    """How many records to keep to ask the last question again; None if what was done since is final."""
    for index in reversed(range(len(records))):
        if records[index].final:
            return None
        if records[index].asked:
            return index
    return None


def matches(case: Case, facts: Facts) -> bool:
    return all(facts.get(fact) in accepted(values) for fact, values in case.when.items())


def _settle(
    flows: Mapping[str, Flow],
    place: Place,
    facts: Facts,
    returns: tuple[Place, ...],
    trail: tuple[Place, ...],
) -> Position:
    """Pass through branches and calls, which need nothing from outside."""
    passed = set()
    while place not in passed:
        passed.add(place)
        flow, name = place
        node = flows[flow].nodes[name]
        if isinstance(node, Branch):
            case = next((case for case in node.cases if matches(case, facts)), None)
            facts = {**facts, **case.set} if case else facts
            place = flow, case.go if case else node.default
        elif isinstance(node, Call):
            returns = (*returns, (flow, node.next)) if node.next else returns
            place = node.flow, flows[node.flow].start
        else:
            return Position(flow, name, node, facts, returns, trail)
    raise Problem("flows.endless-loop", Exit.USAGE, flow=place[0], node=place[1])
