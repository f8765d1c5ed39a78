"""Asks the client which agent files it loads, and which model it reads in each.

Our usual start is in safe mode, which hides every agent. Without it, a project's hooks and the user's plugins
would run. So this start sees only copies of the files, in an empty folder, with an empty config folder, no
credential and no traffic.
"""

import json
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from hashlib import sha256
from pathlib import Path

from advisor_setup.claude import cache
from advisor_setup.claude.client.conversation import OPENING_SECONDS, STREAMS, UNREADABLE, control_request
from advisor_setup.claude.client.program import is_plain_model
from advisor_setup.claude.machine import Machine, child_env
from advisor_setup.claude.process import Child
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.agent_definition import AgentDefinition
from advisor_setup.rules.config.briefing import INERT_KEYS
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import Fault
from advisor_setup.rules.models.main_agent import BUILT_IN_AGENTS

Reading = tuple[bool, str | None]
"""Whether a file loads, and its `model` if that is a plain name."""

_CONTROL = "advisor-setup-control"
"""A file that is surely right. If even that one does not load, the answer says nothing of the others."""
_MAX_CACHED = 5000
_MAX_LINES = 10_000


class AgentTrial:
    """It starts the client at once, unless the cache has this version's answer for every file."""

    def __init__(self, machine: Machine, snapshot: Snapshot) -> None:
        self._machine = machine
        self._cache_name = f"agents-{snapshot.version}"
        self._readings = cache.load(machine, self._cache_name, dict[str, Reading]) or {}
        self._stack = ExitStack()
        self._child: Child | None = None
        self._deadline = time.monotonic() + OPENING_SECONDS
        # Of several files with one name the client shows only one, so the strongest is tried.
        files = [
            file for name, file in snapshot.agents.items() if file.content and name not in BUILT_IN_AGENTS
        ]
        self._asked = [file for file in files if _digest(file) not in self._readings]
        if self._asked and _is_harmless(snapshot):
            with suppress(OSError):
                self._child = self._start(snapshot)

    def corrected(self, files: Sequence[AgentDefinition]) -> list[AgentDefinition]:
        """The files as the client reads them. Those that it said nothing of stay as our rules read them."""
        if self._child:
            self._learn(self._child)
        return [_as_read(file, self._readings.get(_digest(file))) for file in files]

    def close(self) -> None:
        self._child = None
        self._stack.close()

    def _start(self, snapshot: Snapshot) -> Child:
        from tempfile import TemporaryDirectory

        directory = TemporaryDirectory(prefix="advisor-setup-", ignore_cleanup_errors=True)
        scratch = Path(self._stack.enter_context(directory))
        folder = scratch / "project/.claude/agents"
        folder.mkdir(parents=True)
        (folder / "control.md").write_text(f"---\nname: {_CONTROL}\ndescription: None\n---\nNone\n", "utf-8")
        for number, file in enumerate(self._asked):
            (folder / f"{number}.md").write_bytes(file.content)
        (scratch / "settings.json").write_text(json.dumps({"disableAllHooks": True}), "utf-8")
        argv: list[str | Path] = [snapshot.programs[0], "-p", *STREAMS, "--no-session-persistence"]
        argv += [
            "--strict-mcp-config",
            "--setting-sources",
            "project",
            "--settings",
            scratch / "settings.json",
        ]
        child = Child(argv, _bare_env(snapshot.env, scratch / "config"), scratch / "project")
        self._stack.callback(child.stop)
        child.send(control_request("initialize"))
        return child

    def _learn(self, child: Child) -> None:
        try:
            models = _listed_models(child, self._deadline)
        except (TimeoutError, *UNREADABLE):
            models = {}
        self.close()
        if _CONTROL not in models:
            return
        for file in self._asked:
            model = models.get(file.name)
            is_plain = isinstance(model, str) and is_plain_model(model)
            self._readings[_digest(file)] = file.name in models, str(model) if is_plain else None
        cache.store(self._machine, self._cache_name, dict(list(self._readings.items())[-_MAX_CACHED:]))


def _digest(file: AgentDefinition) -> str:
    return sha256(file.content).hexdigest()


def _is_harmless(snapshot: Snapshot) -> bool:
    """Policy and a wrapper script apply to this start too, and could bring a hook, a plugin or a key."""
    policy = {key for layer in snapshot.active if layer.scope == "managed" for key in layer.values}
    launch = snapshot.launch
    adds_more = launch.doubts or any(word.wrapped for word in launch.words)
    sets_route = any(var.is_routing(variable.name) for variable in launch.variables)
    return policy <= {*INERT_KEYS, "deniedModels", "permissions"} and not (adds_more or sets_route)


def _bare_env(env: Mapping[str, str], config_dir: Path) -> dict[str, str]:
    """Without a credential or a provider. The user's proxy stays, in case it should still call out."""
    kept = {name: value for name, value in env.items() if not name.startswith(("ANTHROPIC_", "CLAUDE_"))}
    own_folders = dict.fromkeys((var.CONFIG_DIR, "ANTHROPIC_CONFIG_DIR"), str(config_dir))
    return {**child_env(kept), **own_folders, var.NO_TRAFFIC: "1"}


def _listed_models(child: Child, deadline: float) -> dict[str, object]:
    for _ in range(_MAX_LINES):
        line = child.line(deadline)
        if line is None:
            break
        if line.startswith(b"{") and (event := json.loads(line)).get("type") == "control_response":
            return {agent["name"]: agent.get("model") for agent in event["response"]["response"]["agents"]}
    return {}


def _as_read(file: AgentDefinition, reading: Reading | None) -> AgentDefinition:
    if reading is None:
        return file
    loads, model = reading
    layer = file.layer
    if not loads:
        return file._replace(layer=layer._replace(fault=layer.fault or Fault("header-rejected", 1)))
    values = {**layer.values, "model": model} if model else layer.values
    return file._replace(layer=layer._replace(values=values, fault=None))
