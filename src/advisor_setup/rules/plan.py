"""What can be offered on a machine, and the exact command or edits for a choice."""

import json
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from advisor_setup.rules.config.agents import agents_json
from advisor_setup.rules.config.changes import Change, NewFile
from advisor_setup.rules.config.snapshot import Scope, Snapshot
from advisor_setup.rules.models.allowlist import excluded_by
from advisor_setup.rules.models.pairs import (
    Resolved,
    advisor_setting,
    ranked_models,
    resolve,
    spellings,
    working_advisor,
    works,
)

Approach = Literal["advisor", "opusplan", "subagent", "model", "none"]
Reach = Literal["launch", "running", "user", "project", "local"]
"""Where a choice applies."""

APPROACHES: tuple[Approach, ...] = get_args(Approach)
REACHES: tuple[Reach, ...] = get_args(Reach)

# Main model and advisor, the one to recommend first.
_USUAL_PAIRS = (("sonnet", "opus"), ("haiku", "opus"), ("sonnet", "fable"), ("opus", "fable"))
_READ_ONLY_TOOLS = ["Read", "Grep", "Glob"]
# A setting, its option and its command in a session.
_WAYS = {"model": ("--model", "/model"), "advisorModel": ("--advisor", "/advisor")}


class Agent(NamedTuple):
    name: str
    description: str
    prompt: str
    model: str


class Plan(NamedTuple):
    argv: Sequence[str] | None = None
    """The command that starts Claude Code; None for a session that is already running."""
    typed: Sequence[str] = ()
    """What to type in that session."""
    changes: Sequence[Change | NewFile] = ()


def usual_pairs(snapshot: Snapshot) -> dict[str, tuple[Resolved, Resolved]]:
    """The usual pairs that work here, by aliases where those do and by full ids where they fail."""
    pairs: dict[str, tuple[Resolved, Resolved]] = {}
    for main_family, family in _USUAL_PAIRS:
        for main in spellings(snapshot, main_family):
            advisor = _imposed(snapshot) or working_advisor(snapshot, main, family)
            if advisor and advisor.model and works(snapshot, main, advisor):
                pairs.setdefault(f"{main_family}-{advisor.model.family}", (main, advisor))
    return pairs


def advisors_for(snapshot: Snapshot, main: Resolved) -> list[Resolved]:
    imposed = _imposed(snapshot)
    candidates = [imposed] if imposed else [resolve(snapshot, model.id) for model in ranked_models(snapshot)]
    return [each for each in candidates if works(snapshot, main, each)]


def first_allowed(snapshot: Snapshot, *families: str) -> Resolved | None:
    return next((each for family in families for each in spellings(snapshot, family)), None)


def strongest_allowed(snapshot: Snapshot) -> Resolved | None:
    """Fable is left out: it may bill usage credits."""
    return first_allowed(snapshot, "opus", "sonnet", "haiku")


def allows_opusplan(snapshot: Snapshot) -> bool:
    return bool(first_allowed(snapshot, "opus")) and not excluded_by(
        snapshot, resolve(snapshot, "opusplan").id
    )


def model_options(values: dict[str, str]) -> list[str]:
    return [word for key, value in values.items() for word in (_WAYS[key][0], value)]


def model_plan(snapshot: Snapshot, scope: Reach, values: dict[str, str]) -> Plan:
    """`values` holds `model`, `advisorModel`, both or neither."""
    if scope == "launch":
        return Plan(["claude", *model_options(values)])
    if scope == "running":
        return Plan(typed=[f"{_WAYS[key][1]} {value}" for key, value in values.items()])
    changes = [Change(scope, snapshot.targets[scope], (key,), value) for key, value in values.items()]
    return Plan(["claude"], changes=changes)


def agent_plan(snapshot: Snapshot, reach: Reach, agent: Agent) -> Plan:
    """For a launch, or saved. Agents have no local scope, so that one is the project's."""
    if reach == "launch":
        fields = {"description": agent.description, "prompt": agent.prompt, "model": agent.model}
        return Plan(["claude", "--agents", agents_json({agent.name: {**fields, "tools": _READ_ONLY_TOOLS}})])
    scope: Scope = "user" if reach == "user" else "project"
    front_matter = [
        f"name: {agent.name}",
        f"description: {json.dumps(agent.description, ensure_ascii=False)}",
        f"model: {agent.model}",
        f"tools: {', '.join(_READ_ONLY_TOOLS)}",
    ]
    path = snapshot.targets[scope].parent / "agents" / f"{agent.name}.md"
    return Plan(
        ["claude"], changes=[NewFile(scope, path, "\n".join(["---", *front_matter, "---", agent.prompt, ""]))]
    )


def _imposed(snapshot: Snapshot) -> Resolved | None:
    setting = advisor_setting(snapshot)
    return resolve(snapshot, setting.value, setting) if setting and setting.is_managed else None
