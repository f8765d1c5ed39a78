"""`verify`: was the advisor consulted?"""

import time
from argparse import ArgumentParser, ArgumentTypeError
from contextlib import suppress

from advisor_setup.blocks import Copyable, Line
from advisor_setup.cli import values
from advisor_setup.cli.app import App
from advisor_setup.errors import Error, Exit, Problem
from advisor_setup.knowledge.text import t

MAX_USD = 2

_MAX_AMOUNT = 100_000
# Option: the modes that take it. No mode is a look at a finished session.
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


def add_arguments(parser: ArgumentParser) -> None:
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
    from advisor_setup.actions.verify import steps as verify

    args = app.args
    for option, modes in _MODES.items():
        if getattr(args, option.replace("-", "_")) is not None and args.mode not in modes:
            error = Error.NOT_WITH if args.mode else Error.NEEDS
            raise Problem(error, option=f"--{option}", mode=f"--{args.mode or modes[-1]}")
    if args.mode == "run":
        from advisor_setup.actions.verify.run import propose_run

        pair = {
            option: name for option, name in [("--model", args.model), ("--advisor", args.advisor)] if name
        }
        return app.finish(
            propose_run(app.context, pair, args.area or "", args.max_usd or MAX_USD, args.advice)
        )
    if args.mode == "watch":
        follower = verify.follow(app.context, time.time(), args.session)
        app.screen.aside([Line(t("verify.paste")), Copyable(verify.verification_prompt(args.area or ""))])
        seconds = args.timeout or verify.WATCH_SECONDS
        if not args.follow:
            return app.finish(verify.wait_for(app.context, follower, seconds, advice=args.advice))
        codes = [
            app.finish(each)
            for each in verify.each_result(app.context, follower, seconds, advice=args.advice)
        ]
        return codes[-1] if codes else Exit.UNKNOWN
    return app.finish(
        verify.verify_session(app.context, args.session, args.since or 0, args.require, advice=args.advice)
    )


def _amount(text: str) -> float:
    with suppress(ValueError):
        if 0 < (value := float(text)) <= _MAX_AMOUNT:
            return value
    raise ArgumentTypeError(t("verify.bad-amount", limit=_MAX_AMOUNT))
