"""What will run, in one sentence."""

from collections.abc import Sequence

from advisor_setup.knowledge.findings import listed
from advisor_setup.knowledge.text import t
from advisor_setup.rules.diagnosis.approaches import AgentState, agent_states
from advisor_setup.rules.diagnosis.verdict import Diagnosis
from advisor_setup.rules.models.roles import is_one_model

_MAX_AGENTS_NAMED = 2
_MAX_AGENTS_LISTED = 4


def will_run(diagnosis: Diagnosis) -> str | None:
    """One sentence, such as "Claude Code will run Sonnet 5.6 at medium effort, with Opus 5.6 in plan mode".

    None if Claude Code would not start. The advisor is named only by a diagnosis that is about it.
    """
    if diagnosis.stops_start:
        return None
    roles = diagnosis.roles
    shows_advisor = diagnosis.basis == "session"
    main = diagnosis.name(
        diagnosis.main_model if shows_advisor and not roles.main.is_opusplan else roles.main.shown_id
    )
    # A running session's effort may have been changed with `/effort`.
    if roles.effort.level and (diagnosis.seen or not shows_advisor):
        main = t("doctor.runs.at-effort", model=main, effort=roles.effort.level)

    others = []
    if not is_one_model(diagnosis.snapshot, roles.main, roles.plan):
        others.append(t("doctor.runs.plan", model=diagnosis.name(roles.plan.shown_id)))
    if diagnosis.approach == "advisor" and diagnosis.verdict == "on":
        others.append(t("doctor.runs.advisor", model=diagnosis.name(diagnosis.advisor_model)))
    others += _subagents(diagnosis, agent_states(diagnosis))
    models = t("doctor.runs.with", main=main, others=listed(others)) if others else main

    if shows_advisor or diagnosis.seen:
        return t("doctor.runs.now", models=models)
    is_unsure = any(found.id in ("launch-unclear", "source-unreadable") for found in diagnosis.findings)
    return t("doctor.runs.probably" if is_unsure else "doctor.runs.will", models=models)


def _subagents(diagnosis: Diagnosis, states: Sequence[AgentState]) -> list[str]:
    """Only those that work. The findings say what becomes of the others."""
    working = [agent for agent, works in states if works is not False and not agent.definition.plugin]
    if len(working) > _MAX_AGENTS_NAMED:
        return [t("doctor.runs.agents", count=len(working))]
    return [
        t("doctor.runs.agent", model=diagnosis.name(agent.model.shown_id), name=agent.name)
        for agent in working
        if agent.model
    ]


def agent_lines(diagnosis: Diagnosis) -> list[str]:
    """One for each of the first custom agents."""
    states = agent_states(diagnosis)
    running = {agent.name for agent, _ in states if agent.model}
    lines = [
        t("doctor.agent-on", name=agent.name, model=diagnosis.name(agent.model.shown_id))
        if agent.model and works is not False
        else t("doctor.agent-off", name=agent.name)
        for agent, works in states
        if agent.model or agent.name not in running
    ]
    if len(lines) <= _MAX_AGENTS_LISTED + 1:
        return lines
    return [*lines[:_MAX_AGENTS_LISTED], t("doctor.more-agents", count=len(lines) - _MAX_AGENTS_LISTED)]
