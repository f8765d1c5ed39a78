"""Did every reply in plan mode come from another model than the rest of the work, and not a weaker one?"""

from advisor_setup.rules.catalog import plain_id
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis import plan_mode
from advisor_setup.rules.models.pairs import changes_in_plan_mode, resolve
from advisor_setup.rules.models.roles import is_one_model, roles_of
from advisor_setup.rules.usage.answers import Reply
from advisor_setup.rules.usage.verdict import SessionResult
from advisor_setup.rules.verify.judgment import Judgment, explained, family_of, last_of_each_kind
from advisor_setup.rules.verify.verdicts import Reason


def judge_opusplan(snapshot: Snapshot, session: SessionResult) -> Judgment:
    plans = last_of_each_kind(reply for reply in session.replies if reply.role == "plan")
    others = last_of_each_kind(reply for reply in session.replies if reply.role == "main")
    if not plans:
        return Judgment("not-used", "no-plan")
    rest = others[0].intended if others else _presumed_rest(snapshot, plans[0])
    if rest is None:
        return Judgment("unknown", "only-plans", plans[0])
    wrong = next((plan for plan in plans if not _is_step_up(snapshot, plan, rest)), None)
    if wrong is None:
        return Judgment("as-chosen", None, plans[0], rest)

    judgment = Judgment("not-as-chosen", None, wrong, rest)
    once_worked = any(_is_step_up(snapshot, plan, other.intended) for plan in plans for other in others)
    if reason := _recorded_reason(wrong, once_worked=once_worked):
        return judgment._replace(reason=reason)
    return _explained_by_settings(snapshot, judgment)


def _recorded_reason(wrong: Reply, *, once_worked: bool) -> Reason | None:
    if wrong.fallback:
        return "fallback"
    if wrong.too_long and family_of(wrong.model) == "sonnet":
        return "too-long"
    return "lost" if once_worked else None


def _explained_by_settings(snapshot: Snapshot, judgment: Judgment) -> Judgment:
    if plan_mode.opusplan_request(snapshot):
        return explained(judgment, plan_mode.check(snapshot, roles_of(snapshot)))
    # It may have been given as an option. Something that stops it even then is the cause.
    launch = snapshot.launched({"--model": "opusplan"})
    judgment = explained(judgment, plan_mode.check(launch, roles_of(launch)))
    return judgment if judgment.cause else judgment._replace(reason="not-saved")


def _presumed_rest(snapshot: Snapshot, plan: Reply) -> str | None:
    """The model outside plan mode, for a session that never left it. None if nothing says."""
    main = roles_of(snapshot).main
    if changes_in_plan_mode(main) or plan_mode.opusplan_request(snapshot):
        return main.id
    # Whatever the command chose, a plan that Sonnet or Haiku wrote is not opusplan at work.
    return plan.model if family_of(plan.model) in ("sonnet", "haiku") else None


def _is_step_up(snapshot: Snapshot, plan: Reply, rest: str) -> bool:
    """A fallback from the model of the rest is a change of model too, but not the one that was meant."""
    return all(_may_plan_for(snapshot, model, rest) for model in (plan.model, plan.intended))


def _may_plan_for(snapshot: Snapshot, planner: str, rest: str) -> bool:
    if (plain_id(planner) or planner) == (plain_id(rest) or rest):
        return False
    plan, main = resolve(snapshot, planner), resolve(snapshot, rest)
    return not is_one_model(snapshot, plan, main) and not plan_mode.is_weaker(plan, main)
