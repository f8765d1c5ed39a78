"""One diagnosis across the approaches: which of them the user has set up, and how each stands."""

from typing import NamedTuple

from advisor_setup.rules.approach import Checkable
from advisor_setup.rules.config.agents import all_definitions
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import PROJECT_SCOPES
from advisor_setup.rules.diagnosis.findings import Finding
from advisor_setup.rules.diagnosis.plan_mode import opusplan_request
from advisor_setup.rules.diagnosis.subagents import problems_of
from advisor_setup.rules.diagnosis.verdict import Diagnosis, concluded, diagnose
from advisor_setup.rules.models.effort import effort_requests
from advisor_setup.rules.models.main_agent import main_agent
from advisor_setup.rules.models.pairs import effective_pair, model_requests
from advisor_setup.rules.models.roles import Subagent, subagents_of


class AgentState(NamedTuple):
    agent: Subagent
    works: bool | None
    """Whether it loads, may be called, and gets the model that it names. None if we cannot tell."""


def approaches_in_use(snapshot: Snapshot) -> list[Checkable]:
    """What the user has set up, whether or not it works. The one that best describes the setup is first."""
    main, advisor = effective_pair(snapshot)
    leader = main_agent(snapshot)
    subagents = [agent for agent in all_definitions(snapshot) if not leader or agent != leader.definition]
    in_use: list[Checkable] = []
    if advisor:
        in_use.append("advisor")
    if opusplan_request(snapshot):
        in_use.append("opusplan")
    if subagents:
        in_use.append("subagent")
    if "opusplan" not in in_use and (model_requests(snapshot) or effort_requests(snapshot, main)):
        in_use.append("model")
    return in_use


def leading_approach(diagnosis: Diagnosis) -> Checkable:
    """What to report on when the user has named nothing. `diagnosis` is of the advisor."""
    if any(_shows_wish_for_advisor(diagnosis, found) for found in diagnosis.findings):
        return "advisor"
    if diagnosis.verdict == "on":  # An option or a policy that we could not read has chosen one.
        return "advisor"
    return next(iter(approaches_in_use(diagnosis.snapshot)), "model")


def _shows_wish_for_advisor(diagnosis: Diagnosis, found: Finding) -> bool:
    """Whether it is about an advisor that the user tried to choose, although none is in effect."""
    if found.id == "settings-file-dropped":
        dropped = (layer for layer in diagnosis.snapshot.layers if layer.fault)
        # After a mistake of syntax, we do not know what the file holds.
        return any(not layer.values or "advisorModel" in layer.values for layer in dropped)
    if found.id == "advisor-cleared":
        return bool(found.setting and found.setting.overrides)
    if found.id == "dash-typo":
        return found.blocks
    return found.id in ("misplaced-setting", "agent-sets-advisor") or found.variant in ("had-one", "if-on")


def about(diagnosis: Diagnosis, approach: Checkable) -> Diagnosis:
    """The verdict and the findings for another approach, from the same evidence. Nothing is asked again."""
    if approach == diagnosis.approach:
        return diagnosis
    other = diagnose(diagnosis.snapshot, diagnosis.answer, approach)
    findings = [*other.findings, *diagnosis.remarks]
    if diagnosis.session and diagnosis.session.own:
        # The commands that a session runs do not inherit its login.
        findings = [found for found in findings if found.id != "not-logged-in"]
    other = concluded(other._replace(session=diagnosis.session, remarks=diagnosis.remarks), findings)
    if not diagnosis.seen:
        return other
    from advisor_setup.rules.diagnosis.sessions import as_seen

    other = other._replace(seen=diagnosis.seen, main_model=diagnosis.seen.main)
    return other if approach in ("advisor", "subagent") else as_seen(other)


def with_other_approaches(diagnosis: Diagnosis) -> Diagnosis:
    """Adds what is wrong with the other approaches in use. These are warnings, so the verdict stays."""
    findings = list(diagnosis.findings)
    for approach in approaches_in_use(diagnosis.snapshot):
        known = set(map(_cause, findings))
        for found in about(diagnosis, approach).findings:
            if found.certain and _cause(found) not in known:
                findings.append(_in_passing(found))
    return concluded(diagnosis, findings)._replace(verdict=diagnosis.verdict)


def agent_states(diagnosis: Diagnosis) -> list[AgentState]:
    snapshot, roles = diagnosis.snapshot, diagnosis.roles
    agents = subagents_of(snapshot, roles)
    if not agents:
        return []
    # These are about the launch as a whole, so they hold for every agent.
    shared = [found for found in about(diagnosis, "subagent").findings if not found.agents]
    return [
        AgentState(agent, False if _is_hidden(own) else _works([*own, *shared]))
        for agent, own in problems_of(snapshot, roles, agents)
    ]


def _cause(found: Finding) -> object:
    """One line gets one finding, though it may upset two approaches."""
    return (found.key, found.source) if found.source else found.id


def _is_hidden(findings: list[Finding]) -> bool:
    return any(found.id == "agent-hidden" for found in findings)


def _works(findings: list[Finding]) -> bool | None:
    if any(found.blocks for found in findings):
        return False
    return True if all(found.certain for found in findings) else None


def _in_passing(found: Finding) -> Finding:
    """A project often has a model or an agent of its own on purpose, so that is only worth a note."""
    is_projects = found.source is not None and found.source.scope in PROJECT_SCOPES
    is_preference = found.id == "agent-hidden" or found.variant in ("model", "effort")
    if found.severity == "note" or (is_projects and is_preference):
        return found.as_note()
    return found.as_warning()
