"""The client's version, its credential and its route, and whether it can be started at all."""

from collections.abc import Iterator

from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.variables import doubles_path
from advisor_setup.rules.diagnosis.findings import Finding, finding
from advisor_setup.rules.redaction import public_url

_GATEWAY_BUGS = ("tool-always-sent", "no-gateway-retry")


def check(snapshot: Snapshot) -> Iterator[Finding]:
    catalog = snapshot.catalog
    version = snapshot.installed
    if missing := snapshot.launch.missing:
        yield finding("alias-broken", program=missing.shown)._replace(key="claude", source=missing.origin)
    elif version is None and not snapshot.launch.names_other_program:
        kind = "client-silent" if snapshot.programs else "client-missing"
        is_defined = any(doubt.origin.in_alias for doubt in snapshot.launch.doubts)
        variant = "defined" if is_defined and not snapshot.programs else None
        yield finding(kind, variant=variant, newest=catalog.newest_client).as_doubt()
    # One finding lists all the bugs, since one update fixes them all.
    bugs = {
        bug: fixed
        for bug, (first, fixed) in catalog.bugs.items()
        if first <= snapshot.version < fixed and (snapshot.gateway or bug not in _GATEWAY_BUGS)
    }
    if bugs:
        yield finding("client-has-bugs", version=version, fixed=max(bugs.values()))._replace(bugs=tuple(bugs))
    if snapshot.credential == "none":
        # A login may be in the keychain, which we never open.
        yield finding("not-logged-in").as_doubt()
    if (url := snapshot.gateway) and doubles_path(public_url(url.value)):
        yield finding("base-url-ends-in-v1", url, url=public_url(url.value))._replace(setting=None)
