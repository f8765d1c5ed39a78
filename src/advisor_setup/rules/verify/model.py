"""Did the model that the user chose answer, and at the effort that they chose?"""

from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis import main_model
from advisor_setup.rules.models.pairs import in_plan_mode
from advisor_setup.rules.models.roles import Roles, roles_of
from advisor_setup.rules.usage.answers import Reply
from advisor_setup.rules.usage.verdict import SessionResult
from advisor_setup.rules.verify.judgment import (
    Judgment,
    decisive,
    explained,
    is_model,
    last_of_each_kind,
    meant_by,
)


def judge_model(snapshot: Snapshot, session: SessionResult) -> Judgment:
    replies = last_of_each_kind(reply for reply in session.replies if reply.role != "subagent")
    if not replies:
        return Judgment("no-session")
    roles = roles_of(snapshot)
    judgments = [_judge_reply(snapshot, roles, reply) for reply in replies]
    judgment = decisive(judgments)
    if judgment.verdict != "not-as-chosen" or judgment.reason:
        return judgment
    if any(other.verdict == "as-chosen" for other in judgments):
        return judgment._replace(reason="changed-midway")
    return explained(judgment, main_model.check(snapshot, roles))


def _judge_reply(snapshot: Snapshot, roles: Roles, reply: Reply) -> Judgment:
    chosen = main_model.chosen_model(snapshot)
    wanted = meant_by(snapshot, chosen) if chosen else roles.main
    if reply.role == "plan":
        wanted = in_plan_mode(snapshot, wanted)
    is_wanted = is_model(snapshot, reply.model, wanted)
    if is_wanted:
        return _judge_effort(snapshot, roles, reply)
    if reply.fallback:
        return Judgment("not-as-chosen", "fallback", reply, reply.intended)
    if chosen is None:  # `--model` may have chosen it, and that leaves no trace.
        return Judgment("unknown", "nothing-chosen", reply)
    if is_wanted is None:
        return Judgment("unknown", "unknown-model", reply, wanted.shown_id)
    return Judgment("not-as-chosen", None, reply, wanted.shown_id)


def _judge_effort(snapshot: Snapshot, roles: Roles, reply: Reply) -> Judgment:
    wanted = main_model.chosen_effort(snapshot, roles)
    if wanted in (None, reply.effort):
        return Judgment("as-chosen", None, reply)
    # The choice may be to send no effort, or be meant for all models where this one has no levels.
    has_obstacle = any(found.blocks for found in main_model.check_effort(snapshot, roles))
    if reply.effort == roles.effort.level and not has_obstacle:
        return Judgment("as-chosen", None, reply)
    if reply.effort is None and roles.effort.level is not None:
        return Judgment("unknown", "no-effort-recorded", reply, wanted_effort=wanted)
    return Judgment("not-as-chosen", None, reply, wanted_effort=wanted)
