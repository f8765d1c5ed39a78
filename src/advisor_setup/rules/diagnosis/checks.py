"""Runs every check on a snapshot. It stands apart because both the verdict and the fixes need it."""

from collections.abc import Iterator
from typing import assert_never

from advisor_setup.rules.approach import Checkable
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis import (
    files,
    gate,
    install,
    line,
    main_model,
    models,
    plan_mode,
    policy,
    subagents,
)
from advisor_setup.rules.diagnosis.findings import Finding
from advisor_setup.rules.models.roles import Told, roles_of


def check_all(snapshot: Snapshot, approach: Checkable = "advisor") -> list[Finding]:
    """All that the rules alone find."""
    return [*check_start(snapshot, approach), *check_approach(snapshot, approach)]


def check_start(snapshot: Snapshot, approach: Checkable) -> Iterator[Finding]:
    """Whether Claude Code starts, and with the settings that the user thinks."""
    for subject in line, files, policy, install:
        for found in subject.check(snapshot):
            if approach == "advisor":
                yield found
            elif found.id in ("settings-file-dropped", "dash-typo"):
                yield _weighed(snapshot, found, approach)
            elif found.kind.bears_on_every_approach:
                yield found


def check_approach(snapshot: Snapshot, approach: Checkable, told: Told | None = None) -> Iterator[Finding]:
    match approach:
        case "advisor":
            yield from gate.check(snapshot)
            yield from models.check(snapshot)
            if snapshot.intent.model or snapshot.intent.effort:
                # The advisor may well be on, but not in the setup that is being tried.
                unmet = main_model.check(snapshot, roles_of(snapshot, told))
                yield from (found.as_warning() for found in unmet if _is_unmet_intent(snapshot, found))
        case "opusplan":
            yield from plan_mode.check(snapshot, roles_of(snapshot, told))
        case "subagent":
            yield from subagents.check(snapshot, roles_of(snapshot, told))
        case "model":
            roles = roles_of(snapshot, told)
            yield from main_model.check(snapshot, roles)
            if roles.main.is_opusplan:  # Whoever chooses it chooses two models.
                yield from plan_mode.unfit_halves(snapshot, roles)
        case _:
            assert_never(approach)


def _is_unmet_intent(snapshot: Snapshot, found: Finding) -> bool:
    if found.is_about_effort:
        return found.blocks and snapshot.intent.effort is not None
    return found.id == "choice-overridden" and snapshot.intent.model is not None


def _weighed(snapshot: Snapshot, found: Finding, approach: Checkable) -> Finding:
    """A file or an option that is lost whole is a blocker if it seems to hold that approach's choice."""
    if found.id == "dash-typo":
        options = ("--agents",) if approach == "subagent" else ("--model", "--effort")
        return found.as_blocker() if found.params["meant"] in options else found.as_warning()
    path = found.source.path if found.source else None
    values = next((layer.values for layer in snapshot.layers if layer.fault and layer.path == path), {})
    # After a mistake of syntax, we do not know what the file holds.
    holds_choice = not values or any(key in values for key in ("model", "effortLevel", "modelSettings"))
    is_users_only_choice = not (snapshot.intent.model or snapshot.launch.uses("--model"))
    is_lost = approach == "model" and holds_choice and is_users_only_choice
    return found.as_blocker() if is_lost else found.as_warning()
