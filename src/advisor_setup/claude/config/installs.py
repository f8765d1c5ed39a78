"""Copies of Claude Code that are in use although they are not on the PATH."""

import re
from collections.abc import Iterable
from pathlib import Path

from advisor_setup.claude.machine import Machine, session_program
from advisor_setup.claude.programs import is_program

_LOCAL_INSTALL = ".claude/local/claude"
"""Where old versions installed themselves, under home, with an alias to it."""


def off_the_path(machine: Machine, *, is_needed: bool) -> list[Path]:
    """The likeliest first. Most are searched for only if it `is_needed`, because the PATH has none."""
    found = [machine.home / _LOCAL_INSTALL]
    if is_needed:
        from advisor_setup.claude.config.editors import editor_clients

        if running := session_program(machine.env):
            found.insert(0, running)
        # A profile that loads nvm at its first use leaves nvm's programs off the PATH until then.
        nvm = machine.home / machine.env.get("NVM_DIR", ".nvm")
        found += _newest_first(nvm.glob("versions/node/*/bin/claude"))
        found += _newest_first(editor_clients(machine))
    return [program for program in found if is_program(program)]


def _newest_first(programs: Iterable[Path]) -> list[Path]:
    """By the last version number in each path."""

    def version(program: Path) -> list[int]:
        numbers = re.findall(r"(\d{1,6})\.(\d{1,6})\.(\d{1,6})", str(program))
        return [int(number) for number in numbers[-1]] if numbers else []

    return sorted(programs, key=version, reverse=True)
