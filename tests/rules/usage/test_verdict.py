import pytest

from advisor_setup.rules.usage.outcomes import refusal_in
from advisor_setup.rules.usage.timeline import Failure, Timeline
from advisor_setup.rules.usage.verdict import Consultation, judge, recent_pattern


def events(steps, start=1):
    """`kind` or `kind:subject`, a second apart."""
    timeline = Timeline()
    for time, step in enumerate(steps.split(), start):
        kind, _, subject = step.partition(":")
        match kind:
            case "offered":
                timeline.offer(time, "opus")
            case "request" | "bare-request":
                timeline.request(time, subject, tool=kind == "request")
            case "withdrawn" | "turned-off":
                timeline.withdraw(time, kind.replace("withdrawn", "dropped"))
            case "reply" | "failure":
                timeline.reply(
                    time, Failure(time, int(subject or 400)) if kind == "failure" else None, ends_turn=True
                )
            case _:
                setattr(timeline, kind.replace("-", "_"), time)
    return timeline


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
    assert judge(events(steps)).verdict == verdict


def test_earlier_events_set_the_state_but_are_not_news():
    timeline, calls = events("offered reply reply turned-off reply"), [Consultation("a", 2, "reviewed")]
    verdicts = [judge(timeline, calls, since).verdict for since in (0, 3, 4, 6)]
    assert verdicts == ["reviewed", "not-called", "not-attached", "no-session"]


def test_a_call_is_news_when_its_result_is():
    assert judge(Timeline(), [Consultation("a", 2, "reviewed", wait=5)], since=4).verdict == "reviewed"


@pytest.mark.parametrize(
    ("outcomes", "verdict"), [([], "unknown"), (["no-result"], "unknown"), (["declined"], "declined")]
)
def test_doubt_outweighs_only_what_is_missing(outcomes, verdict):
    calls = [Consultation("a", 2, outcome) for outcome in outcomes]
    assert judge(events("offered reply"), calls, doubtful=True).verdict == verdict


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
    return judge(events(steps, start), calls)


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
        ([session(1, "failure:400")], "request-failed"),
        ([session(1, "failure:429")], "quiet"),
        ([session(1, "offered asked reply")], "ignored"),
        ([session(1, "offered asked reply"), session(9, "reply", None)], "reviewed"),
    ],
)
def test_recent_patterns(sessions, name):
    assert recent_pattern(sessions).name == name
