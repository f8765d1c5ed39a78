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
from advisor_setup.claude.transcripts.reader import Reader
from advisor_setup.claude.transcripts.records import LOCAL_MODEL, Message, Record, Usage
from advisor_setup.errors import Error, Problem
from advisor_setup.rules.usage.spending import Bill, Charge, ClientTotal, Tariff

# Below this, starting processes takes longer than they save.
PARALLEL_BYTES = 100_000_000
# Each one adds about 20 MB.
MAX_WORKERS = 3

_FILES_PER_TASK = 16
_MOST_TASKS = 200


class SessionFile(NamedTuple):
    file: File
    project: str
    session: str
    subagent: bool


class Reading(NamedTuple):
    bill: Bill
    size: int
    cwd: str | None
    skipped: dict[str, int]


def all_sources(roots: Iterable[Path], since: float, unreadable: list[str]) -> list[SessionFile]:
    """Oldest first, so that a session is read before the forks that copy it."""
    sources = []
    for project in (entry for root in roots for entry in entries(root)):
        for file in files_under(project.path, unreadable):
            first, *below = file.path[len(project.path) + 1 :].split(os.sep)
            if file.modified >= since:
                sources.append(SessionFile(file, project.name, os.path.splitext(first)[0], bool(below)))
    return sorted(sources)


def session_sources(session: Path, unreadable: list[str]) -> list[SessionFile]:
    status = session.stat()
    main = File(status.st_mtime, str(session), status.st_size)
    files = [main, *files_under(subagent_folder(session), unreadable)]
    return [SessionFile(file, session.parent.name, session.stem, file is not main) for file in files]


@contextmanager
def readings(sources: Sequence[SessionFile], tiers: Sequence[int]) -> Iterator[Iterator[Reading]]:
    """In the order given. `tiers` are the prompt sizes at which some price changes."""
    workers, task = min(os.cpu_count() or 1, MAX_WORKERS), partial(read, tiers=(0, *tiers))
    if workers == 1 or sum(source.file.size for source in sources) <= PARALLEL_BYTES:
        yield map(task, sources)
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    try:
        pool = ProcessPoolExecutor(workers, initializer=_serve_parent)
    except (OSError, NotImplementedError):  # A sandbox without shared memory.
        yield map(task, sources)
        return
    try:
        yield pool.map(task, sources, chunksize=max(_FILES_PER_TASK, len(sources) // _MOST_TASKS))
    except BrokenExecutor:
        raise Problem(Error.WORKER_DIED) from None
    finally:
        pool.shutdown(cancel_futures=True)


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


def read(source: SessionFile, tiers: Sequence[int] = (0,)) -> Reading:
    reader, calls = Reader(Path(source.file.path)), Calls(source.subagent)
    replies: dict[str, Charge] = {}
    tariffs: dict[Tariff, Tariff] = {}
    prompts = []
    cwd = client_total = offered = title = None
    for record in reader:
        if record.type == "assistant":
            calls.take(record)
            cwd = cwd or record.cwd
            if record.message and record.message.model != LOCAL_MODEL:
                # Every line of a reply repeats its usage, and the last has the final figures.
                reply = _charge(record, record.message, tiers, tariffs)
                replies[reply[0]] = reply
        elif source.subagent:
            continue
        elif record.type == "cost-state":
            client_total = _client_total(record) or client_total
        elif record.is_prompt:
            prompts.append((record.uuid or f"{source.session}{record.time}", record.time))
        elif (notice := record.advisor_notice) and notice.available:
            offered = notice.model or offered
        else:
            title = record.custom_title or title or record.ai_title
    found = [*replies.values()], calls.consultations(), calls.copied
    bill = Bill(source.project, source.session, *found, client_total, prompts, offered, title)
    skipped = {
        **reader.cursor.skipped,
        **({"unrecognised": 1} if calls.doubtful or reader.cursor.doubtful else {}),
    }
    return Reading(bill, source.file.size, None if source.subagent else cwd, skipped)


def _charge(record: Record, message: Message, tiers: Sequence[int], tariffs: dict[Tariff, Tariff]) -> Charge:
    # Some gateways give every reply the same id; the client's own reference tells them apart.
    key = f"{message.id or record.time}{record.request_ref or ''}"
    usage, passes = message.usage or Usage(), []
    for each in usage.billed():
        tokens = each.tokens()
        # A price tier applies to each pass over the conversation, not to their sum.
        tier = tiers[bisect_left(tiers, tokens.prompt, 1) - 1]
        tariff = each.model or message.model or "", usage.inference_geo, usage.speed == "fast", tier
        passes.append((tariffs.setdefault(tariff, tariff), tuple(tokens)))
    final = message.stop_reason is not None and message.usage is not None
    return key, record.time, record.request_session_id, final, passes


def _client_total(record: Record) -> ClientTotal | None:
    if record.start_time is None or record.total_cost_usd is None or record.has_unknown_model_cost:
        return None
    tokens = sum(sum(each.tokens()) for each in (record.model_usage or {}).values())
    return ClientTotal(record.start_time / 1000, record.total_cost_usd, tokens, record.model_totals())
