"""Reads many transcripts for what they cost, on several cores when that pays."""

import os
import signal
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from advisor_setup.claude.transcripts.calls import Calls
from advisor_setup.claude.transcripts.locate import File, entries, files_under, subagent_folder
from advisor_setup.claude.transcripts.reader import Reader
from advisor_setup.claude.transcripts.records import LOCAL_MODEL, Message, Record, Usage
from advisor_setup.knowledge.catalog import load_catalog
from advisor_setup.rules.catalog import Catalog
from advisor_setup.rules.usage import prices
from advisor_setup.rules.usage.spending import Bill, Charge, ClientTotal

# Below this, starting processes takes longer than they save.
PARALLEL_BYTES = 100_000_000
# Each one adds about 20 MB.
MAX_WORKERS = 3

_FILES_PER_TASK = 16


class SessionFile(NamedTuple):
    file: File
    project: str
    session: str
    subagent: bool


class Reading(NamedTuple):
    bill: Bill
    size: int
    cwd: str | None
    skipped: Counter[str]


def all_sources(projects: Path, since: float, unreadable: list[str]) -> list[SessionFile]:
    """Oldest first, so that a session is read before the forks that copy it."""
    sources = []
    for project in entries(projects):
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
def readings(sources: Sequence[SessionFile]) -> Iterator[Iterator[Reading]]:
    """In the order given. Enter this before starting a thread, since it may fork."""
    workers = min(os.cpu_count() or 1, MAX_WORKERS)
    if workers == 1 or sum(source.file.size for source in sources) < PARALLEL_BYTES:
        yield map(read, sources)
        return
    from concurrent.futures import ProcessPoolExecutor

    try:
        # Ctrl-C is for the parent, which then cancels the work that is left.
        pool = ProcessPoolExecutor(
            workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
        )
    except (OSError, NotImplementedError):  # A sandbox without shared memory.
        yield map(read, sources)
        return
    try:
        yield pool.map(read, sources, chunksize=_FILES_PER_TASK)
    finally:
        pool.shutdown(cancel_futures=True)


def read(source: SessionFile) -> Reading:
    catalog = load_catalog()
    reader, calls = Reader(Path(source.file.path), usage_only=True), Calls(source.subagent)
    replies: dict[str, Charge] = {}
    cwd = client_total = None
    for record in reader:
        if record.type == "assistant":
            calls.take(record)
            cwd = cwd or record.cwd
            if record.message and record.message.model != LOCAL_MODEL:
                # Every line of a reply repeats its usage, and the last has the final figures.
                reply = _reply(record, record.message, catalog)
                replies[reply[0]] = reply
        elif record.type == "cost-state":
            client_total = _client_total(record) or client_total
    consultations = [call._replace(advice="") for call in calls.consultations(catalog)]
    bill = Bill(
        source.project, source.session, [*replies.values()], consultations, calls.copied, client_total
    )
    skipped = reader.skipped + Counter(unrecognised=calls.doubtful or reader.doubtful)
    return Reading(bill, source.file.size, None if source.subagent else cwd, skipped)


def _reply(record: Record, message: Message, catalog: Catalog) -> Charge:
    # Some gateways give every reply the same id; the client's own reference tells them apart.
    key = f"{message.id or record.time}{record.request_ref or ''}"
    name, usage = message.model or "", message.usage
    tokens = (usage or Usage()).tokens()
    usd = (
        prices.PriceList(catalog).usd(name, tokens, usage.inference_geo, usage.speed == "fast")
        if usage
        else None
    )
    return key, record.time, name, sum(tokens), usd, record.request_session_id


def _client_total(record: Record) -> ClientTotal | None:
    if record.start_time is None or record.total_cost_usd is None:
        return None
    tokens = sum(
        each.input_tokens
        + each.output_tokens
        + each.cache_read_input_tokens
        + each.cache_creation_input_tokens
        for each in (record.model_usage or {}).values()
    )
    return ClientTotal(record.start_time / 1000, record.total_cost_usd, tokens)
