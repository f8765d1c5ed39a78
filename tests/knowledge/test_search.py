import json
import textwrap
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from advisor_setup.errors import Problem
from advisor_setup.knowledge import library
from advisor_setup.knowledge.corpus import load_corpus
from advisor_setup.knowledge.pages import listed_id, load_page, page_ids
from advisor_setup.knowledge.question import read_question
from advisor_setup.knowledge.search import MAX_QUERY_BYTES, known_error, search
from advisor_setup.rules.approach import Checkable

LINES = (Path(__file__).parent.parent / "data/queries.jsonl").read_text(encoding="utf-8").splitlines()
QUERIES = [json.loads(line) for line in LINES]
ERRORS = [row for row in QUERIES if row["kind"] == "pasted-error"]


def phrasings(language, name):
    return library.read_toml(library.CONTENT / language / "phrasings" / f"{name}.toml")


def share(results):
    results = [bool(result) for result in results]
    return sum(results) / len(results)


def test_quality_holds():
    found = [(search(row["query"]), set(row["accept"])) for row in QUERIES if row["accept"]]
    assert share(accepted & set(each.pages[:1]) for each, accepted in found) >= 0.95
    assert share(accepted & set(each.pages[:3]) for each, accepted in found) >= 0.98
    assert share(each.strong for each, accepted in found if accepted & set(each.pages[:1])) >= 0.9
    assert share(accepted & set(each.pages[:1]) for each, accepted in found if each.strong) >= 0.98
    assert share(not search(row["query"]).pages for row in QUERIES if row["kind"] == "off-topic") >= 0.85
    assert share(not search(row["query"]).strong for row in QUERIES if row["kind"] == "no-page") >= 0.8


@pytest.mark.parametrize("query", ["advisor", "gateway", "can the advisor draw diagrams"])
def test_a_match_is_weak_when_no_page_stands_out(query):
    found = search(query)
    assert len(found.pages) > 1
    assert not found.strong


@pytest.mark.parametrize(
    "dressed",
    [
        "[BUG] it fails when opus 4.8 is asked",
        "fix: it fails when opus is asked",
        "Feature request: it fails when opus 5 is asked (v2.1.207)",
    ],
)
def test_tags_and_versions_do_not_count(dressed):
    vocabulary = load_corpus(library.current()).vocabulary
    assert read_question(dressed, vocabulary) == read_question("it fails when opus is asked", vocabulary)


def test_the_scope_of_a_tag_counts():
    vocabulary = load_corpus(library.current()).vocabulary
    assert read_question("fix(advisor): it hangs", vocabulary) == read_question(
        "advisor it hangs", vocabulary
    )


@pytest.mark.parametrize(
    ("unrelated", "ours", "page_id"),
    [
        (
            "the bash tool hangs for minutes",
            "the advisor hangs for minutes after the bash tool",
            "slow-or-stalled",
        ),
        ("my mcp entries are gone", "my mcp entries are gone from settings.json", "settings-clobbered"),
        (
            "PostToolUse never fires for mcp",
            "PostToolUse never fires for the advisor",
            "hooks-and-permissions",
        ),
    ],
)
def test_another_part_of_claude_code_finds_nothing_by_itself(unrelated, ours, page_id):
    assert search(unrelated).pages == []
    assert search(ours).pages[0] == page_id


def test_a_known_error_counts_beside_another_part_of_claude_code():
    assert search("mcp call, then: Response stalled mid-stream").pages == ["slow-or-stalled"]


@pytest.mark.parametrize("models", ["", "with Haiku 5.5 as main and Opus 5", "for Sonnet 5.5 and Opus 4.8"])
@pytest.mark.parametrize(
    ("symptom", "page_id"),
    [("the advisor is overloaded", "advisor-unavailable"), ("the advice is encrypted", "advice-unreadable")],
)
def test_the_symptom_outweighs_the_models(symptom, page_id, models):
    assert search(f"{symptom} {models}").pages[0] == page_id


@pytest.mark.parametrize(
    ("query", "page_id"),
    [("maxEffortLevel", "effort"), ("advisorPromptCache", "prompt-cache"), ("PromptCache", "prompt-cache")],
)
def test_an_identifier_counts_as_its_words(query, page_id):
    assert search(query).pages[0] == page_id


@pytest.mark.parametrize(
    ("thing", "page_id"),
    [
        ("the advisor", "ide-desktop-sdk"),
        ("opusplan", "use-opusplan"),
        ("my subagent", "subagent-not-running"),
        ("Opus", "model-not-listed"),
    ],
)
def test_the_approach_that_is_named_outweighs_the_place(thing, page_id):
    assert search(f"{thing} is not available in the VS Code extension").pages[0] == page_id


@pytest.mark.parametrize(
    ("query", "page_id"),
    [("did the advisor help", "is-it-worth-it"), ("the advisor is not in --help", "flag-not-in-help")],
)
def test_an_everyday_word_does_not_decide_alone(query, page_id):
    assert search(query).pages[0] == page_id


def test_a_page_that_shares_no_word_with_the_question_is_not_named():
    assert search("uninstall").pages == ["turn-off", "status-line-and-alerts"]


@pytest.mark.parametrize("language", ["en", "fr"])
def test_a_word_of_our_field_that_no_page_uses_finds_nothing_or_a_real_page(language):
    words = phrasings(language, "words")
    for word in ",".join(words[name] for name in ("subject", "neighbors", "related")).split(","):
        found = search(word)
        assert found.pages[:1] == list(found.tied[:1])


def test_the_pages_on_the_model_also_answer_for_a_subagent():
    assert search("which model really answered in my subagent").pages[0] == "which-model-answered"
    assert search("my subagent ignores the effort level").pages[0] == "effort"


@pytest.mark.parametrize(
    ("query", "page_id"),
    [
        ("my agent's YAML header does not load", "subagent-not-running"),
        ("my agent does not respect its model", "subagent-model-ignored"),
        ("how do I use it in the Agent SDK", "ide-desktop-sdk"),
    ],
)
def test_an_agent_is_a_subagent(query, page_id):
    assert search(query).pages[0] == page_id


def test_a_merged_page_is_found_once_under_the_id_of_the_case():
    found = search("the gateway rejects the anthropic-beta header of the advisor tool")
    assert found.pages[0] == "gateway-rejects-beta-header"
    assert "gateway-rejects-tool" not in found.pages


def test_the_pages_that_tie_are_named():
    assert set(search("Unknown command: /advisor").tied) == {"feature-switched-off", "gateway-rejects-tool"}
    assert len(search("gateway").tied) > 1
    assert search("how much does the advisor cost").tied == ["advisor-cost"]


def test_only_a_known_message_is_a_known_error():
    assert known_error("API Error: No such tool available: advisor") == "gateway-drops-tool"
    assert known_error("how much does the advisor cost") is None


def test_a_word_of_another_field_does_not_count_against_one_with_its_stem():
    assert search("restaurer mes réglages").pages[0] == "settings-clobbered"
    assert search("mes restaurants").pages == []


@pytest.mark.parametrize("row", ERRORS, ids=lambda row: row["accept"][0])
def test_a_pasted_error_finds_its_page(row):
    found = search(row["query"])
    assert found.pages[0] in row["accept"]
    assert found.strong


@pytest.mark.parametrize("width", [17, 30, 61])
def test_an_error_survives_a_box_that_cuts_its_words(width):
    error = "Each “advisor_tool_result” block must have a corresponding ‘server_tool_use’ block before it."
    rows = [error[start : start + width] for start in range(0, len(error), width)]
    assert search(textwrap.indent(" │\r\n".join(rows), "│ ")).pages[0] == "orphaned-result-400"


def test_an_error_is_found_at_the_end_of_a_long_log():
    log = "12:00:01 INFO request req_011CXa cost 3 ms, cache hit, proxy ok\n" * 15_000
    assert search(log + "Advisor declined to advise on this request").pages == ["advisor-declined"]


@pytest.mark.parametrize(
    ("query", "page_id"),
    [
        ("Unknown command: /advisor", "feature-switched-off"),
        ("Unknown command: /advisor after the first request through our proxy", "gateway-rejects-tool"),
        ('Error: The model "opsu" cannot be used as an advisor.', "pair-refused"),
        ('The model "opus" cannot be used as an advisor (my company has an allowlist)', "org-allowlist"),
        ('Error: The model "claude-fable-5-2" cannot be used as an advisor.', "fable-access"),
        ("'fable' cannot be used as an advisor when the request model is 'claude-fable-5-2'", "pair-refused"),
    ],
)
def test_the_rest_of_a_question_settles_an_error_with_several_causes(query, page_id):
    assert search(query).pages[0] == page_id


@pytest.mark.parametrize("display", ["en", "fr"])
@pytest.mark.parametrize("query", ["combien ça coûte", "COMBIEN CA COUTE", "how much does it cost"])
def test_either_language_finds_a_page(query, display):
    library.use(library.Library(display))
    assert search(query).pages[0] == "advisor-cost"


@pytest.mark.parametrize("language", ["en", "fr"])
def test_every_page_is_found_by_its_id_and_its_title(language):
    library.use(library.Library(language))
    for page_id in page_ids():
        assert search(f"{page_id}\n").pages == [page_id]
        assert listed_id(page_id) in map(listed_id, search(load_page(page_id).title).pages[:2])


def test_a_mistyped_id_finds_its_page():
    assert search("gatway-drops-tool").pages[0] == "gateway-drops-tool"


@pytest.mark.parametrize("query", ["", " \n", "the", '"', "*", "NEAR(x y)", "\0\ud800", "日本語"])
def test_text_with_no_meaning_finds_nothing(query):
    assert search(query).pages == []


@given(st.text())
def test_any_text_is_a_query(text):
    assert set(search(text).pages) <= set(page_ids())
    assert search(f"{text} claude_code_version_too_old").pages[0] == "client-too-old"


def test_the_limit_counts_bytes():
    assert search("x" * MAX_QUERY_BYTES).pages == []
    with pytest.raises(Problem, match="too-long"):
        search("é" * (MAX_QUERY_BYTES // 2 + 1))


@pytest.mark.parametrize("query", ["zorglub", "who is on duty for zorglub", "ZG-4012", "locked vault"])
def test_a_teams_page_needs_no_phrasings(world, query):
    page = "# Zorglub contacts\n\nWho is on duty.\n\n`ZG-4012` means that the vault is locked.\n"
    world.write("team/en/pages/contacts.md", page)
    library.use(library.Library("fr", world.root / "team"))
    assert search(query).pages[0] == "contacts"


def test_phrasings_name_real_pages_and_share_their_synonyms():
    assert sorted(phrasings("en", "symptoms")) == sorted(phrasings("fr", "symptoms")) == page_ids()
    assert {page for table in phrasings("en", "messages").values() for page in table} <= set(page_ids())
    assert phrasings("en", "words")["synonyms"].keys() == phrasings("fr", "words")["synonyms"].keys()
    for language in "en", "fr":
        assert tuple(phrasings(language, "words")["approaches"]) == get_args(Checkable)


def test_a_teams_long_page_does_not_take_over(world):
    world.write("team/en/pages/handbook.md", "# Handbook\n\n" + load_page("gateway-connection").markdown * 5)
    library.use(library.Library("en", world.root / "team"))
    assert share(search(row["query"]).pages[:1] == ["handbook"] for row in QUERIES) < 0.02
