"""`verify`: which models answered, and was the advisor consulted?"""

import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress

from advisor_setup.blocks import Copyable, Gap, Line
from advisor_setup.cli import values
from advisor_setup.cli.app import App
from advisor_setup.errors import Error, Exit, Problem
from advisor_setup.knowledge.text import t
from advisor_setup.rules.approach import Checkable
from advisor_setup.workbench.sessions.data import MAX_USD

_MAX_AMOUNT = 100_000
# For each option, the modes that take it. None is the plain `verify`, which reads a finished session.
_MODES = {
    "session": (None, "watch"),
    "since": (None,),
    "require": (None,),
    "timeout": ("watch",),
    "follow": ("watch",),
    "area": ("watch", "run"),
    "model": ("run",),
    "advisor": ("run",),
    "max-usd": ("run",),
}
_ABOUT_THE_ADVISOR = ("require", "advice", "advisor")


def add_arguments(parser: ArgumentParser) -> None:
    values.add_approach(parser)
    parser.add_argument("--session", metavar="ID_OR_PATH", help=t("verify.help.session"))
    parser.add_argument("--since", type=values.moment, metavar="WHEN", help=t("verify.help.since"))
    parser.add_argument("--require", choices=("attached", "consulted"), help=t("verify.help.require"))
    parser.add_argument("--advice", action="store_true", help=t("verify.help.advice"))
    modes = parser.add_mutually_exclusive_group()
    for mode in "watch", "run":
        modes.add_argument(
            f"--{mode}", dest="mode", action="store_const", const=mode, help=t(f"verify.help.{mode}")
        )
    parser.add_argument("--timeout", type=_amount, metavar="SECONDS", help=t("verify.help.timeout"))
    parser.add_argument("--follow", action="store_const", const=True, help=t("verify.help.follow"))
    parser.add_argument("--area", metavar="TEXT", help=t("verify.help.area"))
    parser.add_argument("--model", help=t("verify.help.model"))
    parser.add_argument("--advisor", metavar="MODEL", help=t("verify.help.advisor"))
    parser.add_argument("--max-usd", type=_amount, metavar="USD", help=t("verify.help.max-usd", usd=MAX_USD))


def run(app: App) -> Exit:
    args = app.args
    _check_modes(args)
    _check_approach(args, app.context.approach)
    if args.mode == "run":
        return _run_test(app)
    if args.mode == "watch":
        return _watch(app)
    from advisor_setup.actions.verify.steps import verify_session

    since = args.since or 0
    return app.finish(verify_session(app.context, args.session, since, args.require, advice=args.advice))


def _check_modes(args: Namespace) -> None:
    for option, modes in _MODES.items():
        if getattr(args, option.replace("-", "_")) is not None and args.mode not in modes:
            error = Error.NOT_WITH if args.mode else Error.NEEDS
            raise Problem(error, option=f"--{option}", mode=f"--{args.mode or modes[-1]}")


def _check_approach(args: Namespace, approach: Checkable | None) -> None:
    if approach in (None, "advisor"):
        return
    for option in _ABOUT_THE_ADVISOR:
        if getattr(args, option):
            raise Problem(Error.NOT_WITH, option=f"--{option}", mode=f"--for {approach}")


def _run_test(app: App) -> Exit:
    from advisor_setup.actions.verify.run import propose_run

    app.offer_to_ask_shell()
    args = app.args
    given = {"--model": args.model, "--advisor": args.advisor}
    pair = {option: name for option, name in given.items() if name}
    approach = app.context.approach or "advisor"
    max_usd = args.max_usd or MAX_USD
    return app.finish(
        propose_run(app.context, pair, args.area or "", max_usd, args.advice, approach=approach)
    )


def _watch(app: App) -> Exit:
    from advisor_setup.actions.verify import steps
    from advisor_setup.actions.verify.check import Check

    args = app.args
    approach = app.context.approach
    check = Check(app.context, approach or "advisor", advice=args.advice, presumed=not approach)
    follower = steps.follow(app.context, time.time(), args.session)
    prompt = check.prompt(args.area or "")
    how = t("verify.paste-in-plan-mode" if check.approach == "opusplan" else "verify.paste")
    if check.presumed and (instead := check.approach_instead()):
        app.screen.aside([Line(t("verify.watch-another", approach=instead), "note"), Gap()])
    app.screen.aside([Line(how), Copyable(prompt, prose=True)])
    seconds = args.timeout or steps.WATCH_SECONDS
    if not args.follow:
        return app.finish(steps.wait_for(check, follower, seconds))
    exit_code = Exit.UNKNOWN
    for result in steps.each_result(check, follower, seconds):
        exit_code = app.finish(result)
    return exit_code


def _amount(text: str) -> float:
    with suppress(ValueError):
        if 0 < (value := float(text)) <= _MAX_AMOUNT:
            return value
    raise ArgumentTypeError(t("verify.bad-amount", limit=_MAX_AMOUNT))
