import pytest

from advisor_setup.rules.usage.outcomes import refusal_in
from advisor_setup.rules.usage.verdict import Consultation, Event, Evidence, judge, recent_pattern


def events(steps, start=1):
    """`kind` or `kind:subject`, a second apart."""
    return [Event(start + index, *step.split(":")) for index, step in enumerate(steps.split())]


@pytest.mark.parametrize(
    ("steps", "verdict"),
    [
        ("", "no-session"),
        ("request reply", "not-attached"),
        ("request bare-request reply", "not-attached"),
        ("offered request reply", "not-called"),
        ("offered request request reply", "not-called"),
        ("offered request:main bare-request:title reply", "not-called"),
        ("offered request request request bare-request reply", "dropped"),
        ("offered request bare-request reply request reply", "not-called"),
        ("offered reply withdrawn reply", "dropped"),
        ("offered reply withdrawn reply offered reply", "not-called"),
        ("offered reply turned-off request reply", "not-called"),
        ("offered request bare-request failure", "request-failed"),
        ("offered failure reply", "not-called"),
    ],
)
def test_without_a_call(steps, verdict):
    assert judge(Evidence(events=events(steps))).verdict == verdict


def test_earlier_events_set_the_state_but_are_not_news():
    evidence = Evidence([Consultation("a", 2, "reviewed")], events("offered reply reply turned-off reply"))
    verdicts = [judge(evidence, since).verdict for since in (0, 3, 4, 6)]
    assert verdicts == ["reviewed", "not-called", "not-attached", "no-session"]


def test_a_call_is_news_when_its_result_is():
    assert judge(Evidence([Consultation("a", 2, "reviewed", wait=5)]), since=4).verdict == "reviewed"


@pytest.mark.parametrize(
    ("outcomes", "verdict"), [([], "unknown"), (["no-result"], "unknown"), (["declined"], "declined")]
)
def test_doubt_outweighs_only_what_is_missing(outcomes, verdict):
    calls = [Consultation("a", 2, outcome) for outcome in outcomes]
    assert judge(Evidence(calls, events("offered reply"), doubtful=True)).verdict == verdict


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tools.3: Input tag 'advisor_20260301' found", "rejects-tool"),
        ("Unexpected value(s) `x`, `advisor-tool-2026-03-01` for the header", "rejects-header"),
        ("'a' cannot be used as an advisor when the request model is 'b'", "pair"),
        ("Input tag 'web_search_20250305' found", ""),
    ],
)
def test_refusal_causes(text, cause):
    assert refusal_in(text) == (cause or None)


def session(start, steps="offered reply", *results):
    calls = [
        Consultation(
            f"{start}-{index}", start + index, "unavailable" if code else "reviewed", error_code=code
        )
        for index, code in enumerate(results)
    ]
    return judge(Evidence(calls, events(steps, start)))


@pytest.mark.parametrize(
    ("sessions", "name"),
    [
        ([], "none"),
        ([session(10, "")], "none"),
        ([session(10)], "quiet"),
        ([session(10, "reply", "overloaded")] * 2, "quiet"),
        ([session(10, "reply", "overloaded"), session(20, "reply", "overloaded")], "repeated-error"),
        ([session(10, "reply", "overloaded", "overloaded", None, "overloaded")], "reviewed"),
        ([session(10, "reply", None), session(20, "offered reply withdrawn reply")], "dropped"),
        ([session(10, "withdrawn offered reply withdrawn reply", "overloaded", None)], "dropped"),
        ([session(10, "offered reply withdrawn reply"), session(20)], "quiet"),
        ([session(10, "offered reply client-tool"), session(20)], "client-tool"),
        ([judge(Evidence(events=[Event(1, "failure", status=400)]))], "request-failed"),
        ([judge(Evidence(events=[Event(1, "failure", status=429)]))], "quiet"),
    ],
)
def test_recent_patterns(sessions, name):
    assert recent_pattern(sessions).name == name
