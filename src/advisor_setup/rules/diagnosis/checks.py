"""Every check, by the rules and the client's word on pairs."""

from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis import files, gate, install, line, models, policy
from advisor_setup.rules.diagnosis.findings import Finding


def check_all(snapshot: Snapshot) -> list[Finding]:
    return [found for side in (line, files, policy, gate, models, install) for found in side.check(snapshot)]
