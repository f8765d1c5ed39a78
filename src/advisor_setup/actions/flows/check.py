"""Checks flow files against the actions, strings and pages that exist."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypedDict, get_args, get_type_hints

from advisor_setup.actions.registry import ACTIONS
from advisor_setup.actions.setup.reasons import texts_for
from advisor_setup.blocks import Line
from advisor_setup.engine import lint
from advisor_setup.engine.schema import Call, Flow
from advisor_setup.errors import Error, Exit, Problem
from advisor_setup.knowledge import library
from advisor_setup.knowledge.catalog import load_catalog
from advisor_setup.knowledge.flows import PAIR_FILE, BuiltInFlows, FlowFiles, team_pair, unread_files
from advisor_setup.knowledge.pages import page_ids
from advisor_setup.knowledge.text import find, t
from advisor_setup.rules.approach import APPROACHES
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.flow.work import Menu
from advisor_setup.workbench.results import Result

_FAMILY = "(haiku|sonnet|opus|fable)"
_MENU_IDS = {
    "pairs": f"team|pinned|other|{_FAMILY}-{_FAMILY}",
    "main-models": r"claude-.+",
    "advisor-models": r"claude-.+",
    "outcomes": "yes|telemetry|other|no",
    "approaches": "|".join([*APPROACHES, "other", "rule"]),
    "wishes": "[a-z-]+",
    "remedies": "fix|alternative|opt-in|stop",
}
_COMMAND_FLOWS = ("home", "setup", "on", "troubleshoot", "monitor", "tune", "off")
_HARMLESS_IN_OURS = ("unreachable", "unknown-fact", "unknown-value")
_ALSO_ASKED = ("task", "goal", "billing", "provider", "route")
"""An action may fill these in, but their values are the choices of their questions."""
_ALWAYS_DETECTED = ("first-pair", "detected-route")


class FlawData(TypedDict):
    file: str
    node: str
    id: str
    message: str


class CheckData(TypedDict):
    problems: list[FlawData]


class SourceText(TypedDict):
    text: str


class GraphData(TypedDict):
    mermaid: str


def runnable_flows() -> Mapping[str, Flow]:
    """Raises Problem if a team's flows have a flaw that would stop a run. Ours are checked in CI."""
    if not library.current().team:
        return BuiltInFlows()
    files = FlowFiles()
    flows = files.flows()
    flaws = _rival_decision(flows) or [*lint.structure_flaws(flows, ACTIONS), *_wording_flaws(flows)]
    if flaws:
        raise Problem(Error.FLAWED, flaws="\n".join(_describe(files, flaw) for flaw in flaws))
    return flows


def fact_values() -> lint.FactValues:
    from advisor_setup.workbench.flow.facts import Facts

    hints = get_type_hints(Facts)
    return {
        **{name: get_args(values) or None for name, values in hints.items() if name not in _ALSO_ASKED},
        "detected-provider": list(load_catalog().providers),
        "topic": [*page_ids(), "none"],
    }


def check(context: Context) -> Result[CheckData]:
    files = FlowFiles(validate_ours=True)
    flows = files.flows()
    problems: list[FlawData] = [
        {
            "file": str(files.path_of(flaw.flow, flaw.node)),
            "node": flaw.node,
            "id": flaw.kind,
            "message": _describe(files, flaw),
        }
        for flaw in _rival_decision(flows) or _flow_flaws(files, flows)
    ]
    if team := library.current().team:
        problems += [_file_problem(file.path, file.flaw, file.belongs_in) for file in unread_files(team)]
        pair = team_pair()
        if pair and not _can_work(context, *pair):
            problems.append(_file_problem(team / PAIR_FILE, "bad-pair", " + ".join(pair)))
    if problems:
        return Result(
            [Line(problem["message"], "bad") for problem in problems], {"problems": problems}, Exit.NO
        )
    nodes = sum(len(flow.nodes) for flow in flows.values())
    return Result([Line(t("flows.sound", flows=len(flows), nodes=nodes), "good")], {"problems": []})


def _flow_flaws(files: FlowFiles, flows: Mapping[str, Flow]) -> Iterator[lint.Flaw]:
    from advisor_setup.engine.needs import need_flaws

    team = library.current().team
    broken = list(lint.structure_flaws(flows, ACTIONS))
    yield from broken
    if not broken:
        yield from need_flaws(flows, ACTIONS, _entries(flows), at_start=["interactive"])
    for flaw in [*lint.graph_flaws(flows), *lint.fact_flaws(flows, fact_values(), get_args(Menu))]:
        # A team may well leave out some of our nodes, and with them the facts that our cases test.
        is_left_out = (
            team and flaw.kind in _HARMLESS_IN_OURS and files.path_of(flaw.flow, flaw.node).parent != team
        )
        if not is_left_out:
            yield flaw
    yield from lint.default_flaws(flows, _MENU_IDS, _ALWAYS_DETECTED)
    yield from _wording_flaws(flows)
    yield from lint.page_flaws(flows, page_ids())


def _rival_decision(flows: Mapping[str, Flow]) -> list[lint.Flaw]:
    """A table in the walkthrough would not count for snippets. Its other flaws only follow from that."""
    return [lint.Flaw("setup", "choose", "rival-decision")] if "choose" in flows["setup"].nodes else []


def _wording_flaws(flows: Mapping[str, Flow]) -> Iterator[lint.Flaw]:
    """Nodes, reasons and approaches for which there are no words."""
    yield from lint.text_flaws(flows, find)
    for flow, node, fact, value in lint.settings_by(flows):
        if fact == "approach" and value not in APPROACHES:
            yield lint.Flaw(flow, node, "unknown-approach", value)
        for key in texts_for(fact, value):
            if not find(key):
                yield lint.Flaw(flow, node, "missing-text", key)


def _entries(flows: Mapping[str, Flow]) -> list[str]:
    """The flows that a command starts, and those that nothing calls, which `flows run` can start."""
    called = {node.flow for flow in flows.values() for node in flow.nodes.values() if isinstance(node, Call)}
    return [name for name in flows if name in _COMMAND_FLOWS or name not in called]


def _can_work(context: Context, main: str, advisor: str) -> bool:
    """On a colleague's new machine, whatever the settings of this one."""
    from advisor_setup.rules.diagnosis.policy import empty_machine
    from advisor_setup.rules.models.pairs import resolve, works

    snapshot = empty_machine(context.examiner.with_known_models())
    return works(snapshot, resolve(snapshot, main), resolve(snapshot, advisor))


def _file_problem(path: Path, kind: str, subject: str) -> FlawData:
    message = f"{path}: {t(f'flows.flaws.{kind}', subject=subject)}."
    return {"file": str(path), "node": "", "id": kind, "message": message}


def _describe(files: FlowFiles, flaw: lint.Flaw) -> str:
    what = t(f"flows.flaws.{flaw.kind}", subject=flaw.subject)
    return t("flows.flaw", path=files.path_of(flaw.flow, flaw.node), node=flaw.node, what=what)
