"""opusplan: whether plan mode gets another model than the rest, and not a weaker one."""

from collections.abc import Iterator

from advisor_setup.rules.config.permissions import denials
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import Setting
from advisor_setup.rules.diagnosis.findings import Finding, finding
from advisor_setup.rules.diagnosis.main_model import check_effort, check_name, model_overridden
from advisor_setup.rules.models.allowlist import excluded_by
from advisor_setup.rules.models.effort import effort_requests
from advisor_setup.rules.models.pairs import Resolved, main_model, model_requests, resolve, spells_opusplan
from advisor_setup.rules.models.roles import Roles, is_one_model


def opusplan_request(snapshot: Snapshot) -> Setting | None:
    """The strongest place that asks for opusplan, in any spelling, whether or not it wins."""
    asking = [setting for setting in model_requests(snapshot) if spells_opusplan(setting.value)]
    return asking[-1] if asking else None


def check(snapshot: Snapshot, roles: Roles) -> Iterator[Finding]:
    if not_running := _not_running(snapshot, roles):
        yield not_running
        return
    problems = list(unfit_halves(snapshot, roles))
    yield from problems
    for model in roles.plan, roles.main:
        for found in check_name(snapshot, model, roles.main.setting):
            if any(found.key == problem.key for problem in problems):
                continue
            if found.id != "alias-pinned":
                yield found
            elif not (model is roles.plan and _is_above_opus(snapshot, model)):
                yield found.as_warning()  # The halves still differ, and in the right direction.
    yield from _side_effects(snapshot, roles)


def unfit_halves(snapshot: Snapshot, roles: Roles) -> Iterator[Finding]:
    """Where plan mode gets the same model as the rest, or a weaker one."""
    main, plan = roles.main, roles.plan
    cause, setting = _cause(snapshot, roles)
    if is_one_model(snapshot, main, plan):
        yield finding("plan-mode-same-model", setting, cause, main=main.name, plan=plan.name)
    elif is_weaker(plan, main):
        yield finding("plan-mode-weaker", setting, cause, main=main.name, plan=plan.name)


def _not_running(snapshot: Snapshot, roles: Roles) -> Finding | None:
    """Why the main model is not opusplan at all."""
    main = main_model(snapshot)
    request = opusplan_request(snapshot)
    if main.is_opusplan:
        return None
    if request and spells_opusplan(main.typed):
        variant = "agent" if main.comes_from else "capitals"
        return finding("opusplan-not-chosen", request, variant, main=roles.main.name)
    if request or snapshot.intent.model:
        return model_overridden(snapshot, roles.main, "opusplan")
    if not is_one_model(snapshot, roles.main, roles.plan):
        return None  # Haiku hands plan mode to Sonnet by itself.
    if main.comes_from == "resumed":
        return finding("opusplan-not-chosen", None, "resumed", main=roles.main.name)
    return finding("opusplan-not-chosen", main.setting, main=roles.main.name)


def is_weaker(plan: Resolved, main: Resolved) -> bool:
    """False for a gateway's own names, whose strength is for whoever chose them to know."""
    return bool(plan.model and main.model and plan.model.latest_rank < main.model.latest_rank)


def _is_above_opus(snapshot: Snapshot, planner: Resolved) -> bool:
    """Pinning `opus` to a stronger model is the way to have that one plan."""
    return is_weaker(resolve(snapshot, snapshot.aliases["opus"]), planner)


def _cause(snapshot: Snapshot, roles: Roles) -> tuple[str | None, Setting | None]:
    """What keeps plan mode from a stronger model: the finding's variant, and the setting."""
    opus = resolve(snapshot, "opus")
    sonnet = resolve(snapshot, "sonnet")
    if forbidden := excluded_by(snapshot, opus.id):
        return "list", forbidden
    pinned = [model for model in (opus, sonnet) if model.pin]
    if pinned:
        out_of_family = [model for model in pinned if model.model and model.model.family != model.alias]
        return "pin", (out_of_family or pinned)[0].pin
    if roles.main.id in snapshot.overrides.values() or opus.id in snapshot.overrides:
        return "renamed", snapshot.setting("modelOverrides")
    return None, None


def _side_effects(snapshot: Snapshot, roles: Roles) -> Iterator[Finding]:
    for denial in denials(snapshot):
        if denial.tool == "ExitPlanMode":
            yield finding("plan-mode-never-ends", denial.setting, plan=roles.plan.name)
    for found in check_effort(snapshot, roles):
        yield found if found.severity == "note" else found.as_warning()
    if is_one_model(snapshot, roles.main, roles.plan):
        return
    # Both halves run at the effort of the main model.
    requests = [request.setting for request in effort_requests(snapshot, roles.plan) if not request.ignored]
    if requests and requests[-1].keys[0] == "modelSettings" and requests[-1].value != roles.effort.level:
        names = {"main": roles.main.name, "plan": roles.plan.name}
        yield finding("effort-ignored", requests[-1], "plan-mode", **names).as_note()
