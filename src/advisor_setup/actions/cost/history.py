"""`cost`: what the advisor cost, from the transcripts."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from advisor_setup.actions.base import Context, Result
from advisor_setup.actions.cost.accounts import (
    Accounts,
    accounts_data,
    amount,
    percent,
    read_accounts,
    spend_data,
)
from advisor_setup.actions.cost.data import CostData, Grouping
from advisor_setup.actions.cost.estimate import closing_blocks
from advisor_setup.actions.verify.wording import (
    ID_LENGTH,
    call_cost,
    call_data,
    model_name,
    moment,
    skipped_blocks,
)
from advisor_setup.blocks import Block, Fields, Gap, Line, Table
from advisor_setup.claude.transcripts import history
from advisor_setup.claude.transcripts.locate import projects_folder
from advisor_setup.errors import Exit
from advisor_setup.knowledge.catalog import load_catalog
from advisor_setup.knowledge.text import dollars, number, t
from advisor_setup.rules.usage.spending import Place, Spend
from advisor_setup.rules.usage.verdict import Consultation

MAX_ROWS = 7
DEAREST = 3
BAR_WIDTH = 10
LABEL_WIDTH = 20


def summarise(
    context: Context, by: Grouping, since: float, bar: str, every_row: bool = False
) -> Result[CostData]:
    """`by` is a field of `Place`, and `bar` the character that charts are drawn with."""
    unreadable: list[str] = []
    projects = projects_folder(context.machine)
    accounts = read_accounts(context, history.all_sources(projects, since, unreadable), unreadable, since)
    groups = _groups(accounts, by)
    priced = [entry for entry in accounts.ledger.calls if entry[1].usd]
    dearest = sorted(priced, key=lambda entry: entry[1].usd or 0, reverse=True)[:DEAREST]
    data: CostData = {
        **accounts_data(accounts),
        "by": by,
        "groups": [{"key": key, **spend_data(spend)} for key, spend in groups],
        "dearest": [{"session": place.session, **call_data(call)} for place, call in dearest],
        "prices_checked": load_catalog().checked,
    }
    if not groups and not accounts.unattributed:
        nothing = t("cost.nothing-since" if since else "cost.nothing", path=context.machine.short(projects))
        blocks = [Line(nothing, "unknown"), *skipped_blocks(accounts.skipped), Line(t("cost.try-estimate"))]
        return Result(blocks, data, exit_code=Exit.UNKNOWN if accounts.skipped else Exit.OK)
    shown = groups if every_row else groups[:MAX_ROWS]
    hidden = len(groups) - len(shown)
    blocks = [
        *_overview(accounts),
        Gap(),
        _chart(context, shown, by, bar),
        *([Line(t("cost.more-rows", n=number(hidden)), "quiet")] if hidden else []),
        Gap(),
        *_dearest(dearest),
        *_gaps(accounts),
        *closing_blocks(None if accounts.total.consultations else t("cost.try-verify")),
    ]
    return Result(blocks, data)


def _groups(accounts: Accounts, by: str) -> list[tuple[str, Spend]]:
    """Days latest first; anything else dearest first."""

    def key(place: Place) -> str:
        if by == "model":
            model = load_catalog().find(place.model)
            return model.id if model else place.model
        return accounts.folders.get(place.project, place.project) if by == "project" else getattr(place, by)

    groups = accounts.ledger.by(key).items()
    if by == "day":
        return sorted(groups, reverse=True)
    return sorted(groups, key=lambda group: (group[1].advisor_usd, group[1].main_usd), reverse=True)


def _overview(accounts: Accounts) -> Iterator[Block]:
    total, delegated = accounts.total, accounts.total.by_subagents()
    calls = len(total.consultations)
    advisor = amount(total.advisor_usd, total.unpriced_calls)
    if calls and accounts.usd and not accounts.incomplete:
        advisor = t("cost.with-share", cost=advisor, share=percent(total.advisor_usd, accounts.usd))
    counts = total.outcomes
    outcomes = (t(f"cost.outcomes.{name}", count=n, n=number(n)) for name, n in counts.most_common())
    rows = {
        "advisor": advisor,
        "main": amount(total.main_usd, total.unpriced_replies),
        "consultations": ", ".join(outcomes) or t("cost.none"),
    }
    if delegated.consultations:
        cost = amount(delegated.advisor_usd, delegated.unpriced_calls)
        rows["subagents"] = t("cost.delegated", share=percent(len(delegated.consultations), calls), cost=cost)
    yield Fields([(t(f"cost.labels.{name}"), value) for name, value in rows.items()], indent=0)


def _chart(context: Context, groups: Sequence[tuple[str, Spend]], by: str, bar: str) -> Table:
    longest = max((spend.advisor_usd for _, spend in groups), default=0) or 1
    rows = [
        (
            _label(context, by, key),
            number(len(spend.consultations)),
            amount(spend.main_usd, spend.unpriced_replies, "cost.or-more"),
            amount(spend.advisor_usd, spend.unpriced_calls, "cost.or-more"),
            bar * math.ceil(BAR_WIDTH * (spend.advisor_usd / longest)),
        )
        for key, spend in groups
    ]
    headers = [t(f"cost.columns.{name}") for name in (by, "calls", "main", "advisor")]
    return Table([*headers, ""], rows, numeric=(1, 2, 3))


def _label(context: Context, by: str, key: str) -> str:
    if by == "project":
        path = context.machine.short(Path(key))
        return path if len(path) <= LABEL_WIDTH else "..." + path[3 - LABEL_WIDTH :]
    return {"session": key[:ID_LENGTH], "model": model_name(key)}.get(by, key or "?")


def _dearest(calls: Sequence[tuple[Place, Consultation]]) -> Iterator[Block]:
    rows = [
        (
            moment(call.time),
            place.session[:ID_LENGTH],
            model_name(call.model),
            number(sum(call.tokens or ())),
            call_cost(call),
        )
        for place, call in calls
    ]
    if len(rows) > 1:
        names = ("dearest", "session", "advisor", "tokens", "cost")
        yield Table([t(f"cost.columns.{name}") for name in names], rows, numeric=(3, 4))
        yield Gap()


def _gaps(accounts: Accounts) -> Iterator[Block]:
    """What the figures leave out."""
    counts = {"calls": accounts.total.unpriced_calls, "replies": accounts.total.unpriced_replies}
    for name, count in counts.items():
        if count:
            yield Line(t(f"cost.unpriced-{name}", count=count, n=number(count)), "warn")
    if round(accounts.unattributed, 4):
        yield Line(t("cost.unattributed", cost=dollars(accounts.unattributed)), "note")
    yield from skipped_blocks(accounts.skipped)
