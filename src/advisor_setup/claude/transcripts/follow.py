"""Follows sessions as the client writes them, including sessions that start later."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from advisor_setup.claude.transcripts.files import File, files_under, sessions_in, subagent_folder
from advisor_setup.claude.transcripts.session import Session
from advisor_setup.rules.usage.verdict import VERDICTS, Judgement

POLL_SECONDS = 0.2

# Some file systems round a file's time down by this much.
_CLOCK_SLACK = 2
# A subagent can work for long while its parent's file stays as it is.
_IDLE_PARENTS = 3


class Sighting(NamedTuple):
    judgement: Judgement
    session: Session | None = None


NO_SESSION = Sighting(Judgement("no-session"))


def sight(path: Path, since: float = 0, tail_bytes: int | None = None) -> Sighting:
    session = Session(path, tail_bytes=tail_bytes)
    session.read()
    return Sighting(session.judge(since), session)


def latest(files: Iterable[File], since: float = 0, tail_bytes: int | None = None) -> Sighting:
    """The first of these sessions that got as far as a reply."""
    recent = (Path(file.path) for file in files if file.modified >= since - _CLOCK_SLACK)
    sightings = (sight(path, since, tail_bytes) for path in recent)
    return next((each for each in sightings if each.judgement.verdict != "no-session"), NO_SESSION)


class Follower:
    def __init__(self, since: float, paths: Callable[[], Iterable[Path]]) -> None:
        self._since = since
        self._paths = paths
        self._sightings: dict[Path, Sighting] = {}

    @classmethod
    def of_project(cls, since: float, folders: Callable[[], list[Path]]) -> "Follower":
        def changed() -> Iterable[Path]:
            for index, main in enumerate(sessions_in(folders())):
                path = Path(main.path)
                subagents = files_under(subagent_folder(path), []) if index < _IDLE_PARENTS else ()
                if any(file.modified >= since - _CLOCK_SLACK for file in (main, *subagents)):
                    yield path

        return cls(since, changed)

    def go_on(self, judgement: Judgement) -> None:
        """From here on, only what follows that is news."""
        self._since = (
            max([judgement.time, *(each.time + (each.wait or 0) for each in judgement.consultations)]) + 0.001
        )
        self._sightings = {
            path: Sighting(session.judge(self._since), session)
            for path, (_, session) in self._sightings.items()
            if session
        }

    def look(self) -> Sighting:
        """The strongest verdict so far among the sessions."""
        self._read()
        return _strongest(self._sightings.values())

    def wait(self, seconds: float) -> Sighting | None:
        """Until a result is written or a turn ends; None when the time is up."""
        deadline = time.monotonic() + seconds
        while True:
            growing = self._read()
            # A reply is written as several lines, and the first already says that the turn ends.
            settled = [
                sighting
                for path, sighting in self._sightings.items()
                if any(call.outcome != "no-result" for call in sighting.judgement.consultations)
                or (sighting.judgement.turn_ended and path not in growing)
            ]
            if (strongest := _strongest(settled)).session:
                return strongest
            if time.monotonic() >= deadline:
                return None
            time.sleep(POLL_SECONDS)

    def _read(self) -> set[Path]:
        growing = set()
        for path in self._paths():
            known = self._sightings.get(path)
            session = (known and known.session) or Session(path)
            if session.read() or not known:
                growing.add(path)
                self._sightings[path] = Sighting(session.judge(self._since), session)
        return growing


def _strongest(sightings: Iterable[Sighting]) -> Sighting:
    active = [each for each in sightings if each.judgement.verdict != "no-session"]
    return min(active, key=lambda each: VERDICTS.index(each.judgement.verdict), default=NO_SESSION)
