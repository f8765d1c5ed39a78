"""The one calculation about money, on histories that are small enough to work out by hand."""

import pytest
from packaging.version import Version
from pytest import approx

from advisor_setup.knowledge.catalog import load_catalog
from advisor_setup.rules.catalog import Listed, Price
from advisor_setup.rules.usage import consulting, repricing
from advisor_setup.rules.usage import forecast as forecasting
from advisor_setup.rules.usage.comparison import as_it_was
from advisor_setup.rules.usage.history import Cost, History, RequestKind, Requests, SessionCost
from advisor_setup.rules.usage.prices import PriceList
from advisor_setup.rules.usage.tips import tips
from advisor_setup.rules.usage.tokens import Tokens
from advisor_setup.rules.usage.verdict import Consultation

PRICES = PriceList(load_catalog())
HAIKU, SONNET, OPUS, FABLE = "claude-haiku-4-5", "claude-sonnet-5-6", "claude-opus-5-6", "claude-fable-5-2"


def requests(number, model=SONNET, size=100_000, time=1, **kind):
    """At the default size, each costs $0.015 on Sonnet and $0.03 on Opus."""
    tokens = Tokens(output=500 * number, cache_read=size * number)
    kind = RequestKind(model, **kind)
    return Requests(time, kind, number, tokens, PRICES.usd(model, tokens, kind.region, prompt=kind.tier + 1))


def call(size=100_000, written=2000, model=OPUS, **more):
    """At the default size, it costs $0.44."""
    tokens = Tokens(size, written)
    usd = PRICES.usd(model, tokens, more.get("region"))
    return Consultation("id", 1, "reviewed", model, tokens=tokens, usd=usd, **{"main": SONNET, **more})


FAILED = Consultation("id", 1, "unavailable", OPUS)
UNPRICED = Consultation("id", 1, "reviewed", OPUS)


def session(*parts, offered=None, is_test=False):
    groups = [part for part in parts if isinstance(part, Requests)]
    calls = [part for part in parts if isinstance(part, Consultation)]
    return SessionCost("id", Cost(groups, calls), offered=offered, is_test=is_test)


def history(*sessions):
    return History(PRICES, sessions)


def forecast(*sessions, main=SONNET, advisor=OPUS, calls=None):
    return forecasting.forecast(history(*sessions), main, advisor, calls)


PAYING = session(requests(100), call())
LOSING = session(requests(10), call())
IDLE = session(requests(100), offered=OPUS)
PLAIN = session(requests(100))
TRIAL = session(requests(4, size=15_000), call(15_000))
TEST = session(requests(12, size=15_000), call(15_000, 50), is_test=True)


def amounts(found):
    return found.main_alone.usd, found.pair.usd, found.advisor_alone.usd


def test_only_sessions_that_had_an_advisor_are_compared():
    found = as_it_was(history(PAYING, IDLE, PLAIN, TEST))
    assert (found.main, found.advisor, found.sessions) == (SONNET, OPUS, 2)
    assert amounts(found) == approx((3, 3.44, 6))
    assert (found.calls_per_session, found.break_even_calls) == approx((0.5, 3 / 0.44 / 2))
    assert as_it_was(history(PLAIN, PLAIN, TEST)) is None


@pytest.mark.parametrize(
    ("sessions", "verdict", "doubt"),
    [
        ([PAYING, PAYING], "saved", None),
        ([LOSING, LOSING, PLAIN, PLAIN], "cost-more", None),
        ([IDLE, IDLE], "unused", None),
        ([IDLE], "unused", "few"),
        ([IDLE, IDLE, TEST], "unused", None),
        ([PAYING, PLAIN], "unknown", "few"),
        ([PAYING, TEST], "unknown", "few"),
        ([PAYING, session(requests(2), call())], "unknown", "few"),
        ([PAYING, session(requests(3), call())], "saved", None),
        ([TRIAL, TRIAL], "cost-more", None),
        ([TRIAL, TRIAL, PLAIN], "unknown", "trials"),
        ([IDLE, session(requests(100), FAILED)], "unknown", "failed"),
        ([PAYING, session(requests(90, FABLE), call())], "saved", None),
        ([PAYING, session(requests(60), requests(40, finished=False), call())], "saved", None),
        ([PAYING, session(requests(59), requests(41, finished=False), call())], "unknown", "unpriced"),
        ([PAYING, session(requests(100), *[UNPRICED] * 5)], "saved", None),
        ([PAYING, session(requests(100), *[UNPRICED] * 6)], "unknown", None),
        ([LOSING, session(requests(10), UNPRICED)], "cost-more", None),
    ],
)
def test_verdicts(sessions, verdict, doubt):
    found = as_it_was(history(*sessions))
    assert (found.verdict, found.doubt) == (verdict, doubt)


def test_the_average_price_leaves_out_failed_and_unpriced_consultations():
    sessions = PAYING, session(requests(100), call(50_000), FAILED, UNPRICED)
    found = as_it_was(history(*sessions))
    assert (found.per_call_usd, found.unrecorded_usd) == approx((0.34, 0.34))
    assert (found.calls_per_session, found.billed_per_session) == (2, 1.5)
    assert consulting.typical_consultation(history(*sessions)) == Tokens(75_000, 2000)
    assert found.pair == forecast(*sessions).pair == (approx(3.68), True)
    assert not found.main_alone.partial


def test_a_subagent_on_a_model_of_its_own_stays_on_it():
    own = requests(10, HAIKU, subagent=True, own_model=True)
    mixed = session(requests(100), own, requests(10, subagent=True), call())
    found = as_it_was(history(mixed, mixed))
    assert (found.main_alone.usd, found.advisor_alone.usd) == approx((2 * (1.65 + 0.125), 2 * (3.3 + 0.125)))


def test_a_subagents_own_model_with_no_price_is_left_out_of_every_row():
    mixed = session(requests(100), requests(10, "glm", subagent=True, own_model=True), call())
    found = forecast(mixed, mixed)
    assert (found.main_alone, found.advisor_alone) == ((approx(3), True), (approx(6), True))
    assert found.pair.partial


def test_the_users_own_pair_is_repriced_like_any_other():
    switched = session(requests(100, "glm"), requests(10, OPUS), call(), call(model=FABLE))
    assert amounts(forecast(switched, PAYING)) == approx((3.15, 3.15 + 3 * 0.44, 6.3))
    other = forecast(switched, PAYING, main=HAIKU, advisor=FABLE)
    assert amounts(other)[:2] == approx((2.625, 2.625 + 3 * 0.88))


def test_the_saved_main_model_is_compared_if_it_ran_and_otherwise_the_most_used():
    mostly_opus = history(PAYING, session(requests(70, OPUS), requests(70, OPUS), call()))
    assert [as_it_was(mostly_opus, saved).main for saved in (SONNET, HAIKU, None)] == [SONNET, OPUS, OPUS]


def test_the_region_and_the_tier_follow_the_tokens_to_another_model():
    far = session(requests(100, region="us"), call(region="us"))
    found = forecast(far, far, advisor=FABLE)
    assert (found.advisor_alone.usd, found.per_call_usd) == approx((8 * 1.1, 0.88 * 1.1))
    small, large = session(requests(100)), session(requests(100, tier=100_000))
    assert forecasting.cost_on(history(small, large), "claude-haiku-5-5").usd == approx(0.125 + 0.625)


def test_web_searches_and_other_work_are_the_same_in_every_row():
    searching = session(requests(99), requests(1, searches=7))
    whole = History(PRICES, [searching, PLAIN], unattributed_usd=1)
    assert amounts(forecasting.forecast(whole, SONNET, OPUS, calls=0)) == approx((4.07, 4.07, 7.07))


def test_with_no_rate_of_their_own_there_is_a_range():
    found = forecast(PLAIN, session(requests(100, size=50_000)))
    assert (found.basis, found.is_cheaper, found.calls_per_session) == ("range", None, 2)
    assert (found.low_usd, found.pair.usd, found.high_usd) == approx((2.5, 2.5 + 2 * 0.68, 2.5 + 4 * 0.68))
    assert (found.per_call_usd, found.break_even_calls) == approx((0.34, 2.5 / 0.68))


@pytest.mark.parametrize("offered", [None, OPUS])
def test_one_reply_runs_make_no_consultations(offered):
    runs = [session(requests(2, size=20_000), offered=offered)] * 12
    found = forecast(PLAIN, PLAIN, *runs, calls=2)
    assert (found.basis, found.pair.usd - found.main_alone.usd) == ("given", approx(4 * 0.44))
    assert found.low_usd == found.pair.usd == found.high_usd < found.advisor_alone.usd


@pytest.mark.parametrize(
    ("advised", "plain", "basis", "low", "high"),
    [
        ([PAYING] * 5, 0, "real", 5, 5),
        ([PAYING] * 5, 19, "own", 24, 24),
        ([PAYING] * 5, 21, "range", 5, 5 + 4 * 21),
        ([PAYING] * 4, 1, "range", 4, 4 + 4),
        ([*[PAYING] * 4, session(requests(9), call())], 1, "range", 5, 5 + 4),
        ([*[PAYING] * 5, session(requests(9), call(), call())], 1, "own", 8, 8),
        ([*[PAYING] * 4, session(requests(100), call(), is_test=True)], 1, "range", 5, 5 + 4),
        ([session(requests(100), call(), FAILED)] * 5, 1, "own", 6, 6),
        ([IDLE] * 5, 1, "own", 0, 0),
    ],
)
def test_whose_consultations_a_forecast_has(advised, plain, basis, low, high):
    found = forecast(*advised, *[PLAIN] * plain)
    calls = [(usd - found.main_alone.usd) / 0.44 for usd in (found.low_usd, found.high_usd)]
    assert (found.basis, calls) == (basis, approx([low, high]))


def test_the_users_rate_is_priced_at_each_sessions_own_size():
    short_advice = session(requests(100), call(written=1000))
    found = forecast(*[short_advice] * 5, session(requests(100, size=50_000)))
    assert found.pair.usd - found.main_alone.usd == approx(5 * 0.42 + 0.22)


def test_a_short_session_gets_only_its_part_of_the_rate():
    found = forecast(*[PAYING] * 5, session(requests(4)))
    assert found.pair.usd - found.main_alone.usd == approx(5.4 * 0.44)


def test_a_given_number_replaces_the_real_consultations():
    found = forecast(PAYING, session(requests(100, size=50_000)), calls=3)
    assert found.pair.usd - found.main_alone.usd == approx(3 * (0.44 + 0.24))


@pytest.mark.parametrize(
    ("sessions", "cost"),
    [
        ([PAYING] * 2, "less"),
        ([LOSING] * 2, "more"),
        ([session(requests(10), call(), call())] * 2, "far-more"),
        ([LOSING, LOSING, PLAIN], "unknown"),
        ([PAYING, PAYING, *[session(requests(10))] * 9], "unknown"),
        ([LOSING, session(requests(3))], "unknown"),
        ([IDLE] * 2, "unknown"),
        ([PLAIN] * 2, "unknown"),
    ],
)
def test_the_cost_of_a_pair_is_known_only_when_every_figure_agrees(sessions, cost):
    assert forecasting.pair_cost(history(*sessions), SONNET, OPUS) == cost


def opusplan(*sessions):
    return forecasting.cost_of_opusplan(history(*sessions), SONNET, OPUS)


def test_opusplan_has_a_figure_only_when_the_user_has_planned():
    planning = requests(100, planning=True)
    assert opusplan(PLAIN, session(planning)).usd == approx(1.5 + 3)
    assert opusplan(PLAIN, PLAIN) is None
    assert opusplan(PLAIN, session(planning, is_test=True)) is None


@pytest.mark.parametrize(("written", "rates"), [("write_5m", 5 + 2.5), ("write_1h", 8 + 4)])
def test_opusplan_caches_the_conversation_again_at_each_change_of_model(written, rates):
    first = Requests(1, RequestKind(SONNET), 1, Tokens(**{written: 1}))
    there, back = requests(1, planning=True, switches=True), requests(1, switches=True)
    usd = opusplan(PLAIN, session(first, there, back)).usd
    assert usd == approx(1.5 + 0.01 + 0.005 + 0.1 * rates, abs=1e-5)


@pytest.mark.parametrize(
    "options",
    [{"main": "glm"}, {"advisor": "glm"}, {"sessions": [PLAIN]}, {"sessions": [session(requests(1))] * 2}],
)
def test_no_forecast(options):
    options = {"sessions": [PAYING, PAYING], **options}
    assert forecast(*options.pop("sessions"), **options) is None


def test_one_consultation_falls_back_on_the_example():
    def price(*sessions):
        return consulting.consultation_usd(history(*sessions), OPUS)

    assert price() == price(session(requests(1, size=499))) == approx(0.24)
    assert price(session(requests(1, size=500))) == approx(0.042)
    assert price(PLAIN, session(requests(1, size=500))) == approx(0.44)
    assert consulting.typical_consultation(history(PLAIN, session(requests(1, size=500)))) == Tokens(
        100_000, 2000
    )


def test_the_consultations_of_a_small_part_of_the_work_do_not_set_the_usual_price():
    small = session(requests(12, size=15_000), call(15_000))
    mixed = history(small, small, *[PLAIN] * 38)
    assert consulting.consultation_usd(mixed, OPUS) == approx((38 * 0.44 + 2 * 0.1) / 40)
    assert consulting.consultation_usd(mixed, OPUS) == approx(forecast(*mixed.sessions).per_call_usd)
    assert as_it_was(mixed).per_call_usd == approx(0.1)


def test_a_consultation_ends_a_run_of_silent_sessions():
    def silent(time, replies=10):
        return session(requests(replies, time=time), offered=OPUS)

    consulting_at_5 = session(requests(1, time=5), call())
    later_test = session(requests(5, time=8), call(), is_test=True)
    sessions = silent(9), silent(4), consulting_at_5, silent(6), silent(7, replies=1), later_test, PLAIN
    assert consulting.silent_run(history(*sessions)) == 2
    assert consulting.silent_run(history()) == 0


@pytest.mark.parametrize(
    ("calls", "wanted"),
    [
        ([call(149_999)], []),
        ([call(150_000)], [("long", 1, 0.64)]),
        ([call(main="us.anthropic.claude-opus-5-6")], [("itself", 1, 0.44)]),
        ([FAILED, *[call()] * 9], [("failing", 1, 0)]),
        ([FAILED, *[call()] * 10], []),
        ([call(140_000, subagent=True), *[call()] * 10], [("subagents", 1, 0.6)]),
        ([call(subagent=True), *[call()] * 10], []),
    ],
)
def test_tips(calls, wanted):
    found = tips(history(session(requests(5), *calls)))
    assert found == [(name, times, approx(usd)) for name, times, usd in wanted]


def test_the_tip_about_unused_advisors_takes_half_of_the_sessions():
    assert tips(history(IDLE, PAYING)) == [("unused", 1, approx(1.5))]
    assert tips(history(IDLE, PAYING, PAYING)) == []


@pytest.mark.parametrize(("tier", "usd"), [(0, 0.4), (1000, 0.8)])
def test_what_was_spent_on_a_new_model_is_guessed_at_its_own_tier(tier, usd):
    new = Listed("claude-opus-9", None, Price(8, 40), (1000, Price(16, 80)))
    prices = PriceList(load_catalog().learning([new], Version("9")))
    group = Requests(1, RequestKind(new.id, tier=tier), 1, Tokens(cache_read=10**6))
    assert repricing.spent(History(prices, [session(group)])).usd == approx(usd)
