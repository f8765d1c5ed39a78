"""`cost --by`: where the money went."""

from collections.abc import Mapping
from typing import assert_never

from advisor_setup.actions.cost import view
from advisor_setup.actions.cost.data import Grouping
from advisor_setup.blocks import Table
from advisor_setup.knowledge.text import number, t
from advisor_setup.rules.usage.history import Cost, History, SessionCost, local_day
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.cost.wording import amount
from advisor_setup.workbench.sessions.wording import ID_LENGTH

_BAR_WIDTH = 10


def grouped(history: History, by: Grouping) -> dict[str, Cost]:
    """Days are given latest first, and anything else most expensive first."""

    def key(session: SessionCost, when: float, model: str) -> str:
        match by:
            case "day":
                return local_day(when)
            case "project":
                return session.folder
            case "session":
                return session.id
            case "model":
                known = history.prices.model(model)
                return known.id if known else model
            case _:
                assert_never(by)

    groups = history.grouped(key)
    if by == "day":
        order = sorted(groups, reverse=True)
    else:
        order = sorted(groups, key=lambda name: (-groups[name].advisor_usd, -groups[name].main_usd))
    return {name: groups[name] for name in order}


def chart(context: Context, history: History, groups: Mapping[str, Cost], by: Grouping) -> Table:
    def label(key: str) -> str:
        match by:
            case "day":
                return key or "?"
            case "project":
                return view.short_folder(context, key)
            case "session":
                return key[:ID_LENGTH]
            case "model":
                return history.prices.name(key)
            case _:
                assert_never(by)

    columns = {
        by: [label(key) for key in groups],
        "main": [amount(cost.main_usd, cost.unpriced_replies, "cost.or-more") for cost in groups.values()],
    }
    if history.cost.consultations:
        columns["advisor"] = [
            amount(cost.advisor_usd, cost.unpriced_calls, "cost.or-more") for cost in groups.values()
        ]
        columns["calls"] = [number(len(cost.consultations)) for cost in groups.values()]
    longest = max((cost.usd for cost in groups.values()), default=0)
    bars = [view.bar(cost.usd, longest, _BAR_WIDTH) for cost in groups.values()]
    headers = [t(f"cost.columns.{name}") for name in columns]
    return Table([*headers, ""], list(zip(*columns.values(), bars, strict=True)), range(1, len(columns)))
