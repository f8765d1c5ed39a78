"""Finds what is wrong with a set of flows before anyone walks them."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from advisor_setup.engine.schema import Ask, Branch, Call, End, Flow, Node, Run, Show, accepted, edges

FactValues = Mapping[str, Collection[str] | None]
"""Facts and the values that each can take; None where any value is possible."""


class Flaw(NamedTuple):
    flow: str
    node: str
    kind: str
    subject: str = ""


def text_key(flow: str, node: str, part: str) -> str:
    return f"flow-{flow}.{node}.{part}"


def structure_flaws(flows: Mapping[str, Flow], actions: Collection[str]) -> Iterator[Flaw]:
    """The flaws that would stop a run."""
    for name, flow in flows.items():
        if flow.start not in flow.nodes:
            yield Flaw(name, "start", "dangling", flow.start)
    for name, key, node in _nodes(flows):
        for edge in edges(node):
            if edge.target not in flows[name].nodes:
                yield Flaw(name, key, "dangling", edge.target)
        if isinstance(node, Run) and node.run not in actions:
            yield Flaw(name, key, "unknown-action", node.run)
        elif isinstance(node, Call) and node.flow not in flows:
            yield Flaw(name, key, "unknown-flow", node.flow)
        elif isinstance(node, Ask) and node.choices:
            strays = [answer for answer in _answers_named_by(node) if answer not in node.choices]
            yield from (Flaw(name, key, "unknown-choice", answer) for answer in strays)


def graph_flaws(flows: Mapping[str, Flow]) -> Iterator[Flaw]:
    for name, flow in flows.items():
        forward = {key: [edge.target for edge in edges(node)] for key, node in flow.nodes.items()}
        backward = defaultdict(list)
        for key, targets in forward.items():
            for target in targets:
                backward[target].append(key)
        reached = _closure([flow.start], forward)
        ending = _closure([key for key, targets in forward.items() if not targets], backward)
        yield from (Flaw(name, key, "unreachable") for key in flow.nodes if key not in reached)
        yield from (Flaw(name, key, "dead-end") for key in flow.nodes if key not in ending)


def fact_flaws(flows: Mapping[str, Flow], provided: FactValues, menus: Collection[str]) -> Iterator[Flaw]:
    """Facts that nothing gives, and values that a fact can never have."""
    known = _possible_values(flows, provided)
    for name, key, node in _nodes(flows):
        if isinstance(node, Ask) and node.choices_from and node.choices_from not in menus:
            yield Flaw(name, key, "unknown-fact", node.choices_from)
        for fact, wanted in _facts_read_by(node):
            if fact not in known:
                yield Flaw(name, key, "unknown-fact", fact)
            elif (possible := known[fact]) is not None:
                strange = (value for value in wanted if value not in possible)
                yield from (Flaw(name, key, "unknown-value", f"{fact} = {value}") for value in strange)


def default_flaws(
    flows: Mapping[str, Flow], menus: Mapping[str, str], certain: Collection[str]
) -> Iterator[Flaw]:
    """`menus` has a pattern for the ids of each menu. The `certain` facts are detected on every machine."""
    for name, key, node in _nodes(flows):
        if not isinstance(node, Ask):
            continue
        if pattern := menus.get(node.choices_from or ""):
            for answer in _answers_named_by(node):
                if not re.fullmatch(pattern, answer):
                    yield Flaw(name, key, "unknown-choice", answer)
        if node.default is not None and node.detected in certain:
            yield Flaw(name, key, "idle-default", node.detected or "")


def text_flaws(flows: Mapping[str, Flow], has_text: Callable[[str], object]) -> Iterator[Flaw]:
    for name, key, node in _nodes(flows):
        parts = []
        if isinstance(node, Ask):
            parts = ["question", *(f"label.{choice}" for choice in node.choices)]
        elif isinstance(node, Show) or (isinstance(node, End) and not node.quiet):
            parts = ["text"]
        for part in parts:
            wanted = text_key(name, key, part)
            if not has_text(wanted):
                yield Flaw(name, key, "missing-text", wanted)


def settings_by(flows: Mapping[str, Flow]) -> Iterator[tuple[str, str, str, str]]:
    """Each flow and node that sets a fact, with the fact and its value."""
    for name, key, node in _nodes(flows):
        if isinstance(node, Branch):
            yield from ((name, key, fact, value) for case in node.cases for fact, value in case.set.items())


def page_flaws(flows: Mapping[str, Flow], pages: Collection[str]) -> Iterator[Flaw]:
    for name, key, node in _nodes(flows):
        if isinstance(node, Show | End) and node.page and node.page not in pages:
            yield Flaw(name, key, "unknown-page", node.page)


def _nodes(flows: Mapping[str, Flow]) -> Iterator[tuple[str, str, Node]]:
    return ((name, key, node) for name, flow in flows.items() for key, node in flow.nodes.items())


def _answers_named_by(node: Ask) -> list[str]:
    return [answer for answer in (*node.go, node.default, node.unattended) if answer]


def _facts_read_by(node: Node) -> Iterator[tuple[str, list[str]]]:
    """Each fact, with the values that the node compares it to."""
    if isinstance(node, Ask) and node.detected:
        yield node.detected, []
    elif isinstance(node, Branch):
        for case in node.cases:
            yield from ((fact, accepted(values)) for fact, values in case.when.items())


def _possible_values(flows: Mapping[str, Flow], provided: FactValues) -> FactValues:
    known: dict[str, set[str] | None] = {}
    for fact, values in [*provided.items(), *_facts_set_by(flows)]:
        so_far = known.get(fact, set())
        known[fact] = None if values is None or so_far is None else {*so_far, *values}
    return known


def _facts_set_by(flows: Mapping[str, Flow]) -> Iterator[tuple[str, Collection[str] | None]]:
    for _, key, node in _nodes(flows):
        if isinstance(node, Ask):
            yield key, node.choices or None
    for _, _, fact, value in settings_by(flows):
        yield fact, [value]


def _closure(starts: Iterable[str], links: Mapping[str, list[str]]) -> set[str]:
    """Every node that can be reached from one of the starts."""
    found = set()
    pending = list(starts)
    while pending:
        if (key := pending.pop()) not in found:
            found.add(key)
            pending += links.get(key, [])
    return found
