"""Managed policy under which the client does not start at all."""

from collections.abc import Iterator
from contextlib import suppress

from packaging.version import InvalidVersion, Version

from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.findings import Finding, finding

_SIDELOADS = ("--agents", "--mcp-config", "--plugin-dir", "--plugin-url")


def check(snapshot: Snapshot) -> Iterator[Finding]:
    for key, is_outside in (
        ("requiredMinimumVersion", Version.__lt__),
        ("requiredMaximumVersion", Version.__gt__),
    ):
        with suppress(InvalidVersion):
            limit = snapshot.policy(key)
            if limit and snapshot.installed and is_outside(snapshot.installed, Version(limit.value)):
                yield finding("policy-stops-start", limit, "version", version=snapshot.installed)
    login = snapshot.policy("forceLoginMethod") or snapshot.policy("forceLoginOrgUUID")
    if login and snapshot.credential in ("api-key", "auth-token", "key-helper"):
        yield finding("policy-stops-start", login, "login")
    providers = snapshot.policy("allowedProviders")
    if providers and not (isinstance(providers.value, list) and _provider(snapshot) in providers.value):
        yield finding("policy-stops-start", providers, "provider")
    sideloads = snapshot.policy("disableSideloadFlags")
    if sideloads and sideloads.value and (option := next(filter(snapshot.launch.uses, _SIDELOADS), None)):
        yield finding("policy-stops-start", sideloads, "option", option=option)


def _provider(snapshot: Snapshot) -> str | None:
    """Its name in `allowedProviders`. A gateway has one only where policy itself names it."""
    if snapshot.provider:
        first, *rest = snapshot.provider.id.split("-")
        return first + "".join(map(str.title, rest))
    if snapshot.gateway:
        return "customEndpoint" if snapshot.gateway.is_managed else None
    return "anthropic"
