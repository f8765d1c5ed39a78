import re

import pytest

from advisor_setup.errors import Problem
from advisor_setup.knowledge import catalog, library
from advisor_setup.knowledge.pages import PAGE_LINK, load_page, page_ids, parse_page, sections
from advisor_setup.knowledge.text import PLACEHOLDER
from advisor_setup.rules.catalog import Catalog

IDS = sorted(path.stem for path in (library.CONTENT / "en/pages").glob("*.md"))
LANGUAGES = ["en", "fr"]
FENCE = re.compile(r"```.*?```", re.DOTALL)


def source(page_id, language="en"):
    return (library.CONTENT / language / "pages" / f"{page_id}.md").read_text(encoding="utf-8")


def untranslatable(markdown):
    prose = FENCE.sub("", markdown)
    return {
        "code blocks": FENCE.findall(markdown),
        "code spans": sorted(re.findall(r"`[^`]+`", prose)),
        "placeholders": sorted(PLACEHOLDER.findall(markdown)),
        "links": PAGE_LINK.findall(prose) + re.findall(r"<https[^>]+>", prose),
        "outline": re.findall(r"^(?:#+|-|\d+\.) ", prose, re.MULTILINE),
        "date checked": re.findall(r"\d{4}-\d\d-\d\d", prose),
    }


def test_the_languages_and_the_index_have_the_same_pages():
    assert sorted(path.stem for path in (library.CONTENT / "fr/pages").iterdir()) == IDS
    assert sorted(page_id for ids in sections().values() for page_id in ids) == IDS
    assert "team" not in sections()


@pytest.mark.parametrize("page_id", IDS)
def test_french_keeps_what_is_not_translated(page_id):
    assert untranslatable(source(page_id, "fr")) == untranslatable(source(page_id))


@pytest.mark.parametrize("page_id", IDS)
def test_french_punctuation_stays_with_its_word(page_id):
    prose = re.sub(r"`[^`]+`", "code", FENCE.sub("", source(page_id, "fr")))
    assert re.findall(r"[ \n][:;?!»]|« ", prose) == []


def test_no_link_is_dead_and_no_page_is_an_orphan():
    targets = [(page_id, target) for page_id in IDS for target in re.findall(r"\]\((.*?)\)", source(page_id))]
    assert {target for page_id, target in targets if target != f"{page_id}.md"} == {f"{id}.md" for id in IDS}


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("page_id", IDS)
def test_a_page_is_complete(page_id, language):
    library.use(library.Library(language))
    page = load_page(page_id)
    assert page.markdown.startswith(f"# {page.title}\n\n{page.summary[:20]}")
    assert len(page.title) <= 56, "it must fit the index at 60 columns"
    assert PLACEHOLDER.findall(page.markdown) == []
    assert "None" not in page.markdown.replace("None of", "")
    assert re.search(r"\d{4}-\d\d-\d\d\. Sources\s?:\n\n- ", page.markdown)
    page.markdown.encode("latin-1")  # so that legacy consoles show all of it


@pytest.mark.parametrize("page_id", IDS)
def test_client_versions_and_prices_are_not_typed_in(page_id):
    assert re.findall(r"\b2\.1\.\d+|\$\d", source(page_id)) == []


def test_pages_follow_the_catalog(monkeypatch):
    assert "make $0.24" in " ".join(load_page("advisor-cost").markdown.split())
    assert "\n5. Opus 4.7, Opus 4.8\n6. Sonnet 5.5\n" in load_page("model-pairs").markdown
    data = library.read_toml(library.CONTENT / "catalog.toml")
    data["consultation"]["input"] = 100_000
    data["bugs"]["context-doubles"][1] = "3.0.0"
    monkeypatch.setattr(catalog, "load_catalog", lambda: Catalog(data))
    assert "make $0.44" in " ".join(load_page("advisor-cost").markdown.split())
    assert load_page("context-doubles").summary.startswith("Update to 3.0.0 or later.")


@pytest.mark.parametrize(
    ("markdown", "title", "summary"),
    [
        ("# Who to ask\n\nAsk Sam,\nthen Kim.\n\nMore.\n", "Who to ask", "Ask Sam, then Kim."),
        ("\n# Who to ask\nAsk Sam.\n", "Who to ask", "Ask Sam."),
        ("# Who to ask\n\n## First\n\nAsk Sam.\n", "Who to ask", "Ask Sam."),
        ("Ask Sam.\n", "contacts", "Ask Sam."),
        ("", "contacts", ""),
    ],
)
def test_title_and_summary(markdown, title, summary):
    assert parse_page("contacts", markdown)[1:3] == (title, summary)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("page_id", IDS)
def test_links_and_sources_part_from_the_text(page_id, language):
    text, sources = parse_page(page_id, source(page_id, language)).parts()
    assert not PAGE_LINK.search(text + sources)
    assert "Sources" in sources
    assert len(source(page_id, language).split("\n\n")) == len(text.split("\n\n")) + 3


@pytest.mark.parametrize(
    "markdown", ["", "# A\n\nDo this:\n\n- b\n", "# A\n\nFirst: read [b](b.md) twice.\n"]
)
def test_a_page_with_no_sources_is_all_text(markdown):
    assert parse_page("a", markdown).parts() == (markdown, "")


def test_a_team_adds_and_replaces_pages(world):
    world.write("team/en/pages/turn-off.md", b"\xef\xbb\xbf# Ours\r\n\r\nAsk Sam.\r\n\r\nMore.\r\n")
    world.write("team/fr/pages/astreinte.md", "# Astreinte\n\nAppelez Zoé.\n")
    library.use(library.Library("en", world.root / "team"))
    assert page_ids() == sorted([*IDS, "astreinte"])
    assert sections()["team"] == ["astreinte"]
    assert load_page("turn-off")[1:3] == ("Ours", "Ask Sam.")
    assert load_page("astreinte").summary == "Appelez Zoé."


def test_an_id_is_not_a_path():
    with pytest.raises(Problem, match="no-page"):
        load_page("../../fr/pages/turn-off")
