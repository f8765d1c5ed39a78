"""Which custom agents load. Also whether the client takes `--agents`, and what it should have been."""

import json
import re
from collections.abc import Mapping
from typing import Any, Literal

from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.agent_definition import AgentDefinition
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import SCOPES, Layer, Scope, Setting

_STRAIGHT_QUOTES = str.maketrans("“”„", '"""')
_TRAILING_COMMA = re.compile(r",\s*(?=[}\]])")
_MODEL_NAME = re.compile(r"claude-[\w.-]+|haiku|sonnet|opus|fable")
_FIELD_TYPES = {"description": str, "prompt": str, "model": str, "tools": list}
# Read by the model, not by the user, so they are not translated.
DEFAULT_FIELDS = {
    "description": "Handles a delegated task.",
    "prompt": "Do the delegated task and report briefly.",
}


def given_agents(snapshot: Snapshot) -> Any:
    """What `--agents` holds, or the file that it names. None if that is not JSON."""
    return parsed_json(snapshot.agents_file or snapshot.launch.get("--agents") or "{}")


def agents_fault(agents: Any) -> Literal["shape", "fields", "types"] | None:
    """Why Claude Code would refuse this value."""
    if not isinstance(agents, dict) or not all(isinstance(agent, dict) for agent in agents.values()):
        return "shape"
    for agent in agents.values():
        description, prompt = agent.get("description"), agent.get("prompt")
        if not (description and isinstance(description, str) and isinstance(prompt, str)):
            return "fields"
        if not (isinstance(agent.get("tools", []), list) and isinstance(agent.get("model", ""), str)):
            return "types"
    return None


def all_definitions(snapshot: Snapshot) -> list[AgentDefinition]:
    """The agents of the files and of `--agents`, weakest first, whether or not they load."""
    definitions = list(snapshot.agent_files)
    word = snapshot.launch.word("--agents")
    if word and not agents_fault(given := given_agents(snapshot)):
        place = Layer.at(word.origin)
        definitions += [
            AgentDefinition(name, place._replace(values=fields)) for name, fields in given.items()
        ]
    return sorted(definitions, key=lambda definition: SCOPES.index(definition.layer.scope))


def loaded_agents(snapshot: Snapshot) -> dict[str, AgentDefinition]:
    """The definition that the client uses for each name. A plugin's agents have names of their own."""
    definitions = [definition for definition in all_definitions(snapshot) if not definition.layer.fault]
    skipped = {scope for scope in {each.layer.scope for each in definitions} if why_skipped(snapshot, scope)}
    return {each.name: each for each in definitions if each.layer.scope not in skipped}


def bare_mode(snapshot: Snapshot) -> Setting | None:
    """The option or the variable that turns it on."""
    return snapshot.given("--bare") or snapshot.switch(var.BARE)


def why_skipped(snapshot: Snapshot, scope: Scope) -> Setting | None:
    """The option, variable or policy that keeps the client from reading that scope's definitions at all."""
    if safe_mode := snapshot.given("--safe-mode") or snapshot.switch(var.SAFE_MODE):
        return safe_mode
    if scope == "args":
        return None
    if bare := bare_mode(snapshot):
        return bare
    if not snapshot.launch.loads(scope):
        return snapshot.given("--restricted") or snapshot.given("--setting-sources")
    policy = snapshot.policy("strictPluginOnlyCustomization")
    if policy is None or scope == "managed":
        return None
    covers_agents = policy.value is True or (isinstance(policy.value, list) and "agents" in policy.value)
    return policy if covers_agents else None


def agents_json(agents: Mapping[str, Any]) -> str:
    return json.dumps(agents, separators=(",", ":"), ensure_ascii=False)


def mended_agents(text: str) -> str:
    """Valid `--agents` JSON that keeps what can be kept of `text`."""
    straightened = text.strip("‘’").translate(_STRAIGHT_QUOTES)
    agents = _by_name(parsed_json(_TRAILING_COMMA.sub("", straightened)), text)
    return agents_json({name: _mended(agent) for name, agent in agents.items()})


def parsed_json(text: str) -> Any:
    """An option's value as JSON, or None if it is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _by_name(parsed: Any, text: str) -> dict[str, Any]:
    """The agents in a value of any shape, keyed by name as Claude Code wants them."""
    if isinstance(parsed, list):
        listed = [dict(agent) for agent in parsed if isinstance(agent, dict)]
        return {str(agent.pop("name", f"helper-{n}")): agent for n, agent in enumerate(listed, 1)}
    if not isinstance(parsed, dict):
        # Often just a model's name, as in `--agents haiku`.
        model = _MODEL_NAME.search(text)
        return {"helper": model[0] if model else None}
    is_one_agent = isinstance(parsed.get("description") or parsed.get("prompt"), str)
    if is_one_agent:
        return {str(parsed.pop("name", "helper")): parsed}
    return parsed


def _mended(agent: Any) -> dict[str, Any]:
    """One agent with its required fields, and without those of the wrong type."""
    fields = dict(agent) if isinstance(agent, dict) else {"model": agent}
    if isinstance(fields.get("tools"), str):
        fields["tools"] = fields["tools"].replace(",", " ").split()
    mended: dict[str, Any] = dict(DEFAULT_FIELDS)
    for key, value in fields.items():
        if value and isinstance(value, _FIELD_TYPES.get(key, object)):
            mended[key] = value
    return mended
