"""`cost`: what the advisor cost, what it would cost, and whether it paid off."""

import sys
from argparse import ArgumentParser

from advisor_setup.cli import values
from advisor_setup.cli.app import App
from advisor_setup.errors import Error, Exit, Problem
from advisor_setup.knowledge.text import t

GROUPINGS = ("day", "project", "session", "model")

# Mode: the options that it takes. No mode is the summary of the history.
_OPTIONS = {
    "": ("by", "since", "all"),
    "estimate": ("model", "input-tokens", "output-tokens", "calls"),
    "compare": ("pair", "baseline"),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("mode", nargs="?", choices=("estimate", "compare"), help=t("cost.help.mode"))
    parser.add_argument("--by", choices=GROUPINGS, help=t("cost.help.by"))
    parser.add_argument("--since", type=values.moment, metavar="DATE", help=t("cost.help.since"))
    parser.add_argument("--all", action="store_const", const=True, help=t("cost.help.all"))
    estimate = parser.add_argument_group("cost estimate")
    estimate.add_argument("--model", help=t("cost.help.model"))
    for name in "input-tokens", "output-tokens", "calls":
        estimate.add_argument(f"--{name}", type=values.count, metavar="N", help=t(f"cost.help.{name}"))
    compare = parser.add_argument_group("cost compare")
    for name in _OPTIONS["compare"]:
        compare.add_argument(
            f"--{name}", nargs="+", action="extend", metavar="SESSION", help=t(f"cost.help.{name}")
        )


def run(app: App) -> Exit:
    args = app.args
    for mode, options in _OPTIONS.items():
        for option in options:
            if mode != (args.mode or "") and getattr(args, option.replace("-", "_")) is not None:
                raise Problem(Error.WRONG_MODE, option=f"--{option}", command=f"cost {mode}".strip())
    if args.mode == "estimate":
        from advisor_setup.actions.cost.estimate import estimate

        calls = 1 if args.calls is None else args.calls
        return app.finish(estimate(app.context, args.model, args.input_tokens, args.output_tokens, calls))
    if args.mode == "compare":
        from advisor_setup.actions.cost.compare import compare

        if not (args.pair and args.baseline):
            raise Problem(Error.NEEDS_BOTH)
        return app.finish(compare(app.context, args.pair, args.baseline))
    from advisor_setup.actions.cost.history import summarise

    bar = "■" if (sys.stdout.encoding or "").startswith("utf") else "#"
    return app.finish(
        summarise(app.context, args.by or "day", args.since or 0, bar, every_row=bool(args.all))
    )
