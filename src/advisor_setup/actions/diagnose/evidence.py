"""What this project's sessions show: the weightiest evidence in a diagnosis."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from packaging.version import InvalidVersion, Version

from advisor_setup.actions.base import Context
from advisor_setup.actions.diagnose.view import surface_name
from advisor_setup.claude.client.running import session_id
from advisor_setup.claude.config.settings import snapshot_of
from advisor_setup.claude.transcripts.follow import Sighting, latest, sight
from advisor_setup.rules.config.launch import Launch
from advisor_setup.rules.diagnosis.findings import Finding, finding
from advisor_setup.rules.diagnosis.sessions import TERMINAL, Seen, with_last, with_own
from advisor_setup.rules.diagnosis.verdict import Diagnosis, diagnose
from advisor_setup.rules.usage.verdict import Judgement

WHOLE_BYTES = 100_000_000
"""Of a longer session, only the end is read."""
RECENT_SESSIONS = 5
RECENT_BYTES = 8_000_000


class Evidence:
    def __init__(self, context: Context) -> None:
        self._context = context

    @cached_property
    def seen(self) -> Seen | None:
        """The session that we are in, or else the latest with a reply."""
        own, (judgement, session) = bool(session_id(self._context.machine.env)), self._sighting
        if not session:
            return Seen(judgement, own=True) if own else None
        progress, settings = session.progress, self._context.files.take().targets.values()
        return Seen(
            judgement,
            progress.version,
            progress.entrypoint,
            progress.main,
            progress.provider == "customEndpoint" if progress.provider else None,
            stale=max(map(_modified, settings)) > _modified(session.path),
            own=own,
        )

    def recent(self) -> Iterator[Judgement]:
        judgement, session = self._sighting
        for file in self._context.locator.sessions()[:RECENT_SESSIONS]:
            known = session and session.path == Path(file.path)
            yield judgement if known else sight(Path(file.path), tail_bytes=RECENT_BYTES).judgement

    def joined(self, diagnosis: Diagnosis, *, another_launch: bool = False) -> Diagnosis:
        seen = self.seen
        if seen is None:
            return diagnosis
        if seen.own and not another_launch:
            return with_own(diagnosis, seen)
        if seen.judgement.verdict == "no-session":
            return diagnosis
        return with_last(diagnosis, seen._replace(own=False), self._elsewhere(diagnosis, seen))

    @cached_property
    def _sighting(self) -> Sighting:
        locator, name = self._context.locator, session_id(self._context.machine.env)
        if name is None:
            return latest(locator.sessions(), tail_bytes=WHOLE_BYTES)
        path = locator.by_id(name)
        return sight(path, tail_bytes=WHOLE_BYTES) if path else latest([])

    def _elsewhere(self, diagnosis: Diagnosis, seen: Seen) -> Finding | None:
        """Why an editor or an app went without the advisor that this terminal has."""
        if diagnosis.verdict == "off" or not seen.went_without or seen.entrypoint in TERMINAL:
            return None
        from advisor_setup.claude.config import editors

        machine, version, in_editor = (
            self._context.machine,
            seen.version or "?",
            seen.entrypoint == editors.ENTRYPOINT,
        )
        launch = Launch(variables=list(editors.editor_variables(machine, version)) if in_editor else [])
        installed = None
        with suppress(InvalidVersion):
            installed = Version(version)
        blockers = diagnose(replace(snapshot_of(machine, launch), installed=installed)).blockers
        cause = next((each for each in blockers if each.source and each.source.scope == "args"), None)
        if seen.stale and not blockers:
            return None
        client = editors.editor_client(machine, version) if in_editor else None
        found = finding(
            "last-session-elsewhere",
            cause and cause.setting,
            "variable" if cause else "editor" if client else None,
            surface=surface_name(seen.entrypoint),
            version=version,
            client=client and machine.short(client),
        )
        because = cause or next(iter(blockers), None)
        return found._replace(params={**found.params, "because": because}) if because else found


def _modified(path: Path) -> float:
    with suppress(OSError):
        return os.path.getmtime(path)
    return 0
