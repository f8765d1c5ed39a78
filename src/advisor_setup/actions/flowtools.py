"""Checks flow files against the actions, strings and pages that exist."""

from collections.abc import Iterable

from advisor_setup.actions.base import Result
from advisor_setup.actions.registry import ACTIONS, RUNNER_FACTS
from advisor_setup.blocks import Line
from advisor_setup.engine import lint
from advisor_setup.engine.schema import Flow
from advisor_setup.errors import Exit, Problem
from advisor_setup.knowledge import library
from advisor_setup.knowledge.flows import Flows, load_flows
from advisor_setup.knowledge.text import find, t


def runnable_flows() -> dict[str, Flow]:
    """The flows, refused if a team's have a flaw that would stop a run. The tests check ours."""
    flows = load_flows()
    if library.current().team:
        flaws = [*lint.structure_flaws(flows.by_name, ACTIONS), *lint.text_flaws(flows.by_name, find)]
        if flaws:
            raise Problem("flows.flawed", Exit.USAGE, flaws="\n".join(_describe(flows, flaws)))
    return flows.by_name


def check() -> Result:
    from advisor_setup.knowledge.pages import page_ids

    flows = load_flows()
    graph = flows.by_name
    provided = {
        **RUNNER_FACTS,
        **{fact: values for each in ACTIONS.values() for fact, values in each.gives.items()},
    }
    flaws = [
        *lint.structure_flaws(graph, ACTIONS),
        *lint.graph_flaws(graph),
        *lint.fact_flaws(graph, provided),
        *lint.text_flaws(graph, find),
        *lint.page_flaws(graph, page_ids()),
    ]
    messages = _describe(flows, flaws)
    problems = [
        {
            "file": flows.files.get((flaw.flow, flaw.node)),
            "node": flaw.node,
            "id": flaw.kind,
            "message": message,
        }
        for flaw, message in zip(flaws, messages, strict=True)
    ]
    if flaws:
        return Result(
            [Line(message, "bad") for message in messages], {"problems": problems}, exit_code=Exit.NO
        )
    nodes = sum(len(flow.nodes) for flow in graph.values())
    return Result([Line(t("flows.sound", flows=len(graph), nodes=nodes), "good")], {"problems": []})


def _describe(flows: Flows, flaws: Iterable[lint.Flaw]) -> list[str]:
    return [
        t(
            "flows.flaw",
            path=flows.files[flaw.flow, flaw.node],
            node=flaw.node,
            what=t(f"flows.flaws.{flaw.kind}", subject=flaw.subject),
        )
        for flaw in flaws
    ]
