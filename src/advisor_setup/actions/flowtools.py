"""Checks flow files against the actions, strings and pages that exist."""

from collections.abc import Iterable

from advisor_setup.actions.base import Result
from advisor_setup.actions.registry import ACTIONS, RUNNER_FACTS
from advisor_setup.blocks import Line
from advisor_setup.engine import lint
from advisor_setup.engine.schema import Flow
from advisor_setup.errors import Exit, Problem
from advisor_setup.knowledge import library
from advisor_setup.knowledge.flows import FlowFiles
from advisor_setup.knowledge.text import find, t


def runnable_flows(files: FlowFiles) -> dict[str, Flow]:
    """The flows, refused if they have a flaw that would stop a run.

    A team's files are validated here. Ours are only if they fail to load, so the caller can do that later.
    """
    if library.current().team:
        files.validate()
    try:
        flows = files.flows()
        flaws = [*lint.structure_flaws(flows, ACTIONS), *lint.text_flaws(flows, find)]
    except (TypeError, LookupError, AttributeError):
        files.validate()
        raise
    if flaws:
        raise Problem("flows.flawed", Exit.USAGE, flaws="\n".join(_describe(files, flaws)))
    return flows


def check() -> Result:
    from advisor_setup.knowledge.pages import page_ids

    files = FlowFiles()
    files.validate()
    graph = files.flows()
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
    messages = _describe(files, flaws)
    problems = [
        {
            "file": files.path_of(flaw.flow, flaw.node),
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


def _describe(files: FlowFiles, flaws: Iterable[lint.Flaw]) -> list[str]:
    return [
        t(
            "flows.flaw",
            path=files.path_of(flaw.flow, flaw.node),
            node=flaw.node,
            what=t(f"flows.flaws.{flaw.kind}", subject=flaw.subject),
        )
        for flaw in flaws
    ]
