"""The session that we are running inside: as a hook, or because Claude ran us."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from advisor_setup.claude.machine import RUNTIMES, Machine, session_id, session_program
from advisor_setup.rules.config.variables import DISABLE_ADVISOR

if TYPE_CHECKING:
    import psutil

    from advisor_setup.rules.monitor.alerts import ModState

BUDGET = "ADVISOR_SETUP_BUDGET"
"""Set by our mod around each request, if it runs."""

_CLOCK_DRIFT_SECONDS = 2


class Process(NamedTuple):
    """The start time tells a process from a later one that was given the same id."""

    pid: int
    started: float


def mod_state(env: Mapping[str, str]) -> "ModState":
    states: dict[str, ModState] = {"watching": "watching", "failed": "failed", "stopped": "stopped"}
    return states.get(env.get(BUDGET, ""), "absent")


def client_process(env: Mapping[str, str]) -> Process | None:
    """The Claude Code that is running us."""
    pid = env.get("CLAUDE_PID", "")
    return _process(int(pid)) if pid.isdecimal() else None


def is_alive(process: Process) -> bool:
    now = _process(process.pid)
    return now is not None and abs(now.started - process.started) < _CLOCK_DRIFT_SECONDS


def without_budget_stop(machine: Machine) -> Machine:
    """Drops the variable that turns the advisor off, when our mod set it and the user did not."""
    if mod_state(machine.env) != "stopped":
        return machine
    env = {name: value for name, value in machine.env.items() if name != DISABLE_ADVISOR}
    return machine._replace(env=env)


def as_session(machine: Machine) -> Machine:
    """With the session's own program, folder and options, if we are in one and they can be read."""
    if not session_id(machine.env):
        return machine
    machine = without_budget_stop(machine)
    if machine.is_sandboxed:
        # The session's process is out of sight. Its transcript shows what its options led to.
        return machine._replace(client=machine.client or session_program(machine.env), launch=["claude"])
    process = session_process(machine.env)
    if process is None:
        return machine
    import psutil

    try:
        program = Path(process.exe())
        arguments = process.cmdline()[1:]
        cwd = Path(process.cwd())
    except (psutil.Error, OSError, ValueError, OverflowError):
        return machine
    if program.stem in RUNTIMES:
        arguments = arguments[1:]  # The first is Claude Code's script.
    elif not machine.client and program.is_file():
        machine = machine._replace(client=program)
    return machine._replace(cwd=cwd, launch=["claude", *arguments])


def session_process(env: Mapping[str, str]) -> "psutil.Process | None":
    """The session's own process, if it can be seen and we run under it."""
    import psutil

    try:
        process = psutil.Process(int(env.get("CLAUDE_PID", "")))
        # A terminal that the session opened has its variables too, and may outlive it.
        return process if process in psutil.Process().parents() else None
    except (psutil.Error, OSError, ValueError, OverflowError):
        return None


def _process(pid: int) -> Process | None:
    import psutil

    try:
        return Process(pid, psutil.Process(pid).create_time())
    except (psutil.Error, OSError, ValueError, OverflowError):
        return None
