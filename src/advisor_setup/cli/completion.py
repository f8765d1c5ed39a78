"""`advisor-setup completion`: the script that makes Tab work."""

from argparse import ArgumentParser

from advisor_setup.cli.app import App
from advisor_setup.errors import Exit


def add_arguments(parser: ArgumentParser) -> None:
    """The shell is the user's, or `--shell`."""


def run(app: App) -> Exit:
    from argcomplete.shell_integration import shellcode

    # Not through the screen: the script holds control characters on purpose.
    print(shellcode(["advisor-setup"], shell=app.context.machine.shell))
    return Exit.OK
