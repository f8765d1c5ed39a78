"""Reads the user's transcripts into a priced history, at once or in the background."""

import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from advisor_setup.claude.transcripts.history import SessionFile, all_files, reading, session_files
from advisor_setup.errors import Error, Exit, Problem
from advisor_setup.knowledge.text import number, percent, t
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.usage.history import History
from advisor_setup.rules.usage.prices import PriceList
from advisor_setup.rules.usage.tally import Tally
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.results import Waiting, silently
from advisor_setup.workbench.sessions.lookup import named_transcripts, price_list

if TYPE_CHECKING:
    from concurrent.futures import Future

RECENT_DAYS = 30

# The prompt sizes at which a model that the catalog lacks is most likely to cost more.
_USUAL_TIERS = (100_000, 200_000)
_FILES_BETWEEN_UPDATES = 256
# How long a prompt may wait for the history with no spinner.
_UNNOTICED_SECONDS = 0.1


def recent() -> float:
    """The start of the period that the forecast, `tune` and the wizard look at."""
    return time.time() - RECENT_DAYS * 86_400


def read_history(context: Context, since: float, prices: PriceList | None = None) -> History:
    """Every session on this machine, at `prices` if the caller has them already."""
    unreadable: list[str] = []
    files = all_files(context.locator.every_root(), since, unreadable)
    tally = _tally(files, since, unreadable, _tiers(context), context.waiting)
    return tally.priced(prices or price_list(context, tally.models))


def read_sessions(context: Context, names: Sequence[str], since: float = 0) -> History:
    """The sessions with these ids or paths. A log stands for every run in it."""
    unreadable: list[str] = []
    files: set[SessionFile] = set()
    for name in dict.fromkeys(names):
        paths = named_transcripts(context, name)
        if not paths:
            raise Problem(Error.NO_SUCH_SESSION, Exit.USAGE, name=name)
        for path in paths:
            files.update(session_files(path, unreadable))
    tally = _tally(sorted(files), since, unreadable, _tiers(context), context.waiting)
    return tally.priced(price_list(context, tally.models))


def read_in_background(context: Context) -> "Future[Tally]":
    """Starts to read the recent sessions. It stops when the run ends."""
    from concurrent.futures import ThreadPoolExecutor

    tiers = _tiers(context)
    locator = context.locator
    stop = threading.Event()

    def read() -> Tally:
        since = recent()
        unreadable: list[str] = []
        files = all_files(locator.every_root(), since, unreadable)
        return _tally(files, since, unreadable, tiers, silently, stop)

    thread = context.cleanup.enter_context(ThreadPoolExecutor(1))
    context.cleanup.callback(stop.set)
    return thread.submit(read)


def finished_history(
    context: Context, tally: "Future[Tally] | None", snapshot: Snapshot, *, needed: bool = False
) -> History:
    """What `read_in_background` found. A person waits for it only if it is `needed`, and then sees why."""
    from concurrent.futures import wait

    prices = PriceList.of(snapshot)
    if tally is None:
        return History(prices)
    if context.interactive and not wait([tally], _UNNOTICED_SECONDS).done:
        if not needed:
            return History(prices, pending=True)
        with context.waiting(t("cost.reading")):
            wait([tally])
    try:
        return tally.result().priced(prices)
    except Problem:
        return History(prices)  # A worker was killed. The advice stands without figures.


def _tiers(context: Context) -> list[int]:
    return sorted({*_USUAL_TIERS, *PriceList.of(context.files.take()).tiers})


def _tally(
    files: Sequence[SessionFile],
    since: float,
    unreadable: Sequence[str],
    tiers: Sequence[int],
    waiting: Waiting,
    stop: threading.Event | None = None,
) -> Tally:
    tally = Tally({source.session for source in files}, since, len(unreadable))
    size = sum(source.file.size for source in files)
    done = 0
    # The workers start first, because they can only fork before the spinner's thread exists.
    with reading(files, tiers) as usages, waiting(t("cost.reading")) as relabel:
        for count, (source, usage) in enumerate(zip(files, usages, strict=True), 1):
            if stop and stop.is_set():
                break
            tally.add(usage)
            done += source.file.size
            if count % _FILES_BETWEEN_UPDATES == 0:
                relabel(t("cost.progress", share=percent(done, size), megabytes=number(size / 10**6)))
    return tally
