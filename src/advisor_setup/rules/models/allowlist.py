"""`availableModels` and `deniedModels`."""

import re

from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.snapshot import Setting, Snapshot


def bare(name: str) -> str:
    """A model's name without outer spaces or a context suffix such as `[1m]`."""
    return re.sub(r"\[\dm\]$", "", name.strip(), flags=re.IGNORECASE)


def allowlist(snapshot: Snapshot) -> Setting | None:
    """Lists are united, but managed ones replace all others."""
    lists = snapshot.settings("availableModels")
    lists = _managed(lists) or lists
    return lists[-1]._replace(value=[entry for each in lists for entry in each.value]) if lists else None


def excluded_by(snapshot: Snapshot, model_id: str) -> Setting | None:
    """The list that forbids a model, if one does."""
    name = model_id.lower()
    has_denylist = snapshot.has("denied-models")
    for denied in _managed(snapshot.settings("deniedModels")) if has_denylist else []:
        if any(entry in name if entry in var.PINS else _starts(name, entry) for entry in _entries(denied)):
            return denied
    allowed = allowlist(snapshot)
    if allowed is None:
        return None
    entries = _entries(allowed)
    modes = _managed(snapshot.settings("availableModelsMatch"))
    exact = has_denylist and bool(modes) and modes[-1].value == "exact"
    aliases = snapshot.catalog.aliases(snapshot.version)
    for entry in entries:
        if entry in var.PINS:
            # Listing one version of a family takes back the rest of it.
            permits = entry in name and not any(f"{entry}-" in other for other in entries)
        elif entry in aliases:
            permits = name == aliases[aliases[entry]]
        else:
            permits = name in (entry, f"claude-{entry}") if exact else _starts(name, entry)
        if permits:
            return None
    return allowed


def _managed(settings: list[Setting]) -> list[Setting]:
    return [setting for setting in settings if setting.is_managed]


def _entries(setting: Setting) -> list[str]:
    return [bare(entry).lower() for entry in setting.value]


def _starts(name: str, entry: str) -> bool:
    return any(f"{name}-".startswith(f"{prefix}-") for prefix in (entry, f"claude-{entry}"))
