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
from advisor_setup.claude.transcripts.records import Record, Usage
from advisor_setup.knowledge.catalog import load_catalog
from advisor_setup.rules import prices
from advisor_setup.rules.catalog import Catalog
from advisor_setup.rules.spending import Bill, ClientTotal, Reply

# Below this, starting processes takes longer than they save.
PARALLEL_BYTES = 100_000_000
# Each one adds about 20 MB.
MAX_WORKERS = 3

_FILES_PER_TASK = 16


class Source(NamedTuple):
    file: File
    project: str
    session: str
    subagent: bool


class Reading(NamedTuple):
    bill: Bill
    size: int
    cwd: str | None
    skipped: Counter[str]


def all_sources(projects: Path, since: float, unreadable: list[str]) -> list[Source]:
    """Oldest first, so that a session is read before the forks that copy it."""
    sources = []
    for project in entries(projects):
        for file in files_under(project.path, unreadable):
            first, *below = file.path[len(project.path) + 1 :].split(os.sep)
            if file.modified >= since:
                sources.append(Source(file, project.name, os.path.splitext(first)[0], bool(below)))
    return sorted(sources)


def session_sources(session: Path, unreadable: list[str]) -> list[Source]:
    status = session.stat()
    main = File(status.st_mtime, str(session), status.st_size)
    files = [main, *files_under(subagent_folder(session), unreadable)]
    return [Source(file, session.parent.name, session.stem, file is not main) for file in files]


@contextmanager
def readings(sources: Sequence[Source]) -> Iterator[Iterator[Reading]]:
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


def read(source: Source) -> Reading:
    catalog = load_catalog()
    reader, calls = Reader(Path(source.file.path), usage_only=True), Calls(source.subagent)
    # Every line of a reply repeats its usage, and the last has the final figures.
    # Some gateways give every reply the same id; the client's own reference tells them apart.
    replies: dict[tuple[str | None, str | None], Record] = {}
    cwd = client_total = None
    for record in reader:
        if record.type == "assistant" and record.message:
            calls.take(record)
            if record.message.model != "<synthetic>":
                replies[record.message.id, record.request_ref] = record
            cwd = cwd or record.cwd
        elif record.type == "cost-state":
            client_total = _client_total(record) or client_total
    bill = Bill(
        source.project,
        source.session,
        [
            _reply(f"{name}{reference or ''}", record, catalog)
            for (name, reference), record in replies.items()
        ],
        [call._replace(advice="") for call in calls.consultations(catalog)],
        calls.copied,
        client_total,
    )
    foreign = calls.doubtful or reader.doubtful
    return Reading(
        bill,
        source.file.size,
        None if source.subagent else cwd,
        reader.skipped + Counter(unrecognised=foreign),
    )


def _reply(key: str, record: Record, catalog: Catalog) -> Reply:
    assert record.message
    name, usage = record.message.model or "", record.message.usage
    tokens = (usage or Usage()).tokens()
    tariff = usage and prices.tariff(catalog, name, usage.inference_geo, usage.speed)
    usd = None
    if usage and tariff:
        model, factor = tariff
        # A price tier applies to each pass over the conversation, not to their sum.
        if model.long_prompt and (passes := usage.passes("message")):
            usd = factor * sum(prices.cost(model, each.tokens()) for each in passes)
        else:
            usd = factor * prices.cost(model, tokens)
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
