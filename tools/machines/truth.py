"""What the real client sends on a machine, and whether that is what its user wished for."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from advisor_setup.knowledge.catalog import load_catalog
from machines.roles import Wishes
from support.standin import Reply, Request, message

_JOB = re.compile(r"SIDE-JOB:(\w+)")


class Sent(NamedTuple):
    main: str | None
    effort: str | None
    plan: str | None
    agents: dict[str, str]
    """The model of each one that ran."""


class Delegator:
    """Plays a model that calls each of these agents once."""

    def __init__(self, names: Sequence[str]) -> None:
        self._pending = list(dict.fromkeys(names))

    def __call__(self, request: Request) -> Reply:
        request = request._replace(body={**request.body, "model": model_of(request)})
        if not self._pending or not is_main(request):
            return message(request)
        names, self._pending = self._pending, []
        return message(request, [_call(name) for name in names], "tool_use")


def model_of(request: Request) -> str:
    """Vertex has it in the path."""
    name = request.body.get("model") or request.path.rpartition("/")[2]
    return plain(name)


def plain(name: str) -> str:
    return re.sub(r"\[1m\]|-\d{8}|[@:].*", "", name)


def effort_of(request: Request) -> str | None:
    """A message can carry a later level than the request's own."""
    parts = request.body, *request.body["messages"]
    levels = [part.get("output_config", {}).get("effort") for part in parts]
    return next(filter(None, reversed(levels)), None)


def agent_of(request: Request) -> str | None:
    first = next(each for each in request.body["messages"] if each["role"] == "user")
    job = _JOB.search(json.dumps(first))
    return job[1] if job else None


def is_main(request: Request) -> bool:
    return bool(request.body.get("tools")) and agent_of(request) is None


def works(approach: str, wishes: Wishes, sent: Sent) -> bool:
    if sent.main is None or sent.plan is None:
        return False
    if approach == "opusplan":
        return sent.plan != sent.main and _rank(sent.plan) >= _rank(sent.main)
    if approach == "subagent":
        return bool(wishes.agents) and all(_agent_works(name, model, sent) for name, model in wishes.agents)
    if wishes.model.startswith("opusplan"):
        is_chosen = "sonnet" in sent.main and works("opusplan", wishes, sent)
    else:
        # Only haiku has another model in plan mode by itself.
        is_chosen = _is_meant(wishes.model, sent.main) and (sent.plan == sent.main or wishes.model == "haiku")
    return is_chosen and wishes.effort in (None, sent.effort)


def _call(name: str) -> dict[str, object]:
    job = {
        "description": "job",
        "prompt": f"SIDE-JOB:{name}",
        "subagent_type": name,
        "run_in_background": False,
    }
    return {"type": "tool_use", "id": f"toolu_{name}", "name": "Agent", "input": job}


def _agent_works(name: str, model: str | None, sent: Sent) -> bool:
    if name not in sent.agents:
        return False
    if model == "inherit":
        return sent.agents[name] == sent.main
    if model == "opusplan":
        return "sonnet" in sent.agents[name] or "opus" in sent.agents[name]
    return model is None or _is_meant(model, sent.agents[name])


def _is_meant(name: str, model: str) -> bool:
    """An alias means any model of its family."""
    name = plain(name).lower()
    return name == model if name.startswith("claude-") else name in model


def _rank(model: str) -> int:
    return load_catalog().models[model].latest_rank
