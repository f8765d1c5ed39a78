import pytest

from advisor_setup.knowledge.catalog import load_catalog
from advisor_setup.rules.usage.prices import PriceList
from advisor_setup.rules.usage.tokens import Tokens, total

PRICES = PriceList(load_catalog())


@pytest.mark.parametrize(
    ("name", "tokens", "usd"),
    [
        ("claude-opus-5-5", Tokens(50_000, 2000), 0.24),
        ("us.anthropic.claude-opus-5-5-20260901[1m]", Tokens(0, 0, 10**6, 10**6, 10**6), 0.2 + 5 + 8),
        ("claude-haiku-5-5", Tokens(100_000, 2000), 0.011),
        ("claude-haiku-5-5", Tokens(1, 2000, cache_read=100_000), 0.0100005),
    ],
)
def test_cache_rates_and_tiers(name, tokens, usd):
    assert PRICES.usd(name, tokens) == pytest.approx(usd)


@pytest.mark.parametrize(
    ("name", "options", "usd"),
    [
        ("claude-opus-5-5", {"region": ""}, 4),
        ("claude-opus-5-5", {"region": "us"}, 4.4),
        ("claude-opus-5", {"fast": True}, 10),
        ("anthropic/claude-opus-5.5-fast", {}, 8),
        ("anthropic/claude-4.6-sonnet-20260217", {}, 3),
        ("claude-opus-9", {}, None),
        ("claude-3-5-haiku", {"fast": True}, None),
    ],
)
def test_multipliers_and_gateways_names(name, options, usd):
    assert PRICES.usd(name, Tokens(10**6), **options) == pytest.approx(usd)


@pytest.mark.parametrize(
    ("name", "usd"),
    [("corp-opus", 0.5), ("claude-opus-5-6-20261221", 0.5), ("GLM", 0.5), ("claude-sonnet-5-6", 1.1)],
)
def test_a_companys_prices_and_names(name, usd):
    row = {"input": 1.0, "output": 2.0, "cacheRead": 0.1, "cacheWrite": 1.0}
    rows = {"claude-opus-5-6": row, "glm": row, "claude-sonnet-5-6": {"input": 9.0}}
    prices = PriceList(
        load_catalog(), {"claude-opus-5-6": "corp-opus"}, {"multiplier": 0.5, "overrides": rows}
    )
    assert prices.usd(name, Tokens(10**6), "us") == pytest.approx(usd)


def test_totals():
    assert total([]) == Tokens()
    assert total([Tokens(1, 2), Tokens(3, 4, 5)]) == Tokens(4, 6, 5)
