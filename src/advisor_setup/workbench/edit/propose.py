"""Proposes an edit of the user's files."""

from collections.abc import Iterator, Sequence

from advisor_setup.blocks import Block, Gap, Line
from advisor_setup.claude.edit import edits
from advisor_setup.claude.edit.git import git_would_track
from advisor_setup.claude.edit.journal import FileEdit
from advisor_setup.claude.machine import Machine
from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge.text import t
from advisor_setup.rules.config.changes import Change, NewFile
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.edit import view
from advisor_setup.workbench.flow.work import Step
from advisor_setup.workbench.results import Proposal


def propose(
    context: Context, snapshot: Snapshot, changes: Sequence[Change | NewFile], *, in_person: bool = False
) -> Step | Proposal[Step]:
    """One proposal for all the changes, which one `undo` takes back. Raises Problem if it is unsafe."""
    machine = context.machine
    _refuse_uncertain_folder(machine, snapshot, changes)
    planned = edits.plan(machine, snapshot, changes)
    if not planned:
        return Step([Line(t("edit.unchanged"), "good")], {"written": []}, {"saved": "unchanged"})

    def perform() -> Step:
        context.close()
        edits.apply(machine, planned, context.command)
        context.has_written = True
        only_removes = all(edit.after is None for edit in planned)
        blocks = [
            Line(
                t("edit.deleted" if only_removes else "edit.saved", paths=view.names(machine, planned)),
                "good",
            ),
            Line(t("edit.undo"), indent=2),
        ]
        return Step(blocks, {"written": view.paths(planned)}, {"saved": "yes"})

    blocks = [
        *view.edit_blocks(machine, planned, changes),
        *view.ignored_file_warnings(machine, snapshot, planned),
        *_git_warning(machine, snapshot, planned),
    ]
    preview = Step(blocks, {"would_write": view.paths(planned)})
    return Proposal(preview, t("edit.question"), perform, in_person)


def _refuse_uncertain_folder(
    machine: Machine, snapshot: Snapshot, changes: Sequence[Change | NewFile]
) -> None:
    """Saving to a folder that `claude` does not read would look like success, and change nothing."""
    doubt = snapshot.launch.folder_doubt
    if doubt and any(change.scope == "user" for change in changes):
        origin = doubt.origin
        raise Problem(
            Error.FOLDER_UNSEEN,
            place=machine.short(origin.path, origin.line) if origin.path else t("findings.places.shell"),
            folder=machine.short(snapshot.config_dir),
            step=t("shell.ask-first" if doubt.what == "profile-uses" else "shell.name-folder"),
        )


def _git_warning(machine: Machine, snapshot: Snapshot, planned: Sequence[FileEdit]) -> Iterator[Block]:
    """The local settings are private, so a new file of them should be ignored by git."""
    local = snapshot.targets["local"]
    is_created = any(edit.path == local and edit.before is None for edit in planned)
    if is_created and git_would_track(machine, snapshot):
        yield Line(t("edit.git-tracks", path=machine.short(local)), "warn")
        yield Gap()
