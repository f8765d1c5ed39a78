"""The few keys that matter in the client's state file, picked out without building the rest."""

from typing import Any, TypedDict

import msgspec


class _Project(TypedDict, total=False):
    hasTrustDialogAccepted: Any


class _State(TypedDict, total=False):
    cachedGrowthBookFeatures: Any
    env: Any
    advisorModel: Any
    oauthAccount: Any
    primaryApiKey: Any
    projects: dict[str, _Project]


def skim_state(data: bytes) -> dict[str, Any] | None:
    """None for a file in any but the usual form: the full reader then loads it, or says what is wrong."""
    try:
        return dict(msgspec.json.decode(data, type=_State))
    except (ValueError, RecursionError):
        return None
