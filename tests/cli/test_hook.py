"""`hook`: what the user is told in a session, and what the mod is told to do."""

import io
import json
import os
import time

import pytest

from advisor_setup import in_session
from advisor_setup.actions.monitor import hook, live
from advisor_setup.claude import cache
from advisor_setup.claude.client import running
from advisor_setup.claude.machine import Machine
from advisor_setup.knowledge.text import t
from advisor_setup.rules.monitor.alerts import Spending
from advisor_setup.rules.usage.verdict import SessionResult
from advisor_setup.workbench.monitor import notes
from support.clock import Clock
from support.transcripts import (
    NOON,
    advisor_pass,
    append,
    call_blocks,
    consultation,
    failed,
    offer,
    reply,
    withdrawal,
)

STOP = "--budget=0.4", "--stop"
TURNED_OFF = withdrawal(model="opus")


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Its steps are what Claude Code writes while the hook waits."""
    return Clock(monkeypatch, live)


def run(world, options, event, **more):
    given = {"session_id": "session", "hook_event_name": event, **more}
    done = world.run("hook", *options, stdin=json.dumps(given))
    assert (done.code, done.err) == (0, "")
    return done


def told(world, *options, event="PostToolBatch", **more):
    done = run(world, options, event, **more)
    return done.json["systemMessage"] if done.out else ""


def stops(world, *options):
    return run(world, options, "Request").json["stop"]


def lift(world):
    answer = run(world, STOP, "UserPromptExpansion", command_name="advisor-monitor:lift").json
    assert answer["decision"] == "block"
    assert answer["hookSpecificOutput"]["suppressOriginalPrompt"] is True
    return answer["reason"]


def overspend(world, mod="watching"):
    append(world, offer(), *consultation("a"), *consultation("b"))
    if mod:
        world.env[running.BUDGET] = mod


def test_each_alert_comes_once(world):
    append(world, offer(), *consultation("a"), *consultation("b", failed("overloaded")))
    options = "--alerts", "--budget", "0.4"
    assert not told(world, *options)
    for lines, words in [
        (consultation("c", failed("overloaded")), "failed with `overloaded`"),
        (consultation("d"), "has cost $0.48 in this session, and its budget is $0.40. Type `/advisor off`"),
        ([withdrawal()], "advisor"),
    ]:
        append(world, *lines)
        assert not told(world, *options, agent_id="a subagent")
        assert words in told(world, *options)
        assert not told(world, *options)


def test_only_what_was_asked_for_is_told(world):
    append(world, offer(), *consultation("a"), withdrawal())
    assert not told(world, "--budget=1")
    assert "budget" not in told(world, "--alerts")


def test_an_unfinished_consultation_does_not_hide_repeated_failures(world):
    append(world, offer(), *consultation("a", failed("overloaded")), *consultation("b", failed("new_code")))
    append(world, *reply("c", call_blocks("c")[:1]))
    assert told(world, "--alerts").endswith(f"`new_code`. {t('verify.new-code')}")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--budget=0.47", "--stop"], True),
        (["--budget=0.48", "--stop"], True),
        (["--budget=0.49", "--stop"], False),
        (["--budget=0.47"], False),
        (["--stop"], False),
    ],
)
def test_the_mod_is_told_to_stop_from_the_budget_on(world, options, expected):
    overspend(world)
    assert stops(world, *options) is expected


def test_a_sum_that_equals_the_budget_reaches_it():
    assert Spending(0.7, 0.1).reaches(0.8)
    assert not Spending(0.7, 0.0999).reaches(0.8)


def test_a_consultation_with_no_usage_counts_at_an_estimate(world):
    append(world, offer(), *consultation("a", iterations=[], input_tokens=30_000))
    append(world, *consultation("failed", failed("overloaded"), input_tokens=50_000))
    assert not stops(world, *STOP)
    append(world, *consultation("b", iterations=[], input_tokens=60_000), *reply("small again"))
    assert stops(world, *STOP)
    assert "has cost about $0.44" in told(world, "--budget=0.4")


@pytest.mark.parametrize("next_request", [[TURNED_OFF, *reply("c")], reply("c")])
def test_stopped_is_said_only_after_a_request_went_without_the_advisor(world, next_request):
    overspend(world, "stopped")
    assert not told(world, *STOP)
    append(world, *next_request)
    assert "It has been stopped" in told(world, *STOP)
    assert not told(world, *STOP)


def test_a_mod_that_missed_its_chance_is_reported(world):
    overspend(world, "watching")
    assert not told(world, *STOP)
    assert "could not be stopped" in told(world, *STOP)


@pytest.mark.parametrize("mod", ["watching", "stopped"])
def test_a_stop_that_did_not_happen_is_reported_after_the_next_request(world, mod):
    overspend(world, mod)
    assert "due to be stopped" in told(world, *STOP, event="Stop")
    append(world, *consultation("c"))
    assert "could not be stopped" in told(world, *STOP)


@pytest.mark.parametrize("mod", [None, "failed"])
def test_without_a_working_mod_that_is_said_at_once(world, mod):
    overspend(world, mod)
    assert "could not be stopped" in told(world, *STOP)


@pytest.mark.parametrize("options", [STOP, STOP[:1]])
@pytest.mark.parametrize("line", [TURNED_OFF, withdrawal()])
def test_the_budget_takes_no_credit_for_an_advisor_that_was_off_anyway(world, options, line):
    overspend(world)
    append(world, line)
    assert "It is off now" in told(world, *options)


def test_a_raised_budget_starts_afresh(world):
    overspend(world)
    path = append(world)
    world.env[cache.HOME_VARIABLE] = str(world.root / "caches")
    turned_off = SessionResult("reviewed", state="turned-off", path=path)
    assert (stops(world, *STOP), told(world, *STOP)) == (True, "")
    assert notes.stopping_budget(world.machine, turned_off) == 0.4
    raised = "--budget=0.7", "--stop"
    assert not stops(world, *raised)
    assert notes.stopping_budget(world.machine, turned_off) is None
    append(world, *consultation("c"))
    assert not told(world, *raised), "the mod has had no chance to act on this budget yet"
    assert "its budget is $0.70" in told(world, *raised)


def test_a_lift_ends_with_the_process(world, monkeypatch):
    overspend(world, "stopped")
    append(world, TURNED_OFF)
    assert "It has been stopped" in told(world, *STOP)
    assert "could not be lifted" in lift(world)
    world.env["CLAUDE_PID"] = str(os.getpid())
    assert "is lifted" in lift(world)
    assert (stops(world, *STOP), told(world, *STOP)) == (False, "")
    monkeypatch.setattr("psutil.Process.create_time", lambda _: 1.0)  # Its id now names another process.
    assert stops(world, *STOP)
    assert "It has been stopped" in told(world, *STOP)


def test_a_model_with_no_price_is_reported(world):
    append(world, offer(), *consultation("a", iterations=[advisor_pass(model="glm")]))
    assert "budget of $0.40 cannot count" in told(world, *STOP)


def test_a_session_with_no_transcript_is_reported_once(world, clock):
    assert not told(world, "--alerts", event="Stop")
    assert clock.now == 0
    assert "cannot work in this session" in told(world, *STOP)
    waited = clock.now
    assert (told(world, *STOP), clock.now) == ("", waited)


def test_a_transcript_that_comes_late_is_waited_for(world, clock):
    clock.steps = [lambda: overspend(world)]
    assert "has cost $0.48" in told(world, "--budget=0.4")


def test_a_failure_is_reported_only_with_a_budget(world, monkeypatch):
    monkeypatch.setattr(hook, "LiveSession", lambda *_: {}["a secret"])
    assert not told(world, "--alerts", event="Stop")
    assert not told(world, *STOP)
    message = told(world, *STOP, event="Stop")
    assert "not being enforced, because checking it failed (KeyError)" in message
    assert run(world, STOP, "Request").out.strip() == message


def test_an_expected_failure_is_explained(world):
    append(world, offer(), session="session-1")
    append(world, offer(), session="session-2")
    message = told(world, *STOP, event="Stop")
    assert "not being enforced" in message
    assert "Problem" not in message


def test_a_session_that_records_no_offer_is_still_counted(world):
    append(world, *consultation("a"), *consultation("b"))
    assert stops(world, *STOP)


def test_old_cache_files_go_when_a_new_session_is_first_read(world):
    world.env[cache.HOME_VARIABLE] = str(world.root / "caches")
    old, recent = (world.write(f"caches/advisor-setup/cache/{name}.json", "{}") for name in ("old", "recent"))
    for path, days in (old, 31), (recent, 29):
        os.utime(path, (0, time.time() - days * 86400))
    overspend(world)
    told(world, *STOP)
    assert (old.exists(), recent.exists()) == (False, True)


def test_the_end_of_a_turn_waits_for_its_last_reply(world, clock):
    append(world, offer(), *reply("a"))
    told(world, event="Stop")
    assert clock.now == 0
    clock.steps = [lambda: append(world, *consultation("b", at=NOON + 9))]
    assert "$0.24" in told(world, "--budget=0.2", event="Stop")
    assert clock.now < hook.REPLY_SECONDS


def test_the_mod_waits_for_the_consultations_that_it_saw(world, clock):
    def answer(*names):
        calls = [f"srvtoolu_{name}" for name in names]
        return run(world, STOP, "Request", calls=calls).json

    append(world, offer(), *consultation("a"), *consultation("failed", failed("overloaded")))
    assert (answer("a", "failed"), clock.now) == ({"stop": False, "check_again": False}, 0)
    assert answer("b") == {"stop": False, "check_again": True}
    append(world, *consultation("b", iterations=[]))
    clock.steps = [lambda: append(world, *consultation("b"))]
    assert answer("b") == {"stop": True, "check_again": False}


def test_the_doctor_command_blames_the_budget_and_not_the_shell(world):
    overspend(world, "stopped")
    stops(world, *STOP)
    append(world, TURNED_OFF, *reply("c"))
    world.write("home/.claude/settings.json", {"model": "sonnet", "advisorModel": "opus"})
    world.env |= {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "session", running.DISABLE_ADVISOR: "1"}
    reason = run(world, STOP, "UserPromptExpansion", command_name="advisor-monitor:doctor").json["reason"]
    for text in reason, world.run("doctor").text, world.run("verify", "--session", "session").text:
        assert "$0.40" in text
        assert running.DISABLE_ADVISOR not in text


@pytest.mark.parametrize(
    ("command", "words"), [("statusline", "un budget de 0,40"), ("hook", '"stop": true')]
)
def test_the_sessions_entry_takes_its_options_from_the_plugin(world, monkeypatch, capsys, command, words):
    folder = str(world.home / ".claude/skills/advisor-monitor")
    assert in_session.main(command, folder) == 1
    world.run("monitor", "--yes", "--lang=fr", "--answer=budget=0.4", "--answer=at-budget=stop")
    overspend(world)
    given = b'{"session_id": "session", "hook_event_name": "Request"}'
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(given), "utf-8"))
    monkeypatch.setattr(Machine, "current", lambda: world.machine)
    assert in_session.main(command, folder) == 0
    assert words in capsys.readouterr().out
