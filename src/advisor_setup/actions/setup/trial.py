"""Makes the plan for a choice, and tries it on the machine as it would be."""

from collections.abc import Iterator
from typing import NamedTuple

from advisor_setup.actions.setup import choices, subagent, view
from advisor_setup.rules.approach import APPROACHES
from advisor_setup.rules.config.changes import Change, after
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import EDITABLE_SCOPES
from advisor_setup.rules.diagnosis import gate
from advisor_setup.rules.diagnosis.findings import Finding, finding
from advisor_setup.rules.diagnosis.verdict import Diagnosis, diagnose
from advisor_setup.rules.models.effort import effort_setting
from advisor_setup.rules.models.offers import Offers
from advisor_setup.rules.models.pairs import effective_pair
from advisor_setup.rules.plan import (
    Plan,
    Reach,
    Selection,
    Setup,
    plan_for,
)
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.flow.work import Work


class Trial(NamedTuple):
    plan: Plan
    diagnosis: Diagnosis
    setup: Setup
    """What a session would then run on."""
    overrides: list[Finding]
    """The settings that would win over the plan."""
    cautions: list[str]


def try_plan(context: Context, snapshot: Snapshot, work: Work, reach: Reach) -> Trial:
    approach = work.choice("approach", APPROACHES)
    selection = choices.selection_for(context, Offers(snapshot), work, approach)
    selection = selection._replace(effort=choices.chosen_effort(work))
    main = selection.main or effective_pair(snapshot).main

    opt_in = _opt_in(snapshot, work) if selection.advisor else None
    if opt_in and reach == "running":
        reach = "launch"  # The opt-in takes effect only in a new session.
    chosen = plan_for(snapshot, reach, selection, main)
    if opt_in:
        chosen = chosen._replace(changes=[*chosen.changes, opt_in])

    proposed = after(snapshot, chosen.changes)
    if reach not in EDITABLE_SCOPES:
        proposed = proposed.launched(selection.options)
    diagnosis = diagnose(proposed)
    overrides = list(_overridden_models(diagnosis, selection))
    if selection.advisor and not (opt_in or diagnosis.blockers or overrides):
        # What is not saved yet can be put to the client only as options.
        as_options = snapshot.launched(selection._replace(effort=None).options)
        diagnosis = diagnose(proposed, context.examiner.ask(as_options))

    advisor = selection.advisor or (diagnosis.pair.advisor if diagnosis.lingering else None)
    setup = Setup(main, selection.effort or choices.usual_effort(context, snapshot, main), advisor)
    cautions: list[str] = []
    if selection.agent:
        overrides += subagent.forced_model(snapshot, selection.agent)
        cautions += subagent.cautions(context, snapshot, work.fact("job"), selection.agent, reach)
    trial = Trial(chosen, diagnosis, setup, overrides, cautions)
    return _try_effort(context, snapshot, trial, selection.effort) if selection.effort else trial


def _try_effort(context: Context, snapshot: Snapshot, trial: Trial, wanted: str) -> Trial:
    """The trial with the effort that a session would really get, and the reason if that is another."""
    main = trial.setup.main
    setting = effort_setting(trial.diagnosis.snapshot, main)
    if setting and setting.value != wanted:
        override = finding("choice-overridden", setting, wanted=wanted, actual=setting.value)
        setup = trial.setup._replace(effort=setting.value)
        return trial._replace(setup=setup, overrides=[*trial.overrides, override])
    actual = context.examiner.effort(snapshot, main.typed, wanted) if snapshot.judge else wanted
    if actual == wanted:
        return trial
    caution = view.effort_not_given(main, wanted, actual)
    return trial._replace(setup=trial.setup._replace(effort=actual), cautions=[caution])


def _opt_in(snapshot: Snapshot, work: Work) -> Change | None:
    """The edit that turns the advisor on without the feature flag, if it is both wanted and needed."""
    is_needed = gate.needs_opt_in(snapshot) and not gate.is_opted_in(snapshot)
    return gate.opt_in(snapshot) if is_needed and work.facts.get("opt-in") == "yes" else None


def _overridden_models(diagnosis: Diagnosis, selection: Selection) -> Iterator[Finding]:
    """Where a stronger setting would win over a model that the plan gives."""
    for wanted, actual in (selection.main, diagnosis.pair.main), (selection.advisor, diagnosis.pair.advisor):
        if wanted is None or actual is None or actual.setting is None:
            continue
        comes_from_elsewhere = actual.setting.value != wanted.typed
        if comes_from_elsewhere and actual.id != wanted.id:
            yield finding("choice-overridden", actual.setting, wanted=wanted.name, actual=actual.name)
