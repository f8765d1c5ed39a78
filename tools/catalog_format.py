"""The format of content/catalog.toml. The program trusts the file, so its tests and tools check it."""

from datetime import date
from re import Pattern
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, model_validator

Version = Annotated[str, Field(pattern=r"^\d+\.\d+\.\d+$")]
Price = tuple[PositiveFloat, PositiveFloat, PositiveFloat, PositiveFloat, PositiveFloat]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Tier(Table):
    above: PositiveInt
    price: Price


class Model(Table):
    name: str
    price: Price
    rank: dict[Version, PositiveInt] = {}
    effort: str = "none"
    advises: bool = True
    resumes: bool = True
    long_prompt: Tier | None = None


class Efforts(Table):
    levels: list[Literal["low", "medium", "high", "xhigh", "max"]] = []
    default: str | None = None
    top_level: bool = True


class Provider(Table):
    name: str
    variable: str
    resumes: bool = True
    advisor_since: Version | None = None
    aliases: dict[str, dict[Version, str]] = {}


class CatalogFile(Table):
    checked: date
    oldest_client: Version
    newest_client: Version
    tools: str
    efforts: dict[str, Efforts]
    models: dict[Annotated[str, Field(pattern=r"^claude-[a-z0-9-]+$")], Model]
    aliases: dict[str, Annotated[dict[Version, str], Field(min_length=1)]]
    retired_ids: dict[str, str]
    providers: dict[str, Provider]
    versions: dict[str, Version]
    bugs: dict[str, tuple[Version, Version]]
    multipliers: dict[str, PositiveFloat]
    consultation: dict[str, PositiveInt]
    options: dict[Literal["nothing", "value", "optional"], str]
    option_values: dict[str, Pattern[str]]

    @model_validator(mode="after")
    def names_lead_to_models(self) -> Self:
        direct = {
            alias for alias, history in self.aliases.items() if set(history.values()) <= set(self.models)
        }
        targets = [target for history in self.aliases.values() for target in history.values()]
        if strays := {*targets, *self.retired_ids.values()} - direct - set(self.models):
            raise ValueError(f"neither a model nor an alias of one: {', '.join(sorted(strays))}")
        return self
