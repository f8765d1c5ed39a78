"""Fixes, each tried on the snapshot before it is offered."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.changes import Change, after, change_of
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import PASTED
from advisor_setup.rules.diagnosis.checks import check_all
from advisor_setup.rules.diagnosis.findings import Finding, Repair
from advisor_setup.rules.diagnosis.gate import opt_in
from advisor_setup.rules.models.offers import Offers
from advisor_setup.rules.models.pairs import Resolved, advisor_setting, effective_pair, resolve

_LIGHTER = {"fable": "opus", "mythos": "opus", "opus": "sonnet", "sonnet": "haiku"}


def with_fix(snapshot: Snapshot, found: Finding, findings: Sequence[Finding]) -> Finding:
    if found.is_managed or not found.certain:
        return found
    if found.id == "experimental-opt-in":
        return _without_experiment(snapshot, found, findings)
    if found.kind.gate and found.key in var.BLOCKING:
        changes = _removals(snapshot, found.key)
        # Privacy is the user's choice, and the betas are often off to keep a strict gateway working.
        safe = found.key == var.DISABLE_ADVISOR
        return (
            _repaired(found, changes, safe=safe)
            if _cures(after(snapshot, changes), found, findings)
            else found
        )
    return _with_pair(snapshot, found, findings) if found.kind.new_pair else found


def _cures(tried: Snapshot, found: Finding, before: Sequence[Finding]) -> bool:
    """Whether it is gone, with no new blocker or warning in its place."""
    left = {(each.id, each.key) for each in check_all(tried) if each.severity != "note"}
    return left <= {(each.id, each.key) for each in before} - {(found.id, found.key)}


def _repaired(found: Finding, changes: Sequence[Change], *, safe: bool) -> Finding:
    shared = any(change.scope == "project" for change in changes)
    return found._replace(repair=Repair(tuple(changes), safe and not shared)) if changes else found


def _removals(snapshot: Snapshot, name: str) -> list[Change]:
    """From every file that turns it on, since a weaker one would take over."""
    settings = (each for each in snapshot.variables(name) if var.is_on(name, each.value))
    return [change for each in settings if (change := change_of(each, None))]


def _without_experiment(snapshot: Snapshot, found: Finding, findings: Sequence[Finding]) -> Finding:
    """It may be all that keeps the advisor on."""
    without = snapshot.without_variable(var.EXPERIMENTAL)
    if _cures(without, found, findings):
        return found
    change = opt_in(without)
    replaceable = change and _cures(after(without, [change]), found, findings)
    return found._replace(variant="replace" if replaceable else "needed")


def _with_pair(snapshot: Snapshot, found: Finding, findings: Sequence[Finding]) -> Finding:
    main, chosen = effective_pair(snapshot).main, advisor_setting(snapshot)
    if chosen is None or chosen.is_managed:
        return found
    for new_main, advisor in _candidates(Offers(snapshot), snapshot, main, chosen.value):
        edits = [(chosen, "--advisor", advisor.typed)]
        if new_main is not main:
            # With no main model named, it goes beside the advisor.
            edits.append((main.setting or chosen._replace(keys=("model",)), "--model", new_main.typed))
        if not all(change_of(at, name) or at.source == PASTED for at, _, name in edits):
            continue
        changes = [change for at, _, name in edits if (change := change_of(at, name))]
        options = {option: name for at, option, name in edits if not change_of(at, name)}
        tried = after(snapshot, changes).launched(options)
        if effective_pair(tried).main.id == new_main.id and _cures(tried, found, findings):
            names = {
                "suggestion": advisor.typed,
                **({"with_main": new_main.typed} if new_main is not main else {}),
            }
            safe = new_main is main and bool(
                advisor.model and advisor.model.family in ("opus", "sonnet", "haiku")
            )
            return _repaired(
                found._replace(params={**found.params, **names}), [] if options else changes, safe=safe
            )
    return found


def _candidates(
    offers: Offers, snapshot: Snapshot, main: Resolved, typed: str
) -> Iterator[tuple[Resolved, Resolved]]:
    """What was meant, then Opus, then the main model as advisor to a lighter one, then Fable."""
    spelled = resolve(snapshot, "claude-" + "-".join(typed.lower().split()))
    if spelled.rank and offers.serves(spelled):
        yield main, spelled
    letters = "".join(filter(str.isalpha, typed.lower().removeprefix("claude")))[:20]
    for family in dict.fromkeys([*get_close_matches(letters, var.PINS, 1), "opus"]):
        if advisor := offers.advisor(main, family):
            yield main, advisor
    own = main.model.family if main.model else ""
    for lighter in offers.spellings(_LIGHTER[own]) if own in _LIGHTER else ():
        if advisor := offers.advisor(lighter, own, "fable"):
            yield lighter, advisor
    for family in "sonnet", "fable":
        if advisor := offers.advisor(main, family):
            yield main, advisor
