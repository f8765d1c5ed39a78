"""Dated facts about models and client versions. The values are in content/catalog.toml."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from packaging.version import Version

# A known id keeps its identity inside a longer one: a provider prefix, a date, "5.5" for "5-5".
_MODEL_ID = re.compile(r"claude-(?:[a-z]+-\d{1,2}(?:[-.]\d{1,2}(?!\d))?(?!\d)|3-[57]-[a-z]+)")


class Price(NamedTuple):
    """USD per million tokens."""

    input: float
    output: float
    cache_read: float
    write_5m: float
    write_1h: float


class Model(NamedTuple):
    id: str
    name: str
    price: Price
    since: Version | None
    """The first client that ranks it, or None for a model that no client ranks."""
    ranks: list[tuple[Version, int]]
    advises: bool
    long_prompt: tuple[int, Price] | None
    """Above this many prompt tokens, the whole request has this price."""

    @property
    def family(self) -> str:
        return self.name.split()[0].lower()

    def rank(self, client: Version) -> int | None:
        return next((rank for since, rank in reversed(self.ranks) if client >= since), None)


class Provider(NamedTuple):
    id: str
    name: str
    variable: str
    advisor_since: Version | None


class Catalog:
    def __init__(self, data: Mapping[str, Any]) -> None:
        self.checked: str = data["checked"]
        self.newest_client = Version(data["newest_client"])
        self.models = {name: _model(name, entry) for name, entry in data["models"].items()}
        self.retired_ids: Mapping[str, str] = data["retired_ids"]
        self.versions = {name: Version(value) for name, value in data["versions"].items()}
        self.bugs = {name: (Version(first), Version(fixed)) for name, (first, fixed) in data["bugs"].items()}
        self.providers = {name: _provider(name, entry) for name, entry in data["providers"].items()}
        self.multipliers: Mapping[str, float] = data["multipliers"]
        self.consultation: Mapping[str, int] = data["consultation"]
        self.settings: Mapping[str, Mapping[str, str]] = data["settings"]
        self.options = {name: takes for takes, names in data["options"].items() for name in names.split()}
        self._aliases = {name: _by_version(history) for name, history in data["aliases"].items()}

    def find(self, name: str) -> Model | None:
        """The model that an id names, however a provider or gateway dresses it."""
        match = _MODEL_ID.search(name.lower())
        return self.models.get(match[0].replace(".", "-").removesuffix("-0")) if match else None

    def aliases(self, client: Version) -> dict[str, str]:
        """What each alias means on that client: a model id, or another alias."""
        return {
            name: next((target for since, target in reversed(history) if client >= since), history[0][1])
            for name, history in self._aliases.items()
        }

    def display_name(self, name: str) -> str:
        model = self.find(name)
        return model.name if model else name


def _by_version(history: Mapping[str, Any]) -> list[tuple[Version, Any]]:
    return sorted((Version(since), value) for since, value in history.items())


def _model(name: str, entry: Mapping[str, Any]) -> Model:
    ranks = _by_version(entry.get("rank", {}))
    tier = entry.get("long_prompt")
    return Model(
        id=name,
        name=entry["name"],
        price=Price(*entry["price"]),
        since=ranks[0][0] if ranks else None,
        ranks=ranks,
        advises=entry.get("advises", True),
        long_prompt=(tier["above"], Price(*tier["price"])) if tier else None,
    )


def _provider(name: str, entry: Mapping[str, str]) -> Provider:
    since = entry.get("advisor_since")
    return Provider(name, entry["name"], entry["variable"], Version(since) if since else None)
