"""Where a fix is tried before it is offered."""

from collections.abc import Sequence
from typing import NamedTuple

from advisor_setup.rules.approach import Checkable
from advisor_setup.rules.config.changes import Change
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.checks import check_all
from advisor_setup.rules.diagnosis.findings import Finding, Repair


class Bench(NamedTuple):
    snapshot: Snapshot
    found: Finding
    """The one to fix."""
    findings: Sequence[Finding]
    """All that the rules found on this snapshot."""
    approach: Checkable

    def left_in(self, tried: Snapshot) -> list[Finding]:
        """The finding if it is still there, and any new blocker or warning in its place."""
        others = {(other.id, other.key) for other in self.findings} - {(self.found.id, self.found.key)}
        grave = (found for found in check_all(tried, self.approach) if found.severity != "note")
        return [found for found in grave if (found.id, found.key) not in others]

    def cures(self, tried: Snapshot) -> bool:
        return not self.left_in(tried)


def with_repair(found: Finding, changes: Sequence[Change], *, safe: bool) -> Finding:
    if not changes:
        return found
    edits_shared_file = any(change.scope == "project" for change in changes)
    return found._replace(repair=Repair(tuple(changes), safe and not edits_shared_file))
