"""Did a subagent of the user's own answer, and on the model that its definition names?"""

from collections.abc import Collection, Iterator

from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis import subagents
from advisor_setup.rules.diagnosis.findings import Finding
from advisor_setup.rules.models.main_agent import BUILT_IN_AGENTS
from advisor_setup.rules.models.roles import Subagent, roles_of, subagents_of
from advisor_setup.rules.usage.answers import Reply
from advisor_setup.rules.usage.verdict import SessionResult
from advisor_setup.rules.verify.judgment import (
    Judgment,
    decisive,
    explained,
    family_of,
    is_model,
    last_of_each_kind,
    meant_by,
)

_BUILT_IN = (*BUILT_IN_AGENTS, "claude-code-guide", "fork")


def judge_subagent(snapshot: Snapshot, session: SessionResult) -> Judgment:
    replies = last_of_each_kind(reply for reply in session.replies if reply.role == "subagent")
    if not replies and "failed" in session.subagent_states:
        return Judgment("not-used", "subagent-failed")
    if not replies:
        return Judgment("not-used", "not-started" if session.delegated else "not-called")
    agents = {agent.name: agent for agent in subagents_of(snapshot, roles_of(snapshot)) if agent.model}
    main_models = {reply.model for reply in session.replies if reply.role != "subagent"}
    own = [(reply, agents[reply.agent]) for reply in replies if reply.agent in agents]
    if own:
        return decisive(_judge_agent(snapshot, reply, agent, main_models) for reply, agent in own)
    if stranger := next((reply for reply in replies if reply.agent not in _BUILT_IN), None):
        return Judgment("unknown", "no-definition", stranger)
    return Judgment("not-used", "only-built-in", replies[0])


def _judge_agent(snapshot: Snapshot, reply: Reply, agent: Subagent, main_models: Collection[str]) -> Judgment:
    if named := agent.definition.model:
        judgment = _judge_reply(snapshot, reply, named, main_models)
        is_unexplained = judgment.verdict == "not-as-chosen" and not judgment.reason
        return explained(judgment, _problems(snapshot, agent)) if is_unexplained else judgment
    # Any model will do, unless it tried to name one, as with `Model:`.
    slips = [found for found in _problems(snapshot, agent) if found.id == "agent-key-ignored"]
    judgment = explained(Judgment("not-as-chosen", None, reply), slips)
    return judgment if judgment.cause else Judgment("as-chosen", None, reply)


def _judge_reply(snapshot: Snapshot, reply: Reply, named: str, main_models: Collection[str]) -> Judgment:
    on_main_model = reply.model in main_models
    if named == "inherit":
        wanted = min(main_models, default=reply.model)
        is_named: bool | None = on_main_model or not main_models
    else:
        meant = meant_by(snapshot, named)
        wanted = meant.shown_id
        # Under Opus 4.6, `opus` means Opus 4.6.
        keeps_version = on_main_model and family_of(reply.model) == named.lower()
        is_named = keeps_version or is_model(snapshot, reply.model, meant)
    if is_named:
        return Judgment("as-chosen", None, reply, wanted)
    if reply.fallback:
        return Judgment("not-as-chosen", "fallback", reply, wanted)
    if is_named is None:
        return Judgment("unknown", "unknown-model", reply, wanted)
    is_claudes_choice = reply.model_in_call is not None and reply.model_in_call == family_of(reply.model)
    return Judgment("not-as-chosen", "named-in-call" if is_claudes_choice else None, reply, wanted)


def _problems(snapshot: Snapshot, agent: Subagent) -> Iterator[Finding]:
    for _, problems in subagents.problems_of(snapshot, roles_of(snapshot), [agent]):
        yield from (found._replace(agents=(agent.name,)) for found in problems)
