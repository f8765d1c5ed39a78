"""Whether git would pick up a private settings file."""

from contextlib import suppress
from pathlib import Path

from advisor_setup.claude.client.process import output_of
from advisor_setup.claude.config.wrappers import installed, search_path
from advisor_setup.claude.machine import Machine
from advisor_setup.rules.config.snapshot import Snapshot

_SECONDS = 3


def git_would_track(machine: Machine, snapshot: Snapshot) -> bool:
    """False too outside a repository, and where git cannot say."""
    local = snapshot.targets["local"]
    root = local.parent.parent
    for git in installed(machine, search_path(machine, snapshot.project_root), "git")[:1]:
        # Without the index and its monitor, no command of the repository's own configuration runs.
        argv: list[str | Path] = [
            git,
            "-c",
            "core.fsmonitor=false",
            "-C",
            root,
            "check-ignore",
            "--no-index",
            "-q",
            local,
        ]
        with suppress(OSError):
            return output_of(argv, snapshot.env, Path(root.anchor), _SECONDS)[0] == 1
    return False
