"""The exact command or edits for a choice."""

import json
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from advisor_setup.rules.catalog import bare
from advisor_setup.rules.config.agents import agents_json
from advisor_setup.rules.config.changes import Change, NewFile
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import Scope
from advisor_setup.rules.models.effort import effort_change
from advisor_setup.rules.models.pairs import Resolved

Reach = Literal["launch", "running", "user", "project", "local"]
"""Where a choice applies."""
Part = Literal["main-model", "effort", "advisor"]
"""Of a setup."""

REACHES: tuple[Reach, ...] = get_args(Reach)

_READ_ONLY_TOOLS = ["Read", "Grep", "Glob"]


class Setup(NamedTuple):
    """What a session runs on."""

    main: Resolved
    effort: str | None
    """None where the model has no levels, or where only Claude Code could have told."""
    advisor: Resolved | None

    @property
    def ids(self) -> dict[Part, str | None]:
        """Its three parts, fit to compare with another setup's."""
        return {
            "main-model": "opusplan" if is_opusplan(self.main) else self.main.shown_id,
            "effort": self.effort,
            "advisor": self.advisor.shown_id if self.advisor else None,
        }


class Selection(NamedTuple):
    """What to tell Claude Code. Whatever is None is left as it is."""

    main: Resolved | None = None
    advisor: Resolved | None = None
    effort: str | None = None

    @property
    def options(self) -> dict[str, str]:
        """As options of the `claude` command."""
        options = {}
        if self.main:
            options["--model"] = self.main.typed
        if self.advisor:
            options["--advisor"] = self.advisor.typed
        if self.effort:
            options["--effort"] = self.effort
        return options


class Agent(NamedTuple):
    name: str
    description: str
    prompt: str
    model: str

    @property
    def file_text(self) -> str:
        lines = [
            "---",
            f"name: {self.name}",
            f"description: {json.dumps(self.description, ensure_ascii=False)}",
            f"model: {self.model}",
            f"tools: {', '.join(_READ_ONLY_TOOLS)}",
            "---",
            self.prompt,
        ]
        return "\n".join(lines) + "\n"


class Plan(NamedTuple):
    argv: Sequence[str] | None = None
    """The command that starts Claude Code; None for a session that is already running."""
    typed: Sequence[str] = ()
    """What to type in that session."""
    changes: Sequence[Change | NewFile] = ()


def is_opusplan(main: Resolved) -> bool:
    """It resolves to Sonnet, but runs Opus in plan mode."""
    return bare(main.typed).lower() == "opusplan"


def model_plan(snapshot: Snapshot, reach: Reach, selection: Selection, main: Resolved) -> Plan:
    """`main` is the model that will run, whether the selection names it or not."""
    if reach == "launch" or not selection.options:
        argv = ["claude"]
        for option, value in selection.options.items():
            argv += [option, value]
        return Plan(argv)
    if reach == "running":
        # Each option has a slash command of the same name.
        commands = [f"/{option.removeprefix('--')} {value}" for option, value in selection.options.items()]
        return Plan(typed=commands)
    path = snapshot.targets[reach]
    changes = []
    if selection.main:
        changes.append(Change(reach, path, ("model",), selection.main.typed))
    if selection.advisor:
        changes.append(Change(reach, path, ("advisorModel",), selection.advisor.typed))
    if selection.effort:
        changes.append(effort_change(snapshot, reach, main, selection.effort))
    return Plan(["claude"], changes=changes)


def agent_plan(snapshot: Snapshot, reach: Reach, agent: Agent) -> Plan:
    """For a launch, or saved. Agents have no local scope, so that one is the project's."""
    if reach == "launch":
        fields = {
            "description": agent.description,
            "prompt": agent.prompt,
            "model": agent.model,
            "tools": _READ_ONLY_TOOLS,
        }
        return Plan(["claude", "--agents", agents_json({agent.name: fields})])
    scope: Scope = "user" if reach == "user" else "project"
    path = snapshot.targets[scope].parent / "agents" / f"{agent.name}.md"
    return Plan(["claude"], changes=[NewFile(scope, path, agent.file_text)])
