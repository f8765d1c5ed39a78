"""The verdict on a session for each approach but the advisor."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, assert_never

from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.approaches import approaches_in_use
from advisor_setup.rules.diagnosis.plan_mode import is_weaker
from advisor_setup.rules.diagnosis.sessions import version_of
from advisor_setup.rules.models.main_agent import main_agent
from advisor_setup.rules.models.pairs import resolve
from advisor_setup.rules.models.roles import Subagent, roles_of, subagents_of
from advisor_setup.rules.usage.verdict import SessionResult
from advisor_setup.rules.verify.judgment import Judgment
from advisor_setup.rules.verify.model import judge_model
from advisor_setup.rules.verify.opusplan import judge_opusplan
from advisor_setup.rules.verify.subagent import judge_subagent

ModelApproach = Literal["opusplan", "subagent", "model"]
"""The approaches that are judged by which models answered."""

# The name goes into a prompt, where a longer one could hold instructions.
_PLAIN_NAME = r"[\w:.-]{1,80}"


def judge_models(approach: ModelApproach, snapshot: Snapshot, session: SessionResult) -> Judgment:
    if session.verdict == "stopped":
        return Judgment("stopped")
    # In a log, what is in doubt is whether another model's tokens were consultations.
    has_gaps = session.doubtful and not session.from_log
    if not session.replies:
        return _judge_silence(session, has_gaps=has_gaps)
    judgment = _judge(approach, _as_it_was(snapshot, session), session)
    if has_gaps and judgment.verdict in ("as-chosen", "not-used"):
        return Judgment("unknown", "unreadable")
    if session.failure and judgment.verdict in ("not-used", "no-session"):
        return Judgment("request-failed")
    if _may_be_usage_limit(approach, snapshot, judgment):
        return judgment._replace(reason="stepped-down")
    return judgment


def approach_in_use(snapshot: Snapshot, sessions: Sequence[SessionResult]) -> ModelApproach:
    """The one to speak of when none was named: the first that the sessions show, or should have shown."""
    in_use = approaches_in_use(snapshot)
    for approach in "opusplan", "subagent":
        verdicts = {judge_models(approach, snapshot, session).verdict for session in sessions}
        if "as-chosen" in verdicts or ("not-as-chosen" in verdicts and approach in in_use):
            return approach
    return "model"


def has_agent_that_loads(snapshot: Snapshot) -> bool:
    return any(agent.model for agent in subagents_of(snapshot, roles_of(snapshot)))


def agent_to_test(snapshot: Snapshot) -> Subagent | None:
    """A custom agent that loads. The best one is trusted, and names a model that we can check."""
    leader = main_agent(snapshot)
    agents = [
        agent
        for agent in subagents_of(snapshot, roles_of(snapshot))
        if agent.model
        and re.fullmatch(_PLAIN_NAME, agent.name)
        and not (leader and agent.definition == leader.definition)
    ]

    def drawbacks(agent: Subagent) -> tuple[bool, bool]:
        return snapshot.distrusts(agent.definition.layer), agent.definition.model in (None, "inherit")

    return min(agents, key=drawbacks, default=None)


def _judge_silence(session: SessionResult, *, has_gaps: bool) -> Judgment:
    """A session in which we found no reply."""
    if session.failure or session.verdict == "request-failed":
        return Judgment("request-failed")
    if session.verdict == "no-session" and not has_gaps:
        return Judgment("no-session")
    return Judgment("unknown", "only-totals" if session.from_log else "unreadable")


def _judge(approach: ModelApproach, snapshot: Snapshot, session: SessionResult) -> Judgment:
    match approach:
        case "opusplan":
            return judge_opusplan(snapshot, session)
        case "subagent":
            return judge_subagent(snapshot, session)
        case "model":
            return judge_model(snapshot, session)
        case _:
            assert_never(approach)


def _may_be_usage_limit(approach: ModelApproach, snapshot: Snapshot, judgment: Judgment) -> bool:
    """Whether a lighter model answered for no recorded reason, on what may be a subscription."""
    is_unexplained = judgment.reason in ("this-session", "changed-midway", "lost")
    if not is_unexplained or judgment.is_about_effort or snapshot.billing in ("api", "cloud"):
        return False
    if judgment.reply is None or judgment.wanted_model is None:
        return False
    wanted = roles_of(snapshot).plan if approach == "opusplan" else resolve(snapshot, judgment.wanted_model)
    return is_weaker(resolve(snapshot, judgment.reply.model), wanted)


def _as_it_was(snapshot: Snapshot, session: SessionResult) -> Snapshot:
    """An alias meant what it meant to the version of Claude Code that ran the session."""
    version = None if session.from_log else version_of(session)
    return replace(snapshot, installed=version) if version else snapshot
