"""Whether a definition of `claude` that may or may not be in effect could change the answer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from advisor_setup.rules.approach import Checkable
from advisor_setup.rules.config.launch import Unconfirmed
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import SCOPES
from advisor_setup.rules.diagnosis.checks import check_all
from advisor_setup.rules.diagnosis.findings import Finding, finding
from advisor_setup.rules.diagnosis.main_model import choice_name
from advisor_setup.rules.models.pairs import effective_pair
from advisor_setup.rules.models.roles import roles_of


def check(snapshot: Snapshot, approach: Checkable, findings: Sequence[Finding]) -> Iterator[Finding]:
    """`findings` are those of the launch without any such definition. Each line is reported once."""
    reported = {(doubt.origin, certain) for doubt in snapshot.launch.doubts for certain in (True, False)}
    for definition in snapshot.launch.unconfirmed:
        found = _consequence(snapshot, definition, approach, findings)
        if found and (definition.place, found.certain) not in reported:
            reported.add((definition.place, found.certain))
            variant = "shell-silent" if definition.was_asked else found.variant
            yield found._replace(source=definition.place, variant=variant)


def shell_can_settle(found: Finding) -> bool:
    return found.id == "launch-unclear" and (found.variant or "").startswith(("if-", "profile"))


def _consequence(
    snapshot: Snapshot, definition: Unconfirmed, approach: Checkable, findings: Sequence[Finding]
) -> Finding | None:
    """What follows if it is in effect. This is a doubt only where the verdict would be another."""
    through = _in_effect(snapshot, definition)
    obstacles = _obstacles(through, approach)
    stays_off = any(found.blocks and found.id in {kind for kind, _ in obstacles} for found in findings)
    if not stays_off and obstacles.keys() != _obstacles(snapshot, approach).keys():
        breaks, mends = ("if-off", "if-on") if approach == "advisor" else ("if-breaks", "if-mends")
        cause = next(iter(obstacles.values()), None)
        return finding("launch-unclear", None, breaks if cause else mends)._replace(because=cause).as_doubt()
    if other_models := _other_models(snapshot, through):
        return other_models
    if variable := definition.route_variable:
        return finding("launch-unclear", None, "if-route", name=variable.name)
    return None


def _other_models(snapshot: Snapshot, through: Snapshot) -> Finding | None:
    """Where the definition leaves the verdict as it is, but changes what runs."""
    main, advisor = effective_pair(through)
    usual_main, usual_advisor = effective_pair(snapshot)
    if not main.is_same(usual_main) or main.is_opusplan != usual_main.is_opusplan:
        return finding("launch-unclear", None, "if-main", model=choice_name(main))
    if advisor and usual_advisor and not advisor.is_same(usual_advisor):
        return finding("launch-unclear", None, "if-advisor", model=advisor.name)
    effort = roles_of(through).effort.level
    if effort != roles_of(snapshot).effort.level:
        return finding("launch-unclear", None, "if-effort", effort=effort or "auto").as_note()
    return None


def _in_effect(snapshot: Snapshot, definition: Unconfirmed) -> Snapshot:
    layers = [*snapshot.layers, *(variable.layer for variable in definition.adds.variables)]
    return replace(
        snapshot,
        launch=snapshot.launch.within(definition.adds),
        layers=sorted(layers, key=lambda layer: SCOPES.index(layer.scope)),
    )


def _obstacles(snapshot: Snapshot, approach: Checkable) -> dict[tuple[str, str | None], Finding]:
    """What keeps that approach from working by our rules, or may."""
    found = [
        found for found in check_all(snapshot, approach) if found.severity == "blocker" or not found.certain
    ]
    return {(each.id, each.key): each for each in sorted(found, key=lambda each: not each.blocks)}
