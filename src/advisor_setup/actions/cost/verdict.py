"""What opens `cost`: what the advisor added, and the three amounts that say whether to keep it."""

import math
from collections.abc import Iterator

from advisor_setup.actions.cost.view import CENT, period
from advisor_setup.blocks import Block, Gap, Line, Table
from advisor_setup.knowledge.text import dollars, number, percent, t
from advisor_setup.rules.usage.comparison import MOST_EXTRA_TOKENS, Comparison
from advisor_setup.rules.usage.forecast import Forecast
from advisor_setup.rules.usage.history import History
from advisor_setup.rules.usage.repricing import spent
from advisor_setup.workbench.cost.wording import amount, average

# A smaller difference would read as "about 0%" or "about 1%".
_SAME_COST = 0.015


def verdict_blocks(history: History, comparison: Comparison | None) -> Iterator[Block]:
    yield _headline(history, comparison)._replace(is_verdict=True)
    if comparison is None:
        return
    names = _names(history, comparison)
    real = spent(history.only(history.advised))
    is_as_it_was = math.isclose(real.usd, comparison.pair.usd, rel_tol=_SAME_COST, abs_tol=CENT)
    headers = [
        t("cost.alone", model=names["main"]),
        t("cost.as-it-was" if is_as_it_was else "cost.with-advisor"),
        t("cost.alone", model=names["advisor"]),
    ]
    amounts = [amount(*each) for each in (comparison.main_alone, comparison.pair, comparison.advisor_alone)]
    yield Gap()
    yield Table(headers, [amounts], numeric=(0, 1, 2))
    yield Gap()
    sentences = [t("cost.same-tokens", count=comparison.sessions, n=number(comparison.sessions))]
    if not is_as_it_was:
        sentences.append(t("cost.really-cost", cost=amount(*real)))
    if comparison.verdict in ("saved", "cost-more"):
        sentences.append(break_even_sentence(comparison, names["advisor"]))
        sentences.append(_own_rate(comparison))
    yield Line(" ".join(sentences))


def break_even_sentence(found: Comparison | Forecast, advisor: str) -> str:
    cost = dollars(found.per_call_usd)
    if not found.break_even_calls:
        return t("cost.never-pays", cost=cost)
    return t("cost.break-even", calls=average(found.break_even_calls), cost=cost, advisor=advisor)


def _own_rate(comparison: Comparison) -> str:
    """Failed consultations are free, which needs saying when only they take the rate past the break-even."""
    calls = average(comparison.calls_per_session)
    if comparison.billed_per_session < (comparison.break_even_calls or 0) <= comparison.calls_per_session:
        return t("cost.own-rate-billed", calls=calls, billed=average(comparison.billed_per_session))
    return t("cost.own-rate", calls=calls)


def _headline(history: History, comparison: Comparison | None) -> Line:
    when = period(history)
    count = len(history.advised)
    if not count:
        was_tested = any(session.had_advisor for session in history.sessions)
        key = "cost.verdict.only-tests" if was_tested else "cost.verdict.no-advisor"
        return Line(t(key, period=when), "note")
    if not any(session.cost.consultations for session in history.advised):
        return Line(t("cost.verdict.unused", period=when, count=count, n=number(count)), "note")
    if comparison and comparison.verdict != "unknown":
        return _known(comparison, when, _names(history, comparison))
    doubt = comparison.doubt if comparison else None
    why = t(f"cost.doubts.{doubt or 'unpriced'}")
    return Line(f"{t('cost.verdict.unknown', period=when)} {why}", "unknown")


def _known(comparison: Comparison, when: str, names: dict[str, str]) -> Line:
    """The advisor only ever adds. What saves is the cheaper main model."""
    main_usd = comparison.main_alone.usd
    pair_usd = comparison.pair.usd
    alone_usd = comparison.advisor_alone.usd
    share = percent(pair_usd - main_usd, main_usd)
    key = "cost.verdict.added-at-least" if comparison.unrecorded_usd else "cost.verdict.added"
    added = t(key, period=when, share=share, **names)
    if names["main"] == names["advisor"]:
        return Line(added, "warn")
    gap_usd = abs(pair_usd - alone_usd)
    if gap_usd < _SAME_COST * alone_usd:
        return Line(f"{added} {t('cost.verdict.same', **names)}", "note")
    against = t(f"cost.verdict.{comparison.verdict}", share=percent(gap_usd, alone_usd), **names)
    if comparison.verdict == "saved":
        return Line(f"{added} {against}", "note")
    if main_usd < alone_usd and pair_usd <= MOST_EXTRA_TOKENS * alone_usd:
        against += " " + t("cost.verdict.more-tokens", times=number(MOST_EXTRA_TOKENS, 1), **names)
    return Line(f"{added} {against}", "warn")


def _names(history: History, comparison: Comparison) -> dict[str, str]:
    return {"main": history.prices.name(comparison.main), "advisor": history.prices.name(comparison.advisor)}
