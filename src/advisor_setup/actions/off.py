"""Turns the advisor off wherever a file that we may edit turns it on."""

from typing import TYPE_CHECKING

from advisor_setup.blocks import Block, Copyable, Gap, Line
from advisor_setup.claude.edit.companions import values_before_advisor
from advisor_setup.claude.machine import Machine
from advisor_setup.knowledge.text import t
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.changes import Change, change_of
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import Setting
from advisor_setup.rules.diagnosis import files
from advisor_setup.rules.models.pairs import option
from advisor_setup.rules.shells import set_variable
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.diagnosis.view import finding_blocks, place
from advisor_setup.workbench.edit.propose import propose
from advisor_setup.workbench.flow.work import Step, Work
from advisor_setup.workbench.results import Proposal

if TYPE_CHECKING:
    from advisor_setup.workbench.flow.data import FlowData
    from advisor_setup.workbench.flow.facts import Facts


def turn_off(context: Context, work: Work) -> Step | Proposal[Step]:
    snapshot = context.examiner.from_files()
    saved = _saved_advisors(snapshot)
    imposed = [setting for setting in saved if setting.is_managed]
    # A file that does not load today would turn the advisor back on once it is repaired.
    unread = [found for found in files.check(snapshot) if found.id != "misplaced-setting"]
    blocks: list[Block] = [*finding_blocks(context, unread), Gap()]
    blocks += [Line(t("off.managed", place=place(context, setting.source)), "bad") for setting in imposed]

    in_command = option(snapshot, "--advisor")
    if in_command and in_command.value:
        blocks.append(Line(t("off.in-command", place=place(context, in_command.source)), "warn"))

    facts: Facts = {"left-on": "no"}
    if imposed:
        facts["left-on"] = "policy"
    elif in_command and in_command.value:
        facts["left-on"] = "command"
    elif unread:
        facts["left-on"] = "unread"

    data: FlowData = {} if imposed else {"hard_off": _hard_off(context)}
    removals = [change for setting in saved if (change := change_of(setting, None))]
    if not removals:
        if not imposed:
            blocks.append(Line(t("off.none-saved")))
        return Step(blocks, {**data, "written": []}, facts)

    restorations = [change for removal in removals for change in _restorations(context.machine, removal)]
    blocks.append(Line(_introduction(restorations)))
    outcome = propose(context, snapshot, [*removals, *restorations])
    if isinstance(outcome, Proposal):
        preview = Step([*blocks, *outcome.preview.blocks], data | outcome.preview.data, facts)
        return outcome._replace(preview=preview)
    return outcome._replace(facts=outcome.facts | facts)


def explain_off(context: Context, work: Work) -> Step:
    return Step([Gap(), Line(t("off.running")), Line(t("off.hard")), Copyable(_hard_off(context))])


def _hard_off(context: Context) -> str:
    """The command that disables the advisor however it is asked for."""
    return set_variable(var.DISABLE_ADVISOR, "1", context.machine.shell)


def _saved_advisors(snapshot: Snapshot) -> list[Setting]:
    saved = snapshot.settings("advisorModel")
    # Started in a subfolder, the client skips the project's file. Started at its root, it does not.
    for layer in snapshot.strays:
        if layer.scope == "project":
            saved.append(Setting(("advisorModel",), layer.values.get("advisorModel"), layer))
    return [setting for setting in saved if setting.value]


def _restorations(machine: Machine, removal: Change) -> list[Change]:
    """A lighter main model or an effort that we saved with the advisor should not outlive it."""
    values = values_before_advisor(machine, removal.path)
    return [Change(removal.scope, removal.path, keys, value) for keys, value in values.items()]


def _introduction(restorations: list[Change]) -> str:
    restored = {"model" if change.keys == ("model",) else "effort" for change in restorations}
    wording = "-".join(["advisor", *sorted(restored)])
    return t(f"off.removes.{wording}")
