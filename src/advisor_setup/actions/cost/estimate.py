"""What consultations would cost."""

from advisor_setup.actions.base import Result
from advisor_setup.actions.cost.data import EstimateData, SizeBasis
from advisor_setup.actions.verify.wording import usd
from advisor_setup.blocks import Block, Gap, Line, Table
from advisor_setup.claude.config.settings import take_snapshot
from advisor_setup.claude.machine import Machine
from advisor_setup.claude.transcripts.sizes import typical_size
from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge.catalog import load_catalog
from advisor_setup.knowledge.text import dollars, number, t
from advisor_setup.rules.models.pairs import effective_pair, resolve
from advisor_setup.rules.usage import prices

DEFAULT_ADVISOR = "opus"


def estimate_blocks(machine: Machine, model_id: str) -> list[Block]:
    """The cost of one consultation, in two or three lines."""
    catalog = load_catalog()
    model = catalog.find(model_id)
    if model is None:
        return [Line(t("cost.brief.no-price", model=model_id), "unknown")]
    example = prices.example_tokens(catalog)

    def priced(size: int) -> dict[str, str]:
        cost = prices.cost(model, example._replace(input=size))
        return {"model": model.name, "cost": dollars(cost), "tokens": number(size)}

    if size := _own_size(machine):
        lines = [t("cost.brief.yours", **priced(size))]
    else:
        heavy, heaviest = (priced(catalog.consultation[name]) for name in ("heavy_input", "heaviest_input"))
        lines = [
            t("cost.brief.example", **priced(example.input)),
            t("cost.brief.heavy", low=heavy["cost"], high=heaviest["cost"]),
        ]
    return [Line(" ".join(lines), "note"), Line(t("cost.list-prices"), "quiet", 2)]


def estimate(
    machine: Machine, name: str | None, input_tokens: int | None, output_tokens: int | None, calls: int
) -> Result[EstimateData]:
    """What is not given comes from the user's settings and history, or else from the worked example."""
    snapshot = take_snapshot(machine)
    configured = None if name else effective_pair(snapshot).advisor
    advisor = configured or resolve(snapshot, name or DEFAULT_ADVISOR)
    if advisor.model is None:
        raise Problem(Error.NO_PRICE, model=advisor.typed)
    example = prices.example_tokens(snapshot.catalog)
    basis: SizeBasis = "given"
    if input_tokens is None:
        size = _own_size(machine)
        basis, input_tokens = ("history", size) if size else ("example", example.input)
    tokens = prices.Tokens(input_tokens, example.output if output_tokens is None else output_tokens)
    rates, each = prices.rates(advisor.model, tokens), prices.cost(advisor.model, tokens)

    def row(label: str, count: int, rate: float) -> tuple[str, ...]:
        per_million = t("cost.estimate.rate", rate=dollars(rate))
        return t(label), number(count), "×", per_million, "=", _exact(count * rate / prices.MILLION)

    rows = [
        row("cost.estimate.input", tokens.input, rates.input),
        row("cost.estimate.output", tokens.output, rates.output),
        (t("cost.estimate.calls"), number(calls), "×", _exact(each), "=", _exact(each * calls)),
    ]
    answer = t(
        "cost.estimate.answer", count=calls, n=number(calls), model=advisor.name, cost=dollars(each * calls)
    )
    blocks = [
        Line(answer),
        Table([""] * 6, rows, numeric=(1, 5)),
        Gap(),
        Line(t(f"cost.estimate.basis.{basis}"), "note"),
        *closing_blocks(t("cost.estimate.next")),
    ]
    data: EstimateData = {
        "model": advisor.model.id,
        "input_tokens": tokens.input,
        "output_tokens": tokens.output,
        "input_basis": basis,
        "usd_per_million": {"input": rates.input, "output": rates.output},
        "calls": calls,
        "cost_per_call_usd": usd(each),
        "cost_usd": usd(each * calls),
    }
    return Result(blocks, data)


def closing_blocks(next_step: str | None = None) -> list[Block]:
    step = [Line(next_step)] if next_step else []
    more = t("common.read-more", page="advisor-cost")
    return [Gap(), Line(t("cost.list-prices"), "quiet"), *step, Line(more, "quiet")]


def _exact(amount: float) -> str:
    """With the digits that it takes for a sum to add up on the screen."""
    decimals = next((digits for digits in (2, 3) if round(amount, digits) == round(amount, 4)), 4)
    return t("common.dollars", amount=number(amount, decimals))


def _own_size(machine: Machine) -> int | None:
    """Rounded to a thousand tokens. Less than that is a test message, not a conversation."""
    return round(typical_size(machine) or 0, -3) or None
