import re

import pytest

from advisor_setup.errors import Problem
from advisor_setup.knowledge import catalog, library
from advisor_setup.knowledge.pages import (
    listed_id,
    load_page,
    next_page,
    page_ids,
    parse_page,
    sections,
    subject_of,
)
from advisor_setup.knowledge.text import PLACEHOLDER
from advisor_setup.knowledge.vocabulary import letters
from advisor_setup.rules.catalog import Catalog
from support.world import LOCAL, MANAGED, PAIR, PROJECT, USER

IDS = sorted(path.stem for path in (library.CONTENT / "en/pages").glob("*.md"))
MERGED = library.read_toml(library.CONTENT / "index.toml")["merged"]
LANGUAGES = ["en", "fr"]
FENCE = re.compile(r"```.*?```", re.DOTALL)


def source(page_id, language="en"):
    return (library.CONTENT / language / "pages" / f"{page_id}.md").read_text(encoding="utf-8")


def untranslatable(markdown):
    prose = FENCE.sub("", markdown)
    return {
        "code blocks": [block for block in FENCE.findall(markdown) if not block.startswith("```diagram")],
        "quoted messages": re.findall(r"^> .*", prose, re.MULTILINE),
        "table cells": [row.count("|") for row in re.findall(r"^\|.*", prose, re.MULTILINE)],
        "code spans": sorted(re.findall(r"`[^`]+`", prose)),
        "placeholders": sorted(PLACEHOLDER.findall(markdown)),
        "links": re.findall(r"\]\(.*?\)|<https[^>]+>", prose),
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
    prose = re.sub(r"^(>|\|-).*", "", prose, flags=re.MULTILINE)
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


@pytest.mark.parametrize("page_id", IDS)
def test_a_published_figure_is_quoted_with_its_source_and_never_typed_in(page_id):
    assert re.findall(r"\d\s?%", source(page_id)) == []
    studies = library.read_toml(library.CONTENT / "evidence.toml")["studies"]
    quoted = {study["source"] for name, study in studies.items() if f"{{{name}-" in source(page_id)}
    cited = re.findall(r"\{([\w-]+)-(?:source|date)\}", source(page_id))
    assert quoted == {studies[name]["source"] for name in cited}


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_page_of_the_reading_order_ends_on_the_next(language):
    order = [
        "what-is-the-advisor",
        "choose-approach",
        "enable-advisor",
        "verify-consultation",
        "advisor-cost",
        "use-opusplan",
        "use-a-subagent",
        "change-model",
        "which-model-answered",
    ]
    assert next(iter(sections().values())) == order
    assert [next_page(page_id) for page_id in order] == [*order[1:], None]
    for page_id in order[:-1]:
        assert parse_page(page_id, source(page_id, language)).text.endswith(f"({next_page(page_id)}.md).")


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_page_quotes_every_error_that_leads_to_it(language):
    errors = library.read_toml(library.CONTENT / "en/phrasings/messages.toml")["errors"]
    missing = []
    for page_id, fragments in errors.items():
        page = letters(source(listed_id(page_id), language))
        missing += [(page_id, part) for part in re.split("[…\n]", fragments) if letters(part) not in page]
    assert missing == []


@pytest.mark.parametrize("page_id", [page_id for page_id in IDS if "```json" in source(page_id)])
def test_doctor_agrees_with_every_settings_snippet(world, page_id):
    """After `json`, `doctor=` is `on` or the finding that the snippet shows. Snippets build on each other."""
    files = {"user": USER, "project": PROJECT, "local": LOCAL, "managed": MANAGED}
    world.write(USER, PAIR)
    for info, snippet in re.findall(r"```json(.*?)\n(.*?)```", load_page(page_id).markdown, re.DOTALL):
        options = dict(option.split("=") for option in info.split())
        world.state(flag=options.get("flag") != "off", trusted=True)
        world.write(files[options.get("file", "user")], snippet)
        report = world.run("doctor", "--static", "--json").json
        problems = [finding["id"] for finding in report["findings"] if finding["severity"] != "note"]
        if options["doctor"] == "on":
            assert (report["verdict"], problems) == ("on", []), snippet
        else:
            assert options["doctor"] in [finding["id"] for finding in report["findings"]], snippet


def test_pages_follow_the_catalog(monkeypatch):
    sum_rows = "| 50,000 | $4.00 | $0.20 |\n| It writes | 2,000 | $20.00 | $0.04 |\n| Total | | | $0.24 |"
    assert sum_rows in load_page("advisor-cost").markdown
    assert "| 150,000 | $0.64 |" in load_page("advisor-cost").markdown
    assert "\n5. Opus 4.7, Opus 4.8\n6. Sonnet 5.5\n" in load_page("model-pairs").markdown
    data = library.read_toml(library.CONTENT / "catalog.toml")
    data["consultation"]["input"] = 100_000
    data["bugs"]["context-doubles"][1] = "3.0.0"
    monkeypatch.setattr(catalog, "load_catalog", lambda: Catalog(data))
    assert "| Total | | | $0.44 |" in load_page("advisor-cost").markdown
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
    page = parse_page(page_id, source(page_id, language))
    assert "Sources" in page.sources
    between = page.markdown.removeprefix(page.text).removesuffix(page.sources)
    assert re.fullmatch(r"\n\n(Related|Voir aussi\s):(\s\S+)+\n\n", between)


@pytest.mark.parametrize(
    "markdown", ["", "# A\n\nDo this:\n\n- b\n", "# A\n\nFirst: read [b](b.md) twice.\n"]
)
def test_a_page_with_no_sources_is_all_text(markdown):
    page = parse_page("a", markdown)
    assert (page.text, page.sources) == (markdown, "")


def test_a_team_adds_and_replaces_pages(world):
    world.write("team/en/pages/turn-off.md", b"\xef\xbb\xbf# Ours\r\n\r\nAsk Sam.\r\n\r\nMore.\r\n")
    world.write("team/fr/pages/astreinte.md", "# Astreinte\n\nAppelez Zoé.\n")
    library.use(library.Library("en", world.root / "team"))
    assert page_ids() == sorted([*IDS, *MERGED, "astreinte"])
    assert sections()["team"] == ["astreinte"]
    assert load_page("turn-off")[1:3] == ("Ours", "Ask Sam.")
    assert load_page("astreinte").summary == "Appelez Zoé."


def test_an_id_is_not_a_path():
    with pytest.raises(Problem, match="no-page"):
        load_page("../../fr/pages/turn-off")


@pytest.mark.parametrize(
    ("page_id", "subject"),
    [
        ("never-consulted", "advisor"),
        ("no-advising", "advisor"),
        ("opusplan-not-switching", "opusplan"),
        ("subagent-not-running", "subagent"),
        ("effort", "model"),
        ("settings-invalid-json", None),
        ("a-teams-page", None),
    ],
)
def test_a_page_is_about_one_approach_or_about_any(page_id, subject):
    assert subject_of(page_id) == subject


@pytest.mark.parametrize("page_id", MERGED)
def test_both_ids_of_a_merged_page_open_it(page_id):
    assert load_page(page_id) == load_page(MERGED[page_id])._replace(id=page_id)
    assert listed_id(page_id) == MERGED[page_id]


def test_a_team_can_still_replace_one_case_of_a_merged_page(world):
    world.write("team/en/pages/no-advising.md", "# Ours\n\nAsk Sam.\n")
    library.use(library.Library("en", world.root / "team"))
    assert load_page("no-advising").title == "Ours"
    assert load_page("never-consulted").title == "Claude never consults the advisor"
    assert sections()["team"] == ["no-advising"]


@pytest.mark.parametrize("page_id", [page_id for page_id in IDS if "\n## Check" in source(page_id)])
def test_a_check_comes_last_and_gives_our_command_for_the_pages_approach(page_id):
    last_section = parse_page(page_id, source(page_id)).text.rpartition("\n## ")[2]
    subject = subject_of(page_id)
    assert last_section.startswith("Check")
    assert "advisor-setup " in last_section
    if subject not in (None, "advisor"):
        assert f"--for {subject}" in last_section
