"""Finds the shell in which the user types `claude`."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from advisor_setup.claude.machine import Machine
from advisor_setup.claude.programs import installed, is_program
from advisor_setup.rules.shells import detect_shell, shell_named

# Programs that stand between a terminal's shell and us.
_LAUNCHER = re.compile(r"(advisor-setup|uvx?|pipx|poetry|pdm|hatch|py|python[\d.]*|time)(\.exe)?", re.I)


class Shell(NamedTuple):
    name: str
    """`bash`, `zsh`, `fish` or `powershell`."""
    program: Path
    is_login: bool


def find_shell(machine: Machine, path: Sequence[Path]) -> Shell | None:
    """The shell that started us, or else that of a new terminal. None if it is not one that we can ask."""
    was_named = machine.shell != detect_shell(machine.env, machine.platform)
    parent = parent_shell(machine)
    if parent and (parent.name == machine.shell or not was_named):
        return parent
    usual = machine.env.get("SHELL", "")
    if usual and not shell_named(usual) and not was_named:
        return None
    if shell_named(usual) == machine.shell and os.path.isabs(usual) and is_program(Path(usual)):
        programs = [Path(usual)]
    else:
        names = ("pwsh", "powershell") if machine.shell == "powershell" else (machine.shell,)
        programs = [program for name in names for program in installed(machine, path, name)]
    # Terminals start a login shell on macOS, and so does Git Bash.
    is_login = machine.platform in ("macos", "windows", "wsl")
    return Shell(machine.shell, programs[0], is_login) if programs else None


def parent_shell(machine: Machine) -> Shell | None:
    """The interactive shell that started us, if one did."""
    if machine.pid is None:
        return None
    import psutil

    try:
        parent = psutil.Process(machine.pid).parent()
        while parent and _LAUNCHER.fullmatch(parent.name()):
            parent = parent.parent()
        if not parent or not (name := shell_named(parent.name())):
            return None
        program = Path(parent.exe())
        started_as, *arguments = parent.cmdline()
    except (psutil.Error, OSError, ValueError):
        return None
    letters = "".join(word for word in arguments if re.fullmatch("-[a-z]+", word))
    # An editor's terminal gives bash a file that loads the usual profiles.
    runs_script = any(not word.startswith("-") for word in arguments) and "--init-file" not in arguments
    if runs_script and "i" not in letters and name != "powershell":
        return None
    is_login = started_as.startswith("-") or "l" in letters or "--login" in arguments
    return Shell(name, program, is_login)
