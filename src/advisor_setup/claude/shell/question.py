"""Starts the user's shell, which prints what `claude` means there. This runs their profiles."""

import os
import re
import time
from collections.abc import Sequence
from pathlib import Path

from advisor_setup.claude.machine import Machine, child_env
from advisor_setup.claude.process import Child
from advisor_setup.claude.shell import scripts
from advisor_setup.claude.shell.answer import NoAnswer, ShellAnswer
from advisor_setup.claude.shell.finding import Shell, find_shell
from advisor_setup.rules.config.shell_line import NotSimple, split_line
from advisor_setup.rules.shells import quoted

ANSWER_SECONDS = 8.0
"""How long a profile may take."""

_MAX_ANSWER_BYTES = 1_000_000
_NOWHERE = "/dev/null/none"
_QUIET = {
    # A profile that sets HISTFILESIZE makes bash cut the history file at once. So we name a file that cannot
    # exist. /dev/null itself will not do: root's profile would replace it with `mv sorted "$HISTFILE"`.
    "bash": {"HISTFILE": f"{_NOWHERE}/history"},
    "zsh": {"DISABLE_AUTO_UPDATE": "true"},
    "powershell": {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"},
}


def ask_shell(machine: Machine, path: Sequence[Path]) -> ShellAnswer | NoAnswer:
    """`path` is the PATH without the folders of an untrusted project."""
    shell = find_shell(machine, path)
    if shell is None:
        return "silent"
    marker = os.urandom(12).hex()
    try:
        # A profile can source files from the current folder, so that is home and never the project.
        child = Child(scripts.command(shell, marker), _environment(machine, shell, path), machine.home)
    except OSError:
        return "silent"
    try:
        child.send(b"", last=True)
        return _read(shell, _fields(child, marker))
    except (TimeoutError, ValueError, IndexError, NotSimple):
        return "silent"
    finally:
        child.stop_gently()


def _environment(machine: Machine, shell: Shell, path: Sequence[Path]) -> dict[str, str]:
    env = child_env(machine.env) | _QUIET.get(shell.name, {})
    env |= {"PATH": os.pathsep.join(map(str, path)), "PWD": str(machine.home)}
    # With this, gpg would draw its passphrase box over the user's terminal.
    env.pop("GPG_TTY", None)
    # A tmux server that a profile started would hand our variables to every later pane.
    env.setdefault("TMUX", f"{_NOWHERE}/tmux,0,0")
    return env


def _fields(child: Child, marker: str) -> list[str]:
    """What stands between the markers. We stop there: a background job may keep the pipe open."""
    boundary = f"\0{marker}\0".encode()
    deadline = time.monotonic() + ANSWER_SECONDS
    output = b""
    while output.count(boundary) < 2:
        line = child.line(deadline)
        if line is None or len(output) > _MAX_ANSWER_BYTES:
            raise ValueError
        if time.monotonic() > deadline:
            raise TimeoutError
        if output or boundary in line:
            output += line + b"\n"
    return output.split(boundary)[1].decode(errors="replace").split("\0")


def _read(shell: Shell, fields: list[str]) -> ShellAnswer:
    alias, function, file = (field.strip("\r\n") for field in fields)
    # bash gives the file after the function's name and line.
    path = Path(re.sub(r"^claude \d+ ", "", file))
    return ShellAnswer(
        shell=shell.name,
        alias=_alias_text(shell.name, alias) if alias else None,
        function=_function_body(shell.name, function) if function else None,
        function_file=path if path.is_absolute() else None,
    )


def _alias_text(shell: str, printed: str) -> str:
    if shell == "zsh":
        return printed
    if shell == "powershell":
        return f"& {quoted(printed, shell)}"
    # bash and fish print the command that would define it.
    last_word = split_line(printed, shell, home="~")[0].tokens[-1].text
    return last_word.removeprefix("claude=") if shell == "bash" else last_word


def _function_body(shell: str, printed: str) -> str:
    if shell == "bash":
        return printed.partition("{")[2].rpartition("}")[0]
    if shell == "fish":
        after_header = re.split(r"^function claude\b.*\n", printed, maxsplit=1, flags=re.MULTILINE)[1]
        return after_header.rpartition("end")[0]
    return printed
