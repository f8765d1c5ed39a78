"""Turns the advisor off wherever a file that we may edit turns it on."""

from advisor_setup.actions.base import Context, Proposal
from advisor_setup.actions.diagnose.view import finding_blocks, place
from advisor_setup.actions.edit.steps import propose
from advisor_setup.actions.facts import Facts
from advisor_setup.actions.work import Step, Work
from advisor_setup.blocks import Block, Copyable, Gap, Line
from advisor_setup.claude.config.settings import take_snapshot
from advisor_setup.knowledge.text import t
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.changes import change_of
from advisor_setup.rules.diagnosis import files
from advisor_setup.rules.shells import set_variable


def turn_off(context: Context, work: Work) -> Step | Proposal[Step]:
    snapshot = take_snapshot(context.machine)
    saved = [setting for setting in snapshot.settings("advisorModel") if setting.value]
    imposed = [setting for setting in saved if setting.is_managed]
    # A file that does not load today would turn the advisor back on once it is repaired.
    unread = [found for found in files.check(snapshot) if found.id != "misplaced-setting"]
    blocks: list[Block] = [*finding_blocks(context, unread), Gap()]
    blocks += [Line(t("off.managed", place=place(context, setting.source)), "bad") for setting in imposed]
    changes = [change for setting in saved if (change := change_of(setting, None))]
    left: Facts = {"left-on": "policy" if imposed else "unread" if unread else "no"}
    if not changes:
        return Step([*blocks, *([] if imposed else [Line(t("off.none-saved"))])], {"written": []}, left)
    outcome = propose(context, snapshot, changes)
    if isinstance(outcome, Proposal):
        preview = outcome.preview._replace(blocks=[*blocks, *outcome.preview.blocks], facts=left)
        return outcome._replace(preview=preview)
    return outcome._replace(facts=outcome.facts | left)


def explain_off(context: Context, work: Work) -> Step:
    command = set_variable(var.DISABLE_ADVISOR, "1", context.shell)
    return Step(
        [Gap(), Line(t("off.running")), Line(t("off.hard")), Copyable(command)], {"hard_off": command}
    )
