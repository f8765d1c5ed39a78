"""Follows sessions as the client writes them, including sessions that start later."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path

from advisor_setup.claude.transcripts.files import File, files_under, sessions_in, subagent_folder
from advisor_setup.claude.transcripts.session import Session
from advisor_setup.rules.usage.verdict import SessionResult

POLL_SECONDS = 0.2

# Some file systems round a file's time down by this much.
_CLOCK_SLACK = 2
# A subagent can work for long while its parent's file stays as it is.
_IDLE_PARENTS = 3
_MILLISECOND = 0.001

NO_SESSION = SessionResult("no-session")


def read_session(path: Path, since: float = 0, tail_bytes: int | None = None) -> SessionResult:
    session = Session(path, tail_bytes=tail_bytes)
    session.read()
    return session.judge(since)


def latest(files: Iterable[File], since: float = 0, tail_bytes: int | None = None) -> SessionResult:
    """The first of these sessions that got as far as a reply."""
    recent = (Path(file.path) for file in files if file.modified >= since - _CLOCK_SLACK)
    results = (read_session(path, since, tail_bytes) for path in recent)
    return next((result for result in results if result.verdict != "no-session"), NO_SESSION)


class Follower:
    """Reads what is added to some sessions after a given time."""

    def __init__(self, since: float, paths: Callable[[], Iterable[Path]]) -> None:
        self._since = since
        self._paths = paths
        self._sessions: dict[Path, Session] = {}
        self._results: dict[Path, SessionResult] = {}

    @classmethod
    def of_project(cls, since: float, folders: Callable[[], list[Path]]) -> "Follower":
        def changed() -> Iterable[Path]:
            for index, main in enumerate(sessions_in(folders())):
                path = Path(main.path)
                subagents = files_under(subagent_folder(path), []) if index < _IDLE_PARENTS else ()
                if any(file.modified >= since - _CLOCK_SLACK for file in (main, *subagents)):
                    yield path

        return cls(since, changed)

    def go_on(self, reported: SessionResult) -> None:
        """From here on, only what follows this result is new."""
        ends = [call.time + (call.wait or 0) for call in reported.consultations]
        ends += [reply.time for reply in reported.replies]
        self._since = max([reported.time, *ends]) + _MILLISECOND
        self._results = {path: session.judge(self._since) for path, session in self._sessions.items()}

    def look(self) -> list[SessionResult]:
        """The sessions that have had a reply so far."""
        self._read()
        return _active(self._results.values())

    def wait(self, seconds: float, is_conclusive: Callable[[SessionResult], bool]) -> list[SessionResult]:
        """Until some sessions are conclusive, or have ended a turn. There are none when the time is up."""
        deadline = time.monotonic() + seconds
        while True:
            growing = self._read()
            settled = [
                result
                for result in _active(self._results.values())
                # A reply is written as several lines, and the first already says that the turn ends.
                if is_conclusive(result) or (_is_at_rest(result) and result.path not in growing)
            ]
            if settled or time.monotonic() >= deadline:
                return settled
            time.sleep(POLL_SECONDS)

    def _read(self) -> set[Path]:
        """Reads what is new, and returns the sessions that have grown."""
        growing = set()
        for path in self._paths():
            session = self._sessions.setdefault(path, Session(path))
            if session.read() or path not in self._results:
                growing.add(path)
                self._results[path] = session.judge(self._since)
        return growing


def _active(results: Iterable[SessionResult]) -> list[SessionResult]:
    return [result for result in results if result.verdict != "no-session" or result.replies]


def _is_at_rest(result: SessionResult) -> bool:
    """A subagent in the background answers after the turn that called it has ended."""
    return result.turn_ended and not (result.delegated and "awaited" in result.subagent_states)
