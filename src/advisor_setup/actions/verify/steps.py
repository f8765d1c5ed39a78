"""What the transcripts show, as they stand or as they are written."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from advisor_setup.actions.verify.check import Check
from advisor_setup.blocks import Gap, Line, Tone
from advisor_setup.claude.machine import session_id
from advisor_setup.claude.transcripts.follow import NO_SESSION, Follower, latest, read_session
from advisor_setup.errors import Error, Exit, Problem
from advisor_setup.knowledge.text import t
from advisor_setup.rules.usage.verdict import SessionResult, all_replies, strongest, was_consulted, was_on
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.flow.facts import Facts
from advisor_setup.workbench.flow.subject import promised, subject_of_run
from advisor_setup.workbench.flow.work import Step, Work, required
from advisor_setup.workbench.results import Result
from advisor_setup.workbench.sessions.data import Claim, VerifyData
from advisor_setup.workbench.sessions.lookup import named_sessions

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
    sessions = _own_session(context, since) if name is None else named_sessions(context, name, since)
    if sessions:
        if_empty = t("verify.none-since" if since else "verify.no-reply")
    elif name is None:
        sessions = [latest(context.locator.sessions(), since)]
        if_empty = t("verify.none-since" if since else "verify.verdicts.no-session")
    else:
        sessions = [NO_SESSION]
        if_empty = t("verify.no-such-session", name=name)
    is_empty = strongest(sessions).verdict == "no-session" and not all_replies(sessions)
    headline = if_empty if is_empty else None
    is_presumed = not (context.approach or claim)
    check = Check(context, context.approach or "advisor", advice=advice, presumed=is_presumed)
    result = check.result(sessions, headline=headline)
    return _with_requirement(result, sessions, claim) if claim else result


def _own_session(context: Context, since: float) -> list[SessionResult]:
    """The one that is running us, if there is one."""
    name = session_id(context.machine.env)
    path = context.locator.by_id(name) if name else None
    return [read_session(path, since)] if path else []


def follow(context: Context, since: float, name: str | None = None) -> Follower:
    """The session named, or all of this project's."""
    if name is None:
        return Follower.of_project(since, context.locator.project_folders)
    path = context.locator.find(name)
    if path is None:
        raise Problem(Error.NO_SUCH_SESSION, name=name)
    return Follower(since, lambda: [path])


def wait_for(
    check: Check, follower: Follower, seconds: float, *, next_step: bool = True
) -> Result[VerifyData]:
    is_advisor = check.approach == "advisor"
    with check.context.waiting(t("verify.waiting" if is_advisor else "verify.waiting-for-reply")):
        settled = follower.wait(seconds, check.is_conclusive)
    if not settled:
        headline = t("verify.timed-out" if is_advisor else "verify.timed-out-for-reply")
        return check.result([_STOPPED], headline=headline, next_step=next_step)
    session = _most_telling(check, settled)
    follower.go_on(session)
    return check.result([session], next_step=next_step)


def each_result(check: Check, follower: Follower, seconds: float) -> Iterator[Result[VerifyData]]:
    """One for each result or finished turn, until none has come for that long."""
    while True:
        result = wait_for(check, follower, seconds, next_step=False)
        if result.data["verdict"] == "stopped":
            return
        yield result


def _most_telling(check: Check, sessions: Sequence[SessionResult]) -> SessionResult:
    """The user may have other sessions at work in this project."""
    if check.approach == "advisor":
        return strongest(sessions)
    return max(sessions, key=lambda session: (check.is_conclusive(session), session.time))


def flow_check(context: Context, work: Work) -> Check:
    """For the approach that the flow has chosen or is about, or else that of `--for`, or else the advisor."""
    return Check(context, promised(work) or subject_of_run(context, work), work.argv)


def watch(context: Context, work: Work) -> Step:
    """Waits for a result or the end of a turn after the prompt. Ctrl-C ends the wait, not the flow."""
    check = flow_check(context, work)
    try:
        follower = follow(context, work.since or time.time())
        return _as_step(wait_for(check, follower, WATCH_SECONDS, next_step=False))
    except KeyboardInterrupt:
        return _as_step(check.result([_STOPPED], next_step=False))


def check_since(context: Context, work: Work) -> Step:
    check = flow_check(context, work)
    if work.ahead.get("how") == "tell":  # The prompt was sent before this run showed it.
        sessions = _own_session(context, 0) or [latest(context.locator.sessions(), 0)]
    else:
        sessions = follow(context, required(work.since, "prompt")).look()
    if not sessions:
        return _as_step(check.result([NO_SESSION], headline=t("verify.nothing-new"), next_step=False))
    return _as_step(check.result([_most_telling(check, sessions)], next_step=False))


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
    facts: Facts = {"verdict": verdict, "error-code": code}
    return Step([Gap(), *result.blocks], {"verification": result.data}, facts)
