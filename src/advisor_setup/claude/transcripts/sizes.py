"""How large the user's conversations get, from the ends of a few, in bounded time."""

import os
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from advisor_setup.claude.machine import Machine
from advisor_setup.claude.transcripts.locate import entries, files_among, project_folders, projects_folder
from advisor_setup.claude.transcripts.reader import Reader

SESSIONS = 9

_MAX_LISTED = 1500
_TAIL_BYTES = 250_000


def typical_size(machine: Machine) -> int | None:
    """The median prompt, in tokens, of the last reply of recent sessions: this project's if it has any."""
    own = chain.from_iterable(map(entries, project_folders(machine)))
    others = chain.from_iterable(entries(project.path) for project in entries(projects_folder(machine)))
    sizes = _final_sizes(own) or _final_sizes(others)
    return sorted(sizes)[len(sizes) // 2] if sizes else None


def _final_sizes(found: Iterator[os.DirEntry[str]]) -> list[int]:
    latest = sorted(files_among(islice(found, _MAX_LISTED)), reverse=True)[:SESSIONS]
    return [size for file in latest if (size := _final_size(Path(file.path)))]


def _final_size(path: Path) -> int:
    size = 0
    for record in Reader(path, usage_only=True, tail_bytes=_TAIL_BYTES):
        if record.type == "assistant" and record.message and (usage := record.message.usage):
            # A reply that consulted read the conversation twice, and its own counts add the two.
            size = [usage, *usage.passes("message")][-1].tokens().prompt or size
    return size
