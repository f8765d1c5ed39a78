"""`advisor-setup flows`: tools for people who edit flows."""

import re
from argparse import ArgumentParser
from pathlib import Path

from advisor_setup.cli import values
from advisor_setup.cli.app import App
from advisor_setup.cli.arguments import use_team_folder
from advisor_setup.errors import Error, Exit, Problem
from advisor_setup.knowledge import library
from advisor_setup.knowledge.text import t


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "tool", choices=("check", "show", "graph", "schema", "run"), help=t("flows.help.tool")
    )
    parser.add_argument("target", nargs="?", metavar="DIR|FLOW", help=t("flows.help.target"))
    parser.add_argument("text", nargs="*", metavar="TEXT", help=t("ask.help.text"))
    values.add_approach(parser)
    parser.add_argument("--previewed", metavar="ID", help=t("ask.help.previewed"))


def run(app: App) -> Exit:
    tools = {"check": _check, "show": _show, "graph": _graph, "schema": _schema, "run": _run}
    if app.args.text and app.args.tool != "run":
        raise Problem(Error.USAGE, reason=t("ask.only-run"), program="advisor-setup flows")
    return tools[app.args.tool](app, app.args.target)


def _check(app: App, folder: str | None) -> Exit:
    from advisor_setup.actions.flows.check import check

    if folder:
        use_team_folder(Path(folder))
    return app.finish(check(app.context))


def _schema(app: App, _: str | None) -> Exit:
    from advisor_setup.knowledge.flows import flow_format

    app.screen.json(flow_format().json_schema())
    return Exit.OK


def _run(app: App, name: str | None) -> Exit:
    from advisor_setup.cli.relay import relay_flow
    from advisor_setup.cli.runner import run_flow

    text = " ".join(app.args.text)
    if app.args.previewed is not None:
        return relay_flow(app, name or "", text, agreed=app.args.previewed if app.args.yes else None)
    return run_flow(app, name or "", text)


def _graph(app: App, name: str | None) -> Exit:
    """One flow, or all of them."""
    from advisor_setup.actions.flows.check import GraphData, runnable_flows
    from advisor_setup.engine.graph import mermaid

    flows = runnable_flows()
    if name and name not in flows:
        raise Problem(Error.NO_SUCH_FLOW, names=", ".join(flows))
    names = [name] if name else list(flows)
    chart = "\n".join(["flowchart TD", *(mermaid(name, flows[name]) for name in names)])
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
