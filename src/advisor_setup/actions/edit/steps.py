"""Proposes an edit of settings, or taking the latest one back."""

from collections.abc import Iterator, Sequence
from typing import TypedDict

from advisor_setup.actions.base import Consent, Context, Proposal, Result
from advisor_setup.actions.edit import view as diffs
from advisor_setup.actions.work import Step
from advisor_setup.blocks import Block, Gap, Line
from advisor_setup.claude.edit import edits, files, journal, undo
from advisor_setup.claude.edit.git import git_would_track
from advisor_setup.claude.edit.journal import FileEdit
from advisor_setup.claude.machine import Machine
from advisor_setup.knowledge.findings import describe_fault
from advisor_setup.knowledge.text import t
from advisor_setup.rules.config.changes import Change, NewFile
from advisor_setup.rules.config.snapshot import Snapshot


class KeptData(TypedDict):
    path: str
    key: str | None


class UndoData(TypedDict, total=False):
    would_write: list[str]
    consent: Consent
    undone: bool
    written: list[str]
    kept: list[KeptData]
    remaining: int


def propose(
    context: Context, snapshot: Snapshot, changes: Sequence[Change | NewFile], *, in_person: bool = False
) -> Step | Proposal[Step]:
    """One proposal for all the changes, which one `undo` takes back. Raises Problem if it is unsafe."""
    machine = context.machine
    planned = edits.plan(machine, snapshot, changes)
    if not planned:
        return Step([Line(t("edit.unchanged"), "good")], {"written": []}, {"saved": "unchanged"})

    def perform() -> Step:
        context.close()
        edits.apply(machine, planned)
        plugins = [(edit.target.parent, edit.target.parents[1]) for edit in planned if diffs.plugin_of(edit)]
        files.remove_if_empty([folder for folders in plugins for folder in folders])
        blocks = [
            Line(t("edit.saved", paths=_names(machine, planned)), "good"),
            Line(t("edit.undo"), indent=2),
        ]
        return Step(blocks, {"written": _paths(planned)}, {"saved": "yes"})

    preview = Step(list(_edit_preview(machine, snapshot, planned)), {"would_write": _paths(planned)})
    return Proposal(preview, t("edit.question"), perform, in_person)


def propose_undo(context: Context) -> Result[UndoData] | Proposal[Result[UndoData]]:
    machine = context.machine
    latest = undo.plan(machine)
    if not latest:
        return Result([Line(t("undo.nothing"))], {"undone": False, "written": [], "kept": [], "remaining": 0})
    kept: list[KeptData] = [{"path": str(path), "key": ".".join(keys) or None} for path, keys in latest.kept]

    def perform() -> Result[UndoData]:
        undo.apply(machine, latest)
        remaining = len(journal.records())
        done = t(
            "undo.done" if latest.reversals else "undo.forgotten", paths=_names(machine, latest.reversals)
        )
        following = t("undo.earlier", count=remaining) if remaining else t("undo.check")
        data: UndoData = {
            "undone": True,
            "written": _paths(latest.reversals),
            "kept": kept,
            "remaining": remaining,
        }
        return Result([Line(done, "good"), Line(following, indent=2)], data)

    preview = Result[UndoData](
        list(_undo_preview(machine, latest)), {"would_write": _paths(latest.reversals), "kept": kept}
    )
    return Proposal(preview, t("undo.question" if latest.reversals else "undo.forget"), perform)


def _edit_preview(machine: Machine, snapshot: Snapshot, planned: Sequence[FileEdit]) -> Iterator[Block]:
    yield from diffs.show_all(machine, planned, ours="+")
    for edit in planned:
        # Only the client knows some faults, and our keys are not their cure.
        faults = (layer.fault for layer in snapshot.layers if layer.path == edit.path and layer.fault)
        rejected = next((fault for fault in faults if fault.reason == "rejected"), None)
        if edit.keys and (fault := edits.load_fault(edit.after or b"") or rejected):
            place = machine.short(edit.path, fault.line)
            yield Line(t("edit.still-ignored", place=place, reason=describe_fault(fault)), "warn")
            yield Gap()
        if (
            edit.before is None
            and edit.path == snapshot.targets["local"]
            and git_would_track(machine, snapshot)
        ):
            yield from (Line(t("edit.git-tracks", path=machine.short(edit.path)), "warn"), Gap())


def _undo_preview(machine: Machine, latest: undo.Undo) -> Iterator[Block]:
    time = f"{latest.record.time:%Y-%m-%d %H:%M}"
    paths = _names(machine, latest.record.files)
    yield Line(t("undo.latest" if latest.reversals else "undo.gone", time=time, paths=paths))
    yield from diffs.show_all(machine, latest.reversals, ours="-")
    for path, keys in latest.kept:
        text = t("undo.kept-key" if keys else "undo.kept-file", path=machine.short(path), key=".".join(keys))
        yield Line(text, "note")
    yield Gap()


def _paths(planned: Sequence[FileEdit]) -> list[str]:
    return [str(edit.path) for edit in planned]


def _names(machine: Machine, planned: Sequence[FileEdit]) -> str:
    return ", ".join(dict.fromkeys(machine.short(diffs.plugin_of(edit) or edit.path) for edit in planned))
