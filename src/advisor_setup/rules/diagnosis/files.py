"""Files that do not load, and settings put where the client does not look."""

import re
from collections.abc import Iterator

from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import Setting, Source
from advisor_setup.rules.diagnosis.findings import Finding, finding
from advisor_setup.rules.models.pairs import effective_pair

_FATAL = {"managed": "managed-settings-unparsable", "state": "state-file-corrupt"}


def check(snapshot: Snapshot) -> Iterator[Finding]:
    chosen = effective_pair(snapshot).advisor is not None
    for layer in snapshot.layers:
        if not (fault := layer.fault) or not snapshot.launch.loads(layer.scope):
            continue
        if fault.is_ours or (fault.reason == "unreadable" and layer.scope in _FATAL):
            found = finding("source-unreadable", fault=fault)._replace(certain=False)
        elif layer.scope in _FATAL:
            found = finding(_FATAL[layer.scope], fault=fault)
        elif layer.scope == "args" and not layer.path and not fault.key:
            found = finding("bad-settings-argument", fault=fault)._replace(key="--settings")
        else:
            found = finding("settings-file-dropped", fault=fault)._replace(key=fault.key)
            found = found._replace(severity="warning") if chosen else found
        yield found._replace(source=Source(layer.scope, layer.path, fault.line))
    if not chosen:
        yield from _misplaced(snapshot)


def _misplaced(snapshot: Snapshot) -> Iterator[Finding]:
    hidden = [layer for layer in snapshot.layers if not snapshot.launch.loads(layer.scope)]
    for variant, layers in ("file", [snapshot.state, *snapshot.strays]), ("hidden", hidden):
        for layer in layers:
            if value := layer.values.get("advisorModel"):
                yield finding("misplaced-setting", Setting(("advisorModel",), value, layer), variant)
    for layer in snapshot.active:
        for key, value in layer.values.items():
            if key != "advisorModel" and re.fullmatch(r"advis[oe]r[-_ .]?(model)?", key, re.IGNORECASE):
                yield finding("misplaced-setting", Setting((key,), value, layer), "key")._replace(
                    setting=None
                )
