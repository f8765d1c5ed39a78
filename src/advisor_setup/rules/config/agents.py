"""The value of `--agents`: whether the client takes it, and what it should have been."""

import json
import re
from collections.abc import Mapping
from typing import Any

from advisor_setup.rules.config.snapshot import Snapshot

_STRAIGHT = str.maketrans("“”„", '"""')
# Read by the model, not by the user, so they are not translated.
_DEFAULTS = {
    "description": "Handles a delegated task.",
    "prompt": "Do the delegated task and report briefly.",
}


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def given_agents(snapshot: Snapshot) -> Any:
    return _parse(snapshot.agents_file or snapshot.launch.get("--agents") or "{}")


def agents_fault(agents: Any) -> str | None:
    if not isinstance(agents, dict) or not all(isinstance(agent, dict) for agent in agents.values()):
        return "shape"
    for agent in agents.values():
        if not (isinstance(agent.get("prompt"), str) and isinstance(agent.get("description"), str)):
            return "fields"
        if not agent["description"]:
            return "fields"
        if not (isinstance(agent.get("tools", []), list) and isinstance(agent.get("model", ""), str)):
            return "types"
    return None


def agent_models(snapshot: Snapshot) -> dict[str, str | None]:
    given = given_agents(snapshot)
    on_line = {} if agents_fault(given) else {name: agent.get("model") for name, agent in given.items()}
    return {**{name: file.model for name, file in (snapshot.agents or {}).items()}, **on_line}


def agents_json(agents: Mapping[str, Any]) -> str:
    return json.dumps(agents, separators=(",", ":"), ensure_ascii=False)


def mended_agents(text: str) -> str:
    """Valid `--agents` JSON that keeps what can be kept of `text`."""
    agents = _parse(re.sub(r",\s*(?=[}\]])", "", text.strip("‘’").translate(_STRAIGHT)))
    if isinstance(agents, list):
        named = (dict(agent) for agent in agents if isinstance(agent, dict))
        agents = {str(agent.pop("name", f"helper-{n}")): agent for n, agent in enumerate(named, 1)}
    elif not isinstance(agents, dict):
        model = re.search(r"claude-[\w.-]+|haiku|sonnet|opus|fable", text)
        agents = {"helper": model[0] if model else None}
    elif isinstance(agents.get("description") or agents.get("prompt"), str):
        agents = {str(agents.pop("name", "helper")): agents}
    return agents_json({name: _mended(agent) for name, agent in agents.items()})


def _mended(agent: Any) -> dict[str, Any]:
    fields = dict(agent) if isinstance(agent, dict) else {"model": agent}
    if isinstance(fields.get("tools"), str):
        fields["tools"] = fields["tools"].replace(",", " ").split()
    types = {"description": str, "prompt": str, "model": str, "tools": list}
    kept = {
        key: value for key, value in fields.items() if value and isinstance(value, types.get(key, object))
    }
    return {**_DEFAULTS, **kept}
