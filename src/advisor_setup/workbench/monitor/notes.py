"""What the monitor remembers about a session between its runs, in our cache.

Each kind of note has a file and a writer of its own, because the mod and the hooks can run at once.
"""

import re
from typing import TypeVar

from msgspec import Struct

from advisor_setup.claude import cache
from advisor_setup.claude.client import running
from advisor_setup.claude.machine import Machine, session_id
from advisor_setup.rules.monitor.alerts import Alert
from advisor_setup.rules.usage.verdict import SessionResult

_Note = TypeVar("_Note", bound=Struct)


class Stop(Struct):
    """Our last answer to the mod."""

    budget: float | None = None
    """The budget for which it was told to stop the advisor, or None if it was told to let it run."""


class Lift(Struct):
    """The user has lifted the budget, for as long as one Claude Code process runs."""

    client: running.Process | None = None


class Told(Struct):
    """What the hooks have seen and said."""

    alerts: list[Alert] = []
    last_turn_end: float | None = None
    """The time of the reply that ended the last turn."""
    reached: float | None = None
    """The budget, if it was already spent when the last hook ran."""
    calls: int = 0
    """How many consultations there were then."""


def load(machine: Machine, session_id: str, kind: type[_Note]) -> _Note:
    return cache.load(machine, _name(kind, session_id), kind) or kind()


def store(machine: Machine, session_id: str, note: Struct) -> None:
    cache.store(machine, _name(type(note), session_id), note)


def is_lifted(machine: Machine, session_id: str) -> bool:
    client = load(machine, session_id, Lift).client
    return client is not None and running.is_alive(client)


def stopping_budget(machine: Machine, session: SessionResult) -> float | None:
    """The budget in dollars, if it is what stopped this session's advisor.

    We must have told the mod to stop, and the transcript or the mod itself must show that it did.
    """
    is_ours = session_id(machine.env) == session.id
    mod_has_stopped = is_ours and running.mod_state(machine.env) == "stopped"
    if not mod_has_stopped and session.state not in ("turned-off", "absent"):
        return None
    return load(machine, session.id, Stop).budget


def _name(kind: type, session_id: str) -> str:
    return f"{kind.__name__.lower()}-{re.sub('[^A-Za-z0-9-]', '_', session_id)[:80]}"
