import pytest

from advisor_setup.knowledge.catalog import load_catalog
from advisor_setup.rules.usage.prices import Tokens, cost, tariff, total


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
    assert cost(load_catalog().find(name), tokens) == pytest.approx(usd)


def test_multipliers():
    catalog = load_catalog()
    assert tariff(catalog, "claude-opus-5-5", "", "standard")[1] == 1
    assert tariff(catalog, "claude-opus-5-5", "us")[1] == 1.1


def test_what_the_catalog_does_not_price_has_no_tariff():
    assert tariff(load_catalog(), "claude-opus-9") is None
    assert tariff(load_catalog(), "claude-3-5-haiku", speed="fast") is None


def test_totals():
    assert total([]) == Tokens()
    assert total([Tokens(1, 2), Tokens(3, 4, 5)]) == Tokens(4, 6, 5)
