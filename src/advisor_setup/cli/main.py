"""The entry point and the one error boundary."""

import errno
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import closing
from importlib import import_module
from itertools import takewhile
from typing import NoReturn

from advisor_setup.actions.base import ErrorData
from advisor_setup.blocks import Line
from advisor_setup.claude.config.team import team_folder
from advisor_setup.claude.machine import Machine
from advisor_setup.cli.app import App
from advisor_setup.cli.arguments import COMMANDS, IN_SESSION, parse, use_team_folder, whole_parser
from advisor_setup.errors import Error, Exit, Problem
from advisor_setup.knowledge.text import explain, t
from advisor_setup.ui.screen import Screen

_CLOSED_PIPE = 141


def main(argv: Sequence[str], machine: Machine | None = None) -> int:
    screen = Screen(machine.env if machine else os.environ)
    try:
        args = parse(argv, screen.env)
        app = App(args, machine or Machine.current(), screen)
        if not args.flows and args.command not in IN_SESSION and (folder := team_folder(app.machine)):
            use_team_folder(folder)
        with closing(app):
            return int(import_module(f"advisor_setup.cli.{args.command}").run(app))
    except BrokenPipeError:
        raise
    except OSError as error:
        # That is how Windows reports a closed pipe.
        if error.errno == errno.EINVAL and not error.filename:
            raise BrokenPipeError from None
        problem = Problem(Error.SYSTEM, path=error.filename or ".", reason=error.strerror or error)
    except Problem as error:
        problem = error
    except (KeyboardInterrupt, EOFError):
        screen.aside([Line(t("common.interrupted"), "quiet")])
        return Exit.INTERRUPTED
    message = explain(problem)
    if argv[:1] and argv[0] in IN_SESSION:  # Any other code would blank a line, or block a turn.
        problem.exit_code = Exit.OK
    screen.aside([Line(message, "bad")])
    if "--json" in takewhile("--".__ne__, argv):
        screen.json(ErrorData(error={"id": problem.error.id, "message": message}))
    return problem.exit_code


def run(machine: Machine | None = None) -> NoReturn:
    # Most of a run is imports, which leave no garbage worth looking for.
    gc.set_threshold(100_000)
    if "_ARGCOMPLETE" in os.environ:
        from argcomplete.finders import CompletionFinder

        CompletionFinder()(whole_parser(COMMANDS[:-1], loaded=True))
    _prepare_streams()
    # As an exception, so that what we started is ended on the way out.
    for name in "SIGTERM", "SIGHUP":
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    try:
        sys.exit(main(sys.argv[1:], machine))
    except BrokenPipeError:
        # Python flushes stdout once more on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_CLOSED_PIPE)


def _prepare_streams() -> None:
    """A closed stream reads as empty, and takes anything."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, mode, errors="replace"))  # noqa: SIM115
        elif mode == "w" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
