"""Whether each custom agent loads, may be called, and gets the model that it names."""

from collections.abc import Iterator, Sequence

from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.agent_definition import AgentDefinition, tool_rules
from advisor_setup.rules.config.agents import bare_mode, why_skipped
from advisor_setup.rules.config.permissions import denials, list_options
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import Setting
from advisor_setup.rules.diagnosis import agent_keys
from advisor_setup.rules.diagnosis.findings import Finding, Related, finding
from advisor_setup.rules.diagnosis.main_model import check_name
from advisor_setup.rules.models.allowlist import excluded_by
from advisor_setup.rules.models.main_agent import main_agent
from advisor_setup.rules.models.pairs import Resolved, resolve
from advisor_setup.rules.models.roles import Roles, Subagent, is_one_model, model_named, subagents_of
from advisor_setup.rules.usage.answers import AGENT_TOOLS


def check(snapshot: Snapshot, roles: Roles) -> Iterator[Finding]:
    """One cause gives one finding, however many agents it stops."""
    wanted = snapshot.intent.agent
    agents = [agent for agent in subagents_of(snapshot, roles) if wanted in (None, agent.name)]
    if not agents:
        yield finding("no-custom-agent")
    by_cause: dict[object, Finding] = {}
    for agent, problems in problems_of(snapshot, roles, agents):
        for found in problems:
            cause = found.id, found.variant, found.key, found.source, found.related
            first = by_cause.get(cause, found)
            by_cause[cause] = first._replace(agents=(*first.agents, agent.name))
    yield from by_cause.values()


def problems_of(
    snapshot: Snapshot, roles: Roles, agents: Sequence[Subagent]
) -> Iterator[tuple[Subagent, list[Finding]]]:
    # Two definitions may agree in plan mode and differ after it, where most of the work is done.
    after_plan = roles._replace(plan=roles.main)
    running = {agent.name: agent for agent in subagents_of(snapshot, after_plan) if agent.model}
    gatekeeper = _Gatekeeper(snapshot)
    for agent in agents:
        if agent.model is None:
            yield agent, [_absence(snapshot, after_plan, agent.definition, running.get(agent.name))]
            continue
        problems = [*gatekeeper.refusals(agent.name), *_other_model(snapshot, roles, agent, agent.model)]
        if not agent.definition.plugin:  # A plugin's files are not the user's to correct.
            problems += agent_keys.check(snapshot, agent.definition, gatekeeper.denials)
        yield agent, problems


def _absence(
    snapshot: Snapshot, roles: Roles, definition: AgentDefinition, winner: Subagent | None
) -> Finding:
    """Why this definition is not in use. `winner` is the one that has its name, if any does."""
    if skipped := why_skipped(snapshot, definition.layer.scope):
        return finding("agent-not-loaded", skipped, "policy" if skipped.is_managed else "skipped")
    fault = definition.layer.fault
    if fault and fault.is_ours:
        return finding("source-unreadable")._replace(fault=fault, source=definition.source).as_doubt()
    if fault or winner is None or winner.model is None:
        variant = "no-header" if fault and fault.reason == "no-header" else None
        return finding("agent-not-loaded", variant=variant)._replace(fault=fault, source=definition.source)
    found = finding("agent-hidden", model=winner.model.name)
    found = found._replace(source=winner.definition.source, related=Related("hides", definition.source))
    named = model_named(snapshot, roles, definition)
    is_alias_met = resolve(snapshot, definition.model or "").is_met_by(winner.model)
    is_same_model = is_alias_met or is_one_model(snapshot, winner.model, named)
    return found.as_warning() if is_same_model and not snapshot.intent.agent else found


def _other_model(snapshot: Snapshot, roles: Roles, agent: Subagent, model: Resolved) -> Iterator[Finding]:
    definition = agent.definition
    if definition.model is None:
        if variable := snapshot.variable(var.SUBAGENT_MODEL):
            yield from check_name(snapshot, model, variable)
        return
    inherits = definition.model == "inherit"
    named = roles.main if inherits else resolve(snapshot, definition.model)
    is_parents = model in (roles.main, roles.plan)
    if is_one_model(snapshot, named, model) or (inherits and is_parents):
        if not inherits:
            yield from check_name(snapshot, named, definition.setting("model"))
        return
    names = {"wanted": named.name, "actual": model.name}
    if agent.forced_by:
        yield finding("choice-overridden", agent.forced_by, "subagent", **names).as_blocker()
    elif forbidden := excluded_by(snapshot, named.id):
        found = finding("agent-model-replaced", forbidden, **names)
        yield found.as_warning() if named.is_met_by(model) else found
    else:
        at = definition.setting("model")
        yield finding("agent-model-replaced", at, "same-family", exact=named.exact, **names).as_warning()


class _Gatekeeper:
    """Knows what keeps Claude from calling an agent."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.denials = list(denials(snapshot))
        self._of_agents = [denial for denial in self.denials if any(map(denial.covers, AGENT_TOOLS))]
        agent = main_agent(snapshot)
        self._main_agent = agent.definition if agent else None

    def refusals(self, name: str) -> Iterator[Finding]:
        for denial in self._of_agents:
            if denial.argument in ("", name):
                yield finding("agent-denied", denial.setting, None if denial.argument else "every")
        if bare := bare_mode(self._snapshot):
            yield finding("agent-denied", bare, "bare")
        offered = list_options(self._snapshot, "--tools")
        tools = [tool for use in offered for tool, _ in tool_rules(use.value)]
        if offered and not {"default", *AGENT_TOOLS} & set(tools):
            yield finding("agent-denied", offered[-1], "tools")
        if self._main_agent and (limit := _limit_on_calling(self._main_agent, name)):
            variant = "main-agent" if limit.key == "tools" else None
            yield finding("agent-denied", limit, variant, main_agent=self._main_agent.name)


def _limit_on_calling(caller: AgentDefinition, name: str) -> Setting | None:
    """The key of the main agent's definition that keeps it from calling that agent."""
    forbidden = caller.setting("disallowedTools")
    if forbidden and any(tool in AGENT_TOOLS for tool, _ in tool_rules(forbidden.value)):
        return forbidden
    allowed = caller.setting("tools")
    if allowed is None:
        return None
    for tool, argument in tool_rules(allowed.value):
        callable_agents = argument.replace(",", " ").split()
        if tool == "*" or (tool in AGENT_TOOLS and (not callable_agents or name in callable_agents)):
            return None
    return allowed
