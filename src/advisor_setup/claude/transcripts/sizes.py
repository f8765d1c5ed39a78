"""How large the user's conversations get, from the ends of a few, in bounded time."""

import os
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from advisor_setup.claude.transcripts.files import entries, files_among
from advisor_setup.claude.transcripts.locate import Locator
from advisor_setup.claude.transcripts.reader import Reader

SESSIONS = 9

_MAX_LISTED = 1500
_TAIL_BYTES = 250_000


def typical_size(locator: Locator) -> int | None:
    """The median prompt, in tokens, of the last reply of recent sessions: this project's if it has any."""
    own = chain.from_iterable(map(entries, locator.project_folders()))
    others = chain.from_iterable(entries(project.path) for project in entries(locator.projects))
    sizes = _final_sizes(own) or _final_sizes(others)
    return sorted(sizes)[len(sizes) // 2] if sizes else None


def _final_sizes(found: Iterator[os.DirEntry[str]]) -> list[int]:
    latest = sorted(files_among(islice(found, _MAX_LISTED)), reverse=True)[:SESSIONS]
    return [size for file in latest if (size := _final_size(Path(file.path)))]


def _final_size(path: Path) -> int:
    size = 0
    for record in Reader(path, tail_bytes=_TAIL_BYTES):
        if record.type == "assistant" and record.message and (usage := record.message.usage):
            size = usage.context or size
    return size
