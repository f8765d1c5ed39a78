"""`advisor-setup flows`: tools for people who edit flows."""

import re
from argparse import ArgumentParser
from pathlib import Path

from advisor_setup.cli.app import App
from advisor_setup.errors import Error, Exit, Problem
from advisor_setup.knowledge import library
from advisor_setup.knowledge.text import t


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "tool", choices=("check", "show", "graph", "schema", "run"), help=t("flows.help.tool")
    )
    parser.add_argument("target", nargs="?", metavar="DIR|FLOW", help=t("flows.help.target"))


def run(app: App) -> Exit:
    from advisor_setup.actions.flows.check import GraphData, check, runnable_flows
    from advisor_setup.cli.arguments import use_team_folder
    from advisor_setup.cli.runner import run_flow
    from advisor_setup.engine.graph import mermaid
    from advisor_setup.knowledge.flows import flow_format

    tool, target = app.args.tool, app.args.target
    if tool == "schema":
        app.screen.json(flow_format().json_schema())
        return Exit.OK
    if tool == "check":
        if target:
            use_team_folder(Path(target))
        return app.finish(check())
    flows = runnable_flows()
    if tool == "show":
        return _show(app, target)
    if target not in flows and (target or tool == "run"):
        raise Problem(Error.NO_SUCH_FLOW, names=", ".join(flows))
    if tool == "run":
        return run_flow(app, target)
    chart = "\n".join(
        ["flowchart TD", *(mermaid(name, flows[name]) for name in ([target] if target else flows))]
    )
    if app.args.json:
        app.screen.json(GraphData(mermaid=chart))
    else:
        app.screen.write(chart)
    return Exit.OK


def _show(app: App, name: str | None) -> Exit:
    """A built-in flow, or with `flow-` before its name, its strings."""
    from advisor_setup.actions.flows.check import SourceText

    files = {path.stem: path for path in sorted(library.FLOWS.glob("*.toml"))}
    files |= {
        path.stem: path
        for path in sorted((library.CONTENT / library.current().language).glob("strings/flow-*"))
    }
    if name not in files:
        raise Problem(Error.NO_SUCH_FLOW, names=", ".join(files))
    # Its first line is for editors, and holds only in this repository.
    text = re.sub(r"\A#:schema.*\n", "", library.read_text(files[name]))
    if app.args.json:
        app.screen.json(SourceText(text=text))
    else:
        app.screen.write(text.strip())
    return Exit.OK
