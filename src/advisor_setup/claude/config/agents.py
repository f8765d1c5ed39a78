"""Custom agents' files."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from advisor_setup.claude.config.layers import text_of
from advisor_setup.rules.config.snapshot import AgentFile
from advisor_setup.rules.config.sources import Scope, Source

_MAX_FOLDERS = 1000
_FIELD = re.compile(r"""^([\w-]+):[ \t]*["']?([^\s"']+)""", re.MULTILINE)


def agent_files(folders: Iterable[tuple[Scope, Path]]) -> Iterator[tuple[str, AgentFile]]:
    """Each agent's name and file, at any depth, in the order of `folders`."""
    for scope, folder in folders:
        walk = islice(os.walk(folder / "agents", followlinks=True), _MAX_FOLDERS)
        for path in sorted(
            Path(parent, name) for parent, _, names in walk for name in names if name.endswith(".md")
        ):
            front_matter = (text_of(path) or "").partition("\n---")[0]
            fields = dict(_FIELD.findall(front_matter))
            wish = re.search(r"^advis[oe]r[-_]?(model)?:", front_matter, re.MULTILINE | re.IGNORECASE)
            place = Source(scope, path, front_matter.count("\n", 0, wish.start()) + 1) if wish else None
            if "name" in fields:
                yield fields["name"], AgentFile(fields.get("model"), place)
