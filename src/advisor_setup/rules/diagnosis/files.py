"""Files that do not load, and settings that the client does not read."""

import re
from collections.abc import Iterator

from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import Fault, Layer, Setting, Source
from advisor_setup.rules.diagnosis.findings import Finding, finding
from advisor_setup.rules.models.pairs import effective_pair

# With a mistake in one of these, the client does not start.
_FATAL = {"managed": "managed-settings-unparsable", "state": "state-file-corrupt"}
_ABOUT_THE_ADVISOR = re.compile(r"advis[oe]r", re.IGNORECASE)
_MEANT_AS_ADVISOR_MODEL = re.compile(r"advis[oe]r[-_ .]?(model)?", re.IGNORECASE)


def check(snapshot: Snapshot) -> Iterator[Finding]:
    has_advisor = effective_pair(snapshot).advisor is not None
    for layer in snapshot.layers:
        if layer.fault and snapshot.launch.loads(layer.scope):
            found = _not_loaded(layer, layer.fault, has_advisor=has_advisor)
            yield found._replace(source=Source(layer.scope, layer.path, layer.fault.line))
    if not has_advisor:
        yield from _in_unread_files(snapshot)
    yield from _ignored_keys(snapshot)


def _not_loaded(layer: Layer, fault: Fault, *, has_advisor: bool) -> Finding:
    if fault.is_ours or (fault.reason == "unreadable" and layer.scope in _FATAL):
        return finding("source-unreadable")._replace(fault=fault).as_doubt()
    if layer.scope in _FATAL:
        return finding(_FATAL[layer.scope])._replace(fault=fault)
    if layer.scope == "args" and not layer.path and not fault.key:
        return finding("bad-settings-argument")._replace(fault=fault, key="--settings")
    found = finding("settings-file-dropped")._replace(fault=fault, key=fault.key)
    return found.as_warning() if has_advisor else found


def _in_unread_files(snapshot: Snapshot) -> Iterator[Finding]:
    hidden = [layer for layer in snapshot.layers if not snapshot.launch.loads(layer.scope)]
    for variant, layers in ("file", [snapshot.state, *snapshot.strays]), ("hidden", hidden):
        for layer in layers:
            if value := layer.values.get("advisorModel"):
                yield finding("misplaced-setting", Setting(("advisorModel",), value, layer), variant)


def _ignored_keys(snapshot: Snapshot) -> Iterator[Finding]:
    """Misspellings of `advisorModel`, and guesses such as `advisorMaxUses`. Their values are not shown."""
    for layer in snapshot.active:
        if layer.scope == "state":
            continue  # The client keeps records of its own there.
        for key in layer.values:
            if key == "advisorModel" or not _ABOUT_THE_ADVISOR.match(key):
                continue
            if _MEANT_AS_ADVISOR_MODEL.fullmatch(key):
                variant = "key"
            else:
                variant = "newer-client" if snapshot.is_newer else "invented"
            found = finding("misplaced-setting", variant=variant, newest=snapshot.catalog.newest_client)
            yield found._replace(key=key, source=layer.source((key,)))
