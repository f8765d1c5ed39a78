"""Loads content/catalog.toml and content/key-types.toml."""

from functools import cache

from advisor_setup.knowledge import library
from advisor_setup.rules.catalog import Catalog
from advisor_setup.rules.config.key_types import KeyTypes


@cache
def load_catalog() -> Catalog:
    return Catalog(library.read_toml(library.CONTENT / "catalog.toml"))


@cache
def load_key_types() -> KeyTypes:
    return KeyTypes(library.read_toml(library.CONTENT / "key-types.toml"))
