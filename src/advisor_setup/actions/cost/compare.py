"""`cost compare`: did the pair pay off on the same task?"""

from collections.abc import Sequence
from pathlib import Path

from advisor_setup.actions.base import Context, Result
from advisor_setup.actions.cost.accounts import Accounts, accounts_data, amount, percent, read_accounts
from advisor_setup.actions.cost.data import Cheaper, CompareData
from advisor_setup.actions.cost.estimate import closing_blocks
from advisor_setup.actions.verify.wording import (
    skipped_blocks,
    usd,
)
from advisor_setup.blocks import Gap, Line, Table
from advisor_setup.claude.transcripts import history
from advisor_setup.claude.transcripts.locate import find_session
from advisor_setup.errors import Error, Exit, Problem
from advisor_setup.knowledge.text import dollars, number, t


def compare(context: Context, pair: Sequence[str], baseline: Sequence[str]) -> Result[CompareData]:
    """Each side's whole cost: every reply, retry and failed call of its sessions and their subagents."""
    paths = [{_session(context, name) for name in names} for names in (pair, baseline)]
    if both := {path.stem for path in paths[0]} & {path.stem for path in paths[1]}:
        raise Problem(Error.ON_BOTH_SIDES, name=min(both))
    first, second = sides = [_read_sessions(context, each) for each in paths]
    difference = first.usd - second.usd
    if any(side.incomplete or side.skipped["unrecognised"] or not side.usd for side in sides):
        cheaper: Cheaper = "unknown"
    else:
        cheaper = "neither" if abs(difference) < 0.005 else "pair" if difference < 0 else "baseline"
    share = percent(abs(difference), second.usd)
    answer = t(f"cost.compare.cheaper.{cheaper}", cost=dollars(abs(difference)), share=share)
    columns = [_compared(side) for side in sides]
    rows = [(t(f"cost.labels.{name}"), *(column[name] for column in columns)) for name in columns[0]]
    blocks = [
        Line(answer, "good" if cheaper == "pair" else "unknown" if cheaper == "unknown" else "note"),
        Gap(),
        Table(["", t("cost.compare.pair"), t("cost.compare.baseline")], rows, numeric=(1, 2)),
        Gap(),
        *([] if first.total.consultations else [Line(t("cost.compare.never-consulted"), "warn")]),
        *([Line(t("cost.compare.baseline-consulted"), "warn")] if second.total.consultations else []),
        *skipped_blocks(first.skipped + second.skipped),
        *closing_blocks(t("cost.compare.next")),
    ]
    data: CompareData = {
        "cheaper": cheaper,
        "difference_usd": None if cheaper == "unknown" else usd(difference),
        "pair": accounts_data(first),
        "baseline": accounts_data(second),
    }
    return Result(blocks, data, exit_code=Exit.UNKNOWN if cheaper == "unknown" else Exit.OK)


def _session(context: Context, name: str) -> Path:
    path = find_session(context.machine, name)
    if path is None:
        raise Problem(Error.NO_SUCH_SESSION, Exit.USAGE, name=name)
    return path


def _read_sessions(context: Context, paths: set[Path]) -> Accounts:
    unreadable: list[str] = []
    sources = sorted(source for path in paths for source in history.session_sources(path, unreadable))
    return read_accounts(context, sources, unreadable)


def _compared(side: Accounts) -> dict[str, str]:
    total = side.total
    return {
        "sessions": number(side.sessions),
        "consultations": number(len(total.consultations)),
        "failed": number(len(total.consultations) - total.outcomes["reviewed"]),
        "main": amount(total.main_usd, total.unpriced_replies),
        "advisor": amount(total.advisor_usd, total.unpriced_calls),
        "unattributed": dollars(side.unattributed),
        "total": amount(side.usd, side.incomplete),
    }
