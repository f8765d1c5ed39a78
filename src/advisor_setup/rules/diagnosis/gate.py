"""Whether the feature exists at all in this client, whatever advisor is chosen."""

from collections.abc import Iterator

from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.changes import Change
from advisor_setup.rules.config.snapshot import FLAG, Snapshot
from advisor_setup.rules.diagnosis.findings import Finding, finding


def check(snapshot: Snapshot) -> Iterator[Finding]:
    if off := snapshot.switch(var.DISABLE_ADVISOR):
        yield finding("advisor-disabled", off)
    if off := snapshot.switch(var.DISABLE_BETAS):
        yield finding("betas-disabled", off)
    provider = snapshot.provider
    if provider and not provider.advisor_since:
        yield finding("third-party-provider", snapshot.switch(provider.variable), provider=provider.name)
        return
    needed = (provider and provider.advisor_since) or snapshot.catalog.versions["advisor"]
    if snapshot.version < needed:
        yield finding("client-too-old", version=snapshot.version, needed=needed)
    if not provider:
        yield from _opt_ins(snapshot)
        if not is_opted_in(snapshot):
            yield from _rollout(snapshot)
        elif (
            (shared := snapshot.setting("advisorModel"))
            and shared.layer.scope == "project"
            and _is_personal(snapshot)
        ):
            yield finding("needs-own-opt-in", shared)


def needs_opt_in(snapshot: Snapshot) -> bool:
    return not snapshot.provider and any(found.blocks for found in _rollout(snapshot))


def _is_personal(snapshot: Snapshot) -> bool:
    """The advisor depends on an opt-in that colleagues do not get."""
    settings = (snapshot.switch(name) for name in var.OPT_INS)
    return needs_opt_in(snapshot) and not any(each and each.is_managed for each in settings)


def is_opted_in(snapshot: Snapshot) -> bool:
    return bool(
        snapshot.switch(var.EXPERIMENTAL) or (snapshot.has("retirement") and snapshot.switch(var.OPT_IN))
    )


def opt_in(snapshot: Snapshot) -> Change | None:
    """The edit that keeps the advisor without the flag, unless it would fail or get around a policy."""
    settings = [snapshot.switch(name) for name in var.PRIVACY]
    stronger = [each for each in snapshot.variables(var.OPT_IN) if each.layer.scope in ("args", "managed")]
    if stronger or not snapshot.has("retirement") or any(each and each.is_managed for each in settings):
        return None
    return Change("user", snapshot.targets["user"], ("env", var.OPT_IN), "1")


def _opt_ins(snapshot: Snapshot) -> Iterator[Finding]:
    if experimental := snapshot.switch(var.EXPERIMENTAL):
        yield finding("experimental-opt-in", experimental)
    for name in var.OPT_INS:
        for setting in snapshot.variables(name):
            if snapshot.ignores(setting) and var.is_true(setting.value):
                yield finding(
                    "opt-in-ignored-in-project", setting, None if name == var.OPT_IN else "experimental"
                )


def _rollout(snapshot: Snapshot) -> Iterator[Finding]:
    names = [
        name for name in var.PRIVACY if name != var.DISABLE_FLAGS or snapshot.has("disable-feature-flags")
    ]
    privacy = [setting for name in names if (setting := snapshot.switch(name))]
    for setting in privacy:
        found = finding(
            "feature-flags-disabled", setting, None if var.is_true(setting.value) else "any-value"
        )
        yield found._replace(params={"or_opt_in": True}) if opt_in(snapshot) else found
    cannot_fetch = snapshot.credential == "key-helper" or (
        snapshot.credential == "auth-token" and snapshot.gateway and not snapshot.variable(var.API_KEY)
    )
    if snapshot.flag == "off":
        found = finding("rollout-flag-off", variant=None if snapshot.has("retirement") else "old-client")
    elif snapshot.flag == "missing":
        # The next start fetches it, if it can, and may well get a yes.
        stuck = bool(privacy or cannot_fetch)
        found = finding("rollout-flag-missing", variant="stuck" if stuck else None)._replace(certain=stuck)
    if snapshot.flag != "on":
        yield found._replace(key=".".join(FLAG), source=snapshot.state.source(FLAG))
    if cannot_fetch:
        found = finding("flag-never-fetched", variant=snapshot.credential)
        yield found._replace(severity="note") if snapshot.flag == "on" else found
