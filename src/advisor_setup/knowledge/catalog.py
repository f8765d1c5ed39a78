"""Loads content/catalog.toml."""

from functools import cache

from advisor_setup.knowledge import library
from advisor_setup.rules.catalog import Catalog


@cache
def load_catalog() -> Catalog:
    return Catalog(library.read_toml(library.CONTENT / "catalog.toml"))
