"""`gateway`: does the route carry the advisor?"""

from argparse import ArgumentParser, ArgumentTypeError

from advisor_setup.cli.app import App
from advisor_setup.errors import Exit
from advisor_setup.knowledge import library
from advisor_setup.knowledge.text import t
from advisor_setup.rules.gateway.probe import LIVE_SECONDS, PROBE_SECONDS

SNIPPETS = {"nginx": "nginx.conf", "litellm": "litellm.yaml"}
MAX_SECONDS = 3600


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--url", help=t("gateway.help.url"))
    parser.add_argument("--live", action="store_true", help=t("gateway.help.live"))
    parser.add_argument("--model", help=t("gateway.help.model"))
    parser.add_argument("--advisor", metavar="MODEL", help=t("gateway.help.advisor"))
    limits = t("gateway.help.timeout", probe=PROBE_SECONDS, live=LIVE_SECONDS)
    parser.add_argument("--timeout", type=_seconds, metavar="SECONDS", help=limits)
    parser.add_argument("--snippet", choices=SNIPPETS, help=t("gateway.help.snippet"))


def run(app: App) -> Exit:
    args = app.args
    if args.snippet:
        return _print_snippet(app, args.snippet)
    from advisor_setup.actions.gateway.steps import Options, propose
    from advisor_setup.workbench.results import Result

    if args.url is None:
        app.offer_to_ask_shell()
    outcome = propose(app.context, Options(args.url, args.live, args.model, args.advisor, args.timeout))
    needs_login = isinstance(outcome, Result) and outcome.data["reason"] == "login"
    # Scripts keep this command's own JSON and exit codes, and Claude Code would not use `--url`.
    if needs_login and app.interactive and args.url is None:
        return _test_through_claude(app)
    return app.finish(outcome)


def _print_snippet(app: App, name: str) -> Exit:
    from advisor_setup.workbench.gateway.data import GatewayData

    text = library.read_text(library.CONTENT / "gateways" / SNIPPETS[name])
    if app.args.json:
        app.screen.json(GatewayData(snippet=text))
    else:
        app.screen.write(text.rstrip())
    return Exit.OK


def _test_through_claude(app: App) -> Exit:
    """Only Claude Code holds a subscription login, so this offers `verify --run` in place of the probe."""
    from advisor_setup.actions.verify.run import pair_to_try, propose_run
    from advisor_setup.workbench.sessions.data import MAX_USD

    pair = pair_to_try(app.context)
    if app.args.model:
        pair["--model"] = app.args.model
    if app.args.advisor:
        pair["--advisor"] = app.args.advisor
    return app.finish(propose_run(app.context, pair, "", MAX_USD))


def _seconds(text: str) -> int:
    if text.isdecimal() and 1 <= int(text) <= MAX_SECONDS:
        return int(text)
    raise ArgumentTypeError(t("gateway.help.bad-timeout", most=MAX_SECONDS))
