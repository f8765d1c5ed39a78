"""The agent that runs the session itself. Its model, if it names one, is the main model."""

from typing import NamedTuple

from advisor_setup.rules.config.agent_definition import AgentDefinition
from advisor_setup.rules.config.agents import loaded_agents
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import Layer, Setting

BUILT_IN_AGENTS = ("claude", "Explore", "general-purpose", "Plan", "statusline-setup")


class MainAgent(NamedTuple):
    setting: Setting
    """The option or setting that names it."""
    plugin: str | None
    """The plugin that this setting belongs to."""
    is_known: bool
    """Whether it is built in, or we found its definition."""
    definition: AgentDefinition | None

    @property
    def model(self) -> str | None:
        model = self.definition.model if self.definition else None
        return None if model == "inherit" else model


def main_agent(snapshot: Snapshot) -> MainAgent | None:
    """`--agent` wins over the `agent` setting, which wins over any plugin's."""
    word = snapshot.launch.word("--agent")
    if word and word.value:
        return _look_up(snapshot, Setting(("--agent",), word.value, Layer.at(word.origin)))
    if setting := snapshot.setting("agent"):
        return _look_up(snapshot, setting)
    for plugin in reversed(snapshot.plugins):
        if plugin.agent:
            return _look_up(snapshot, plugin.agent, plugin.name)
    return None


def _look_up(snapshot: Snapshot, setting: Setting, named_by: str | None = None) -> MainAgent:
    """A plugin's agent answers to `NAME` and to `PLUGIN:NAME`. The user's own agent of that name wins."""
    agents: dict[str, AgentDefinition | None] = dict.fromkeys(BUILT_IN_AGENTS)
    # Where two plugins have an agent of one name, the plugin that named it comes last and wins.
    for plugin in sorted(snapshot.plugins, key=lambda plugin: plugin.name == named_by):
        for definition in plugin.agents():
            agents[definition.name] = definition
            agents[f"{plugin.name}:{definition.name}"] = definition
    agents.update(loaded_agents(snapshot))
    return MainAgent(setting, named_by, setting.value in agents, agents.get(setting.value))
