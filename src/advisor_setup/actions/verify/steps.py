"""Was the advisor consulted? Answers from the transcripts, as they stand or as they are written."""

import time
from pathlib import Path

from advisor_setup.actions.base import Context, Result
from advisor_setup.actions.verify.data import VerifyData
from advisor_setup.actions.verify.view import explain_code, verdict_result
from advisor_setup.actions.verify.wording import moment
from advisor_setup.actions.work import Step, Work, given
from advisor_setup.blocks import Gap, Line
from advisor_setup.claude.machine import Machine
from advisor_setup.claude.transcripts.follow import NO_SESSION, Follower, Sighting
from advisor_setup.claude.transcripts.locate import find_session, project_folders, sessions_in
from advisor_setup.claude.transcripts.session import Session
from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge.text import t
from advisor_setup.rules.usage.verdict import Judgement, judge, recent_pattern

WATCH_SECONDS = 600
RECENT_SESSIONS = 5
RECENT_BYTES = 8_000_000

_STOPPED = Sighting(Judgement("stopped"))


def verification_prompt(area: str = "") -> str:
    return t("verify.prompt", area=" ".join(area.split()) or t("verify.default-area"))


def verify_session(machine: Machine, name: str | None, advice: bool = False) -> Result[VerifyData]:
    """The session named, or else this project's latest one that got as far as a reply."""
    if name is not None:
        path = find_session(machine, name)
        if path is None:
            return verdict_result(NO_SESSION, headline=t("verify.no-such-session", name=name))
        sighting = sight(path)
        blank = sighting.judgement.verdict == "no-session"
        return verdict_result(sighting, headline=t("verify.no-reply") if blank else None, advice=advice)
    sightings = (sight(Path(file.path)) for file in sessions_in(project_folders(machine)))
    latest = next((each for each in sightings if each.judgement.verdict != "no-session"), NO_SESSION)
    return verdict_result(latest, advice=advice)


def follow(machine: Machine, since: float, name: str | None = None) -> Follower:
    """The session named, or all of this project's."""
    if name is None:
        return Follower.of_project(since, project_folders(machine))
    path = find_session(machine, name)
    if path is None:
        raise Problem(Error.NO_SUCH_SESSION, name=name)
    return Follower(since, lambda: [path])


def wait_for(
    context: Context, follower: Follower, seconds: float, advice: bool = False, next_step: bool = True
) -> Result[VerifyData]:
    with context.waiting(t("verify.waiting")):
        sighting = follower.wait(seconds)
    headline = None if sighting else t("verify.timed-out")
    return verdict_result(sighting or _STOPPED, headline=headline, advice=advice, next_step=next_step)


def watch(context: Context, work: Work) -> Step:
    """Waits for a result or the end of a turn after `since`. Ctrl-C ends the wait, not the flow."""
    try:
        follower = follow(context.machine, work.since or time.time())
        return _seen(wait_for(context, follower, WATCH_SECONDS, next_step=False))
    except KeyboardInterrupt:
        return _seen(verdict_result(_STOPPED, next_step=False))


def check_since(context: Context, work: Work) -> Step:
    sighting = follow(context.machine, given(work.since, "prompt")).look()
    headline = None if sighting.session else t("verify.nothing-new")
    return _seen(verdict_result(sighting, headline=headline, next_step=False))


def recent_evidence(context: Context, work: Work) -> Step:
    """What the ends of this project's latest sessions show."""
    latest = sessions_in(project_folders(context.machine))[:RECENT_SESSIONS]
    pattern = recent_pattern([sight(Path(file.path), RECENT_BYTES).judgement for file in latest])
    blocks = []
    if pattern.name != "none":
        text = t(f"verify.history.{pattern.name}", when=moment(pattern.time), times=pattern.times)
        blocks.append(Line(text, "note" if pattern.name in ("reviewed", "quiet") else "warn"))
    if pattern.error_code:
        blocks.append(Line(explain_code(pattern.error_code), indent=2))
    return Step(
        [*blocks, Gap()] if blocks else [],
        {"history": pattern.name},
        {"history": pattern.name, "error-code": pattern.error_code},
    )


def sight(path: Path, tail_bytes: int | None = None) -> Sighting:
    session = Session(path, tail_bytes)
    session.read()
    return Sighting(judge(session.evidence()), session)


def _seen(result: Result[VerifyData]) -> Step:
    verdict, calls = result.data["verdict"], result.data["consultations"]
    codes = [call["error_code"] for call in calls if call["error_code"] and verdict == "unavailable"]
    return Step(
        result.blocks, {"verification": result.data}, {"verdict": verdict, "error-code": "".join(codes[-1:])}
    )
