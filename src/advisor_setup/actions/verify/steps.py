"""Was the advisor consulted? Answers from the transcripts, as they stand or as they are written."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from advisor_setup.actions.verify.view import verdict_result
from advisor_setup.blocks import Gap, Line, Tone
from advisor_setup.claude.machine import session_id
from advisor_setup.claude.transcripts.follow import NO_SESSION, Follower, latest, read_session
from advisor_setup.errors import Error, Exit, Problem
from advisor_setup.knowledge.text import t
from advisor_setup.rules.usage.verdict import SessionResult, strongest, was_consulted, was_on
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.flow.work import Step, Work, required
from advisor_setup.workbench.results import Result
from advisor_setup.workbench.sessions.data import Claim, VerifyData
from advisor_setup.workbench.sessions.lookup import named_transcripts

WATCH_SECONDS = 600

_STOPPED = SessionResult("stopped")


class _Answer(NamedTuple):
    """How `--require` reports that its claim holds, does not, or cannot be checked."""

    word: str
    tone: Tone
    exit_code: Exit


_ANSWERS = {
    True: _Answer("yes", "good", Exit.OK),
    False: _Answer("no", "bad", Exit.NO),
    None: _Answer("unknown", "unknown", Exit.UNKNOWN),
}


def verify_session(
    context: Context, name: str | None, since: float = 0, claim: Claim | None = None, *, advice: bool = False
) -> Result[VerifyData]:
    """The session or log named, the session that we are in, or else this project's latest with a reply."""
    paths = _own_transcripts(context) if name is None else named_transcripts(context, name)
    if paths:
        sessions = [read_session(path, since) for path in paths]
        if_empty = t("verify.none-since" if since else "verify.no-reply")
    elif name is None:
        sessions = [latest(context.locator.sessions(), since)]
        if_empty = t("verify.none-since" if since else "verify.verdicts.no-session")
    else:
        sessions = [NO_SESSION]
        if_empty = t("verify.no-such-session", name=name)
    headline = if_empty if strongest(sessions).verdict == "no-session" else None
    result = verdict_result(context, sessions, headline=headline, advice=advice)
    return _with_requirement(result, sessions, claim) if claim else result


def _own_transcripts(context: Context) -> list[Path]:
    """That of the session that is running us, if there is one."""
    name = session_id(context.machine.env)
    path = context.locator.by_id(name) if name else None
    return [path] if path else []


def follow(context: Context, since: float, name: str | None = None) -> Follower:
    """The session named, or all of this project's."""
    if name is None:
        return Follower.of_project(since, context.locator.project_folders)
    path = context.locator.find(name)
    if path is None:
        raise Problem(Error.NO_SUCH_SESSION, name=name)
    return Follower(since, lambda: [path])


def wait_for(
    context: Context, follower: Follower, seconds: float, *, advice: bool = False, next_step: bool = True
) -> Result[VerifyData]:
    with context.waiting(t("verify.waiting")):
        session = follower.wait(seconds)
    if session:
        follower.go_on(session)
    headline = None if session else t("verify.timed-out")
    return verdict_result(
        context, [session or _STOPPED], headline=headline, advice=advice, next_step=next_step
    )


def each_result(
    context: Context, follower: Follower, seconds: float, *, advice: bool
) -> Iterator[Result[VerifyData]]:
    """One for each consultation or finished turn, until none has come for that long."""
    while True:
        result = wait_for(context, follower, seconds, advice=advice, next_step=False)
        if result.data["verdict"] == "stopped":
            return
        yield result


def watch(context: Context, work: Work) -> Step:
    """Waits for a result or the end of a turn after the prompt. Ctrl-C ends the wait, not the flow."""
    try:
        follower = follow(context, work.since or time.time())
        return _as_step(wait_for(context, follower, WATCH_SECONDS, next_step=False))
    except KeyboardInterrupt:
        return _as_step(verdict_result(context, [_STOPPED], next_step=False))


def check_since(context: Context, work: Work) -> Step:
    session = follow(context, required(work.since, "prompt")).look()
    headline = None if session.path else t("verify.nothing-new")
    return _as_step(verdict_result(context, [session], headline=headline, next_step=False))


def _with_requirement(
    result: Result[VerifyData], sessions: Sequence[SessionResult], claim: Claim
) -> Result[VerifyData]:
    holds = was_consulted(sessions) if claim == "consulted" else was_on(sessions)
    answer = _ANSWERS[holds]
    line = Line(t(f"verify.required.{claim}.{answer.word}"), answer.tone)
    data: VerifyData = {**result.data, "required": {"claim": claim, "holds": holds}}
    return Result([*result.blocks, Gap(), line], data, answer.exit_code)


def _as_step(result: Result[VerifyData]) -> Step:
    verdict = result.data["verdict"]
    codes = [call["error_code"] for call in result.data["consultations"] if call["error_code"]]
    code = codes[-1] if codes and verdict == "unavailable" else ""
    return Step(result.blocks, {"verification": result.data}, {"verdict": verdict, "error-code": code})
