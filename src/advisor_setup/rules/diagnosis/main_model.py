"""Whether the model and the effort that the user chose are the ones that will run."""

from collections.abc import Iterator

from advisor_setup.rules.catalog import plain_id
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import PASTED, Setting
from advisor_setup.rules.diagnosis.findings import Finding, finding
from advisor_setup.rules.diagnosis.models import with_origin_of_main
from advisor_setup.rules.models.allowlist import excluded_by
from advisor_setup.rules.models.effort import Effort, effort_of, effort_requests, effort_setting, efforts_of
from advisor_setup.rules.models.pairs import Resolved, asks_for_default, main_model, model_requests, resolve
from advisor_setup.rules.models.roles import Roles, is_one_model


def check(snapshot: Snapshot, roles: Roles) -> Iterator[Finding]:
    if overridden := model_overridden(snapshot, roles.main, chosen_model(snapshot)):
        yield overridden
        if not overridden.blocks:
            yield from _effort_left_behind(snapshot, roles)
    else:
        yield from check_name(snapshot, roles.main, roles.main.setting)
    yield from check_effort(snapshot, roles)
    yield from _traps_in_switching(snapshot, roles)


def model_overridden(snapshot: Snapshot, main: Resolved, chosen: str | None) -> Finding | None:
    """Why the main model is not the one that is named `chosen`, if it is not."""
    if chosen is None:
        return None
    wanted = resolve(snapshot, chosen)
    if is_one_model(snapshot, wanted, main) and wanted.is_opusplan == main.is_opusplan:
        return None
    names = {"wanted": choice_name(wanted), "actual": choice_name(main)}
    predicted = main_model(snapshot)
    if predicted.replaces and (forbidden := _list_against(snapshot)):
        found = finding("main-model-replaced", forbidden, wanted=predicted.replaces, main=main.name)
        if wanted.is_met_by(main):
            return found
    elif main.setting is None:
        found = finding("choice-overridden", variant="unexplained", **names)
    else:
        found = finding(
            "choice-overridden", main.setting, "indirect" if main.comes_from else "model", **names
        )
        if main.comes_from:
            found = with_origin_of_main(snapshot, found, main)
    return found.as_blocker()


def choice_name(model: Resolved) -> str:
    return model.typed if model.is_opusplan else model.name


def check_name(snapshot: Snapshot, model: Resolved, at: Setting | None) -> Iterator[Finding]:
    """Whether a name that was given at that place gives what people mean by it."""
    if model.pin:
        yield from _pinned_elsewhere(snapshot, model)
    if model.model:
        return
    found = finding("model-unknown", model.pin or at, model=model.id)
    # A gateway or a cloud provider has names of its own, which we cannot judge.
    is_direct = not (snapshot.gateway or snapshot.provider)
    if plain_id(model.id):
        # The API may know a Claude model that this Claude Code does not.
        found = found._replace(variant="maybe-new")
        yield found.as_doubt() if is_direct else found.as_warning()
    elif is_direct or model.is_stray_default:
        yield found


def check_effort(snapshot: Snapshot, roles: Roles) -> Iterator[Finding]:
    requests = effort_requests(snapshot, roles.main)
    chosen = _users_own([request.setting for request in requests])
    wanted = chosen_effort(snapshot, roles)
    actual = roles.effort.level
    is_explained = False
    for position, (setting, ignored) in enumerate(requests):
        is_choice = setting == chosen and not snapshot.intent.effort
        would_win = all(stronger.ignored for stronger in requests[position:])
        if ignored and actual and setting.value != actual and (is_choice or would_win):
            names = {"main": roles.main.name, "wanted": setting.value, "actual": actual}
            found = finding("effort-ignored", setting, ignored, **names)
            yield found.as_blocker() if is_choice else found
            is_explained = is_explained or is_choice
    if wanted and not is_explained and wanted != (actual or "auto"):
        yield _other_effort(snapshot, roles, wanted, chosen)


def _effort_left_behind(snapshot: Snapshot, roles: Roles) -> Iterator[Finding]:
    """A list has put an older model in place of the one that the user's level is saved for."""
    meant = resolve(snapshot, chosen_model(snapshot) or "")
    chosen = _users_own([request.setting for request in effort_requests(snapshot, meant)])
    applying = [request.setting for request in effort_requests(snapshot, roles.main)]
    if chosen and chosen not in applying and chosen.value not in (None, roles.effort.level):
        names = {"main": roles.main.name, "meant": meant.name, "actual": roles.effort.level or "auto"}
        yield finding("effort-ignored", chosen, "other-model", **names).as_blocker()


def _other_effort(snapshot: Snapshot, roles: Roles, wanted: str, chosen: Setting | None) -> Finding:
    """Why a level that Claude Code understands is still not the one that is sent."""
    main, effort = roles.main, roles.effort
    names = {"main": main.name, "wanted": wanted, "actual": effort.level or "auto"}
    levels = efforts_of(snapshot, main).levels
    asked = effort_setting(snapshot, main)
    if effort.setting and effort.setting.key == "maxEffortLevel":
        found = finding("choice-overridden", effort.setting, "cap", **names)
    elif effort.setting and effort.setting.value != wanted:
        found = finding("choice-overridden", effort.setting, "effort", **names)
    elif effort != effort_of(snapshot, main) or not asked:
        found = finding("choice-overridden", variant="unexplained", **names)
    else:
        found = finding("effort-ignored", chosen, "not-offered", **names)
    if effort == Effort(None) and not levels:
        found = finding("effort-ignored", chosen, "no-levels", **names)
        # A level that was saved for all models is no mistake where a model from elsewhere has none.
        is_for_all = chosen and chosen.keys == ("effortLevel",) and not snapshot.intent.effort
        if chosen and is_for_all and not (main.setting and main.setting.layer == chosen.layer):
            return found.as_note()
    return found.as_blocker()


def chosen_effort(snapshot: Snapshot, roles: Roles) -> str | None:
    """The level that a plan promises, or else the user's own. None if they leave it to Claude Code."""
    chosen = _users_own([request.setting for request in effort_requests(snapshot, roles.main)])
    return snapshot.intent.effort or (chosen.value if chosen else None)


def chosen_model(snapshot: Snapshot) -> str | None:
    """The name that a plan promises, or else the user's own. None if they leave it to Claude Code."""
    if snapshot.intent.model:
        return snapshot.intent.model
    chosen = _users_own(model_requests(snapshot))
    if not chosen or asks_for_default(chosen):
        return None
    return str(chosen.value)


def _users_own(settings: list[Setting]) -> Setting | None:
    """Which of these, weakest first, is the user's choice.

    It is an option that they have just typed, or else what `/model` and `/effort` save, or else the winner.
    """
    typed = [setting for setting in settings if _is_typed(setting)]
    saved = [setting for setting in settings if setting.layer.scope == "user" and setting.keys[0] != "env"]
    candidates = typed or [setting for setting in saved if setting.key != "agent"] or settings
    return candidates[-1] if candidates else None


def _is_typed(setting: Setting) -> bool:
    if setting.key in ("--model", "--effort", "--agent"):
        return setting.source == PASTED
    return setting.layer.pasted


def _list_against(snapshot: Snapshot) -> Setting | None:
    """The list that forbids the model of the strongest request."""
    requests = model_requests(snapshot)
    return excluded_by(snapshot, resolve(snapshot, requests[-1].value).id) if requests else None


def _traps_in_switching(snapshot: Snapshot, roles: Roles) -> Iterator[Finding]:
    """An alias that is not in use now, and that would give another family after `/model`."""
    for alias in "sonnet", "opus":
        model = resolve(snapshot, alias)
        if model.pin and alias not in (roles.main.alias, roles.plan.alias):
            yield from (found.as_note() for found in _pinned_elsewhere(snapshot, model) if found.blocks)


def _pinned_elsewhere(snapshot: Snapshot, pinned: Resolved) -> Iterator[Finding]:
    """A variable makes an alias mean another family, or an older model of its own."""
    unpinned = snapshot.catalog.find(snapshot.aliases.get(pinned.alias or "", ""))
    # Some gateways spell a version with a dot.
    model = pinned.model or snapshot.catalog.find(plain_id(pinned.id, lenient=True) or "")
    if not model or not unpinned or pinned.alias not in var.PINS:
        return
    names = {"alias": pinned.alias, "model": model.name, "unpinned": unpinned.name}
    if model.family != unpinned.family:
        yield finding("alias-pinned", pinned.pin, "other-family", **names).as_blocker()
    elif model.release < unpinned.release:
        is_served_by_others = snapshot.provider or snapshot.gateway
        yield finding("alias-pinned", pinned.pin, "provider" if is_served_by_others else None, **names)
