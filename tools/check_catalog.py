"""Compares content/catalog.toml with a Claude Code binary, and prints the rows to add.

.ci/sandbox .venv/bin/python tools/check_catalog.py PATH_TO_CLAUDE
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from catalog_format import CatalogFile

from advisor_setup.knowledge import library
from advisor_setup.knowledge.catalog import load_catalog
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.workbench.examiner import Examiner
from support.standin import StandIn
from support.world import World

_OPTION = re.compile(r"^  (?:-\w, )?(--[\w-]+)(?:, --[\w-]+)? ?([<\[]?)", re.MULTILINE)
_TAKES = {"<": "value", "[": "optional", "": "nothing"}


def measured_ranks(snapshot: Snapshot) -> dict[str, int]:
    """A model's rank is its place in the order of who may advise whom."""
    judge = snapshot.judge
    assert judge
    names = [
        name
        for name in snapshot.catalog.models
        if name not in snapshot.catalog.retired_ids
        and judge(name, "fable") not in (None, "main-model-unsupported")
    ]
    strengths = {}
    for main in names:
        advisors = sum(judge(main, advisor) == "accepted" for advisor in names)
        # A model that never advises has the same advisors as the next one, and stands below it.
        strengths[main] = (-advisors, judge(main, main) == "accepted")
    return places(strengths)


def places(values: dict[str, Any]) -> dict[str, int]:
    """Each name's place in the order of the values, from 1. Equal values share a place."""
    order = sorted(set(values.values()))
    return {name: order.index(value) + 1 for name, value in values.items()}


def rows(world: World) -> Iterator[str]:
    with closing(world.context) as context:
        snapshot = context.examiner.from_client()
        if not snapshot.judge:
            sys.exit("That binary could not be asked.")
        if snapshot.is_newer:
            yield f'newest_client = "{snapshot.version}"'
        yield from model_rows(snapshot)
        yield from alias_rows(context.examiner, snapshot)
        yield from effort_rows(context.examiner, snapshot)
    yield from option_rows(world, snapshot)


def model_rows(snapshot: Snapshot) -> Iterator[str]:
    ours = load_catalog()
    version = snapshot.version
    measured = measured_ranks(snapshot)
    known = {name: rank for name, model in ours.models.items() if (rank := model.rank(version))}
    order_changed = measured != places(known)
    for name, model in snapshot.catalog.models.items():
        rank = f'"{version}" = {measured.get(name)}'
        rates = f"{model.price.input}, {model.price.output}"
        if name not in ours.models:
            price = f"[{rates}, CACHE_READ, WRITE_5M, WRITE_1H]"
            fields = f'name = "{model.name}", rank = {{ {rank} }}, effort = EFFORT, price = {price}'
            yield f"[models] {name} = {{ {fields} }}"
            continue
        if order_changed and measured.get(name) != known.get(name) and name not in ours.retired_ids:
            yield f"[models] {name}, in its rank: {rank}"
        if model.price != ours.models[name].price:
            yield f"[models] {name}, at the start of its price: {rates}"


def alias_rows(examiner: Examiner, snapshot: Snapshot) -> Iterator[str]:
    aliases = load_catalog().aliases(snapshot.version)
    for alias in snapshot.aliases:
        model = snapshot.catalog.find(examiner.ask(snapshot.launched({"--model": alias})).main)
        target = aliases.get(alias)
        if model and model.id != aliases.get(target, target):
            yield f'[aliases] {alias}: "{snapshot.version}" = "{model.id}"'


def effort_rows(examiner: Examiner, snapshot: Snapshot) -> Iterator[str]:
    for name, model in snapshot.catalog.models.items():
        if model.ranks:
            effort = examiner.ask(snapshot.launched({"--model": name})).told.effort
            if effort != model.efforts.default:
                yield f"[models] {name}, as its effort: an entry of [efforts] whose default is {effort}"


def option_rows(world: World, snapshot: Snapshot) -> Iterator[str]:
    done = subprocess.run([snapshot.programs[0], "--help"], env=world.env, capture_output=True, text=True)
    for option, bracket in _OPTION.findall(done.stdout):
        if option not in load_catalog().options:
            yield f"[options] {_TAKES[bracket]}: {option}"


def main(binary: str) -> int:
    CatalogFile.model_validate(library.read_toml(library.CONTENT / "catalog.toml"))
    with tempfile.TemporaryDirectory() as folder, StandIn() as standin:
        world = World(Path(folder))
        world.real_client(binary, standin)
        missing = list(rows(world))
        standin.shutdown()
    print("\n".join(missing) or "The catalog agrees with this client.")
    return bool(missing)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
