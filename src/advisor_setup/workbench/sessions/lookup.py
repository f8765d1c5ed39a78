"""Finds the session that is meant, and prices what it holds."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from advisor_setup.errors import Error, Problem
from advisor_setup.rules.usage.prices import PriceList
from advisor_setup.rules.usage.verdict import SessionResult
from advisor_setup.workbench.context import Context

if TYPE_CHECKING:
    from advisor_setup.claude.transcripts.logged_replies import LoggedReplies
    from advisor_setup.claude.transcripts.logs import Log

_CHUNK_BYTES = 1 << 20


def price_list(context: Context, names: Iterable[str | None]) -> PriceList:
    """Claude Code is asked only about a Claude model that the catalog lacks."""
    prices = PriceList.of(context.files.take())
    if all(prices.knows(name) for name in names if name):
        return prices
    return PriceList.of(context.examiner.with_known_models())


def priced(context: Context, session: SessionResult) -> tuple[SessionResult, PriceList]:
    """The session with a cost on each consultation, and the prices that were used."""
    sessions, prices = priced_together(context, [session])
    return sessions[0], prices


def priced_together(
    context: Context, sessions: Sequence[SessionResult]
) -> tuple[list[SessionResult], PriceList]:
    """The same for several sessions, with one price list."""
    offered = {session.advisor for session in sessions}
    consulted = {call.model for session in sessions for call in session.consultations}
    prices = price_list(context, offered | consulted)
    with_costs = [
        session._replace(consultations=prices.priced(session.consultations, session.totals))
        for session in sessions
    ]
    return with_costs, prices


class _Transcript(NamedTuple):
    path: Path
    logged: "LoggedReplies | None" = None
    """For one that was written from a log. Its lines are sums, so they do not say who gave each reply."""


def named_transcripts(context: Context, name: str) -> list[Path]:
    """The transcripts that an id, a path or `-` for standard input stands for; none if it is unknown.

    A log of `claude -p` stands for one transcript for each session in it. Raises Problem for empty input.
    """
    return [transcript.path for transcript in _named(context, name)]


def named_sessions(context: Context, name: str, since: float = 0) -> list[SessionResult]:
    """What those transcripts show."""
    from advisor_setup.claude.transcripts.follow import read_session

    sessions = []
    for path, logged in _named(context, name):
        session = read_session(path, since)
        if logged:
            replies = [reply for reply in logged.replies() if reply.time >= since]
            session = session._replace(replies=replies, delegated=logged.delegated, from_log=True)
        sessions.append(session)
    return sessions


def _named(context: Context, name: str) -> list[_Transcript]:
    from advisor_setup.claude.transcripts.logs import read_log

    path = None if name == "-" else context.locator.by_path(name)
    if name != "-" and path is None:
        transcript = context.locator.by_id(name)
        return [_Transcript(transcript)] if transcript else []
    try:
        file = _as_file(context, path)
        if _is_blank(file):
            raise Problem(Error.EMPTY_LOG, name=name)
        log = read_log(file, name)
    except OSError as error:
        if path and os.path.isfile(path):
            return [_Transcript(path)]  # Its reader counts it as unreadable.
        raise Problem(Error.UNREADABLE, path=name, reason=error.strerror) from None
    return _transcripts_of(context, log) if log else [_Transcript(file)]


def _as_file(context: Context, path: Path | None) -> Path:
    """A pipe can be read only once, so it is copied. With no path, it is standard input."""
    if path is None:
        return _copied(context, sys.stdin.buffer, "-")
    if os.path.isfile(path):
        return path
    with open(path, "rb") as pipe:
        return _copied(context, pipe, str(path))


def _copied(context: Context, pipe: BinaryIO, name: str) -> Path:
    from advisor_setup.claude.transcripts.logs import MAX_LOG_BYTES, too_large

    path = _scratch_folder(context) / "stdin.jsonl"
    with open(path, "wb") as copy:
        while chunk := pipe.read(_CHUNK_BYTES):
            copy.write(chunk)
            if copy.tell() > MAX_LOG_BYTES:
                raise too_large(name)
    return path


def _is_blank(path: Path) -> bool:
    with open(path, "rb") as file:
        head = file.read(_CHUNK_BYTES)
    return len(head) < _CHUNK_BYTES and not head.decode(json.detect_encoding(head), "replace").strip()


def _transcripts_of(context: Context, log: "Log") -> list[_Transcript]:
    """Each session's own transcript where it still exists, and else one that is written from the log."""
    from advisor_setup.claude.transcripts.runs import transcripts

    sessions = transcripts(log.runs)
    real = context.locator.by_ids(sessions)
    folder = _scratch_folder(context)
    found = []
    for index, (session, lines) in enumerate(sessions.items()):
        if session in real:
            found.append(_Transcript(real[session]))
            continue
        name = session if re.fullmatch(r"[A-Za-z0-9-]{1,98}", session) else f"log-{index}"
        path = folder / f"{name}.jsonl"
        path.write_text("".join(f"{json.dumps(line)}\n" for line in lines), "utf-8")
        found.append(_Transcript(path, log.replies[session]))
    # With no run, the lines that it quotes are all that it has, and we could use none of them.
    lost = log.damaged if log.runs else log.damaged + log.quoted
    if lost:
        # The reader counts these lines as it counts those of a damaged transcript.
        path = folder / "damaged.jsonl"
        path.write_text("damaged\n" * lost, "utf-8")
        found.append(_Transcript(path))
    return found


def _scratch_folder(context: Context) -> Path:
    from tempfile import TemporaryDirectory

    return Path(context.cleanup.enter_context(TemporaryDirectory(prefix="advisor-setup-")))
