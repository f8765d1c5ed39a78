"""How replies are read, whatever a gateway's wording. tests/cli/test_gateway.py plays whole routes."""

import json
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from advisor_setup.knowledge.text import find
from advisor_setup.rules.gateway.probe import BETA, MAX_REQUESTS, TOOL_TYPE, Conclusion, Probe, RouteVerdict
from advisor_setup.rules.gateway.replies import Reply, Turn, streamed_message, whole_message

MODEL = "claude-sonnet-5-5"
MADE_UP = "advisor-probe-1234"
FIELD_ERROR = f"tools.0.model: {MADE_UP}"


def answer(*blocks, tokens=10):
    return Reply(200, message=Turn(blocks, {"input_tokens": tokens}))


def result(**content):
    return answer({"type": "advisor_tool_result", "content": content})


OK = answer({"type": "text", "text": "OK"})
BETA_ARRIVES = Reply(400, "Unexpected value(s) `probe-1234-2026-01-01`")


def examine(*replies, path=""):
    """The conclusion after exactly these replies."""
    rest = list(replies)
    conclusion = Probe(lambda _: rest.pop(0), path, MODEL, "1234").examine()
    assert not rest
    return conclusion


@pytest.mark.parametrize(
    "text",
    [
        FIELD_ERROR,
        json.dumps({"error": json.dumps({"error": json.dumps({"message": FIELD_ERROR})})}),
        f"tools.0.{TOOL_TYPE}.model: no model is named '{MADE_UP}'",
        f"'{MADE_UP}' cannot be used as an advisor when the request model is '{MODEL}'",
    ],
)
def test_an_objection_to_the_advisors_model_passes(text):
    assert examine(Reply(400, text)).verdict == "passes"


@pytest.mark.parametrize(
    "text",
    [
        f"Input tag \\u0027{TOOL_TYPE}\\u0027 found using \\u0027type\\u0027",
        f"unknown variant `{TOOL_TYPE}`, expected `web_search_20250305`",
        f"tools.0.model: Extra inputs are not permitted, got '{MADE_UP}'",
        "tools[0].input_schema is required",
        "Unsupported tool type",
    ],
)
def test_a_refused_tool_is_told_from_a_lost_header(text):
    assert examine(Reply(422, text), BETA_ARRIVES).verdict == "rejects-tool"
    foreign = "unknown variant" in text
    assert examine(Reply(422, text), OK).verdict == ("rejects-tool" if foreign else "drops-header")
    assert examine(Reply(422, text), Reply(429, "anthropic-beta")).verdict == "inconclusive"


@pytest.mark.parametrize("text", [f"Unexpected value(s) `{BETA}`", "invalid beta flag", "Unsupported beta"])
def test_a_beta_value_refused_without_the_tool_too(text):
    assert examine(Reply(400, text), Reply(400, text)).verdict == "rejects-header"


def test_an_error_that_asks_for_the_beta_value_is_not_a_refusal_of_it():
    assert examine(Reply(400, f"this feature requires {BETA}"), OK, OK).verdict == "drops-header"


@pytest.mark.parametrize("status", [400, 403, 404])
@pytest.mark.parametrize("lead", ["", f"Cannot run {TOOL_TYPE}. "])
def test_a_gateway_that_looks_the_advisor_up_emulates(status, lead):
    assert examine(Reply(status, f"{lead}The model `{MADE_UP}` does not exist")).verdict == "emulates"


@pytest.mark.parametrize("spell", [json.dumps, repr, lambda body: json.dumps(json.dumps(body))])
def test_a_copy_of_the_request_in_an_error_is_no_evidence(spell):
    def send(request):
        return Reply(400, f"Refused: {spell(request.body)}") if request.advisor else OK

    def forbid(request):
        return Reply(403, f"Refused: {spell(request.body)}")

    assert Probe(send, "", MODEL, "1234").examine().verdict == "rewrites-errors"
    assert Probe(forbid, "", MODEL, "1234").examine().verdict == "auth-failed"


@pytest.mark.parametrize("status", [200, 408, 429, 500, 502, 529])
def test_only_a_refusal_can_pass(status):
    assert examine(Reply(status, FIELD_ERROR)).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        (result(type="advisor_tool_result_error", error_code="model_not_found"), "passes"),
        (result(type="advisor_tool_result_error", error_code="too_many_requests"), "inconclusive"),
        (result(type="advisor_result", text="Go on."), "emulates"),
        (answer({"type": "server_tool_use", "name": "advisor"}), "inconclusive"),
        (answer({"type": "tool_use", "name": "proxy_advisor"}), "client-tool"),
    ],
)
def test_an_answer_despite_the_impossible_advisor(reply, verdict):
    assert examine(reply).verdict == verdict


@pytest.mark.parametrize(
    ("text", "with_tool", "without", "verdict"),
    [
        ("OK", 40, 40, "strips-tool"),
        ("NO_TOOL", 400, 40, "inconclusive"),
        ("OK", 0, 0, "inconclusive"),
        ("NO_TOOL", 0, 0, "strips-tool"),
    ],
)
def test_input_tokens_show_whether_the_tool_reached_the_model(text, with_tool, without, verdict):
    first = answer({"type": "text", "text": text}, tokens=with_tool)
    assert examine(first, answer(tokens=without)).verdict == verdict


@pytest.mark.parametrize(
    ("reply", "path", "reason"),
    [
        (Reply(403, "Forbidden"), "", "auth-failed"),
        (Reply(400, '{"type": "no_db_connection"}'), "", "auth-failed"),
        (Reply(400, "API key not valid"), "/v1", "auth-failed"),
        (Reply(403, f"This key may not use {MODEL}"), "", "model-refused"),
        (Reply(404, f"model: {MODEL}"), "", "model-refused"),
        (Reply(404), "/anthropic/v1/", "doubled-path"),
        (Reply(405), "/v1/messages", "doubled-path"),
        (Reply(404), "/openai", "not-found"),
        (Reply(400, "Your credit balance is too low"), "", "unrecognised"),
    ],
)
def test_an_error_that_comes_without_the_tool_too(reply, path, reason):
    assert examine(reply, reply, path=path).reason == reason


_WORDS = st.sampled_from(
    [
        "type",
        "content",
        "usage",
        "message",
        "delta",
        "text",
        "content_block",
        "iterations",
        "input_tokens",
        "error_code",
        "error",
        "tool_use",
        "message_stop",
        "message_delta",
        "advisor_message",
        "advisor_tool_result",
        "advisor_result",
    ]
)
_JSON = st.recursive(
    st.none() | st.integers() | _WORDS,
    lambda inner: st.lists(inner) | st.dictionaries(_WORDS, inner),
    max_leaves=8,
)
_TEXTS = st.lists(st.sampled_from([FIELD_ERROR, TOOL_TYPE, BETA, MADE_UP, MODEL, "<p>"])).map(" ".join)
_REPLIES = st.one_of(
    st.tuples(st.sampled_from([200, 302, 400, 401, 404, 407, 429, 503]), _TEXTS).map(
        lambda args: Reply(*args)
    ),
    st.builds(
        lambda blocks, usage: Reply(200, message=whole_message({"content": blocks, "usage": usage})),
        st.lists(_JSON),
        _JSON,
    ),
    st.builds(
        lambda events: Reply(200, "", streamed_message([*events, {"type": "message_stop"}]), True),
        st.lists(_JSON),
    ),
)


@given(st.data())
def test_any_replies_give_a_worded_verdict_within_the_request_limit(data):
    probe = Probe(lambda _: data.draw(_REPLIES), "", MODEL, "1234")
    conclusion = probe.examine()
    if conclusion.verdict == "passes":
        conclusion = probe.consult(so_far=Conclusion("passes", "passes"), advisor="claude-opus-5-5")
    assert conclusion.verdict in get_args(RouteVerdict)
    assert find(f"gateway.reason.{conclusion.reason}.says")
    assert len(probe.exchanges) <= MAX_REQUESTS
