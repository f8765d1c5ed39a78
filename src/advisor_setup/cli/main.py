"""The entry point and the one error boundary."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from advisor_setup.actions.base import ErrorData
from advisor_setup.blocks import Line
from advisor_setup.claude.machine import Machine
from advisor_setup.cli.app import App
from advisor_setup.cli.arguments import parse, whole_parser
from advisor_setup.errors import Error, Exit, Problem
from advisor_setup.knowledge.text import explain, t
from advisor_setup.ui.screen import Screen

_CLOSED_PIPE = 141


def main(argv: Sequence[str], machine: Machine | None = None) -> int:
    screen = Screen(machine.env if machine else os.environ)
    as_json = False
    try:
        args = parse(argv, screen.env)
        as_json = args.json
        app = App(args, machine or Machine.current(), screen)
        return int(import_module(f"advisor_setup.cli.{args.command}").run(app))
    except BrokenPipeError:
        raise
    except OSError as error:
        problem = Problem(Error.SYSTEM, path=error.filename or ".", reason=error.strerror or error)
    except Problem as error:
        problem = error
    except (KeyboardInterrupt, EOFError):
        screen.aside([Line(t("common.interrupted"), "quiet")])
        return Exit.INTERRUPTED
    message = explain(problem)
    screen.aside([Line(message, "bad")])
    if as_json:
        screen.json(ErrorData(error={"id": problem.error.id, "message": message}))
    return problem.exit_code


def run(machine: Machine | None = None) -> NoReturn:
    # Most of a run is imports, which leave no garbage worth looking for.
    gc.set_threshold(100_000)
    if "_ARGCOMPLETE" in os.environ:
        from argcomplete.finders import CompletionFinder

        CompletionFinder()(whole_parser(loaded=True))
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        sys.exit(main(sys.argv[1:], machine))
    except BrokenPipeError:
        # Python flushes stdout once more on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_CLOSED_PIPE)
