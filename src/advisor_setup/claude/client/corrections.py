"""Corrects a snapshot by what the client said as it started."""

from pathlib import Path

from advisor_setup.claude.client.replies import Opening
from advisor_setup.claude.config.layers import nearest
from advisor_setup.knowledge.catalog import load_key_types
from advisor_setup.rules.catalog import plain_id
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.briefing import INERT_KEYS
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import EDITABLE_SCOPES, Fault, Layer

_WINDOWS_REGISTRY = Path(r"HKEY_LOCAL_MACHINE\SOFTWARE\Policies\ClaudeCode\Settings")


def default_alias(snapshot: Snapshot, opening: Opening) -> str | None:
    """The account's default model. It is given as an alias, so that an edit of a pin moves it too."""
    # Our own start lacks a session's token, and so does not get that account's default.
    if snapshot.variable(var.DEFAULT_MODEL) or snapshot.credential == "session":
        return None
    aliases = {model.id: model.alias for model in opening.models if model.alias in var.PINS}
    return aliases.get(plain_id(opening.default_model or "") or "")


def as_loaded(snapshot: Snapshot, opening: Opening, *, in_wsl: bool) -> list[Layer]:
    """The layers as the client has them. It knows which files it dropped, and policy that we cannot read."""
    layers = [_with_true_fault(snapshot, opening, layer) for layer in snapshot.layers]
    policy = load_key_types().managed_values(opening.policy)
    if helper := snapshot.policy("policyHelper"):
        told = Layer("managed", helper.layer.path, policy, lambda keys: helper.source)
    elif in_wsl and _is_unseen(snapshot, opening):
        told = Layer("managed", _WINDOWS_REGISTRY, policy)
    else:
        return layers
    return [*(layer for layer in layers if layer.scope != "managed"), told]


def _is_unseen(snapshot: Snapshot, opening: Opening) -> bool:
    """Whether the client's policy has a key or a variable that none of the files that we read has."""
    if any(key != "env" and not snapshot.policy(key) for key in opening.policy):
        return True
    known = {name for layer in snapshot.active if layer.scope == "managed" for name in layer.env}
    return not known.issuperset(opening.policy["env"])


def _with_true_fault(snapshot: Snapshot, opening: Opening, layer: Layer) -> Layer:
    if opening.loaded is None or layer.scope not in EDITABLE_SCOPES or snapshot.distrusts(layer):
        return layer
    rejected_key = next((key for path, key in opening.rejected if path == layer.path), None)
    was_loaded = layer.scope in opening.loaded
    if rejected_key and not was_loaded and not layer.fault:
        line = nearest(layer.source, tuple(rejected_key.split("."))).line
        return layer._replace(fault=Fault("rejected", line, rejected_key))
    if was_loaded and not rejected_key and _is_usable_despite_fault(layer):
        return layer._replace(fault=None)
    return layer


def _is_usable_despite_fault(layer: Layer) -> bool:
    """Whether the key that our table rejects is one that the rules never read."""
    if not layer.fault or not layer.fault.key:
        return False
    top_key = layer.fault.key.partition(".")[0]
    return top_key not in INERT_KEYS and isinstance(layer.values.get("env", {}), dict)
