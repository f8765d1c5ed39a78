"""Runs one read-only prompt through the user's own client, in print mode."""

import json
import time
import uuid
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from advisor_setup.claude.client.program import NO_DISCOVERY, guarded
from advisor_setup.claude.machine import child_env
from advisor_setup.claude.process import Child
from advisor_setup.rules.approach import Checkable
from advisor_setup.rules.config.briefing import Briefing
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.usage.outcomes import Loss, refusal_in
from advisor_setup.rules.usage.verdict import Ending

MAX_TURNS = 20
MAX_SECONDS = 600

_READING_TOOLS = ("Read", "Grep", "Glob")
_EXIT_SECONDS = 2
# In plan mode, auto mode would pay a model to approve what our permissions leave out.
_SETTINGS = {"disableAllHooks": True, "disableAutoMode": "disable", **NO_DISCOVERY}
_LIMITS: dict[str, Ending] = {"error_max_budget_usd": "cap", "error_max_turns": "turns"}
_DROPPED = "[advisor] the server refused the advisor entry"


class Task(NamedTuple):
    """What to have Claude Code do."""

    approach: Checkable
    prompt: str
    models: Mapping[str, str]
    """Options such as `--model` and `--advisor`, with plain values."""
    max_usd: float

    @property
    def tools(self) -> tuple[str, ...]:
        """A subagent gets no others, whatever its definition says."""
        return (*_READING_TOOLS, "Agent") if self.approach == "subagent" else _READING_TOOLS


class HeadlessRun(NamedTuple):
    """What a run showed beside its transcript. None of the client's text is kept: it can echo a secret."""

    session: str
    ending: Ending
    cause: Loss | None = None
    """Why the advisor was refused, where the client or its debug log says."""
    dropped: bool = False
    usd: float | None = None
    """The client's own total."""


def run_headless(snapshot: Snapshot, briefing: Briefing, task: Task) -> HeadlessRun:
    session = str(uuid.uuid4())
    options = {
        **task.models,
        "--tools": ",".join(task.tools),
        "--permission-mode": "plan" if task.approach == "opusplan" else "dontAsk",
        "--max-budget-usd": str(task.max_usd),
        "--max-turns": str(MAX_TURNS),
        "--session-id": session,
        "--output-format": "json",
    }
    # The user's own key helper stays on: this start needs a credential.
    with guarded(
        snapshot.programs[0], briefing, _SETTINGS, with_agents=task.approach == "subagent"
    ) as command:
        argv = [*command, *chain(*options.items()), "--debug-to-stderr"]
        child = Child(
            argv, child_env(snapshot.env), snapshot.cwd, lambda line: _DROPPED in line or refusal_in(line)
        )
        try:
            child.send(task.prompt.encode(errors="replace"), last=True)
            run = _read_to_end(child, session)
        except TimeoutError:
            run = HeadlessRun(session, "timeout")
        finally:
            child.stop()
    # The client also logs the pairs that it considered for a dormant entry.
    said = [remark for remark in child.remarks if "[AdvisorTool]" not in remark]
    cause = next(filter(None, map(refusal_in, reversed(said))), None)
    return run._replace(cause=cause, dropped=any(_DROPPED in remark for remark in said))


def _read_to_end(child: Child, session: str) -> HeadlessRun:
    """Waits for the client to end. Its last line of output is the result. Raises TimeoutError."""
    deadline = time.monotonic() + MAX_SECONDS
    last = b""
    while (line := child.line(deadline)) is not None:
        if time.monotonic() > deadline:
            raise TimeoutError
        last = line or last
    run = HeadlessRun(session, "failed" if child.stop(_EXIT_SECONDS) else "done")
    with suppress(ValueError, LookupError, TypeError):
        printed = json.loads(last)
        # With the `verbose` setting, the result is the last of a list of events.
        result = printed[-1] if isinstance(printed, list) else printed
        ending = _LIMITS.get(result["subtype"], run.ending)
        run = run._replace(ending=ending, usd=float(result["total_cost_usd"]))
    return run
