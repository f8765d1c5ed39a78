"""The process: its streams, its signals and its end."""

import gc
import io
import os
import sys
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from advisor_setup.claude.machine import Machine

_CLOSED_PIPE = 141


def run(machine: "Machine | None" = None) -> NoReturn:
    # Most of a run is imports, which leave no garbage worth looking for, then or at the end.
    gc.set_threshold(100_000)
    _prepare_streams()
    try:
        code = _dispatch(sys.argv[1:], machine)
    except BrokenPipeError:
        # Python flushes stdout once more on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = _CLOSED_PIPE
    gc.freeze()
    sys.exit(code)


def _dispatch(argv: list[str], machine: "Machine | None") -> int:
    # It runs after every reply, and the parser would be a quarter of its time.
    match [word for word in argv if word != "--json"]:
        case ["statusline"] | ["statusline", "--lang", _] as words:
            # msgspec does without it, but would spend an eighth of the run loading it.
            sys.modules.setdefault("typing_extensions", None)  # type: ignore[arg-type]
            from advisor_setup.cli.statusline import print_line

            return print_line(machine, words[-1], as_json="--json" in argv)
    import signal

    from advisor_setup.cli.arguments import COMMANDS, whole_parser
    from advisor_setup.cli.main import main

    if "_ARGCOMPLETE" in os.environ:
        from argcomplete.finders import CompletionFinder

        CompletionFinder()(whole_parser(COMMANDS[:-1], loaded=True))
    for name in "SIGTERM", "SIGHUP":
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), _terminate)
    return main(argv, machine)


def _terminate(number: int, frame: object) -> NoReturn:
    """As an exception, so that what we started is ended on the way out."""
    import atexit

    from advisor_setup.claude.client.process import kill_descendants

    # A child that is being started at this moment is not yet anybody's to end.
    atexit.register(kill_descendants, os.getpid())
    sys.exit(128 + number)


def _prepare_streams() -> None:
    """A closed stream reads as empty, and takes anything."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, mode, errors="replace"))  # noqa: SIM115
        elif mode == "w" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
