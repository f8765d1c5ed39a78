"""Which names for a model are safe to offer on a machine: allowed by its lists, and served by its route."""

import re
from collections.abc import Iterator

from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.models.allowlist import excluded_by
from advisor_setup.rules.models.pairs import (
    Resolved,
    advisor_setting,
    effective_pair,
    ranked_models,
    resolve,
    sent_as,
    works,
)

# Main model and advisor, the one to recommend first.
USUAL_PAIRS = (("sonnet", "opus"), ("haiku", "opus"), ("sonnet", "fable"), ("opus", "fable"))


class Offers:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        in_use = [effective_pair(snapshot).main, resolve(snapshot, "sonnet"), resolve(snapshot, "opus")]
        self.renamed = [each for each in in_use if snapshot.gateway and self._is_renamed(each, as_main=True)]
        """Signs that the gateway serves names of its own, so that Anthropic's ids would fail."""

    def serves(self, model: Resolved) -> bool:
        return not self.renamed or bool(model.pin) or self._is_renamed(model)

    def spellings(self, family: str) -> Iterator[Resolved]:
        """Ways to name a family: its alias, then full ids for when the alias fails."""
        snapshot = self._snapshot
        for name in [family, *(model.id for model in ranked_models(snapshot, family))]:
            each = resolve(snapshot, name)
            if self.serves(each) and not excluded_by(snapshot, each.id):
                yield each

    def first(self, *families: str) -> Resolved | None:
        return next((each for family in families for each in self.spellings(family)), None)

    def strongest(self) -> Resolved | None:
        """Fable is left out: it may bill usage credits."""
        return self.first("opus", "sonnet", "haiku")

    def cheaper(self, main: Resolved) -> Resolved | None:
        """Sonnet, if it is known to cost less."""
        sonnet = self.first("sonnet")
        low, high = (each and each.model and each.model.price.input for each in (sonnet, main))
        return sonnet if low and high and low < high else None

    def has_opusplan(self) -> bool:
        worker = resolve(self._snapshot, "opusplan")
        return bool(self.first("opus")) and self.serves(worker) and not excluded_by(self._snapshot, worker.id)

    def advisor(self, main: Resolved, *families: str) -> Resolved | None:
        candidates = (each for family in families for each in self.spellings(family))
        return next((each for each in candidates if works(self._snapshot, main, each)), None)

    def usual_pairs(self, team: tuple[str, str] | None = None) -> dict[str, tuple[Resolved, Resolved]]:
        """Those that work here, by aliases where those do and by full ids where they fail."""
        pairs: dict[str, tuple[Resolved, Resolved]] = {}
        if team:
            main, named = (resolve(self._snapshot, name) for name in team)
            usable = self.serves(main) and self.serves(named) and not excluded_by(self._snapshot, main.id)
            if usable and named.is_same(self._imposed() or named) and works(self._snapshot, main, named):
                pairs["team"] = main, named
        for main_family, family in USUAL_PAIRS:
            for main in self.spellings(main_family):
                advisor = self._imposed() or self.advisor(main, family)
                if advisor and advisor.model and works(self._snapshot, main, advisor):
                    pairs.setdefault(f"{main_family}-{advisor.model.family}", (main, advisor))
                    break
        return pairs

    def every_model(self) -> list[Resolved]:
        models = (resolve(self._snapshot, model.id) for model in ranked_models(self._snapshot))
        return list(filter(self.serves, models))

    def advisors(self, main: Resolved) -> Iterator[Resolved]:
        imposed = self._imposed()
        return (
            each
            for each in ([imposed] if imposed else self.every_model())
            if works(self._snapshot, main, each)
        )

    def _imposed(self) -> Resolved | None:
        setting = advisor_setting(self._snapshot)
        return resolve(self._snapshot, setting.value, setting) if setting and setting.is_managed else None

    def _is_renamed(self, model: Resolved, *, as_main: bool = False) -> bool:
        return not model.is_stray_default and not re.fullmatch(
            r"claude-([a-z]+-)?\d[a-z\d-]*", sent_as(self._snapshot, model, as_main=as_main), re.IGNORECASE
        )
