import pytest

from advisor_setup.actions.diagnose.troubleshoot import recent_evidence
from advisor_setup.actions.verify import steps as verify
from advisor_setup.claude.transcripts import follow
from advisor_setup.workbench.flow.work import Work
from support.clock import Clock, press_ctrl_c
from support.transcripts import NOON, append, consultation, failed, install, offer


@pytest.fixture
def context(world):
    return world.context


@pytest.mark.parametrize("action", [verify.watch, verify.check_since])
def test_only_what_follows_since_counts(world, context, action):
    append(world, offer(), *consultation("a"), *consultation("b", failed("overloaded"), at=NOON + 9))
    facts = action(context, Work(since=NOON + 5)).facts
    assert facts == {"verdict": "unavailable", "error-code": "overloaded"}


def test_nothing_new(world, context):
    append(world, offer(), *consultation("a"))
    assert verify.check_since(context, Work(since=NOON + 5)).facts == {
        "verdict": "no-session",
        "error-code": "",
    }


def test_ctrl_c_ends_the_wait_and_not_the_flow(context, monkeypatch):
    Clock(monkeypatch, follow, press_ctrl_c)
    assert verify.watch(context, Work()).facts == {"verdict": "stopped", "error-code": ""}


@pytest.mark.parametrize(
    ("scenario", "history"),
    [
        ("subagent", "reviewed"),
        ("rejected-one-turn", "dropped"),
        ("rejected-input-tag-2-1-278", "request-failed"),
        ("gateway-client-tool", "client-tool"),
        ("direct-standby", "quiet"),
    ],
)
def test_recent_evidence(world, context, scenario, history):
    assert not recent_evidence(context, Work()).blocks
    install(world, scenario)
    result = recent_evidence(world.context, Work())
    assert (result.facts["history"], bool(result.blocks)) == (history, history != "quiet")


def test_a_repeated_error_is_explained(world, context):
    append(world, *(line for name in "ab" for line in consultation(name, failed("prompt_too_long"))))
    result = recent_evidence(context, Work())
    assert (result.facts["history"], result.facts["error-code"]) == ("repeated-error", "prompt_too_long")
    assert "/compact" in result.blocks[1].text
