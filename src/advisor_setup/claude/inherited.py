"""Inside a session, tells the variables that its settings files gave it from those of the user's shell.

Claude Code passes a settings file's `env` to the commands that it runs, even after a key has left the file.
"""

import re
from collections.abc import Mapping

from advisor_setup.claude.client.running import session_process
from advisor_setup.claude.config.profiles import find_in_profiles
from advisor_setup.claude.config.settings import snapshot_of
from advisor_setup.claude.machine import Machine
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.launch import Launch
from advisor_setup.rules.config.sources import EDITABLE_SCOPES, Layer

_READ_BY_CLIENT = re.compile(r"(ANTHROPIC|CLAUDE_CODE|DISABLE)_\w+|DO_NOT_TRACK")


def without_settings_variables(machine: Machine) -> Machine:
    """The machine as a new session would find it: a variable is only where the user has put it."""
    at_start = _session_environment(machine)
    # The state file can be huge, and nothing here needs it.
    files = snapshot_of(machine, Launch(), states=lambda path: Layer("state", path, {}))

    def came_from_settings(name: str, value: str) -> bool:
        is_in_a_file = any(
            setting.value == value and setting.layer.scope in EDITABLE_SCOPES
            for setting in files.variables(name)
        )
        if at_start is None:
            return is_in_a_file and not _is_in_a_profile(machine, name)
        if at_start.get(name) == value:
            return False
        return is_in_a_file or (_may_have_left_a_file(name) and not _is_in_a_profile(machine, name))

    inherited = {
        name
        for name, value in machine.env.items()
        if _READ_BY_CLIENT.fullmatch(name) and came_from_settings(name, value)
    }
    env = {name: value for name, value in machine.env.items() if name not in inherited}
    replaced = {name: value for name, value in (at_start or {}).items() if name in inherited}
    return machine._replace(env=env | replaced)


def _may_have_left_a_file(name: str) -> bool:
    """A connection or a key is never dropped on a guess: it may have been typed in front of our command."""
    matters = var.is_decisive(name) or name in var.OF_ROLES
    return matters and not var.is_routing(name)


def _is_in_a_profile(machine: Machine, name: str) -> bool:
    return find_in_profiles(machine, name).path is not None


def _session_environment(machine: Machine) -> Mapping[str, str] | None:
    """What the session was started with, before it read its settings. None if that cannot be seen."""
    if machine.platform == "windows":
        return None  # Windows shows a process's variables as they are now.
    import psutil

    process = session_process(machine.env)
    try:
        return process.environ() if process else None
    except (psutil.Error, OSError, ValueError, OverflowError):
        return None
