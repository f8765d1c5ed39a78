"""`cost calls`: every consultation."""

from collections.abc import Sequence
from typing import NamedTuple

from advisor_setup.actions.cost import view
from advisor_setup.actions.cost.data import CallsData, period_data
from advisor_setup.blocks import Block, Gap, Line, Table
from advisor_setup.knowledge.text import moment, number, t
from advisor_setup.rules.usage.history import History
from advisor_setup.rules.usage.prices import PriceList
from advisor_setup.rules.usage.verdict import Consultation
from advisor_setup.workbench.results import Result
from advisor_setup.workbench.sessions.data import CallData
from advisor_setup.workbench.sessions.wording import ID_LENGTH, NOTHING, call_cost, call_data, skipped_blocks

_COLUMNS = ("time", "session", "advisor", "outcome", "tokens", "cost")


class SessionCall(NamedTuple):
    """A consultation, and the id of the session that made it."""

    session: str
    call: Consultation

    def data(self) -> CallData:
        return {"session": self.session, **call_data(self.call)}


def every_call(history: History) -> list[SessionCall]:
    return [
        SessionCall(session.id, call) for session in history.sessions for call in session.cost.consultations
    ]


def list_calls(history: History, *, every_row: bool = False) -> Result[CallsData]:
    """Latest first."""
    entries = sorted(every_call(history), key=lambda entry: entry.call.time, reverse=True)
    shown = entries if every_row else entries[: view.MOST_ROWS]
    blocks: list[Block] = [_table(shown, history.prices) if shown else Line(t("cost.no-calls"), "unknown")]
    if any(entry.call.subagent for entry in shown):
        blocks.append(Line(t("cost.by-subagent"), "quiet"))
    blocks += view.more_rows(len(entries) - len(shown))
    blocks.append(Gap())
    blocks += skipped_blocks(history.skipped)
    blocks += view.closing(history.prices, history.cost.models)
    return Result(blocks, {"period": period_data(history), "calls": [entry.data() for entry in entries]})


def _table(entries: Sequence[SessionCall], prices: PriceList) -> Table:
    rows = [
        (
            moment(call.time, "%m-%d %H:%M"),
            session[:ID_LENGTH],
            prices.name(call.model) + ("*" if call.subagent else ""),
            t(f"verify.outcomes.{call.outcome}"),
            number(sum(call.tokens)) if call.tokens else NOTHING,
            call_cost(call),
        )
        for session, call in entries
    ]
    return Table([t(f"cost.columns.{name}") for name in _COLUMNS], rows, numeric=(4, 5))
