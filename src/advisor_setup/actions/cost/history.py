"""`cost`: was the advisor worth it, what could change, and where the money went."""

import time
from collections.abc import Mapping, Sequence

from advisor_setup.actions.cost import view
from advisor_setup.actions.cost.calls import SessionCall, every_call
from advisor_setup.actions.cost.data import (
    AloneData,
    ComparisonData,
    CostData,
    Grouping,
    TuningData,
    optional_usd,
    period_data,
    subtotal_data,
    totals_data,
)
from advisor_setup.actions.cost.groups import chart, grouped
from advisor_setup.actions.cost.verdict import verdict_blocks
from advisor_setup.blocks import Block, Fields, Gap, Line
from advisor_setup.errors import Exit
from advisor_setup.knowledge.text import dollars, number, percent, t, timestamp
from advisor_setup.rules.models.pairs import effective_pair
from advisor_setup.rules.usage import consulting
from advisor_setup.rules.usage.comparison import Comparison, as_it_was
from advisor_setup.rules.usage.history import Cost, History
from advisor_setup.rules.usage.tips import LONG_PROMPT, tips
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.cost.history import read_history, recent
from advisor_setup.workbench.cost.tuning import tuned_at
from advisor_setup.workbench.cost.wording import amount, average, price_basis
from advisor_setup.workbench.flow.work import Step, Work, yes_no
from advisor_setup.workbench.results import Result
from advisor_setup.workbench.sessions.wording import skipped_blocks, usd

DAYS_AT_A_GLANCE = 3
"""Without `--by`, the table is this short, so that the verdict stays on a screen of 24 lines."""
MOST_EXPENSIVE_CALLS = 3

_FIVE_HOURS = 5 * 3600
_SEVEN_DAYS = 7 * 86_400


def summarize(
    context: Context,
    history: History,
    by: Grouping | None = None,
    *,
    every_row: bool = False,
    named: Sequence[str] = (),
) -> Result[CostData]:
    """Without `by`, the table of days gives way to the three amounts, so that it all fits on 24 lines.

    `named` is the sessions or logs that were read, if that was not the whole history.
    """
    comparison = _comparison(context, history)
    has_chart = bool(by) or every_row or comparison is None
    most_rows = view.MOST_ROWS if by else DAYS_AT_A_GLANCE
    by = by or "day"
    groups = grouped(history, by)
    data = _data(context, history, comparison, by, groups)
    if not groups and not history.unattributed_usd:
        return Result(_nothing(context, history, named), data, Exit.UNKNOWN if history.skipped else Exit.OK)
    blocks = [*verdict_blocks(history, comparison), Gap(), _totals(context, history, data), Gap()]
    if has_chart:
        shown = groups if every_row else dict(list(groups.items())[:most_rows])
        blocks += [chart(context, history, shown, by), *view.more_rows(len(groups) - len(shown)), Gap()]
    tip_blocks = _tip_blocks(history)
    blocks += tip_blocks
    blocks += view.omissions(history)
    next_step = None if tip_blocks else _next_step(history, has_chart=has_chart)
    blocks += view.closing(history.prices, history.cost.models, next_step, "is-it-worth-it")
    return Result(blocks, data)


def show_cost(context: Context, work: Work) -> Step:
    """The verdict alone, since a menu follows it."""
    history = read_history(context, recent())
    if history.sessions:
        basis = Line(price_basis(history.prices, history.cost.models), "quiet")
        blocks = [*verdict_blocks(history, _comparison(context, history)), basis]
    else:
        blocks = _nothing(context, history)
    return Step([*blocks, Gap()], facts={"never-consulted": yes_no(consulting.never_consulted(history))})


def _comparison(context: Context, history: History) -> Comparison | None:
    return as_it_was(history, effective_pair(context.files.take()).main.id)


def _nothing(context: Context, history: History, named: Sequence[str] = ()) -> list[Block]:
    sources = [t("cost.standard-input") if name == "-" else name for name in named]
    path = ", ".join(sources) or context.machine.short(context.locator.projects)
    nothing = Line(t("cost.nothing-since" if history.since else "cost.nothing", path=path), "unknown")
    return [nothing, *skipped_blocks(history.skipped), Line(t("cost.try-estimate"))]


def _data(
    context: Context,
    history: History,
    comparison: Comparison | None,
    by: Grouping,
    groups: Mapping[str, Cost],
) -> CostData:
    return {
        **totals_data(history),
        "period": period_data(history),
        "verdict": comparison.verdict if comparison else "unknown",
        "advised_sessions": len(history.advised),
        "unused_sessions": len(consulting.unused(history)),
        "partial": history.incomplete,
        "comparison": _comparison_data(comparison) if comparison else None,
        "advisor_as_main": _alone(history, comparison) if comparison else None,
        "calls_per_session": consulting.calls_per_session(history.advised),
        "per_call_usd": optional_usd(comparison.per_call_usd if comparison else None),
        "break_even_calls": comparison.break_even_calls if comparison else None,
        "tips": [{"id": tip.name, "count": tip.times, "cost_usd": usd(tip.usd)} for tip in tips(history)],
        "shares": {"five_hours": _share(history, _FIVE_HOURS), "seven_days": _share(history, _SEVEN_DAYS)},
        "tuning": _tuning(context, history),
        "by": by,
        "groups": [{"key": key, **subtotal_data(cost)} for key, cost in groups.items()],
        "dearest": [call.data() for call in _most_expensive(history)],
        "prices_checked": history.prices.catalog.checked,
    }


def _most_expensive(history: History) -> list[SessionCall]:
    priced = [entry for entry in every_call(history) if entry.call.usd]
    return sorted(priced, key=lambda entry: entry.call.usd or 0, reverse=True)[:MOST_EXPENSIVE_CALLS]


def _comparison_data(comparison: Comparison) -> ComparisonData:
    return {
        "model": comparison.main,
        "advisor": comparison.advisor,
        "main_alone_usd": usd(comparison.main_alone.usd),
        "pair_usd": usd(comparison.pair.usd),
        "advisor_alone_usd": usd(comparison.advisor_alone.usd),
    }


def _alone(history: History, comparison: Comparison) -> AloneData:
    """It differs from the total only by what the pair saved, and never by a session's own main model."""
    saved_usd = comparison.advisor_alone.usd - comparison.pair.usd
    return {"model": comparison.advisor, "cost_usd": usd(history.usd + saved_usd)}


def _share(history: History, seconds: int) -> float | None:
    """The advisor's part of the last `seconds`. None if the history does not go back that far."""
    start = time.time() - seconds
    cost = history.cost.since(start)
    return cost.advisor_usd / cost.usd if cost.usd and history.since <= start else None


def _tuning(context: Context, history: History) -> TuningData | None:
    tuned = tuned_at(context.files.take())
    if tuned is None:
        return None
    return {
        "time": timestamp(tuned),
        "before": consulting.calls_per_session(
            [session for session in history.advised if session.started < tuned]
        ),
        "after": consulting.calls_per_session(
            [session for session in history.advised if session.started >= tuned]
        ),
    }


def _totals(context: Context, history: History, data: CostData) -> Fields:
    """Only the rows that have something to say."""
    cost = history.cost
    count = len(history.sessions)
    whole = amount(history.usd, history.incomplete)
    rows = {"total": t("cost.in-sessions", cost=whole, count=count, n=number(count))}
    if cost.consultations:
        rows["advisor"] = _advice_total(cost)
    if searches := sum(requests.searches for requests in cost.requests):
        searches_usd = dollars(history.prices.searches_usd(searches))
        rows["searches"] = t("cost.searches", cost=searches_usd, count=searches, n=number(searches))
    if history.unattributed_usd >= view.CENT:
        rows["unattributed"] = t("cost.unattributed", cost=dollars(history.unattributed_usd))
    windows = {"five-hours": data["shares"]["five_hours"], "seven-days": data["shares"]["seven_days"]}
    shares = [t(f"cost.shares.{name}", share=percent(share, 1)) for name, share in windows.items() if share]
    if shares and context.files.take().billing in ("subscription", "unknown"):
        rows["share"] = ", ".join(shares)
    tuning = data["tuning"]
    if tuning and tuning["before"] is not None and tuning["after"] is not None:
        rows["tuning"] = t("cost.tuned", before=average(tuning["before"]), after=average(tuning["after"]))
    return Fields([(t(f"cost.labels.{name}"), value) for name, value in rows.items()])


def _advice_total(cost: Cost) -> str:
    calls = len(cost.consultations)
    advice = amount(cost.advisor_usd, cost.unpriced_calls)
    text = t("cost.for-calls", cost=advice, count=calls, n=number(calls))
    if fruitless := calls - cost.outcomes["reviewed"]:
        return t("cost.some-without-advice", calls=text, n=number(fruitless))
    return text


def _tip_blocks(history: History) -> list[Block]:
    if not Cost.of(history.advised).consultations:
        return []  # The verdict has said all there is to say.
    blocks: list[Block] = []
    for tip in tips(history):
        words = {"n": number(tip.times), "cost": dollars(tip.usd), "tokens": number(LONG_PROMPT)}
        if tip.usd >= view.CENT or tip.name in ("failing", "unused"):
            blocks.append(Line(t(f"cost.tips.{tip.name}", count=tip.times, **words), "note"))
    return blocks


def _next_step(history: History, *, has_chart: bool) -> str | None:
    if not history.advised:
        return t("cost.try-forecast")
    if not Cost.of(history.advised).consultations:
        return t("cost.try-troubleshoot")
    return None if has_chart else t("cost.try-by")
