"""Fixes for the main model, its effort, plan mode and subagents. Each is tried before it is offered."""

from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.changes import Change, after, change_of, without
from advisor_setup.rules.config.harmless import shown_model
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import Setting
from advisor_setup.rules.diagnosis.bench import Bench, with_repair
from advisor_setup.rules.diagnosis.findings import Finding
from advisor_setup.rules.diagnosis.main_model import chosen_effort, chosen_model
from advisor_setup.rules.models.effort import LEVELS, effort_change
from advisor_setup.rules.models.pairs import main_model
from advisor_setup.rules.models.roles import roles_of

KINDS = ("choice-overridden", "effort-ignored")
"""Those of its findings that a diagnosis of the advisor can have too."""

_MAX_PLACES = 8
_SWITCHES = (*var.NO_PLUGINS, "--bare", "--safe-mode", "--restricted", "--setting-sources")


def with_fix(bench: Bench) -> Finding:
    found = bench.found
    if change := _correction(bench.snapshot, found):
        is_cure = bench.cures(after(bench.snapshot, [change]))
        # opusplan brings a more expensive model, so `--yes` does not choose it.
        return with_repair(found, [change] if is_cure else [], safe=found.id == "effort-ignored")
    if places := _places_to_clear(bench):
        first, *others = places
        found = found.advising(
            removes=True,
            also=tuple(place.source for place in others if place.key == first.key),
            uncovers=tuple(place for place in others if place.key != first.key),
        )
        changes = [change for place in places if (change := change_of(place, None))]
        if len(changes) == len(places):
            found = with_repair(found, changes, safe=False)
    return found.advising(option=_winning_option(bench))


def _correction(snapshot: Snapshot, found: Finding) -> Change | None:
    """The edit that says what the user meant, in a way that Claude Code understands."""
    if found.setting and found.variant == "capitals":
        return change_of(found.setting, found.setting.value.lower())
    if found.setting and found.variant == "top-level":
        return effort_change(snapshot, "user", main_model(snapshot), found.setting.value)
    return None


def _places_to_clear(bench: Bench) -> list[Setting]:
    """The settings whose removal cures the finding, strongest first. Each may uncover the next."""
    tried, cause = bench.snapshot, bench.found
    places: list[Setting] = []
    while cause.setting and _is_removable(tried, cause) and len(places) < _MAX_PLACES:
        places.append(cause.setting)
        tried = without(tried, cause.setting)
        left = bench.left_in(tried)
        if not left:
            return places
        cause = left[0]
    return []


def _is_removable(snapshot: Snapshot, found: Finding) -> bool:
    if found.is_managed:
        return False
    if found.key in var.PINS.values():
        return not (snapshot.provider or snapshot.gateway)  # They may need their own names for the models.
    return found.id == "choice-overridden" or found.key in _SWITCHES


def _winning_option(bench: Bench) -> str | None:
    """The option that gives the user their choice, whatever the files say."""
    snapshot, found = bench.snapshot, bench.found
    if found.id != "choice-overridden":
        return None
    if found.variant in ("model", "indirect"):
        option, value = "--model", "opusplan" if bench.approach == "opusplan" else chosen_model(snapshot)
    elif found.variant == "effort":
        level = chosen_effort(snapshot, roles_of(snapshot))
        option, value = "--effort", level if level in LEVELS else None
    else:
        return None
    # The name may come from a stranger's file, and is about to be shown as a part of a command.
    if not value or shown_model(value) != value or snapshot.launch.uses(option):
        return None
    return f"{option} {value}" if bench.cures(snapshot.launched({option: value})) else None
