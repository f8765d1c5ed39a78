"""The walkthrough's menus of models, and its plan, in words and in JSON."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from advisor_setup.actions.setup.workplace import own_copy
from advisor_setup.blocks import Block, Choice, Copyable, Gap, Line
from advisor_setup.knowledge.text import dollars, find, t
from advisor_setup.rules.config.changes import Change, with_value
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.models.offers import AdvisedPair
from advisor_setup.rules.models.pairs import Resolved
from advisor_setup.rules.plan import Plan
from advisor_setup.rules.shells import command_line
from advisor_setup.workbench.context import Context

if TYPE_CHECKING:
    from advisor_setup.workbench.flow.data import CommandData, SettingsData


def pair_choices(pairs: Mapping[str, AdvisedPair], *, exact: bool) -> list[Choice]:
    """`exact` is whether full ids work here, which they do not behind a gateway with names of its own."""
    menu = []
    for pair_id, (main, advisor) in pairs.items():
        label = t("setup.pair", main=main.name, advisor=advisor.name)
        menu.append(Choice(pair_id, label, find(f"setup.pairs.{pair_id}") or ""))
    if not exact:
        return menu
    ids_are_known = not any(model.guessed for pair in pairs.values() for model in pair)
    return menu + named_choices("setup", ["pinned", "other"] if ids_are_known else ["other"])


def model_choice(model: Resolved) -> Choice:
    price = model.model.price if model.model else None
    if price is None or price.input is None or price.output is None:
        return Choice(model.id, model.name, t("setup.no-price"))
    hint = t("setup.price", input=dollars(price.input), output=dollars(price.output))
    return Choice(model.id, model.name, hint)


def named_choices(table: str, keys: Sequence[str]) -> list[Choice]:
    return [Choice(key, t(f"{table}.{key}.label"), t(f"{table}.{key}.hint")) for key in keys]


def snippet_blocks(context: Context, plan: Plan) -> Iterator[Block]:
    one_change_a_file = {change.path: change for change in plan.changes}
    for path, change in one_change_a_file.items():
        yield Gap()
        if isinstance(change, Change):
            yield Line(t("setup.merge-this", path=context.machine.short(path)))
            yield Copyable(json.dumps(_values_in(plan, path), indent=2))
        else:
            yield Line(t("setup.create-this", path=context.machine.short(path)))
            yield Copyable((change.text or "").strip())


def command_data(context: Context, snapshot: Snapshot, plan: Plan) -> "CommandData":
    if not plan.argv:
        return {"argv": None, "text": "\n".join(plan.typed)}
    program, *options = plan.argv
    argv = [str(own_copy(context, snapshot) or program), *options]
    return {"argv": argv, "text": command_line(argv, context.machine.shell)}


def settings_data(plan: Plan) -> "SettingsData | None":
    if not plan.changes:
        return None
    first = plan.changes[0]
    text = None if isinstance(first, Change) else first.text
    return {"path": str(first.path), "values": _values_in(plan, first.path), "text": text}


def _values_in(plan: Plan, path: Path) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for change in plan.changes:
        if isinstance(change, Change) and change.path == path:
            values = with_value(values, change.keys, change.value)
    return values
