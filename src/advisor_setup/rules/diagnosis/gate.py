"""Whether the feature exists at all in this client, whatever advisor is chosen."""

from collections.abc import Iterator

from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.changes import Change
from advisor_setup.rules.config.snapshot import FLAG, Snapshot
from advisor_setup.rules.config.sources import Setting
from advisor_setup.rules.diagnosis.findings import Finding, finding


def check(snapshot: Snapshot) -> Iterator[Finding]:
    if switch := snapshot.switch(var.DISABLE_ADVISOR):
        yield finding("advisor-disabled", switch)
    if switch := snapshot.switch(var.DISABLE_BETAS):
        yield finding("betas-disabled", switch)

    provider = snapshot.provider
    needed = snapshot.catalog.versions["advisor"]
    if provider:
        if provider.advisor_since is None:
            yield finding("third-party-provider", snapshot.switch(provider.variable), provider=provider.name)
            return
        needed = provider.advisor_since
    if snapshot.version < needed:
        yield finding("client-too-old", version=snapshot.version, needed=needed)
    # The rollout flag and its opt-ins exist only on Anthropic's own API.
    if not provider:
        yield from _opt_in_problems(snapshot)
        if not is_opted_in(snapshot):
            yield from _flag_problems(snapshot)


def is_opted_in(snapshot: Snapshot) -> bool:
    if snapshot.switch(var.EXPERIMENTAL):
        return True
    return snapshot.has("retirement") and snapshot.switch(var.OPT_IN) is not None


def needs_opt_in(snapshot: Snapshot) -> bool:
    """Whether the advisor would be off without an opt-in."""
    return not snapshot.provider and any(found.blocks for found in _flag_problems(snapshot))


def can_fetch_flag(snapshot: Snapshot) -> bool:
    """Whether a start of the client asks Anthropic for its feature flags."""
    return not (snapshot.provider or _privacy_switches(snapshot) or _credential_cannot_fetch(snapshot))


def opt_in(snapshot: Snapshot) -> Change | None:
    """The edit that keeps the advisor without the flag, unless it would fail or get around a policy."""
    if not snapshot.has("retirement"):
        return None
    if any(setting.layer.scope in ("args", "managed") for setting in snapshot.variables(var.OPT_IN)):
        return None
    if any(switch.is_managed for switch in _privacy_switches(snapshot)):
        return None
    return Change("user", snapshot.targets["user"], ("env", var.OPT_IN), "1")


def _opt_in_problems(snapshot: Snapshot) -> Iterator[Finding]:
    if experimental := snapshot.switch(var.EXPERIMENTAL):
        yield finding("experimental-opt-in", experimental)
    for name, variant in (var.OPT_IN, None), (var.EXPERIMENTAL, "experimental"):
        for setting in snapshot.variables(name):
            if snapshot.ignores(setting) and var.is_true(setting.value):
                yield finding("opt-in-ignored-in-project", setting, variant)
    advisor = snapshot.setting("advisorModel")
    if advisor and advisor.layer.scope == "project" and _depends_on_own_opt_in(snapshot):
        yield finding("needs-own-opt-in", advisor)


def _depends_on_own_opt_in(snapshot: Snapshot) -> bool:
    """Whether the advisor works only through an opt-in that colleagues do not get."""
    opt_ins = filter(None, map(snapshot.switch, var.OPT_INS))
    by_policy = any(setting.is_managed for setting in opt_ins)
    return is_opted_in(snapshot) and needs_opt_in(snapshot) and not by_policy


def _flag_problems(snapshot: Snapshot) -> Iterator[Finding]:
    for switch in _privacy_switches(snapshot):
        found = finding("feature-flags-disabled", switch, None if var.is_true(switch.value) else "any-value")
        yield found.advising(opt_in=opt_in(snapshot) is not None)
    if snapshot.flag != "on":
        source = snapshot.state.source(FLAG) if snapshot.state.path else None
        yield _flag_not_on(snapshot)._replace(key=".".join(FLAG), source=source)
    if _credential_cannot_fetch(snapshot):
        found = finding("flag-never-fetched", variant=snapshot.credential)
        yield found._replace(severity="note") if snapshot.flag == "on" else found


def _flag_not_on(snapshot: Snapshot) -> Finding:
    if snapshot.flag == "off":
        return finding("rollout-flag-off", variant=None if snapshot.has("retirement") else "old-client")
    if can_fetch_flag(snapshot):
        # The next start fetches it, and may well get a yes.
        return finding("rollout-flag-missing").as_doubt()
    return finding("rollout-flag-missing", variant="stuck")


def _privacy_switches(snapshot: Snapshot) -> list[Setting]:
    """The variables that keep this client from using feature flags."""
    names = list(var.PRIVACY)
    if not snapshot.has("disable-feature-flags"):
        names.remove(var.DISABLE_FLAGS)
    return [switch for name in names if (switch := snapshot.switch(name))]


def _credential_cannot_fetch(snapshot: Snapshot) -> bool:
    if snapshot.credential == "auth-token":
        return snapshot.gateway is not None and not snapshot.variable(var.API_KEY)
    return snapshot.credential == "key-helper"
