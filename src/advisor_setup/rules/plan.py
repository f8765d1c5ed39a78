"""The exact command or edits for a choice."""

import json
from collections.abc import Sequence
from typing import Literal, NamedTuple, assert_never, get_args

from advisor_setup.rules.approach import Approach, Pick, describe
from advisor_setup.rules.config.agents import agents_json
from advisor_setup.rules.config.changes import Change, NewFile
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import Scope
from advisor_setup.rules.models.effort import effort_change
from advisor_setup.rules.models.offers import AdvisedPair
from advisor_setup.rules.models.pairs import Resolved, resolve

Reach = Literal["launch", "running", "user", "project", "local"]
"""Where a choice applies."""
Part = Literal["main-model", "effort", "advisor"]
"""Of a setup."""

REACHES: tuple[Reach, ...] = get_args(Reach)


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
            "main-model": "opusplan" if self.main.is_opusplan else self.main.shown_id,
            "effort": self.effort,
            "advisor": self.advisor.shown_id if self.advisor else None,
        }


class Agent(NamedTuple):
    name: str
    description: str
    prompt: str
    model: str
    tools: Sequence[str]
    request: str
    """Asks for the same job in a session that is already running, and so has no such agent."""

    @property
    def fields(self) -> dict[str, object]:
        """As `--agents` takes it."""
        return {
            "description": self.description,
            "prompt": self.prompt,
            "model": self.model,
            "tools": list(self.tools),
        }

    @property
    def file_text(self) -> str:
        lines = [
            "---",
            f"name: {self.name}",
            f"description: {json.dumps(self.description, ensure_ascii=False)}",
            f"model: {self.model}",
            f"tools: {', '.join(self.tools)}",
            "---",
            self.prompt,
        ]
        return "\n".join(lines) + "\n"


class Selection(NamedTuple):
    """What to tell Claude Code. Whatever is None is left as it is."""

    main: Resolved | None = None
    advisor: Resolved | None = None
    effort: str | None = None
    agent: Agent | None = None

    @property
    def options(self) -> dict[str, str]:
        """Its models and effort, as options of the `claude` command."""
        options = {}
        if self.main:
            options["--model"] = self.main.typed
        if self.advisor:
            options["--advisor"] = self.advisor.typed
        if self.effort:
            options["--effort"] = self.effort
        return options

    @property
    def launch_options(self) -> dict[str, str]:
        """The same with its agent, which only a new session can be given."""
        if self.agent is None:
            return self.options
        return {**self.options, "--agents": agents_json({self.agent.name: self.agent.fields})}

    @property
    def settings(self) -> dict[str, str]:
        """Its models, as keys of a settings file."""
        settings = {}
        if self.main:
            settings["model"] = self.main.typed
        if self.advisor:
            settings["advisorModel"] = self.advisor.typed
        return settings


class Candidates(NamedTuple):
    """Who could play each role, on one machine and for one user."""

    pair: AdvisedPair
    strong: Resolved | None
    everyday: Resolved | None
    """None where `claude` starts it anyway."""
    agent: Agent | None

    def select(self, snapshot: Snapshot, approach: Approach) -> Selection:
        description = describe(approach)
        return Selection(
            main=self._main(snapshot, description.main),
            advisor=self.pair.advisor if description.has_advisor else None,
            agent=self.agent if description.has_subagent else None,
        )

    def _main(self, snapshot: Snapshot, wanted: Pick | str | None) -> Resolved | None:
        match wanted:
            case None:
                return None
            case str():
                return resolve(snapshot, wanted)
            case Pick.PAIRED:
                return self.pair.main
            case Pick.STRONG:
                return self.strong
            case Pick.EVERYDAY:
                return self.everyday
            case _:
                assert_never(wanted)


class Plan(NamedTuple):
    selection: Selection
    argv: Sequence[str] | None = None
    """The command that starts Claude Code; None for a session that is already running."""
    typed: Sequence[str] = ()
    """What to type in that session."""
    changes: Sequence[Change | NewFile] = ()

    @property
    def has_options(self) -> bool:
        """Whether the choice is in the command, and so holds only for the session that it starts."""
        return len(self.argv or ()) > 1

    @property
    def only_asks_for_agent(self) -> bool:
        """A running session cannot be given a definition, so it is asked in words for the same job."""
        return self.argv is None and self.selection.agent is not None


def plan_for(snapshot: Snapshot, reach: Reach, selection: Selection, main: Resolved) -> Plan:
    """`main` is the model that will run, whether the selection names it or not."""
    if reach == "launch" or selection == Selection():
        return Plan(selection, argv=command_for(selection))
    if reach == "running":
        return Plan(selection, typed=_typed(selection))
    return Plan(selection, argv=["claude"], changes=_edits(snapshot, reach, selection, main))


def command_for(selection: Selection) -> list[str]:
    argv = ["claude"]
    for option, value in selection.launch_options.items():
        argv += [option, value]
    return argv


def _typed(selection: Selection) -> list[str]:
    # Each option has a slash command of the same name.
    lines = [f"/{option.removeprefix('--')} {value}" for option, value in selection.options.items()]
    if selection.agent:
        lines.append(selection.agent.request)
    return lines


def _edits(snapshot: Snapshot, scope: Scope, selection: Selection, main: Resolved) -> list[Change | NewFile]:
    path = snapshot.targets[scope]
    edits: list[Change | NewFile] = [
        Change(scope, path, (key,), value) for key, value in selection.settings.items()
    ]
    if selection.effort:
        edits.append(effort_change(snapshot, scope, main, selection.effort))
    if agent := selection.agent:
        # Agents have no local scope, so that one is the project's.
        owner: Scope = "user" if scope == "user" else "project"
        folder = snapshot.targets[owner].parent / "agents"
        edits.append(NewFile(owner, folder / f"{agent.name}.md", agent.file_text))
    return edits
