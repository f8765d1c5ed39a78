"""Turns findings into edits."""

from advisor_setup.actions.base import Context, Facts, Proposal, Result, yes_no
from advisor_setup.actions.editing import propose
from advisor_setup.blocks import Gap, Heading, Line
from advisor_setup.errors import Problem
from advisor_setup.knowledge.findings import word
from advisor_setup.knowledge.text import t
from advisor_setup.rules.changes import Change
from advisor_setup.rules.checks.gate import opt_in
from advisor_setup.rules.diagnosis import Diagnosis

_FLAG_FINDINGS = ("feature-flags-disabled", "rollout-flag-off", "rollout-flag-missing")


def repair(context: Context, facts: Facts) -> Result | Proposal:
    """The next fix that has not been offered. Without a person to ask, all the safe ones at once."""
    diagnosis: Diagnosis = facts["diagnosis"]
    repairs = {found.repair: found for found in diagnosis.blockers if found.repair}
    pending = [each for each in repairs if each.change not in facts["offered"]]
    batch = pending[:1] if context.interactive else [each for each in pending if each.safe]
    changes = [each.change for each in batch]
    progress = {
        "offered": (*facts["offered"], *changes),
        "more-repairs": yes_no(context.interactive and pending[1:]),
    }
    if not batch:
        return Result(facts=progress)
    outcome = _offer(context, diagnosis, changes, in_person=not all(each.safe for each in batch))
    if not isinstance(outcome, Proposal):
        return outcome._replace(facts=progress)
    blocks = outcome.preview.blocks
    if context.interactive:
        # The finding may have scrolled away, and with it what the fix gives up.
        message, fix, _ = word(repairs[batch[0]], context.shell)
        title = t("troubleshoot.fix", number=len(repairs) - len(pending) + 1, total=len(repairs))
        blocks = [Heading(title), Line(message if batch[0].safe else f"{message} {fix}"), *blocks]
    return outcome._replace(preview=outcome.preview._replace(blocks=blocks, facts=progress))


def save_opt_in(context: Context, facts: Facts) -> Result | Proposal:
    diagnosis: Diagnosis = facts["diagnosis"]
    change = opt_in(diagnosis.snapshot)
    return _offer(context, diagnosis, [change], in_person=False) if change else Result()


def opt_in_helps(diagnosis: Diagnosis) -> bool:
    return bool(opt_in(diagnosis.snapshot)) and any(
        found.id in _FLAG_FINDINGS for found in diagnosis.blockers
    )


def _offer(
    context: Context, diagnosis: Diagnosis, changes: list[Change], *, in_person: bool
) -> Result | Proposal:
    try:
        return propose(context, diagnosis.snapshot, changes, in_person=in_person)
    except Problem as problem:
        # One file that cannot be edited should not end the repair of the others.
        return Result([Gap(), Line(t(problem.key, **problem.params), "warn")])
