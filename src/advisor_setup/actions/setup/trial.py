"""Makes the plan for a choice, and tries it on the diagnosis of the machine as it would be."""

from typing import NamedTuple

from advisor_setup.actions.setup import choices
from advisor_setup.rules.approach import APPROACHES, describe
from advisor_setup.rules.config.changes import Change, after
from advisor_setup.rules.config.snapshot import Intent, Snapshot
from advisor_setup.rules.config.sources import EDITABLE_SCOPES
from advisor_setup.rules.diagnosis import gate
from advisor_setup.rules.diagnosis.findings import Finding
from advisor_setup.rules.diagnosis.verdict import Diagnosis, concluded
from advisor_setup.rules.models.effort import effort_of
from advisor_setup.rules.models.offers import Offers
from advisor_setup.rules.models.pairs import effective_pair
from advisor_setup.rules.plan import Plan, Reach, Setup, plan_for
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.flow.work import Work


class Trial(NamedTuple):
    plan: Plan
    diagnosis: Diagnosis
    setup: Setup
    """What the plan chooses."""


def try_plan(context: Context, snapshot: Snapshot, work: Work, reach: Reach) -> Trial:
    approach = work.choice("approach", APPROACHES)
    selection = choices.selection_for(context, Offers(snapshot), work, approach)
    selection = selection._replace(effort=choices.chosen_effort(work))
    main = selection.main or effective_pair(snapshot).main

    opt_in = _opt_in(snapshot, work) if selection.advisor else None
    if opt_in and reach == "running":
        reach = "launch"  # The opt-in takes effect only in a new session.
    plan = plan_for(snapshot, reach, selection, main)
    if opt_in:
        plan = plan._replace(changes=[*plan.changes, opt_in])

    tried = after(snapshot, plan.changes)
    if reach not in EDITABLE_SCOPES:
        tried = tried.launched(selection.launch_options)
    intent = Intent(
        model=main.typed,
        effort=selection.effort,
        advisor=selection.advisor.typed if selection.advisor else None,
        agent=selection.agent.name if selection.agent else None,
    )
    diagnosis = context.examiner.diagnose(tried.intending(intent), describe(approach).promise)
    if plan.only_asks_for_agent:
        diagnosis = concluded(
            diagnosis, [found for found in diagnosis.findings if not _bars_definition(found)]
        )

    advisor = selection.advisor or (diagnosis.pair.advisor if diagnosis.lingering else None)
    return Trial(plan, diagnosis, Setup(main, effort_of(tried, main).level, advisor))


def findings_of(diagnosis: Diagnosis) -> list[Finding]:
    """A choice that loses to another setting is no reason to stop: it may well hold in other folders."""
    return [found.as_warning() if _is_unmet(found) else found for found in diagnosis.findings]


def is_bent(diagnosis: Diagnosis) -> bool:
    """Whether a part of the plan gives way to another setting. An effort that it leaves alone is no part."""
    unmet = [found for found in diagnosis.findings if _is_unmet(found)]
    if diagnosis.snapshot.intent.effort:
        return bool(unmet)
    return any(not found.is_about_effort for found in unmet)


def _bars_definition(found: Finding) -> bool:
    return found.id == "agent-not-loaded" or (found.id, found.variant) == ("policy-stops-start", "option")


def _is_unmet(found: Finding) -> bool:
    """Whether it says that a chosen model or effort is not the one that will run."""
    if found.id == "alias-pinned":
        return found.variant == "other-family"
    return found.id in ("choice-overridden", "effort-ignored") and found.severity != "note"


def _opt_in(snapshot: Snapshot, work: Work) -> Change | None:
    """The edit that turns the advisor on without the feature flag, if it is both wanted and needed."""
    is_needed = gate.needs_opt_in(snapshot) and not gate.is_opted_in(snapshot)
    return gate.opt_in(snapshot) if is_needed and work.facts.get("opt-in") == "yes" else None
