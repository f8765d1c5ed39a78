import json
import re
import shutil
from pathlib import Path

import pytest
from mark_translated import RECORD, fingerprints

import advisor_setup
from advisor_setup.errors import Error
from advisor_setup.knowledge import library
from advisor_setup.knowledge.flows import FlowFiles
from advisor_setup.knowledge.pages import page_ids
from advisor_setup.knowledge.text import PLACEHOLDER, dollars, find, number, strings_in, t
from advisor_setup.rules.diagnosis.findings import KINDS

AREAS = sorted(path.name for path in (library.CONTENT / "en/strings").iterdir())
SOURCE = "\n".join(path.read_text("utf-8") for path in Path(advisor_setup.__file__).parent.rglob("*.py"))


def untranslatable(text):
    commands = [line for line in text.splitlines() if line.startswith("  advisor-setup")]
    code = re.findall(r"`[^`]+`|%\(\w+\)\w|https?://\S+", text)
    return set(PLACEHOLDER.findall(text)), set(code), len(commands)


@pytest.mark.parametrize("language", [name for name in library.languages() if name != "en"])
@pytest.mark.parametrize("area", AREAS)
def test_a_translation_has_the_same_keys_placeholders_commands_and_links(area, language):
    english, other = (strings_in(library.CONTENT / name / "strings" / area) for name in ("en", language))
    assert {key: untranslatable(text) for key, text in other.items()} == {
        key: untranslatable(text) for key, text in english.items()
    }


def test_the_english_has_not_changed_since_it_was_translated():
    assert json.loads(RECORD.read_text()) == fingerprints(), (
        "translate these, then run tools/mark_translated.py"
    )


def test_every_key_in_the_source_has_a_text():
    keys = re.findall(r'\bt\(\s*"([a-z-]+\.[\w.-]*\w)"', SOURCE)
    keys += [error.text_key for error in Error]
    assert len(keys) > 100
    assert [key for key in keys if not (find(key) or find(f"{key}.other"))] == []


def test_every_finding_has_a_rule_a_text_and_a_page():
    for name, kind in KINDS.items():
        assert SOURCE.count(f'"{name}"') > 1, name
        assert find(f"findings.{name}.fix"), name
        assert kind.page in page_ids(), name
    assert set(re.findall(r'finding\(\s*"([\w-]+)"', SOURCE)) <= set(KINDS)


def test_no_flow_text_is_an_orphan():
    for name, flow in FlowFiles().flows().items():
        keys = strings_in(library.CONTENT / f"en/strings/flow-{name}.toml")
        assert {key.partition(".")[0] for key in keys} <= set(flow.nodes)


@pytest.mark.parametrize(
    ("env", "language"),
    [
        ({}, "en"),
        ({"LANG": "fr_CA.UTF-8"}, "fr"),
        ({"LANG": "fr_FR", "LC_ALL": "C"}, "en"),
        ({"LANG": "de_DE", "LANGUAGE": "de:fr"}, "fr"),
        ({"LANG": "de_DE"}, "en"),
    ],
)
def test_the_locale_chooses_the_language(env, language):
    assert library.language_of(env) == language


def test_numbers_and_plurals_follow_the_language():
    assert (number(50_000), dollars(1234.5), dollars(0.004)) == ("50,000", "$1,234.50", "$0.0040")
    assert dollars(0.00165 - 1e-15) == dollars(0.00165 + 1e-15)
    library.use(library.Library("fr"))
    assert (number(50_000), dollars(0.24)) == ("50\xa0000", "0,24\xa0$")
    key = "findings.subagents-inherit-advisor.message"
    assert (t(key, count=1)[:5], t(key, count=2)[:5]) == ("Votre", "Vos 2")


def test_a_new_language_is_a_new_folder(world, content):
    japanese = shutil.copytree(content / "fr", content / "ja")
    (japanese / "pages/turn-off.md").write_text("# アドバイザーを止める\n\n`/advisor off`\n", "utf-8")
    (japanese / "phrasings/symptoms.toml").write_text('turn-off = "止める, やめる"', "utf-8")
    for language in "en", "ja":
        first = world.run("docs", "--json", "--lang", language, "turn the advisor off").json["results"][0]
        assert (first["id"], first["title"].isascii()) == ("turn-off", language == "en")
