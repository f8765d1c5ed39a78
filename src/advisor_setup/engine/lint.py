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
        for key, node in flow.nodes.items():
            yield from (Flaw(name, key, "dangling", to) for _, to in edges(node) if to not in flow.nodes)
            if isinstance(node, Run) and node.run not in actions:
                yield Flaw(name, key, "unknown-action", node.run)
            elif isinstance(node, Call) and node.flow not in flows:
                yield Flaw(name, key, "unknown-flow", node.flow)
            elif isinstance(node, Ask) and node.choices:
                named = [*node.go, node.default, node.unattended]
                yield from (
                    Flaw(name, key, "unknown-choice", each)
                    for each in named
                    if each and each not in node.choices
                )


def graph_flaws(flows: Mapping[str, Flow]) -> Iterator[Flaw]:
    for name, flow in flows.items():
        forward = {key: [to for _, to in edges(node)] for key, node in flow.nodes.items()}
        backward = defaultdict(list)
        for key, targets in forward.items():
            for target in targets:
                backward[target].append(key)
        reached = _closure([flow.start], forward)
        ending = _closure([key for key, targets in forward.items() if not targets], backward)
        yield from (Flaw(name, key, "unreachable") for key in flow.nodes if key not in reached)
        yield from (Flaw(name, key, "dead-end") for key in flow.nodes if key not in ending)


def fact_flaws(flows: Mapping[str, Flow], provided: FactValues, menus: Collection[str]) -> Iterator[Flaw]:
    known: dict[str, set[str] | None] = {}
    for fact, values in [*provided.items(), *_facts_set_by(flows)]:
        so_far = known.get(fact, set())
        known[fact] = None if values is None or so_far is None else {*so_far, *values}
    for name, key, node in _nodes(flows):
        used: list[tuple[str | None, str | list[str]]] = []
        if isinstance(node, Branch):
            used = [condition for case in node.cases for condition in case.when.items()]
        elif isinstance(node, Ask):
            used = [(node.detected, [])]
            if node.choices_from and node.choices_from not in menus:
                yield Flaw(name, key, "unknown-fact", node.choices_from)
        for used_fact, wanted in used:
            if used_fact and used_fact not in known:
                yield Flaw(name, key, "unknown-fact", used_fact)
            elif used_fact and (possible := known[used_fact]) is not None:
                strange = (value for value in accepted(wanted) if value not in possible)
                yield from (Flaw(name, key, "unknown-value", f"{used_fact} = {value}") for value in strange)


def default_flaws(
    flows: Mapping[str, Flow], menus: Mapping[str, str], certain: Collection[str]
) -> Iterator[Flaw]:
    """`menus` has a pattern for each one's ids. The `certain` facts are detected on every machine."""
    for name, key, node in _nodes(flows):
        if not isinstance(node, Ask):
            continue
        if pattern := menus.get(node.choices_from or ""):
            named = filter(None, [*node.go, node.default, node.unattended])
            yield from (
                Flaw(name, key, "unknown-choice", each) for each in named if not re.fullmatch(pattern, each)
            )
        if node.default is not None and node.detected in certain:
            yield Flaw(name, key, "idle-default", node.detected or "")


def text_flaws(flows: Mapping[str, Flow], has_text: Callable[[str], object]) -> Iterator[Flaw]:
    for name, key, node in _nodes(flows):
        parts = []
        if isinstance(node, Ask):
            parts = ["question", *(f"label.{choice}" for choice in node.choices)]
        elif isinstance(node, Show) or (isinstance(node, End) and not node.quiet):
            parts = ["text"]
        keys = (text_key(name, key, part) for part in parts)
        yield from (Flaw(name, key, "missing-text", each) for each in keys if not has_text(each))


def page_flaws(flows: Mapping[str, Flow], pages: Collection[str]) -> Iterator[Flaw]:
    for name, key, node in _nodes(flows):
        if isinstance(node, Show | End) and node.page and node.page not in pages:
            yield Flaw(name, key, "unknown-page", node.page)


def _nodes(flows: Mapping[str, Flow]) -> Iterator[tuple[str, str, Node]]:
    return ((name, key, node) for name, flow in flows.items() for key, node in flow.nodes.items())


def _facts_set_by(flows: Mapping[str, Flow]) -> Iterator[tuple[str, Collection[str] | None]]:
    for _, key, node in _nodes(flows):
        if isinstance(node, Ask):
            yield key, node.choices or None
        elif isinstance(node, Branch):
            yield from ((fact, [value]) for case in node.cases for fact, value in case.set.items())


def _closure(starts: Iterable[str], links: Mapping[str, list[str]]) -> set[str]:
    found, pending = set(), list(starts)
    while pending:
        if (key := pending.pop()) not in found:
            found.add(key)
            pending += links.get(key, [])
    return found
