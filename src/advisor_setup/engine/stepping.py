"""From what has happened so far to the node that comes next."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from advisor_setup.engine.schema import Ask, Branch, Call, Case, End, Flow, Node, Run, Show, accepted, edges
from advisor_setup.errors import Error, Problem

Address = tuple[str, str]
"""A flow and one of its nodes."""


class Move(NamedTuple):
    """What came of one node. A replay reads this, and never runs the node again."""

    facts: Mapping[str, str]
    asked: bool = False
    """The user answered it at a prompt."""
    final: bool = False
    """Something was written or spent."""


class Position(NamedTuple):
    flow: str
    name: str
    node: Ask | Show | Run | End
    facts: Mapping[str, str]
    returns: tuple[Address, ...]
    trail: tuple[Address, ...]

    @property
    def finished(self) -> bool:
        return isinstance(self.node, End) and not self.returns

    @property
    def revisited(self) -> bool:
        return (self.flow, self.name) in self.trail


def replay(
    flows: Mapping[str, Flow], entry: str, facts: Mapping[str, str], moves: Sequence[Move]
) -> Position:
    position = _settle(flows, (entry, flows[entry].start), facts, (), ())
    for move in moves:
        position = advance(flows, position, move)
    return position


def advance(flows: Mapping[str, Flow], position: Position, move: Move) -> Position:
    flow, name, node, facts, returns, trail = position
    facts = {**facts, **move.facts}
    if isinstance(node, End):
        place, returns = returns[-1], returns[:-1]
    else:
        place = flow, node.go.get(facts[name], node.next) if isinstance(node, Ask) else node.next
    return _settle(flows, place, facts, returns, (*trail, (flow, name)))


def back(moves: Sequence[Move]) -> int | None:
    """How many moves to keep to ask the last question again; None if what was done since is final."""
    for index in reversed(range(len(moves))):
        if moves[index].final:
            return None
        if moves[index].asked:
            return index
    return None


def matches(case: Case, facts: Mapping[str, str]) -> bool:
    return all(facts.get(fact) in accepted(values) for fact, values in case.when.items())


def _settle(
    flows: Mapping[str, Flow],
    place: Address,
    facts: Mapping[str, str],
    returns: tuple[Address, ...],
    trail: tuple[Address, ...],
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
    raise Problem(Error.ENDLESS_LOOP, flow=place[0], node=place[1])


def progress(flow: Flow, position: Position) -> tuple[int, int]:
    """A question's place among the steps of its path: those behind it, and those that can still come."""
    steps = {name: node.step for name, node in flow.nodes.items() if isinstance(node, Ask) and node.step}
    behind = {steps[name] for owner, name in position.trail if owner == position.flow and name in steps}
    behind.add(steps[position.name])
    # What an action found may change, so only answers and what cases set are relied on.
    cases = (case for node in flow.nodes.values() if isinstance(node, Branch) for case in node.cases)
    settled = {*flow.nodes, *(fact for case in cases for fact in case.set)} - {position.name}
    known = frozenset(each for each in position.facts.items() if each[0] in settled)
    # A way back to an earlier node starts another path.
    passed = {name for owner, name in position.trail if owner == position.flow} - {position.name}
    pending, reached, along, every = [(position.name, known)], set(), set(behind), set(steps.values())
    while pending and along != every:
        name, facts = state = pending.pop(0)
        if state not in reached and name not in passed:
            reached.add(state)
            along |= {steps[name]} if name in steps else set()
            pending += _ways_on(flow.nodes[name], dict(facts), name)
    return len(behind), len(along)


def _ways_on(
    node: Node, facts: dict[str, str], name: str
) -> Iterator[tuple[str, frozenset[tuple[str, str]]]]:
    if not isinstance(node, Branch):
        yield from (
            (to, frozenset(each for each in facts.items() if each[0] != name)) for _, to in edges(node)
        )
        return
    for case in node.cases:
        if all(fact not in facts or facts[fact] in accepted(values) for fact, values in case.when.items()):
            yield case.go, frozenset((facts | case.set).items())
            if matches(case, facts):
                return
    yield node.default, frozenset(facts.items())
