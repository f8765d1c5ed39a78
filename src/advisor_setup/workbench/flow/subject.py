"""Which approach a run of a flow is about."""

from typing import get_args

from advisor_setup.rules.approach import APPROACHES, Checkable, describe
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.flow.work import Work


def subject_of_run(context: Context, work: Work) -> Checkable:
    """The one that the flow has found, or else that of `--for`, or else the advisor."""
    if "subject" in work.facts:
        subject: Checkable = work.choice("subject", get_args(Checkable))
        return subject
    return context.approach or "advisor"


def promised(work: Work) -> Checkable | None:
    """What the walkthrough's choice promises, once there is one."""
    if "approach" not in work.facts:
        return None
    return describe(work.choice("approach", APPROACHES)).promise
