"""The real client, with a catalog from before its newest models."""

import re

import pytest
from check_catalog import rows

from advisor_setup.knowledge.catalog import load_catalog
from support.world import PROJECT, USER

SONNET, OPUS = "claude-sonnet-5-6", "claude-opus-5-6"


@pytest.fixture
def aged(real_world, content):
    """It knows no 5.6, and has an older price for Opus."""
    path = content / "catalog.toml"
    text = re.sub(
        r"^(fast-)?claude-\w+-5-6 = .*\n|, \"2.1.354\" = \"[\w-]+\"", "", path.read_text(), flags=re.MULTILINE
    )
    text = text.replace('newest_client = "2.1.358"', 'newest_client = "2.1.353"').replace(
        "[4, 20,", "[7, 35,"
    )
    path.write_text(text)
    assert OPUS not in load_catalog().models
    return real_world


def findings(world, *line):
    found = world.run("doctor", "--json", "--", *line).json
    return found["verdict"], [each["id"] for each in found["findings"]]


def test_names_and_prices_are_the_clients(aged, standin):
    text = aged.setup(billing="api").text
    # The published figure names the models that it was measured on.
    ours = re.sub(r"At medium effort, .*? as quoted by others", "", text)
    assert "Opus 5.6" in ours and "$0.24" in ours and "5.5" not in ours
    assert aged.run("cost", "estimate", "--json").json["cost_per_call_usd"] == 0.24
    assert "Opus 5.6 costs $4.00" in aged.run("docs", "advisor-cost").text
    assert not standin.messages


def test_an_alias_stays_an_alias_until_the_client_has_answered(aged):
    aged.write(USER, {"model": "sonnet", "advisorModel": "opus"})
    assert "sonnet can ask opus." in aged.run("doctor", "--static").text
    assert aged.run("doctor", "--static", "--", "--advisor", "claude-opus-5-5").code == 3
    assert "Sonnet 5.6 can ask Opus 5.6" in aged.run("doctor").text
    assert "Sonnet 5.6 can ask Opus 5.6" in aged.run("doctor", "--static").text


def test_a_subscriptions_list_has_no_prices(aged):
    aged.env |= {"ANTHROPIC_API_KEY": "", "CLAUDE_CODE_OAUTH_TOKEN": "sk-ant-oat01-made-up"}
    assert aged.run("cost", "estimate", "--json").json["error"]["id"] == "no-price"
    assert aged.run("cost", "estimate", "--json", "--model", "fable").json["cost_per_call_usd"] == 0.48


@pytest.mark.parametrize("answers", [{"pair": "pinned"}, {"main_model": SONNET, "advisor_model": OPUS}])
def test_a_model_that_no_catalog_has_can_be_chosen(aged, answers):
    assert aged.setup("--json", **answers).json["command"]["argv"][2::2] == [SONNET, OPUS]


@pytest.mark.parametrize(
    ("main", "advisor", "expected"),
    [
        ("sonnet", "claude-sonnet-5-5", ("off", ["advisor-weaker-than-main"])),
        (OPUS, SONNET, ("off", ["advisor-weaker-than-main"])),
        (SONNET, "claude-opus-9", ("off", ["advisor-model-invalid"])),
        ("claude-opus-9", "opus", ("off", ["main-model-unsupported"])),
        ("claude-sonnet-5-5", "sonnet", ("on", [])),
        (OPUS, "opus", ("on", ["same-model-advisor"])),
    ],
)
@pytest.mark.parametrize("states_reasons", [True, False])
def test_causes(aged, client_binary, main, advisor, expected, states_reasons):
    if not states_reasons:
        aged.wrapper(f'exec {client_binary} "$@" 2>/dev/null')
    assert findings(aged, "--model", main, "--advisor", advisor) == expected


def test_a_pair_is_judged_behind_a_closed_gate_and_in_an_untrusted_project(aged):
    aged.write(
        PROJECT, {"model": "sonnet", "advisorModel": "claude-sonnet-5-5", "env": {"DO_NOT_TRACK": "1"}}
    )
    assert findings(aged) == ("off", ["feature-flags-disabled", "advisor-weaker-than-main"])


def test_a_gate_closed_for_an_unknown_reason_names_the_suspects(aged, monkeypatch):
    monkeypatch.setattr("advisor_setup.rules.diagnosis.gate.check", lambda snapshot: ())
    aged.write(
        USER,
        {
            "model": "sonnet",
            "advisorModel": "opus",
            "env": {"DISABLE_GROWTHBOOK": "1", "CLAUDE_X": "hunter2"},
        },
    )
    (found,) = aged.run("doctor", "--json").json["findings"]
    assert (found["id"], "CLAUDE_X" in found["fix"], "hunter2" in found["fix"]) == (
        "cause-not-known",
        True,
        False,
    )


def test_one_start_serves_a_run_until_a_save(aged, client_binary):
    aged.wrapper(f'echo "$1" >> {aged.root}/starts\nexec {client_binary} "$@"')
    aged.setup(main_model=SONNET, advisor_model=OPUS)
    assert (aged.root / "starts").read_text().split() == ["--version", "-p"]


def test_a_repair_leads_to_a_new_model(aged):
    aged.write(USER, {"model": "sonnet", "advisorModel": "claude-sonnet-5-5"})
    assert aged.run("troubleshoot", "--json", "--yes").json["verdict"] == "on"


def test_the_catalog_tool_prints_the_rows_to_add(aged):
    printed = list(rows(aged))
    assert f'[aliases] opus: "2.1.358" = "{OPUS}"' in printed
    fields = 'name = "Sonnet 5.6", rank = { "2.1.358" = 7 }, effort = EFFORT, price = [2.0, 10.0,'
    assert any(row.startswith(f"[models] {SONNET} = {{ {fields}") for row in printed)


def test_an_old_client_is_asked_too(world, standin, old_client_binary):
    world.real_client(old_client_binary, standin)
    found = world.run("doctor", "--json", "--", "--model", "opus", "--advisor", "sonnet").json
    assert (found["verdict"], found["basis"], found["main_model"]) == ("off", "client", "claude-opus-5")
    assert world.setup("--json", pair="pinned").json["command"]["argv"][2::2] == [
        "claude-sonnet-5",
        "claude-opus-5",
    ]


def test_the_clients_migration_is_reported_and_kept_out_of_undo(real_world, client_binary):
    real_world.write(USER, {"model": "opus"})
    # As the client does for some accounts.
    migrate = f'sed -i \'s/"opus"$/"opus[1m]"/\' {real_world.root / USER}'
    real_world.wrapper(
        f'[ "$1" = -p ] && mkdir {real_world.root}/once && {migrate}\nexec {client_binary} "$@"'
    )
    assert (
        "updated ~/.claude/settings.json to its current format"
        in real_world.setup("--yes", scope="user").text
    )
    real_world.run("undo", "--yes")
    assert real_world.read(USER) == {"model": "opus[1m]"}
