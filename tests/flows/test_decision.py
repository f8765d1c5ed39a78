"""flows/recommend.toml is the only place that decides, also once a team has changed it."""

from pathlib import Path

import pytest

from advisor_setup.actions.setup.reasons import texts_for
from advisor_setup.engine.lint import settings_by
from advisor_setup.knowledge.text import find
from advisor_setup.rules.approach import APPROACHES
from support.explorer import FLOWS
from support.scripted import Script, converse
from support.transcripts import append, offer, reply
from support.world import PAIR, USER

PLAN_FIRST = '{ task = "plan-first" }, set = { approach = "opusplan", why = "fits" }'
SCOPES = ["launch", "managed", "ci"]


def team_with(world, old, new):
    """A team's copy of the decision, with one change."""
    text = world.run("flows", "show", "recommend").out
    assert old in text
    return world.write("team/recommend.toml", text.replace(old, new)).parent


@pytest.mark.parametrize("scope", SCOPES)
def test_a_teams_row_decides_for_every_scope(world, scope):
    row = '{ task = "plan-first" }, set = { approach = "model", why = "house-rule" }'
    folder = team_with(world, PLAN_FIRST, row)
    world.write("team/en/strings/setup.toml", 'why.house-rule = "We plan on Opus."')
    assert world.run("flows", "check", folder).code == 0
    result = world.setup("--json", "--flows", folder, task="plan-first", scope=scope).json
    assert (result["recommendation"], result["chosen"]) == ("model", "model")
    assert result["reason"].endswith("We plan on Opus.")


@pytest.mark.parametrize("scope", SCOPES)
def test_what_a_team_rules_out_is_neither_recommended_nor_given(world, scope):
    folder = team_with(world, 'set = { advisor-ruled-out = "no" }', 'set = { advisor-ruled-out = "policy" }')
    result = world.setup("--json", "--flows", folder, scope=scope).json
    assert (result["recommendation"], "policy" in result["reason"]) == ("opusplan", True)
    refused = world.setup("--flows", folder, scope=scope, use="advisor")
    assert (refused.code, "--advisor" in refused.text, "policy" in refused.text) == (1, False, True)


def test_the_menu_does_not_offer_what_a_team_rules_out(world):
    folder = team_with(world, 'set = { advisor-ruled-out = "no" }', 'set = { advisor-ruled-out = "policy" }')
    person = Script("plan-first", "opusplan", "launch", "done")
    converse(world, person, "setup", "--flows", folder)
    assert "advisor" not in person.asked[1][1]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('why = "quality"', 'why = "qualty"', "setup.why.qualty"),
        # A row cannot say that the advisor is forbidden, and leave it in the menu.
        ('why = "quality"', 'why = "policy"', "setup.why.policy"),
        ('advisor-ruled-out = "policy"', 'advisor-ruled-out = "polcy"', "setup.ruled-out.polcy"),
        (PLAN_FIRST, PLAN_FIRST.replace("opusplan", "opsplan"), "no approach `opsplan`"),
    ],
)
def test_a_slip_in_a_row_fails_the_check_and_stops_a_run(world, old, new, said):
    folder = team_with(world, old, new)
    check, run = world.run("flows", "check", folder), world.setup("--flows", folder)
    assert (check.code, run.code) == (1, 2)
    assert said in check.text
    assert said in run.text


def test_a_table_in_the_walkthrough_is_never_ignored(world):
    table = """
        [nodes.choose]
        type = "branch"
        cases = [{ when = { task = "plan-first" }, set = { why = "fits" }, go = "one-model" }]
        default = "alternative"
    """
    folder = world.write("team/setup.toml", table).parent
    for run in world.run("flows", "check", folder), world.setup("--flows", folder, scope="ci"):
        assert run.code
        assert "flows show recommend" in run.text
        assert "one-model" not in run.text


@pytest.mark.parametrize("scope", SCOPES)
def test_the_manuals_example_rules_opusplan_out(world, scope):
    folder = Path(__file__).parents[2] / "docs/team-example"
    result = world.setup("--json", "--flows", folder, task="plan-first", scope=scope).json
    assert (result["recommendation"], "200,000 tokens" in result["reason"]) == ("model", True)
    refused = world.setup("--json", "--flows", folder, use="opusplan", scope=scope)
    assert (refused.code, refused.json["ending"]) == (1, "ruled-out")


def test_a_retired_account_behind_a_failing_gateway_is_not_offered_the_opt_in(world):
    world.state(flag=False)
    world.env["ANTHROPIC_BASE_URL"] = "http://127.0.0.1:9"
    world.write(USER, PAIR)
    text = "API Error: 400 Input tag 'advisor_20260301' found"
    [line, *_] = reply("refused", [{"type": "text", "text": text}], model="<synthetic>")
    append(world, offer(), {**line, "isApiErrorMessage": True, "apiErrorStatus": 400})
    run = world.setup("--json", "--yes", opt_in="yes")
    assert (run.json["recommendation"], "gateway" in run.json["reason"]) == ("opusplan", True)
    assert world.read(USER) == PAIR


@pytest.mark.parametrize("approach", APPROACHES)
def test_every_approach_has_its_words(approach):
    parts = "name", "headline", "how", "label", "hint", "for-others"
    assert [part for part in parts if not find(f"setup.approaches.{approach}.{part}")] == []


def test_every_reason_has_its_words():
    keys = [key for _, _, fact, value in settings_by(FLOWS) for key in texts_for(fact, value)]
    assert keys
    assert [key for key in keys if not find(key)] == []
