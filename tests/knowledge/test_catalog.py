import pytest
from catalog_format import CatalogFile
from pydantic import ValidationError

from advisor_setup.knowledge import library
from support.world import USER


def tables():
    return library.read_toml(library.CONTENT / "catalog.toml")


def test_the_catalog_has_its_format():
    assert "claude-opus-5-6" in CatalogFile.model_validate(tables()).models


@pytest.mark.parametrize(
    ("table", "row"),
    [
        ("aliases", {"2.1.98": "claude-absent"}),
        ("aliases", {"2.1.98": "new"}),
        ("aliases", {}),
        ("bugs", ["2.1.98"]),
        ("versions", "soon"),
        ("providers", {"name": "New"}),
    ],
)
def test_a_slip_is_caught(table, row):
    data = tables()
    data[table]["new"] = row
    with pytest.raises(ValidationError):
        CatalogFile.model_validate(data)


def test_a_new_alias_or_bug_needs_only_its_row(world, edit_catalog):
    edit_catalog("[aliases]", '[aliases]\nmythos = { "2.1.98" = "claude-mythos-5-2" }')
    edit_catalog("[bugs]", '[bugs]\nnew = ["2.1.98", "2.1.400"]')
    world.write(USER, {"model": "sonnet", "advisorModel": "mythos"})
    found = world.run("doctor", "--json", "--static").json
    assert (found["verdict"], found["advisor_model"]) == ("on", "claude-mythos-5-2")
    assert "2.1.400 fixes it" in found["findings"][0]["fix"]
