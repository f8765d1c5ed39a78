"""Which models and pairs to offer on a machine: those that its lists allow and that its gateway serves."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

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

DEFAULT_MAIN = "sonnet"
DEFAULT_ADVISOR = "opus"
USUAL_PAIRS = ((DEFAULT_MAIN, DEFAULT_ADVISOR), ("haiku", "opus"), ("sonnet", "fable"), ("opus", "fable"))
"""Families of main model and advisor, the one to recommend first."""

_STRONGEST_FIRST = ("opus", "sonnet", "haiku")
_ABOVE_OPUS = re.compile("fable|mythos", re.IGNORECASE)
_ANTHROPIC_ID = re.compile(r"claude-([a-z]+-)?\d[a-z\d-]*", re.IGNORECASE)


class AdvisedPair(NamedTuple):
    """A main model that has an advisor."""

    main: Resolved
    advisor: Resolved


class Offers:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        in_use = [effective_pair(snapshot).main, resolve(snapshot, "sonnet"), resolve(snapshot, "opus")]
        self.renamed = [
            model for model in in_use if snapshot.gateway and self._is_renamed(model, as_main=True)
        ]
        """Signs that the gateway serves names of its own, so that Anthropic's ids would fail."""

    def serves(self, model: Resolved) -> bool:
        return not self.renamed or bool(model.pin) or self._is_renamed(model)

    def allows(self, model: Resolved) -> bool:
        return self.serves(model) and not excluded_by(self.snapshot, model.id)

    def spellings(self, family: str) -> Iterator[Resolved]:
        """Ways to name a family: its alias, then full ids for when the alias fails."""
        alias = resolve(self.snapshot, family)
        if self.allows(alias):
            yield alias
        for ranked in ranked_models(self.snapshot, family):
            model = resolve(self.snapshot, ranked.id)
            if self.allows(model):
                yield model

    def first(self, *families: str) -> Resolved | None:
        return next((model for family in families for model in self.spellings(family)), None)

    def strongest(self) -> Resolved | None:
        """Fable is left out: it may bill usage credits."""
        return self.first(*_STRONGEST_FIRST)

    def at_least(self, present: Resolved) -> Resolved | None:
        """One strong model for someone who runs `present`: never a weaker one, nor a smaller context.

        The one exception is a model that a list forbids, and that only runs because it is the default.
        """
        for family in _STRONGEST_FIRST:
            for model in self.spellings(family):
                if model.is_same(present) and present.typed.lower().endswith("[1m]"):
                    return fit_to_repeat(present)
                if not _outranks(present, model):
                    return model
        return fit_to_repeat(present) if self.allows(present) else self.strongest()

    def cheaper(self, main: Resolved) -> Resolved | None:
        """Sonnet, if it is known to cost less than `main`."""
        sonnet = self.first("sonnet")
        return sonnet if sonnet and costs_less(sonnet, main) else None

    def usual_name(self, model_id: str) -> str:
        """The alias that means this model here, or else its id."""
        model = resolve(self.snapshot, model_id)
        alias = self.first(model.model.family) if model.model else None
        return alias.typed if alias and alias.is_same(model) else model.exact

    def has_opusplan(self) -> bool:
        return bool(self.first("opus")) and self.allows(resolve(self.snapshot, "opusplan"))

    def advisor(self, main: Resolved, *families: str) -> Resolved | None:
        """The first model of these families that can advise `main`."""
        candidates = (model for family in families for model in self.spellings(family))
        return next((model for model in candidates if works(self.snapshot, main, model)), None)

    def default_advisor(self, main: Resolved) -> Resolved:
        """The advisor to assume for `main` when nobody has named one. It may not work, if none does."""
        return self.advisor(main, DEFAULT_ADVISOR, "fable") or resolve(self.snapshot, DEFAULT_ADVISOR)

    def default_pair(self, team: tuple[str, str] | None = None) -> AdvisedPair:
        """The pair to assume when nobody has named one. It may not work, if none does."""
        for pair in self.usual_pairs(team).values():
            return pair
        return AdvisedPair(resolve(self.snapshot, DEFAULT_MAIN), resolve(self.snapshot, DEFAULT_ADVISOR))

    def own_pair(self) -> AdvisedPair | None:
        """The pair that the user has set up, if it works and is made of two different models."""
        main, advisor = effective_pair(self.snapshot)
        if advisor is None or main.is_same(advisor):
            return None
        return AdvisedPair(main, advisor) if self._can_offer(main, advisor) else None

    def usual_pairs(self, team: tuple[str, str] | None = None) -> dict[str, AdvisedPair]:
        """Those that work here, by aliases where those do and by full ids where they fail."""
        pairs: dict[str, AdvisedPair] = {}
        if team:
            main, advisor = (resolve(self.snapshot, name) for name in team)
            if self._can_offer(main, advisor):
                pairs["team"] = AdvisedPair(main, advisor)
        return pairs | self._built_in_pairs

    @cached_property
    def _built_in_pairs(self) -> dict[str, AdvisedPair]:
        pairs: dict[str, AdvisedPair] = {}
        for main_family, advisor_family in USUAL_PAIRS:
            pair = self._pair_of(main_family, advisor_family)
            if pair and pair.advisor.model:
                pairs.setdefault(f"{main_family}-{pair.advisor.model.family}", pair)
        return pairs

    def every_model(self) -> list[Resolved]:
        models = (resolve(self.snapshot, model.id) for model in ranked_models(self.snapshot))
        return list(filter(self.serves, models))

    def advisors(self, main: Resolved) -> Iterator[Resolved]:
        imposed = self._imposed()
        candidates = [imposed] if imposed else self.every_model()
        return (model for model in candidates if works(self.snapshot, main, model))

    def _pair_of(self, main_family: str, advisor_family: str) -> AdvisedPair | None:
        for main in self.spellings(main_family):
            advisor = self._imposed() or self.advisor(main, advisor_family)
            if advisor and advisor.model and works(self.snapshot, main, advisor):
                return AdvisedPair(main, advisor)
        return None

    def _can_offer(self, main: Resolved, advisor: Resolved) -> bool:
        imposed = self._imposed()
        if imposed and not advisor.is_same(imposed):
            return False
        return self.allows(main) and self.serves(advisor) and works(self.snapshot, main, advisor)

    def _imposed(self) -> Resolved | None:
        """The advisor that a managed policy sets, which nothing else can replace."""
        setting = advisor_setting(self.snapshot)
        return resolve(self.snapshot, setting.value, setting) if setting and setting.is_managed else None

    def _is_renamed(self, model: Resolved, *, as_main: bool = False) -> bool:
        sent = sent_as(self.snapshot, model, as_main=as_main)
        return not model.is_stray_default and not _ANTHROPIC_ID.fullmatch(sent)


def price_ratio(model: Resolved, other: Resolved) -> float | None:
    """What `model` costs as a multiple of `other`, by the price of input."""
    if model.model and other.model and model.model.price.input and other.model.price.input:
        return model.model.price.input / other.model.price.input
    return None


def costs_less(model: Resolved, other: Resolved) -> bool:
    """False if either price is not known."""
    ratio = price_ratio(model, other)
    return ratio is not None and ratio < 1


def is_a_name(text: str) -> bool:
    """Whether `text` is a model's name and nothing more, so that it is safe in a command to paste."""
    return bool(re.fullmatch(r"\w[\w.:@/-]*(\[1[mM]\])?", text))


def _outranks(model: Resolved, other: Resolved) -> bool:
    if model.rank is None:
        return bool(_ABOVE_OPUS.search(model.id))
    return other.rank is not None and model.rank > other.rank


def fit_to_repeat(model: Resolved) -> Resolved:
    """The user's own name for a model, unless it holds more than a name: it may come from any project."""
    if is_a_name(model.typed):
        return model
    return model._replace(typed=model.model.id if model.model else "fable")
