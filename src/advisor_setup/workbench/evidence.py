"""What this project's sessions show. It is the weightiest evidence in a diagnosis."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from advisor_setup.claude.config.settings import Snapshots, snapshot_of
from advisor_setup.claude.machine import Machine, session_id
from advisor_setup.claude.transcripts.files import sessions_in
from advisor_setup.claude.transcripts.follow import NO_SESSION, latest, read_session
from advisor_setup.claude.transcripts.locate import Locator
from advisor_setup.errors import Problem
from advisor_setup.knowledge.findings import surface_name
from advisor_setup.rules.config.launch import Launch
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis import sessions
from advisor_setup.rules.diagnosis.findings import Finding, finding
from advisor_setup.rules.diagnosis.verdict import Diagnosis, diagnose
from advisor_setup.rules.usage.verdict import SessionResult
from advisor_setup.workbench.monitor.notes import stopping_budget

WHOLE_BYTES = 100_000_000
"""Of a longer session, only the end is read."""
RECENT_SESSIONS = 5
RECENT_BYTES = 8_000_000

_MAX_SESSIONS_SEARCHED = 200


class Evidence:
    def __init__(self, machine: Machine, files: Snapshots, locator: Locator) -> None:
        self._machine = machine
        self._files = files
        self._locator = locator

    @cached_property
    def session(self) -> SessionResult | None:
        """The session that we are running in, or else the latest one with a reply."""
        session = self._session
        own = bool(session_id(self._machine.env))
        if not session.path and not own:
            return None
        session = session._replace(own=own, stopping_budget=stopping_budget(self._machine, session))
        if not session.path:
            return session
        settings_files = self._files.take().targets.values()
        stale = max(map(_modified, settings_files)) > _modified(session.path)
        return session._replace(stale=stale)

    def recent(self) -> Iterator[SessionResult]:
        for file in self._locator.sessions()[:RECENT_SESSIONS]:
            path = Path(file.path)
            yield self._session if path == self._session.path else read_session(path, tail_bytes=RECENT_BYTES)

    def with_session(self, diagnosis: Diagnosis, *, another_launch: bool = False) -> Diagnosis:
        """The diagnosis with what the session shows. `another_launch` is for a pasted command."""
        session = self.session
        if session is None:
            return diagnosis
        if session.own and not another_launch:
            if self._machine.is_sandboxed:
                diagnosis = sessions.with_roles_seen(diagnosis, session)
            return sessions.with_own(diagnosis, session)
        if session.verdict == "no-session":
            return diagnosis
        if session.entrypoint not in sessions.TERMINAL:
            explanation = self._why_without_elsewhere(diagnosis, session)
        elif another_launch:
            explanation = None  # The last session was not started with that command.
        else:
            explanation = sessions.why_without(diagnosis, session)
        return sessions.with_last(diagnosis, session._replace(own=False), explanation)

    @cached_property
    def _session(self) -> SessionResult:
        own_id = session_id(self._machine.env)
        if own_id is None:
            return latest(self._locator.sessions(), tail_bytes=WHOLE_BYTES)
        path = self._locator.by_id(own_id)
        return read_session(path, tail_bytes=WHOLE_BYTES) if path else NO_SESSION

    def _why_without_elsewhere(self, diagnosis: Diagnosis, session: SessionResult) -> Finding | None:
        """Why an editor or an app went without the advisor that this terminal has."""
        if diagnosis.verdict == "off" or not session.went_without:
            return None
        from advisor_setup.claude.config import editors

        machine = self._machine
        version = sessions.version_of(session)
        launch = Launch()
        client = None
        if session.entrypoint == editors.ENTRYPOINT:
            launch = Launch(variables=list(editors.editor_variables(machine, str(version))))
            client = editors.editor_client(machine, str(version))
        blockers = diagnose(replace(snapshot_of(machine, launch), installed=version)).blockers
        if session.stale and not blockers:
            return None

        found = finding(
            "last-session-elsewhere", surface=surface_name(session.entrypoint), version=version or "?"
        )
        for blocker in blockers:
            if blocker.source and blocker.source.scope == "args":  # One of the editor's own variables.
                found = finding(found.id, blocker.setting, "variable", **found.params)
                return found._replace(because=blocker)
        if not diagnosis.snapshot.setting("advisorModel"):
            found = found.advising(save_first=True)
        # An update is advised only to a program that is behind the terminal's client.
        is_older = version is not None and version < diagnosis.snapshot.version
        if client:
            found = found.with_params(client=machine.short(client))
            found = found._replace(variant="older-editor" if is_older else "editor")
        elif is_older:
            found = found._replace(variant="older")
        return found._replace(because=blockers[0]) if blockers else found


def resumed_session(machine: Machine, snapshot: Snapshot) -> SessionResult | None:
    """The session that `-c` or `--resume` reopens, if we can tell which one it is."""
    launch = snapshot.launch
    locator = Locator(machine._replace(cwd=snapshot.cwd), snapshot.config_dir)
    if launch.continues:
        return _continued_session(locator, is_interactive=not launch.uses("-p", "--print"))
    name = launch.resumes or session_id(machine.env)
    # The client takes a whole id. Anything else is a search, in which the user picks a session.
    with suppress(Problem):
        if name and (path := locator.by_id(name)) and path.stem == name:
            return read_session(path, tail_bytes=RECENT_BYTES)
    return None


def _continued_session(locator: Locator, *, is_interactive: bool) -> SessionResult:
    """The latest one that started in this very folder. At a terminal, scripts' sessions are skipped."""
    files = sessions_in(locator.project_folders()[:1])
    if is_interactive:
        for file in files[:_MAX_SESSIONS_SEARCHED]:
            session = read_session(Path(file.path), tail_bytes=RECENT_BYTES)
            if session.main and not (session.entrypoint or "").startswith("sdk-"):
                return session
    return latest(files, tail_bytes=RECENT_BYTES)


def _modified(path: Path) -> float:
    with suppress(OSError):
        return os.path.getmtime(path)
    return 0
