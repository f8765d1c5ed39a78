"""Runs a command, within the one error boundary."""

import errno
import os
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import takewhile

from advisor_setup.blocks import Line
from advisor_setup.claude.config.team import team_folder
from advisor_setup.claude.machine import Machine
from advisor_setup.cli.app import App
from advisor_setup.cli.arguments import IN_SESSION, module_of, parse, use_team_folder
from advisor_setup.errors import Error, Exit, Problem
from advisor_setup.knowledge.text import explain, t
from advisor_setup.ui.screen import Screen
from advisor_setup.workbench.results import ErrorData


def main(argv: Sequence[str], machine: Machine | None = None) -> int:
    screen = Screen(machine.env if machine else os.environ)
    app = None
    try:
        try:
            app = App(parse(argv, screen.env), machine or Machine.current(), screen)
            return _run(app)
        finally:
            # A full disk may show only now, and `--help` leaves by SystemExit.
            sys.stdout.flush()
    except OSError as error:
        return _report(_as_problem(error), argv, screen)
    except Problem as problem:
        is_sandboxed = app is not None and app.machine.is_sandboxed
        if is_sandboxed and problem.error in (Error.READ_ONLY, Error.NO_RECORD):
            problem = Problem(Error.SANDBOXED)
        return _report(problem, argv, screen)
    except (KeyboardInterrupt, EOFError):
        has_written = app is not None and app.context.has_written
        text = t("common.interrupted-after-writing" if has_written else "common.interrupted")
        screen.aside([Line(text, "quiet")])
        return Exit.INTERRUPTED


def _run(app: App) -> int:
    with closing(app):
        if not app.args.flows and app.args.command not in IN_SESSION:
            _use_the_machines_team_folder(app)
        return int(module_of(app.args.command).run(app))


def _use_the_machines_team_folder(app: App) -> None:
    """A folder that this machine lacks must not lock its user out of `doctor` or `undo`."""
    try:
        folder = team_folder(app.machine, lambda: app.context.files.take())
    except Problem as problem:
        if problem.error is not Error.TEAM_FOLDER:
            raise
        app.screen.aside([Line(explain(problem), "warn")])
        return
    if folder:
        use_team_folder(folder)


def _as_problem(error: OSError) -> Problem:
    """Raises BrokenPipeError for a closed pipe, which ends the program without a message."""
    # Windows reports a closed pipe as an invalid argument.
    if isinstance(error, BrokenPipeError) or (error.errno == errno.EINVAL and not error.filename):
        raise BrokenPipeError from None
    reason = error.strerror or error
    if error.errno in (errno.ENOSPC, errno.EFBIG) and not error.filename:
        return Problem(Error.NO_OUTPUT, reason=reason)
    return Problem(Error.SYSTEM, path=error.filename or ".", reason=reason)


def _report(problem: Problem, argv: Sequence[str], screen: Screen) -> Exit:
    message = explain(problem)
    options = takewhile(lambda word: word != "--", argv)
    # The failure may be that these very streams cannot be written.
    with suppress(OSError):
        screen.aside([Line(message, "bad")])
        if {"--json", "--previewed"} & set(options) or "ask" in argv[:1]:
            screen.json(ErrorData(error={"id": problem.error.id, "message": message}))
    if argv and argv[0] in IN_SESSION:
        return Exit.OK  # Any other code would blank the user's status line, or block their turn.
    return problem.exit_code
