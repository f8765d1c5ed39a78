"""Reads many transcripts for what they cost, on several cores when that pays."""

import os
import signal
import threading
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from advisor_setup.claude.transcripts.calls import Calls
from advisor_setup.claude.transcripts.files import File, entries, files_under, subagent_folder
from advisor_setup.claude.transcripts.mode import Mode
from advisor_setup.claude.transcripts.reader import Reader
from advisor_setup.claude.transcripts.records import LOCAL_MODEL, Record, Usage
from advisor_setup.claude.transcripts.subagents import model_in_call
from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge.prompts import is_verification_prompt
from advisor_setup.rules.usage.history import QUARTER_HOUR, RequestKind
from advisor_setup.rules.usage.tally import ClientTotal, FileUsage, RequestGroup

# Below this, starting processes takes longer than they save.
PARALLEL_BYTES = 100_000_000
# A process that is spawned must import everything again, so it pays only for that many times as much.
_SPAWN_FACTOR = 3
# Each one adds about 20 MB.
MAX_WORKERS = 3

_FILES_PER_TASK = 16
_MOST_TASKS = 200
_SAFE_PATH = "PYTHONSAFEPATH"

_Reply = tuple[float, str | None, str, bool, bool, Usage]
"""Its time, the session that a fork copied it from, its model, `finished`, `planning`, and its usage."""
_Request = tuple[str, float, tuple[int, ...]]
"""Its reply's id and time, and its `Tokens`."""


class SessionFile(NamedTuple):
    file: File
    project: str
    session: str
    subagent: bool


def all_files(roots: Iterable[Path], since: float, unreadable: list[str]) -> list[SessionFile]:
    """Oldest first, so that a session is read before the forks that copy it."""
    found = []
    for root in roots:
        for project in entries(root):
            for file in files_under(project.path, unreadable):
                top, *below = file.path[len(project.path) + 1 :].split(os.sep)
                session, _ = os.path.splitext(top)
                if file.modified >= since:
                    found.append(SessionFile(file, project.name, session, subagent=bool(below)))
    return sorted(found)


def session_files(session: Path, unreadable: list[str]) -> list[SessionFile]:
    """A session's own transcript, and those of its subagents."""
    status = session.stat()
    main = File(status.st_mtime, str(session), status.st_size)
    files = [main, *files_under(subagent_folder(session), unreadable)]
    return [SessionFile(file, session.parent.name, session.stem, subagent=file is not main) for file in files]


@contextmanager
def reading(files: Sequence[SessionFile], tiers: Sequence[int]) -> Iterator[Iterator[FileUsage]]:
    """What each file holds, in the order given. `tiers` are the prompt sizes at which some price changes."""
    workers = min(os.cpu_count() or 1, MAX_WORKERS)
    task = partial(read, tiers=(0, *tiers))
    # A process that has other threads cannot fork safely.
    method = "spawn" if threading.active_count() > 1 else None
    least_bytes = PARALLEL_BYTES * _SPAWN_FACTOR if method == "spawn" else PARALLEL_BYTES
    if workers == 1 or sum(source.file.size for source in files) <= least_bytes:
        yield map(task, files)
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    try:
        with _safe_path():
            pool = ProcessPoolExecutor(workers, get_context(method), initializer=_serve_parent)
    except (OSError, NotImplementedError):  # A sandbox without shared memory.
        yield map(task, files)
        return
    try:
        with _safe_path():
            usages = pool.map(task, files, chunksize=max(_FILES_PER_TASK, len(files) // _MOST_TASKS))
        yield usages
    except BrokenExecutor:
        raise Problem(Error.WORKER_DIED) from None
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _safe_path() -> Iterator[None]:
    """Without this, a Python that is started as a worker imports the current folder's files first."""
    was_set = bool(os.environ.get(_SAFE_PATH))
    if not was_set:
        os.environ[_SAFE_PATH] = "1"
    try:
        yield
    finally:
        if not was_set:
            del os.environ[_SAFE_PATH]


def _serve_parent() -> None:
    """Ctrl-C is for the parent, which then cancels the work that is left. If it is killed, we end too."""
    from multiprocessing import parent_process

    def follow() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=follow, daemon=True).start()


def read(source: SessionFile, tiers: Sequence[int] = (0,)) -> FileUsage:
    path = Path(source.file.path)
    reader = Reader(path)
    mode = Mode()
    calls = Calls(source.subagent)
    replies: dict[str, _Reply] = {}
    prompts: dict[str, float] = {}
    cwd = client_total = offered = title = None
    only_tests = True
    for record in reader:
        mode.take(record)
        if record.type == "assistant":
            calls.take(record)
            _keep_reply(record, mode, replies)
            cwd = cwd or record.cwd
        elif source.subagent:
            continue
        elif record.type == "cost-state":
            client_total = _client_total(record) or client_total
        elif record.is_prompt:
            prompts[record.uuid or f"{source.session}{record.time}"] = record.time
            only_tests = only_tests and is_verification_prompt(record.text)
        elif notice := record.advisor_notice:
            # A notice that names no model takes back an advisor that the server refused.
            offered = notice.model or (offered if notice.available else None)
        else:
            title = record.custom_title or title or record.ai_title
    skipped = dict(reader.cursor.skipped)
    if calls.doubtful or reader.cursor.doubtful:
        skipped["unrecognised"] = 1
    own_model = source.subagent and model_in_call(path) is not None
    requests = _requests(replies, tiers, subagent=source.subagent, own_model=own_model)
    return FileUsage(
        project=source.project,
        session=source.session,
        requests=requests,
        consultations=calls.consultations(),
        copied=calls.copied,
        prompts=prompts,
        client_total=client_total,
        offered=offered,
        title=title,
        cwd=None if source.subagent else cwd,
        skipped=skipped,
        is_test=bool(prompts) and only_tests,
        mode_changes=[] if source.subagent else _mode_changes(requests),
    )


def _keep_reply(record: Record, mode: Mode, replies: dict[str, _Reply]) -> None:
    """Every line of a reply repeats its usage, and the last has the final figures."""
    message = record.message
    if message is None or message.model == LOCAL_MODEL:
        return
    finished = message.stop_reason is not None and message.usage is not None
    planning = mode.planning and not mode.too_long
    usage = message.usage or Usage()
    model = message.model or ""
    replies[record.reply_id] = record.time, record.request_session_id, model, finished, planning, usage


def _requests(
    replies: dict[str, _Reply], tiers: Sequence[int], *, subagent: bool, own_model: bool
) -> list[RequestGroup]:
    """A reply is one request, or several if it consulted the advisor or fell back on another model."""
    groups: dict[object, tuple[str | None, RequestKind, list[_Request]]] = {}
    was_planning = last_key = None
    for reply_id, (time, origin, reply_model, finished, planning, usage) in replies.items():
        quarter, region, fast = time // QUARTER_HOUR, usage.inference_geo, usage.speed == "fast"
        searches = usage.web_searches
        switches = was_planning is not None and planning != was_planning
        was_planning = planning
        for request in usage.billed():
            counts = request.counts()
            # A price tier applies to each request, and not to their sum.
            fresh, _, cached, written, written_for_an_hour = counts
            tier = tiers[bisect_left(tiers, fresh + cached + written + written_for_an_hour, 1) - 1]
            model = request.model or reply_model
            key = quarter, origin, model, region, fast, tier, finished, searches, planning, switches
            # Most requests belong with the one before them.
            if key != last_key:
                last_key = key
                kind = RequestKind(
                    model, region, fast, tier, subagent, finished, searches, own_model, planning, switches
                )
                requests = groups.setdefault(key, (origin, kind, []))[-1]
            requests.append((reply_id, time, counts))
            searches, switches = 0, False  # They count once for the whole reply.
    return [_in_columns(*group) for group in groups.values()]


def _in_columns(origin: str | None, kind: RequestKind, requests: list[_Request]) -> RequestGroup:
    replies, times, counts = zip(*requests, strict=True)
    return RequestGroup(origin, kind, replies, times, list(zip(*counts, strict=True)))


def _mode_changes(groups: Sequence[RequestGroup]) -> list[float]:
    times = sorted(time for group in groups if group.kind.switches for time in group.times)
    starts_in_plan_mode = bool(groups) and groups[0].kind.planning
    return [0, *times] if starts_in_plan_mode else times


def _client_total(record: Record) -> ClientTotal | None:
    if record.start_time is None or record.total_cost_usd is None or record.has_unknown_model_cost:
        return None
    tokens = sum(sum(usage.tokens()) for usage in (record.model_usage or {}).values())
    return ClientTotal(record.start_time / 1000, record.total_cost_usd, tokens, record.model_totals())
