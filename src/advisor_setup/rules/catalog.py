"""Dated facts about models and client versions. The values are in content/catalog.toml."""

import re
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple, TypeVar

from packaging.version import Version

# A known id keeps its identity inside a longer one: a provider prefix, a date, "5.5" for "5-5".
_MODEL_ID = re.compile(r"claude-(?:[a-z]+-\d{1,2}(?:[-.]\d{1,2}(?!\d))?(?!\d)|3-[57]-[a-z]+)")
# Some gateways put the version first.
_VERSION_FIRST = re.compile(r"claude-([4-9](?:[-.]\d)?)-([a-z]+)")

_Value = TypeVar("_Value")
Timeline = list[tuple[Version, _Value]]
"""Each value with the first client that has it, oldest first."""


class Price(NamedTuple):
    """USD per million tokens. None is a rate that is not known."""

    input: float | None = None
    output: float | None = None
    cache_read: float | None = None
    write_5m: float | None = None
    write_1h: float | None = None


class Efforts(NamedTuple):
    """The effort levels of a model."""

    levels: Sequence[str] = ()
    default: str | None = None
    top_level: bool = True
    """Whether it takes its level from a top-level `effortLevel` in the user's settings."""


class Model(NamedTuple):
    id: str
    name: str
    price: Price
    ranks: Timeline[int]
    advises: bool = True
    long_prompt: tuple[int, Price] | None = None
    """Above this many prompt tokens, the whole request has this price."""
    resumes: bool = True
    """Whether a reopened session goes back to it."""
    presumed: bool = False
    """Only the client knows it. Its rank is a guess, good for ordering a menu."""
    efforts: Efforts = Efforts()

    @property
    def family(self) -> str:
        return self.name.split()[0].lower()

    @property
    def release(self) -> list[int]:
        """The 5 and the 6 of Opus 5.6."""
        return [int(number) for number in re.findall(r"\d+", self.name)]

    @property
    def since(self) -> Version | None:
        """The first client that ranks it, or None for a model that no client ranks."""
        return min((version for version, _ in self.ranks), default=None)

    @property
    def latest_rank(self) -> int:
        """Its rank on the newest client, or 0 if it has none."""
        if not self.ranks:
            return 0
        _, rank = self.ranks[-1]
        return rank

    def rank(self, client: Version) -> int | None:
        return _at(self.ranks, client)


class Listed(NamedTuple):
    """A model in the client's own list."""

    id: str
    alias: str | None = None
    price: Price = Price()
    long_prompt: tuple[int, Price] | None = None


class Provider(NamedTuple):
    id: str
    name: str
    variable: str
    advisor_since: Version | None
    aliases: Mapping[str, Timeline[str]]
    resumes: bool
    """Whether a reopened session goes back to its model."""


class Catalog:
    def __init__(self, data: Mapping[str, Any]) -> None:
        self.checked: str = data["checked"]
        self.newest_client = Version(data["newest_client"])
        self.efforts = {name: Efforts(**entry) for name, entry in data["efforts"].items()}
        self.models = {name: _model(name, entry, self.efforts) for name, entry in data["models"].items()}
        self.retired_ids: Mapping[str, str] = data["retired_ids"]
        self.versions = {name: Version(value) for name, value in data["versions"].items()}
        self.bugs = {name: (Version(first), Version(fixed)) for name, (first, fixed) in data["bugs"].items()}
        self.providers = {name: _provider(name, entry) for name, entry in data["providers"].items()}
        self.multipliers: Mapping[str, float] = data["multipliers"]
        self.consultation: Mapping[str, int] = data["consultation"]
        self.options = {name: takes for takes, names in data["options"].items() for name in names.split()}
        self.option_values: Mapping[str, str] = data["option_values"]
        self.tools = frozenset(data["tools"].split())
        self.told: Mapping[str, str] = {}
        """The aliases whose meaning the installed client has given."""
        self._aliases = {name: _by_version(history) for name, history in data["aliases"].items()}

    def find(self, name: str) -> Model | None:
        """The model that an id names, however a provider or gateway dresses it."""
        return self.models.get(plain_id(name) or "")

    def aliases(self, client: Version, provider: Provider | None = None) -> dict[str, str]:
        """What each alias means on that client: a model id, or another alias."""
        timelines = {**self._aliases, **(provider.aliases if provider else {})}
        meanings = {}
        for alias, timeline in timelines.items():
            _, earliest = timeline[0]
            meanings[alias] = _at(timeline, client) or earliest
        return {**meanings, **self.told}

    def display_name(self, name: str) -> str:
        model = self.find(name)
        return model.name if model else name

    def learning(self, listing: Iterable[Listed], client: Version) -> "Catalog":
        """This catalog, corrected and completed by the client's own list."""
        models = dict(self.models)
        told = dict(self.told)
        for listed in listing:
            model = models.get(listed.id) or self._newcomer(listed.id, client)
            # The client lists no cache prices, so ours are kept unless its other prices differ.
            same_price = (listed.price.input, listed.price.output) == (model.price.input, model.price.output)
            if listed.price.input is not None and not same_price:
                model = model._replace(price=listed.price, long_prompt=listed.long_prompt)
            models[listed.id] = model
            if listed.alias:
                told[listed.alias] = listed.id
        learned = copy(self)
        learned.models = models
        learned.told = told
        return learned

    def _newcomer(self, model_id: str, client: Version) -> Model:
        """A model that only the client knows. It is presumed to rank with the best of its family."""
        _, family, *numbers = model_id.split("-")
        ranked = [model for model in self.models.values() if model.ranks]
        peers = [model for model in ranked if model.family == family] or ranked
        rank = max(model.latest_rank for model in peers)
        name = f"{family.title()} {'.'.join(numbers)}"
        return Model(model_id, name, Price(), [(client, rank)], presumed=True, efforts=peers[-1].efforts)


def plain_id(name: str, *, lenient: bool = False) -> str | None:
    """The Claude id inside a name, whether or not it is one that we know.

    `lenient` also reads a name such as `claude-4-6-sonnet`, which the client does not.
    """
    name = name.lower()
    if lenient:
        name = _VERSION_FIRST.sub(r"claude-\2-\1", name)
    match = _MODEL_ID.search(name)
    return match[0].replace(".", "-").removesuffix("-0") if match else None


def bare(name: str) -> str:
    """A model's name without outer spaces or a context suffix such as `[1m]`."""
    return re.sub(r"\[\dm\]$", "", name.strip(), flags=re.IGNORECASE)


def _at(timeline: Timeline[_Value], client: Version) -> _Value | None:
    return next((value for since, value in reversed(timeline) if client >= since), None)


def _by_version(history: Mapping[str, _Value]) -> Timeline[_Value]:
    return [(Version(since), history[since]) for since in sorted(history, key=Version)]


def _model(name: str, entry: Mapping[str, Any], efforts: Mapping[str, Efforts]) -> Model:
    tier = entry.get("long_prompt")
    return Model(
        id=name,
        name=entry["name"],
        price=Price(*entry["price"]),
        ranks=_by_version(entry.get("rank", {})),
        efforts=efforts[entry.get("effort", "none")],
        advises=entry.get("advises", True),
        resumes=entry.get("resumes", True),
        long_prompt=(tier["above"], Price(*tier["price"])) if tier else None,
    )


def _provider(name: str, entry: Mapping[str, Any]) -> Provider:
    since = entry.get("advisor_since")
    aliases = {alias: _by_version(history) for alias, history in entry.get("aliases", {}).items()}
    advisor_since = Version(since) if since else None
    return Provider(
        name, entry["name"], entry["variable"], advisor_since, aliases, entry.get("resumes", True)
    )
