"""`cost estimate`: what consultations would cost."""

from advisor_setup.actions.cost import view
from advisor_setup.actions.cost.data import EstimateData, SizeBasis
from advisor_setup.actions.cost.forecast import pair_in_question
from advisor_setup.blocks import Gap, Line, Table
from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge.text import dollars, number, t
from advisor_setup.rules.models.pairs import effective_pair, resolve
from advisor_setup.rules.usage import consulting
from advisor_setup.rules.usage.prices import MILLION, PriceList, example_tokens
from advisor_setup.rules.usage.tokens import Tokens
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.cost.history import read_history, recent
from advisor_setup.workbench.results import Result
from advisor_setup.workbench.sessions.wording import usd


def estimate(
    context: Context, name: str | None, input_tokens: int | None, output_tokens: int | None, calls: int
) -> Result[EstimateData]:
    """What is not given comes from the user's settings and history, or else from the worked example."""
    snapshot = context.examiner.with_known_models()
    if name:
        advisor = resolve(snapshot, name)
    else:
        advisor = effective_pair(snapshot).advisor or pair_in_question(snapshot, None, None).advisor
    prices = PriceList.of(snapshot)
    basis, tokens = _size(context, prices, input_tokens)
    if output_tokens is not None:
        tokens = tokens._replace(output=output_tokens)
    model = prices.model(advisor.shown_id)
    rates = prices.rates(advisor.shown_id, tokens.prompt)
    per_call = prices.usd(advisor.shown_id, tokens)
    if model is None or per_call is None or rates.input is None or rates.output is None:
        raise Problem(Error.NO_PRICE, model=advisor.typed)
    whole = per_call * calls
    rows = [
        _token_row(t("cost.estimate.input"), tokens.input, rates.input),
        _token_row(t("cost.estimate.output"), tokens.output, rates.output),
    ]
    if calls != 1:
        rows.append((t("cost.estimate.calls"), number(calls), "×", _exact(per_call), "=", _exact(whole)))
    blocks = [
        Line(
            t("cost.estimate.answer", count=calls, n=number(calls), model=advisor.name, cost=dollars(whole))
        ),
        Table([""] * 6, rows, numeric=(1, 5)),
        Gap(),
        Line(t(f"cost.estimate.basis.{basis}"), "note"),
        *view.closing(prices, [model.id], t("cost.estimate.next")),
    ]
    data: EstimateData = {
        "model": model.id,
        "input_tokens": tokens.input,
        "output_tokens": tokens.output,
        "input_basis": basis,
        "usd_per_million": {"input": rates.input, "output": rates.output},
        "calls": calls,
        "cost_per_call_usd": usd(per_call),
        "cost_usd": usd(whole),
    }
    return Result(blocks, data)


def _size(context: Context, prices: PriceList, input_tokens: int | None) -> tuple[SizeBasis, Tokens]:
    example = example_tokens(prices.catalog)
    if input_tokens is not None:
        return "given", example._replace(input=input_tokens)
    own = consulting.typical_consultation(read_history(context, recent(), prices))
    return ("history", Tokens(own.prompt, own.output)) if own else ("example", example)


def _token_row(label: str, count: int, rate: float) -> tuple[str, ...]:
    per_million = t("cost.estimate.rate", rate=dollars(rate))
    return label, number(count), "×", per_million, "=", _exact(count * rate / MILLION)


def _exact(amount: float) -> str:
    """With the digits that it takes for a sum to add up on the screen."""
    decimals = next((digits for digits in (2, 3) if round(amount, digits) == round(amount, 4)), 4)
    return t("common.dollars", amount=number(amount, decimals))
