"""`cost forecast`: what the user's own sessions would have cost with a pair."""

from collections.abc import Iterator
from typing import assert_never

from advisor_setup.actions.cost import view
from advisor_setup.actions.cost.data import ForecastData, optional_usd, period_data
from advisor_setup.actions.cost.verdict import break_even_sentence
from advisor_setup.blocks import Block, Gap, Line, Table, Tone
from advisor_setup.errors import Error, Exit, Problem
from advisor_setup.knowledge.flows import team_pair
from advisor_setup.knowledge.text import number, percent, t
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.models.offers import AdvisedPair, Offers
from advisor_setup.rules.models.pairs import is_presumed, refusals, resolve
from advisor_setup.rules.usage import consulting
from advisor_setup.rules.usage.forecast import MOST_CALLS, USUAL_CALLS, Forecast, forecast
from advisor_setup.rules.usage.history import History
from advisor_setup.rules.usage.prices import PriceList, example_tokens
from advisor_setup.rules.usage.repricing import spent
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.cost.history import read_history, read_in_background
from advisor_setup.workbench.cost.wording import amount, average, fast_mode_note, spread
from advisor_setup.workbench.flow.work import Step, Work
from advisor_setup.workbench.results import Result
from advisor_setup.workbench.sessions.wording import usd

_BAR_WIDTH = 20


def begin_reading(context: Context, work: Work) -> Step:
    """The wizard's history is read while the user answers its questions."""
    return Step(work=work._replace(costs=work.costs or read_in_background(context)))


def show_forecast(
    context: Context, since: float, main_name: str | None, advisor_name: str | None, calls: int | None
) -> Result[ForecastData]:
    snapshot = context.examiner.with_known_models()
    pair = pair_in_question(snapshot, main_name, advisor_name)
    prices = PriceList.of(snapshot)
    example = example_tokens(prices.catalog)
    unpriced = [model.name for model in pair if prices.usd(model.shown_id, example) is None]
    if not unpriced:
        _refuse_if_unusable(snapshot, pair)
    history = read_history(context, since, prices)
    found = forecast(history, pair.main.shown_id, pair.advisor.shown_id, calls)
    data = _data(history, pair, found, calls)
    if found is None:
        why = t("cost.forecast.no-price", model=unpriced[0]) if unpriced else t("cost.forecast.few")
        blocks = [Line(why, "unknown"), *view.omissions(history), Line(t("cost.try-estimate"))]
        return Result(blocks, data, Exit.UNKNOWN)
    return Result(list(_screen(history, pair, found)), data)


def pair_in_question(snapshot: Snapshot, main_name: str | None, advisor_name: str | None) -> AdvisedPair:
    """What is not named comes from the user's own pair, or else from the one that the wizard offers."""
    offers = Offers(snapshot)
    main, advisor = offers.own_pair() or offers.default_pair(team_pair())
    if main_name:
        main = resolve(snapshot, main_name)
    if advisor_name:
        advisor = resolve(snapshot, advisor_name)
    elif any(refusals(snapshot, main, advisor)):
        advisor = offers.default_advisor(main)
    if not main_name and (main.is_same(advisor) or any(refusals(snapshot, main, advisor))):
        main = offers.default_pair(team_pair()).main
    return AdvisedPair(main, advisor)


def _refuse_if_unusable(snapshot: Snapshot, pair: AdvisedPair) -> None:
    reason = next(refusals(snapshot, *pair), None)
    if reason and not is_presumed(snapshot, *pair):
        why = t(f"cost.forecast.refusals.{reason}", main=pair.main.name, advisor=pair.advisor.name)
        raise Problem(Error.PAIR_REFUSED, reason=why, main=pair.main.name, advisor=pair.advisor.name)


def _has_guessed_rates(prices: PriceList, pair: AdvisedPair) -> bool:
    return any(prices.rates(model.shown_id) != prices.completed.rates(model.shown_id) for model in pair)


def _data(history: History, pair: AdvisedPair, found: Forecast | None, calls: int | None) -> ForecastData:
    size = consulting.consultation_size(history)
    data: ForecastData = {
        "period": period_data(history),
        "model": pair.main.shown_id,
        "advisor": pair.advisor.shown_id,
        "calls": USUAL_CALLS if calls is None else calls,
        "sessions": len(history.sessions),
        "actual_usd": usd(spent(history).usd),
        "main_usd": optional_usd(found.main_alone.usd if found else None),
        "advisor_alone_usd": optional_usd(found.advisor_alone.usd if found else None),
        "per_call_usd": optional_usd(found.per_call_usd if found else None),
        "pair_usd": optional_usd(found.pair.usd if found else None),
        "pair_low_usd": optional_usd(found.low_usd if found else None),
        "pair_high_usd": optional_usd(found.high_usd if found else None),
        "break_even_calls": found.break_even_calls if found else None,
        "input_tokens": size.prompt,
        "output_tokens": size.output,
        "partial": history.incomplete or _has_guessed_rates(history.prices, pair),
    }
    if found:
        data["calls"] = found.calls_per_session
    return data


def _screen(history: History, pair: AdvisedPair, found: Forecast) -> Iterator[Block]:
    names = {"main": pair.main.name, "advisor": pair.advisor.name}
    yield _verdict(found, names)
    yield Line(f"{break_even_sentence(found, pair.advisor.name)} {_basis(found, names)}", indent=2)
    yield Gap()
    yield Line(t("cost.forecast.heading", period=view.period(history), n=number(len(history.sessions))))
    yield _chart(history, found, names)
    yield Gap()
    if note := fast_mode_note(history):
        yield Line(note, "note")
    if _has_guessed_rates(history.prices, pair):
        yield Line(t("cost.forecast.assumed"), "warn")
    yield from view.omissions(history)
    models = history.cost.models | {model.id for model in pair}
    yield from view.closing(history.prices, models, t("cost.forecast.assumption"), "is-it-worth-it")


def _verdict(found: Forecast, names: dict[str, str]) -> Line:
    if found.is_cheaper is None:
        return Line(t("cost.forecast.depends", **names), "note")
    tone: Tone = "note" if found.is_cheaper else "warn"
    key = "cost.forecast.cheaper" if found.is_cheaper else "cost.forecast.costs-more"
    if found.basis == "range" or found.unrecorded_usd:
        return Line(t(f"{key}-range", **names), tone)
    alone_usd = found.advisor_alone.usd
    return Line(t(key, share=percent(abs(found.pair.usd - alone_usd), alone_usd), **names), tone)


def _basis(found: Forecast, names: dict[str, str]) -> str:
    """Where the consultations come from."""
    calls = average(found.calls_per_session)
    match found.basis:
        case "range":
            return t("cost.forecast.range", most=MOST_CALLS)
        case "given":
            return t("cost.forecast.given", calls=calls)
        case "real" | "own" if found.pair == found.main_alone and not found.calls_per_session:
            return t("cost.forecast.unused", **names)
        case "real":
            return t("cost.own-rate", calls=calls)
        case "own":
            return t("cost.forecast.own", calls=calls)
        case _:
            assert_never(found.basis)


def _chart(history: History, found: Forecast, names: dict[str, str]) -> Table:
    actual = spent(history)
    rows = [
        (t("cost.forecast.actual"), amount(*actual), actual.usd),
        (t("cost.alone", model=names["main"]), amount(*found.main_alone), found.main_alone.usd),
        (t("cost.forecast.pair", **names), spread(found), found.pair.usd),
        (t("cost.alone", model=names["advisor"]), amount(*found.advisor_alone), found.advisor_alone.usd),
    ]
    longest = max(actual.usd, found.high_usd, found.advisor_alone.usd)
    with_bars = [(label, text, view.bar(cost, longest, _BAR_WIDTH)) for label, text, cost in rows]
    return Table(["", "", ""], with_bars, numeric=(1,))
