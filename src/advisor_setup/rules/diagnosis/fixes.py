"""Fixes, each tried on the snapshot before it is offered. One that removes the cause comes first."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from advisor_setup.rules.approach import Checkable
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.changes import Change, after, change_of
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import PASTED, Setting
from advisor_setup.rules.diagnosis import role_fixes
from advisor_setup.rules.diagnosis.bench import Bench, with_repair
from advisor_setup.rules.diagnosis.findings import Finding, Unpinning
from advisor_setup.rules.diagnosis.gate import opt_in
from advisor_setup.rules.models.offers import Offers
from advisor_setup.rules.models.pairs import Resolved, advisor_setting, effective_pair, resolve

_LIGHTER_FAMILY = {"fable": "opus", "mythos": "opus", "opus": "sonnet", "sonnet": "haiku"}
# `--yes` may choose these. Fable is left to the user, because it may be billed to usage credits.
_ORDINARY_FAMILIES = ("opus", "sonnet", "haiku")


def with_fix(snapshot: Snapshot, found: Finding, findings: Sequence[Finding], approach: Checkable) -> Finding:
    """The finding, with the best fix that works. `findings` is all that the rules found on this snapshot."""
    if not found.certain:
        return found
    bench = Bench(snapshot, found, findings, approach)
    if approach != "advisor" or found.id in role_fixes.KINDS:
        return role_fixes.with_fix(bench)
    return found if found.is_managed else _Fixer(bench).best()


class _Fixer:
    """Looks for a fix to one finding about the advisor."""

    def __init__(self, bench: Bench) -> None:
        self._snapshot = bench.snapshot
        self._found = bench.found
        self._cures = bench.cures

    def best(self) -> Finding:
        found = self._found
        if found.id == "experimental-opt-in":
            return self.drop_experiment()
        if found.kind.gate and found.key in var.BLOCKING:
            return self.remove_switch(found.key)
        if found.main_from and (fixed := self.name_main_model()):
            return fixed
        if found.key and found.key in var.PINS.values() and (fixed := self.remove_pin(found.key)):
            return fixed
        return self.choose_pair() if found.kind.new_pair else found

    def remove_switch(self, name: str) -> Finding:
        """Removes a variable that turns the advisor off, from every place that turns it on."""
        places = [setting for setting in self._snapshot.variables(name) if var.is_on(name, setting.value)]
        found = self._found.advising(also=tuple(place.source for place in places[:-1]))
        if not self._cures(self._snapshot.without_variable(name)):
            return found
        # Privacy is the user's choice, and the betas are often off to keep a strict gateway working.
        return with_repair(found, _removals(places), safe=name == var.DISABLE_ADVISOR)

    def remove_pin(self, name: str) -> Finding | None:
        """Removes a variable that redefines an alias, unless the provider or the gateway needs it."""
        snapshot = self._snapshot
        if self._found.variant or snapshot.provider or Offers(snapshot).renamed:
            return None
        pinned = {model.pin.key: model for model in effective_pair(snapshot) if model and model.pin}
        if name not in pinned:
            return None
        without_it = snapshot.without_variable(name)
        # Pins go stale together. The other model's is then reported once this one is gone.
        without_both = without_it
        for other in pinned:
            without_both = without_both.without_variable(other)
        if not self._cures(without_it) and not self._cures(without_both):
            return None

        places = [setting for setting in snapshot.variables(name) if setting.value]
        unpinned = resolve(without_it, pinned[name].typed)
        changes = _removals(places)
        # We cannot edit the shell, so there another pair is offered as a second choice.
        found = self.choose_pair() if not changes and self._found.kind.new_pair else self._found
        unpinning = Unpinning(unpinned.alias or unpinned.typed, pinned[name].name, unpinned.name)
        found = found.advising(unpinning=unpinning, also=tuple(place.source for place in places[:-1]))
        # A gateway may not serve the model that the alias means without its pin.
        return with_repair(found, changes, safe=_is_ordinary(unpinned) and not snapshot.gateway)

    def name_main_model(self) -> Finding | None:
        """`--model` wins over an agent's model, and over the one that a resumed session goes back to."""
        saved = self._snapshot.setting("model")
        for name in [saved.value, "sonnet"] if saved else ["sonnet"]:
            if self._cures(self._snapshot.launched({"--model": name})):
                return self._found.advising(option=f"--model {name}")
        return None

    def drop_experiment(self) -> Finding:
        """The experimental opt-in may be all that keeps the advisor on."""
        without_it = self._snapshot.without_variable(var.EXPERIMENTAL)
        if self._cures(without_it):
            return self._found
        change = opt_in(without_it)
        if change and self._cures(after(without_it, [change])):
            return self._found._replace(variant="replace")
        return self._found._replace(variant="needed")

    def choose_pair(self) -> Finding:
        snapshot = self._snapshot
        main = effective_pair(snapshot).main
        chosen = advisor_setting(snapshot)
        if chosen is None or chosen.is_managed:
            return self._found
        for new_main, advisor in _candidate_pairs(snapshot, main, chosen.value):
            if fixed := self._try_pair(chosen, advisor, main, new_main):
                return fixed
        return self._found

    def _try_pair(
        self, chosen: Setting, advisor: Resolved, main: Resolved, new_main: Resolved
    ) -> Finding | None:
        """Each new name goes where the old one was given: in a file, or in the pasted command."""
        edits = [(chosen, "--advisor", advisor.typed)]
        found = self._found.advising(advisor=advisor.typed)
        if new_main is not main:
            if main.comes_from:
                return None
            # Where no main model was named, it goes beside the advisor.
            edits.append((main.setting or chosen._replace(keys=("model",)), "--model", new_main.typed))
            found = found.advising(main=new_main.typed)

        changes: list[Change] = []
        options: dict[str, str] = {}
        for setting, option, name in edits:
            if change := change_of(setting, name):
                changes.append(change)
            elif setting.source == PASTED:
                options[option] = name
            else:
                return None
        tried = after(self._snapshot, changes).launched(options)
        if effective_pair(tried).main.id != new_main.id or not self._cures(tried):
            return None
        if options:
            return found
        return with_repair(found, changes, safe=new_main is main and _is_ordinary(advisor))


def _removals(places: Sequence[Setting]) -> list[Change]:
    """The edits that delete these settings. There are none if we cannot edit the strongest one."""
    changes = [change_of(setting, None) for setting in places]
    if not changes or changes[-1] is None:
        return []
    return [change for change in changes if change]


def _is_ordinary(model: Resolved) -> bool:
    return model.model is not None and model.model.family in _ORDINARY_FAMILIES


def _candidate_pairs(snapshot: Snapshot, main: Resolved, typed: str) -> Iterator[tuple[Resolved, Resolved]]:
    """Main models with an advisor, best first. `typed` is the advisor that the user asked for."""
    offers = Offers(snapshot)
    # What the user probably meant, as with "Opus 5.5" or "opsu", and then Opus.
    spelled = resolve(snapshot, "claude-" + "-".join(typed.lower().split()))
    if spelled.rank and offers.serves(spelled):
        yield main, spelled
    letters = "".join(filter(str.isalpha, typed.lower().removeprefix("claude")))[:20]
    for family in dict.fromkeys([*get_close_matches(letters, var.PINS, 1), "opus"]):
        if advisor := offers.advisor(main, family):
            yield main, advisor

    # The present main model, as advisor to a lighter one.
    own_family = main.model.family if main.model else ""
    if own_family in _LIGHTER_FAMILY:
        for lighter in offers.spellings(_LIGHTER_FAMILY[own_family]):
            if advisor := offers.advisor(lighter, own_family, "fable"):
                yield lighter, advisor

    for family in "sonnet", "fable":
        if advisor := offers.advisor(main, family):
            yield main, advisor
