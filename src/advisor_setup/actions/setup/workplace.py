"""Where the user runs Claude Code. An editor and the desktop app read settings, but take no command."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from advisor_setup.claude.config import editors
from advisor_setup.knowledge.findings import surface_name
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.findings import Finding
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.flow.work import Step, Work

Kind = Literal["terminal", "editor", "app"]

_KINDS: dict[str | None, Kind] = {editors.ENTRYPOINT: "editor", "claude-desktop": "app"}
_TAIL_BYTES = 1_000_000
"""Every reply names the program that it was given in, so the end of a session is enough."""


class Workplace(NamedTuple):
    kind: Kind
    name: str = ""
    """Of the editor or the app."""


def find(context: Context, work: Work) -> Step:
    return Step(facts={"works-in": workplace_of(context, context.examiner.from_files()).kind})


def workplace_of(context: Context, snapshot: Snapshot) -> Workplace:
    """The editor that has the only copy of Claude Code, or else where this project's last session ran."""
    if snapshot.programs and (editor := editors.editor_of(context.machine, snapshot.programs[0])):
        return Workplace("editor", editor)
    sessions = context.locator.sessions()
    if not sessions:
        return Workplace("terminal")
    from advisor_setup.claude.transcripts.follow import latest

    entrypoint = latest(sessions, tail_bytes=_TAIL_BYTES).entrypoint
    if entrypoint in _KINDS:
        return Workplace(_KINDS[entrypoint], surface_name(entrypoint))
    return Workplace("terminal")


def own_copy(context: Context, snapshot: Snapshot) -> Path | None:
    """An editor's copy of Claude Code, where a terminal has none that `claude` would start."""
    program = next(iter(snapshot.programs), None)
    return program if program and editors.editor_of(context.machine, program) else None


def that_matter(context: Context, snapshot: Snapshot, findings: Iterable[Finding]) -> list[Finding]:
    """An editor or an app brings its own Claude Code, so its user is not told to install one."""
    if snapshot.programs or workplace_of(context, snapshot).kind == "terminal":
        return list(findings)
    return [found for found in findings if found.id != "client-missing"]
