"""`advisor-setup statusline`. Whatever happens, it prints one line: a failure would blank the user's own."""

import io
import sys
from argparse import ArgumentParser

from advisor_setup.actions.monitor.live import MAX_INPUT_BYTES, parse_input
from advisor_setup.actions.monitor.status import cannot_tell, status
from advisor_setup.cli.app import App
from advisor_setup.errors import Exit
from advisor_setup.knowledge.text import t


def add_arguments(parser: ArgumentParser) -> None:
    """It takes only the common options."""


def run(app: App) -> Exit:
    if sys.stdin.isatty():
        print(t("statusline.by-hand"), file=sys.stderr)
    try:
        data = status(
            app.context, parse_input(b"" if sys.stdin.isatty() else sys.stdin.buffer.read(MAX_INPUT_BYTES))
        )
    except Exception:
        data = cannot_tell()
    if isinstance(sys.stdout, io.TextIOWrapper):  # The client reads UTF-8, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    if app.args.json:
        app.screen.json(data)
    else:
        app.screen.write(" ".join(data["text"].split("\n")))
    return Exit.OK
