"""Adding files up: what counts once, for whom, and what no line explains."""

import pytest
from pytest import approx

from advisor_setup.knowledge.catalog import load_catalog
from advisor_setup.rules.usage.history import RequestKind
from advisor_setup.rules.usage.prices import PriceList
from advisor_setup.rules.usage.tally import ClientTotal, FileUsage, RequestGroup, Tally
from advisor_setup.rules.usage.tokens import ModelTotal, Tokens
from advisor_setup.rules.usage.verdict import Consultation

PRICES = PriceList(load_catalog())
SONNET, OPUS = "claude-sonnet-5-6", "claude-opus-5-6"


def group(times, model=SONNET, origin=None, **kind):
    """`times` are by reply id. On Sonnet, each request costs $2."""
    counts = [[count] * len(times) for count in Tokens(10**6)]
    return RequestGroup(origin, RequestKind(model, **kind), list(times), list(times.values()), counts)


def call(name, time=10, model=OPUS, tokens=Tokens(10**6), outcome="reviewed"):  # noqa: B008
    return Consultation(name, time, outcome, model, tokens=tokens)


def file(session, *groups, **fields):
    empty = FileUsage("project", session, groups, [], {}, {}, None, None, None, None, {})
    return empty._replace(**fields)


def added(*files, since=0, unreadable=0):
    tally = Tally({usage.session for usage in files}, since, unreadable)
    for usage in files:
        tally.add(usage)
    return tally


def history(*files, **options):
    return added(*files, **options).priced(PRICES)


def costs(*files, **options):
    return {session.id: session.cost.usd for session in history(*files, **options).sessions}


def test_a_copy_counts_once_and_for_the_session_that_made_it():
    original = file("original", group({"a": 1}), consultations=[call("x")])
    fork = file("fork", group({"a": 1}, origin="original"), group({"b": 2}), consultations=[call("x")])
    fork = fork._replace(copied={"x": "original"})
    assert costs(original, fork) == costs(fork, original) == {"original": 6, "fork": 2}
    assert costs(fork) == {"fork": 8}


def test_unmarked_copies_count_for_the_first_file():
    assert costs(file("one", group({"a": 1})), file("two", group({"a": 1}), group({"a": 1, "b": 2}))) == {
        "one": 2,
        "two": 2,
    }


def test_one_reply_can_have_requests_of_two_kinds():
    assert costs(file("one", group({"a": 1}), group({"a": 1}, OPUS))) == {"one": 6}


def test_since_includes_its_own_moment():
    usage = file(
        "one",
        group({"a": 9}),
        group({"b": 9, "c": 10, "d": 11}),
        consultations=[call("x", 9), call("y", 10)],
        prompts={"p": 9, "q": 10},
    )
    (session,) = history(usage, since=10).sessions
    assert (session.cost.usd, session.cost.request_count, session.prompts, session.started) == (8, 2, 1, 10)


def test_what_is_known_of_a_session_survives_its_subagents_files():
    main = file("one", group({"a": 1}), offered=OPUS, title="Bug", cwd="/srv", prompts={"p": 1, "q": 2})
    subagent = file("one", group({"b": 1}), skipped={"damaged": 2})
    fork = file("two", group({"c": 1}), prompts={"p": 1, "r": 3}, cwd="/srv/sub")
    found = history(main, subagent, fork, file("empty"), unreadable=1)
    assert [session[2:6] for session in found.sessions] == [("/srv", "Bug", 2, OPUS), ("/srv", None, 1, None)]
    assert (found.skipped, found.incomplete, found.prompts) == ({"damaged": 2, "unreadable": 1}, True, 3)
    assert history(subagent).sessions[0].folder == "project"
    assert not history(subagent).incomplete


def test_the_most_complete_copy_of_a_consultation_counts():
    copies = [call("x", tokens=None, outcome="no-result"), call("x", tokens=None), call("x")]
    files = [file(f"s{n}", consultations=[copy]) for n, copy in enumerate(copies)]
    assert costs(*files) == costs(*reversed(files)) == {"s2": 4}
    assert history(*files[:2]).cost.outcomes == {"reviewed": 1}


def test_every_model_that_needs_a_price_is_named():
    usage = file("one", group({"a": 1}, "main"), consultations=[call("x", model="asked")], offered="offered")
    assert added(usage).models == {"main", "asked", "offered"}


def test_each_kind_of_request_has_its_rates():
    kinds = {
        "us": group({"a": 1}, region="us"),
        "fast": group({"b": 1}, "claude-opus-5", fast=True),
        "short": group({"c": 1}, "claude-haiku-5-5"),
        "long": group({"d": 1}, "claude-haiku-5-5", tier=100_000),
    }
    found = costs(*(file(name, requests) for name, requests in kinds.items()))
    assert found == approx({"us": 2.2, "fast": 10, "short": 0.1, "long": 0.5})


@pytest.mark.parametrize(("tokens", "usd", "unpriced"), [(3 * 10**6, 7, 0), (4 * 10**6, 0, 3)])
def test_an_unknown_model_costs_what_the_client_counted_for_exactly_its_tokens(tokens, usd, unpriced):
    counted = ClientTotal(0, 7, tokens, {"glm": ModelTotal(tokens, 7)})
    found = history(file("one", group({"a": 1}, "glm"), group({"b": 1, "c": 1}, "glm"), client_total=counted))
    assert (found.usd, found.cost.unpriced_replies) == (approx(usd), unpriced)


@pytest.mark.parametrize(
    ("counted", "advisor", "missing"),
    [
        (ClientTotal(10, 7, 2 * 10**6 + 1, {}), OPUS, 1),
        (ClientTotal(10, 7, 2 * 10**6, {}), OPUS, 0),
        (ClientTotal(10, 5, 3 * 10**6, {}), OPUS, 0),
        (ClientTotal(9, 7, 3 * 10**6, {}), OPUS, 0),
        (ClientTotal(10, 7, 3 * 10**6, {}), "glm", 0),
        (ClientTotal(10, 7, 3 * 10**6, {"glm": ModelTotal(1, 1)}), OPUS, 0),
    ],
)
def test_unattributed_cost(counted, advisor, missing):
    usage = file("one", group({"a": 10}), consultations=[call("x", model=advisor)], client_total=counted)
    assert history(usage, since=10).unattributed_usd == missing


def test_forks_share_the_highest_running_total():
    def session(name, started, usd):
        return file(name, group({name: 1}), client_total=ClientTotal(started, usd, 10**7, {}))

    assert (
        history(session("a", 1, 3), session("b", 1, 9), session("c", 1, 4), session("d", 2, 2.5)).usd == 11.5
    )


def test_a_share_starts_on_a_quarter_of_an_hour():
    usage = file("one", group({"a": 899}), group({"b": 900}), consultations=[call("x", 899), call("y", 900)])
    assert history(usage).cost.since(1799).usd == 6
