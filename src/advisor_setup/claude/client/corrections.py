"""Corrects a snapshot by what the client said as it started."""

from advisor_setup.claude.client.replies import Opening
from advisor_setup.claude.config.layers import nearest
from advisor_setup.knowledge.catalog import load_key_types
from advisor_setup.rules.catalog import plain_id
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.briefing import INERT_KEYS
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import EDITABLE_SCOPES, Fault, Layer


def default_alias(snapshot: Snapshot, opening: Opening) -> str | None:
    """By its alias where it has one, so that an edit of a pin moves it too."""
    ids = {each.id: each.alias for each in opening.models if each.alias in var.PINS}
    return (
        None if snapshot.variable(var.DEFAULT_MODEL) else ids.get(plain_id(opening.default_model or "") or "")
    )


def as_loaded(snapshot: Snapshot, opening: Opening) -> list[Layer]:
    """The client knows better which of the files that it saw it dropped, and what a policy helper said."""

    def corrected(layer: Layer) -> Layer:
        if opening.loaded is None or layer.scope not in EDITABLE_SCOPES or snapshot.distrusts(layer):
            return layer
        key = next((key for path, key in opening.rejected if path == layer.path), None)
        if key and not layer.fault and layer.scope not in opening.loaded:
            line = nearest(layer.source, tuple(key.split("."))).line
            return layer._replace(fault=Fault("rejected", line, key))
        harmless = layer.fault and layer.fault.key and layer.fault.key.partition(".")[0] not in INERT_KEYS
        loaded = not key and layer.scope in opening.loaded and isinstance(layer.values.get("env", {}), dict)
        return layer._replace(fault=None) if harmless and loaded else layer

    layers = list(map(corrected, snapshot.layers))
    if helper := snapshot.policy("policyHelper"):
        told = Layer(
            "managed",
            helper.layer.path,
            load_key_types().managed_values(opening.policy),
            lambda keys: helper.source,
        )
        return [*(layer for layer in layers if layer.scope != "managed"), told]
    return layers
