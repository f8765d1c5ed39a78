"""Offers another main model: once the advisor is off, or when a model is its own advisor."""

from typing import TYPE_CHECKING, NamedTuple

from advisor_setup.blocks import Block, Gap, Line
from advisor_setup.knowledge.text import t
from advisor_setup.rules.config.changes import Change, after, change_of
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.models import main_model_doubt
from advisor_setup.rules.diagnosis.verdict import diagnose
from advisor_setup.rules.models.offers import Offers
from advisor_setup.rules.models.pairs import Resolved, effective_pair
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.diagnosis.view import place
from advisor_setup.workbench.edit.propose import propose
from advisor_setup.workbench.flow.work import Step, Work, required
from advisor_setup.workbench.results import Proposal

if TYPE_CHECKING:
    from advisor_setup.workbench.flow.facts import Facts


class _Switch(NamedTuple):
    model: Resolved
    change: Change


def show_remaining(context: Context, work: Work) -> Step:
    """Says which main model new sessions get, and finds the one to offer in its place."""
    snapshot = context.examiner.from_files()
    main = effective_pair(snapshot).main
    if not main.setting and main_model_doubt(snapshot):
        return Step([Gap(), Line(t("off.remains.unnamed")), Gap()], facts={"can-switch": "no"})
    if main.setting:
        text = t("off.remains.chosen", model=main.name_as_main, place=place(context, main.setting.source))
    else:
        text = t("off.remains.default", model=main.name)
    return _offer(snapshot, work, [Gap(), Line(text), Gap()])


def offer_lighter(context: Context, work: Work) -> Step:
    return _offer(required(work.diagnosis, "attached").snapshot, work, [])


def switch(context: Context, work: Work) -> Step | Proposal[Step]:
    snapshot = required(work.snapshot, "can-switch")
    return propose(context, snapshot, [required(_tried_switch(snapshot), "can-switch").change])


def _offer(snapshot: Snapshot, work: Work, blocks: list[Block]) -> Step:
    possible = _tried_switch(snapshot)
    if possible is None:
        return Step(blocks, facts={"can-switch": "no"})
    main = effective_pair(snapshot).main
    facts: Facts = {
        "can-switch": "yes",
        "present-model": main.name,
        "other-model": possible.model.name,
    }
    return Step(blocks, facts=facts, work=work._replace(snapshot=snapshot))


def _tried_switch(snapshot: Snapshot) -> _Switch | None:
    """To Sonnet from a more expensive model, or else to Opus. None unless an edit of ours brings it about."""
    main = effective_pair(snapshot).main
    offers = Offers(snapshot)
    other = offers.cheaper(main) or offers.first("opus")
    # A model that we do not know may be the stronger of the two.
    if other is None or other.is_same(main) or main.model is None or main.is_opusplan:
        return None
    if main.setting:
        change = change_of(main.setting, other.typed)
    else:
        change = Change("user", snapshot.targets["user"], ("model",), other.typed)
    if change is None or main.comes_from:
        return None
    tried = after(snapshot, [change])
    if effective_pair(tried).main.is_same(other) and _blockers(tried) <= _blockers(snapshot):
        return _Switch(other, change)
    return None


def _blockers(snapshot: Snapshot) -> set[str]:
    return {found.id for found in diagnose(snapshot).blockers}
