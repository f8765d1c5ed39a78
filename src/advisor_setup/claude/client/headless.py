"""Runs one read-only prompt through the user's own client, in print mode."""

import json
import subprocess
import tempfile
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from advisor_setup.claude.client.program import QUIET_START, Client, guard_arguments
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.usage.outcomes import Refusal, refusal_in
from advisor_setup.rules.usage.verdict import Ending

TOOLS = ("Read", "Grep", "Glob")
MAX_TURNS = 20
MAX_SECONDS = 600
NO_TRANSCRIPT = "CLAUDE_CODE_SKIP_PROMPT_HISTORY"

_DROPPED = "[advisor] the server refused the advisor entry"
_API_ERROR = "API error (attempt"


class HeadlessRun(NamedTuple):
    """What a run showed beside its transcript. None of the client's text is kept: it can echo a secret."""

    session: str
    ending: Ending
    cause: Refusal | None = None
    """Why the advisor was refused, where the client or its debug log says."""
    dropped: bool = False
    usd: float | None = None
    """The client's own total."""


def run_headless(
    client: Client, snapshot: Snapshot, folder: Path, prompt: str, pair: Sequence[str], max_usd: float
) -> HeadlessRun:
    """`pair` holds `--model` and `--advisor` with plain values, or nothing."""
    session = str(uuid.uuid4())
    with tempfile.TemporaryDirectory(prefix="advisor-setup-", ignore_cleanup_errors=True) as scratch:
        log, settings = Path(scratch, "debug.log"), Path(scratch, "settings.json")
        # The user's own key helper stays on: this start needs a credential.
        settings.write_text(json.dumps({"disableAllHooks": True, "env": QUIET_START["env"]}))
        options = {
            "--settings": settings,
            "--tools": ",".join(TOOLS),
            "--permission-mode": "dontAsk",
            "--max-budget-usd": max_usd,
            "--max-turns": MAX_TURNS,
            "--session-id": session,
            "--output-format": "json",
            "--debug-file": log,
        }
        words = [str(word) for option in options.items() for word in option]
        try:
            done = subprocess.run(
                [client.path, "-p", *guard_arguments(snapshot), *pair, *words],
                input=prompt.encode(errors="replace"),
                env=client.env,
                cwd=folder,
                capture_output=True,
                timeout=MAX_SECONDS,
            )
        except subprocess.TimeoutExpired:
            run = HeadlessRun(session, "timeout")
        else:
            run = _ended(session, done)
        return _with_log(run, log)


def _ended(session: str, done: subprocess.CompletedProcess[bytes]) -> HeadlessRun:
    run = HeadlessRun(session, "failed" if done.returncode else "done")
    with suppress(ValueError, LookupError, TypeError):
        printed = json.loads(done.stdout)
        # With the `verbose` setting, the result is the last of a list of events.
        result = printed[-1] if isinstance(printed, list) else printed
        limits: dict[str, Ending] = {"error_max_budget_usd": "cap", "error_max_turns": "turns"}
        ending = limits.get(result["subtype"], run.ending)
        run = run._replace(ending=ending, usd=float(result["total_cost_usd"]))
    return run._replace(cause=refusal_in(done.stderr.decode(errors="replace")))


def _with_log(run: HeadlessRun, log: Path) -> HeadlessRun:
    with suppress(OSError), log.open(encoding="utf-8", errors="replace") as lines:
        for line in lines:
            if _API_ERROR in line and (cause := refusal_in(line)):
                run = run._replace(cause=cause)
            if _DROPPED in line:
                run = run._replace(dropped=True)
    return run
