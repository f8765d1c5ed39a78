"""Which models will run: the main model and its effort, plan mode, and each custom agent."""

from collections.abc import Sequence
from typing import NamedTuple

from advisor_setup.rules.catalog import bare
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.agent_definition import AgentDefinition
from advisor_setup.rules.config.agents import all_definitions, loaded_agents
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import Setting
from advisor_setup.rules.models.allowlist import excluded_by
from advisor_setup.rules.models.effort import Effort, effort_of
from advisor_setup.rules.models.pairs import (
    Resolved,
    in_plan_mode,
    main_model,
    ranked_models,
    resolve,
    sent_as,
    starts_in_plan_mode,
)


class Told(NamedTuple):
    """What the installed client said of these roles."""

    main: str
    plan: str | None
    """None if it did not say."""
    effort: str | None
    knows_effort: bool = True
    """False if it was started with another `--effort` than this launch has."""


class Roles(NamedTuple):
    main: Resolved
    """Outside plan mode."""
    plan: Resolved
    effort: Effort
    """Of the main model."""


class Subagent(NamedTuple):
    definition: AgentDefinition
    model: Resolved | None
    """What it runs on. None if it does not load, or another definition hides it."""
    forced_by: Setting | None = None
    """The variable that puts it on that model, whatever it names."""

    @property
    def name(self) -> str:
        """As Claude calls it."""
        plugin = self.definition.plugin
        return f"{plugin}:{self.definition.name}" if plugin else self.definition.name


def roles_of(snapshot: Snapshot, told: Told | None = None) -> Roles:
    """By our rules. Where the client has `told` otherwise, it is right."""
    main = main_model(snapshot)
    plan = in_plan_mode(snapshot, main)
    if told is None:
        return Roles(main, plan, effort_of(snapshot, main))
    main = _as_told(snapshot, main, told.main)
    if told.plan:
        plan = _as_told(snapshot, plan, told.plan)
    effort = effort_of(snapshot, main)
    if told.knows_effort and told.effort != effort.level:
        effort = Effort(told.effort)
    return Roles(main, plan, effort)


def subagents_of(snapshot: Snapshot, roles: Roles) -> Sequence[Subagent]:
    """Every custom agent. Those that load come first, and those of plugins last among them."""
    loaded = loaded_agents(snapshot)
    of_plugins = [definition for plugin in snapshot.plugins for definition in plugin.agents()]
    definitions = [*loaded.values(), *of_plugins]
    force, unnamed = _by_variables(snapshot)
    names = [each.model if each.model and not force else unnamed for each in definitions]
    models = {name: _subagent_model(snapshot, name, _parent(snapshot, roles)) for name in set(names)}
    running = [Subagent(each, models[name], force) for each, name in zip(definitions, names, strict=True)]
    others = [
        Subagent(definition, None)
        for definition in all_definitions(snapshot)
        if loaded.get(definition.name) != definition
    ]
    return running + others


def model_named(snapshot: Snapshot, roles: Roles, definition: AgentDefinition) -> Resolved:
    """What a definition asks for, before any variable or list."""
    return _meant(snapshot, definition.model or "inherit", _parent(snapshot, roles))


def is_one_model(snapshot: Snapshot, model: Resolved, other: Resolved) -> bool:
    """Two models are also one if `modelOverrides` sends both under one name."""
    same_name = sent_as(snapshot, model, as_main=True) == sent_as(snapshot, other, as_main=True)
    return same_name or model.is_same(other)


def _as_told(snapshot: Snapshot, predicted: Resolved, name: str) -> Resolved:
    told = resolve(snapshot, name)
    if predicted.guessed or bare(name) == predicted.id or is_one_model(snapshot, predicted, told):
        model = told.model if predicted.guessed else predicted.model
        return predicted._replace(id=bare(name), model=model, guessed=False)
    return told


def _by_variables(snapshot: Snapshot) -> tuple[Setting | None, str]:
    """The variable that overrules what agents name, if any, and the model of those that name none."""
    variable = snapshot.variable(var.SUBAGENT_MODEL)
    force = snapshot.switch(var.FORCE_SUBAGENT_MODEL)
    if not variable or variable.value == "inherit":
        return force, "inherit"
    # Older clients always let it win.
    return force if snapshot.has("subagent-model-order") else variable, variable.value


def _parent(snapshot: Snapshot, roles: Roles) -> Resolved:
    """The model of the conversation that calls an agent, as the session starts."""
    return roles.plan if starts_in_plan_mode(snapshot) else roles.main


def _meant(snapshot: Snapshot, name: str, parent: Resolved) -> Resolved:
    # Under Opus 4.6, `opus` means Opus 4.6.
    is_parents = name == "inherit" or (parent.model and name.lower() == parent.model.family)
    return parent if is_parents else resolve(snapshot, name)


def _subagent_model(snapshot: Snapshot, name: str, parent: Resolved) -> Resolved:
    model = _meant(snapshot, name, parent)
    if model is parent or not excluded_by(snapshot, model.id):
        return model
    allowed = ranked_models(snapshot, bare(name).lower())
    return resolve(snapshot, allowed[0].id) if allowed else parent
