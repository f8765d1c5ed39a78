"""Compares content/catalog.toml with a Claude Code binary, and prints what has drifted.

.ci/sandbox .venv/bin/python tools/check_catalog.py PATH_TO_CLAUDE
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from catalog_format import CatalogFile

from advisor_setup.claude.client.conversation import ask_client
from advisor_setup.claude.client.program import find_client
from advisor_setup.claude.config.settings import take_snapshot
from advisor_setup.knowledge import library
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.verdict import Answer
from advisor_setup.rules.models.pairs import ranked_models, refusals, resolve
from support.standin import StandIn
from support.world import World


def telling_pairs(snapshot: Snapshot) -> list[tuple[str, str]]:
    """Neighbours in rank, both ways, pin the whole order down. Other ids should have no rank at all."""
    ranked = [model.id for model in ranked_models(snapshot)]
    neighbours = [pair for high, low in pairwise(ranked) for pair in ((high, low), (low, high))]
    newest = {model.family: model.id for model in reversed(ranked_models(snapshot))}.values()
    successors = [re.sub(r"\d+$", lambda number: str(int(number[0]) + 1), name) for name in newest]
    unranked = [name for name in [*snapshot.catalog.models, *successors] if name not in ranked]
    unranked = [name for name in dict.fromkeys(unranked) if name not in snapshot.catalog.retired_ids]
    return [*neighbours, (ranked[-1], ranked[-1]), *((name, ranked[0]) for name in unranked)]


def drift(world: World) -> Iterator[str]:
    machine = world.machine
    snapshot = take_snapshot(machine)
    client = find_client(machine, snapshot)
    version = client.version() if client else None
    if not client or not version:
        sys.exit("That is not a working Claude Code binary.")
    snapshot, catalog = replace(snapshot, installed=version), snapshot.catalog

    def ask(*argv: str) -> Answer:
        answer = ask_client(client, machine, snapshot.launched(argv))
        return answer if isinstance(answer, Answer) else sys.exit(f"The client could not be asked: {answer}")

    if version > catalog.newest_client:
        yield f"newest_client is {catalog.newest_client}; this client is {version}"
    for alias in catalog.aliases(version):
        ours, theirs = resolve(snapshot, alias).model, ask("--model", alias).main or ""
        if ours != catalog.find(theirs):
            yield f"alias {alias}: the catalog says {ours and ours.id}; the client says {theirs}"
    for main, advisor in telling_pairs(snapshot):
        expected = not any(refusals(snapshot, resolve(snapshot, main), resolve(snapshot, advisor)))
        if expected != bool(ask("--model", main, "--advisor", advisor).advisor):
            yield f"rank: the client {'refuses' if expected else 'accepts'} {advisor} as advisor to {main}"
    usage = subprocess.run([client.path, "--help"], env=client.env, capture_output=True, text=True).stdout
    for option in re.findall(r"^  (?:-\w, )?(--[\w-]+)", usage, re.MULTILINE):
        if option not in catalog.options:
            yield f"option {option} is not in the catalog"


def main(binary: str) -> int:
    CatalogFile.model_validate(library.read_toml(library.CONTENT / "catalog.toml"))
    with tempfile.TemporaryDirectory() as folder, StandIn() as standin:
        world = World(Path(folder))
        world.real_client(binary, standin)
        differences = list(drift(world))
        standin.shutdown()
    print("\n".join(differences) or "The catalog agrees with this client.")
    return bool(differences)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
