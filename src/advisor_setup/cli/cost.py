"""`cost`: what the advisor cost, what it would cost, and whether it paid off."""

from argparse import ArgumentParser, Namespace

from advisor_setup.cli import values
from advisor_setup.cli.app import App
from advisor_setup.errors import Error, Exit, Problem
from advisor_setup.knowledge.text import t

GROUPINGS = ("day", "project", "session", "model")

# The options that each mode takes. With no mode, `cost` sums up the history.
_OPTIONS = {
    "": ("by", "since", "all", "session"),
    "forecast": ("since", "model", "advisor", "calls"),
    "estimate": ("model", "input-tokens", "output-tokens", "calls"),
    "compare": ("since", "pair", "baseline"),
    "calls": ("since", "all", "session"),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("mode", nargs="?", choices=list(_OPTIONS)[1:], help=t("cost.help.mode"))
    parser.add_argument("--by", choices=GROUPINGS, help=t("cost.help.by"))
    parser.add_argument("--since", type=values.moment, metavar="WHEN", help=t("cost.help.since"))
    parser.add_argument("--all", action="store_const", const=True, help=t("cost.help.all"))
    for name in "model", "advisor":
        parser.add_argument(f"--{name}", metavar="MODEL", help=t(f"cost.help.{name}"))
    for name in "calls", "input-tokens", "output-tokens":
        parser.add_argument(f"--{name}", type=values.count, metavar="N", help=t(f"cost.help.{name}"))
    for name in "session", "pair", "baseline":
        parser.add_argument(
            f"--{name}", nargs="+", action="extend", metavar="SESSION", help=t(f"cost.help.{name}")
        )


def run(app: App) -> Exit:
    args = app.args
    _refuse_other_modes_options(args)
    if args.mode == "estimate":
        return _estimate(app)
    if args.mode == "forecast":
        return _forecast(app)
    if args.mode == "compare":
        return _compare(app)
    return _report(app)


def _refuse_other_modes_options(args: Namespace) -> None:
    allowed = _OPTIONS[args.mode or ""]
    for mode, options in _OPTIONS.items():
        for option in options:
            if option not in allowed and getattr(args, option.replace("-", "_")) is not None:
                raise Problem(Error.WRONG_MODE, option=f"--{option}", command=f"cost {mode}".strip())


def _report(app: App) -> Exit:
    from advisor_setup.actions.cost.calls import list_calls
    from advisor_setup.actions.cost.history import summarize
    from advisor_setup.workbench.cost.history import read_history, read_sessions

    args = app.args
    if args.session:
        history = read_sessions(app.context, args.session, args.since or 0)
    else:
        history = read_history(app.context, args.since or 0)
    if args.mode == "calls":
        return app.finish(list_calls(history, every_row=bool(args.all)))
    result = summarize(app.context, history, args.by, every_row=bool(args.all), named=args.session or ())
    return app.finish(result)


def _estimate(app: App) -> Exit:
    from advisor_setup.actions.cost.estimate import estimate

    args = app.args
    calls = 1 if args.calls is None else args.calls
    return app.finish(estimate(app.context, args.model, args.input_tokens, args.output_tokens, calls))


def _forecast(app: App) -> Exit:
    from advisor_setup.actions.cost.forecast import show_forecast
    from advisor_setup.workbench.cost.history import recent

    args = app.args
    since = args.since or recent()
    return app.finish(show_forecast(app.context, since, args.model, args.advisor, args.calls))


def _compare(app: App) -> Exit:
    from advisor_setup.actions.cost.compare import compare, compare_history, session_choices
    from advisor_setup.workbench.cost.history import read_history

    args = app.args
    if args.pair or args.baseline:
        if not (args.pair and args.baseline):
            raise Problem(Error.NEEDS_BOTH)
        return app.finish(compare(app.context, args.pair, args.baseline))
    history = read_history(app.context, args.since or 0)
    exit_code = app.finish(compare_history(history))
    choices = session_choices(app.context, history) if app.interactive else []
    if len(choices) < 2 or app.prompter.consent(t("cost.compare.pick")) != "yes":
        return exit_code
    pair = app.prompter.select(t("cost.compare.pick-pair"), choices, None)
    others = [choice for choice in choices if choice.id != pair]
    baseline = app.prompter.select(t("cost.compare.pick-baseline"), others, None)
    return app.finish(compare(app.context, [pair], [baseline]))
