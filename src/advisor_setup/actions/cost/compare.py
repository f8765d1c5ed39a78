"""`cost compare`: sessions with an advisor, side by side with sessions that had none."""

from collections.abc import Sequence

from advisor_setup.actions.cost import view
from advisor_setup.actions.cost.data import Cheaper, CompareData, totals_data
from advisor_setup.blocks import Choice, Gap, Line, Table, Tone
from advisor_setup.errors import Error, Exit, Problem
from advisor_setup.knowledge.text import dollars, moment, number, percent, t
from advisor_setup.rules.usage.history import History, SessionCost
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.cost.history import read_sessions
from advisor_setup.workbench.cost.wording import amount
from advisor_setup.workbench.results import Result
from advisor_setup.workbench.sessions.wording import ID_LENGTH, NOTHING, skipped_blocks, usd

MOST_CHOICES = 9

_TITLE_LENGTH = 40


def compare(
    context: Context, pair_names: Sequence[str], baseline_names: Sequence[str]
) -> Result[CompareData]:
    """Each side's whole cost: every reply, retry and failed consultation, with those of its subagents."""
    pair = read_sessions(context, pair_names)
    baseline = read_sessions(context, baseline_names)
    if both := {session.id for session in pair.sessions} & {session.id for session in baseline.sessions}:
        raise Problem(Error.ON_BOTH_SIDES, name=min(both))
    difference = pair.usd - baseline.usd
    cheaper = _cheaper(pair, baseline)
    flaws = []
    if not pair.cost.consultations:
        flaws.append(Line(t("cost.compare.never-consulted"), "warn"))
    if baseline.cost.consultations:
        flaws.append(Line(t("cost.compare.baseline-consulted"), "warn"))
    tone: Tone = "note"
    if cheaper == "unknown":
        tone = "unknown"
    elif cheaper == "pair" and not flaws:
        tone = "good"
    words = {"cost": dollars(abs(difference)), "share": percent(abs(difference), baseline.usd)}
    blocks = [
        Line(t(f"cost.compare.cheaper.{cheaper}", **words), tone),
        Gap(),
        _table({"pair": pair, "baseline": baseline}),
        Gap(),
        *flaws,
        *skipped_blocks(pair.skipped + baseline.skipped),
        *view.closing(pair.prices, pair.cost.models | baseline.cost.models, t("cost.compare.next")),
    ]
    data: CompareData = {
        "same_task": True,
        "cheaper": cheaper,
        "difference_usd": None if cheaper == "unknown" else usd(difference),
        "pair": totals_data(pair),
        "baseline": totals_data(baseline),
    }
    return Result(blocks, data, Exit.UNKNOWN if cheaper == "unknown" else Exit.OK)


def compare_history(history: History) -> Result[CompareData]:
    """Sessions with consultations against those without. They were different tasks, so neither is cheaper."""
    consulted = history.only([session for session in history.sessions if session.cost.consultations])
    others = history.only([session for session in history.sessions if not session.cost.consultations])
    data: CompareData = {
        "same_task": False,
        "cheaper": "unknown",
        "difference_usd": None,
        "pair": totals_data(consulted),
        "baseline": totals_data(others),
    }
    if not (consulted.sessions and others.sessions):
        one_sided = [Line(t("cost.compare.one-sided"), "unknown"), Line(t("cost.try-forecast"))]
        return Result(one_sided, data, Exit.UNKNOWN)
    means = {
        "with": _mean(consulted, len(consulted.sessions)),
        "without": _mean(others, len(others.sessions)),
    }
    blocks = [
        Line(t("cost.compare.different-tasks", **means), "note"),
        Gap(),
        _table({"consulted": consulted, "not-consulted": others}),
        Gap(),
        *view.omissions(history),
        *view.closing(history.prices, history.cost.models, t("cost.compare.same-task"), "is-it-worth-it"),
    ]
    return Result(blocks, data)


def session_choices(context: Context, history: History) -> list[Choice]:
    """Latest first."""

    def choice(session: SessionCost) -> Choice:
        calls = session.cost.consultations
        title = " ".join((session.title or session.id[:ID_LENGTH]).split())[:_TITLE_LENGTH]
        advice = t("cost.compare.unadvised")
        if calls:
            advice = t("cost.compare.advised", count=len(calls), model=history.prices.name(calls[0].model))
        label = f"{moment(session.started, '%m-%d %H:%M')}  {title}"
        return Choice(session.id, label, f"{view.short_folder(context, session.folder)}, {advice}")

    latest = sorted(history.sessions, key=lambda session: session.started, reverse=True)
    return [choice(session) for session in latest[:MOST_CHOICES]]


def _cheaper(pair: History, baseline: History) -> Cheaper:
    if any(side.incomplete or side.skipped["unrecognised"] or not side.usd for side in (pair, baseline)):
        return "unknown"
    if abs(pair.usd - baseline.usd) < view.CENT / 2:
        return "neither"
    return "pair" if pair.usd < baseline.usd else "baseline"


def _table(sides: dict[str, History]) -> Table:
    """`sides` are the two columns, by name. A row that would be empty in both is left out."""
    left, right = map(_column, sides.values())
    rows = [
        (t(f"cost.labels.{name}"), left[name] or NOTHING, right[name] or NOTHING)
        for name in left
        if left[name] or right[name]
    ]
    return Table(["", *(t(f"cost.compare.{name}") for name in sides)], rows, numeric=(1, 2))


def _column(side: History) -> dict[str, str | None]:
    cost = side.cost
    calls = len(cost.consultations)
    failed = calls - cost.outcomes["reviewed"]
    return {
        "sessions": number(len(side.sessions)),
        "consultations": number(calls),
        "failed": number(failed) if failed else None,
        "main": amount(cost.main_usd, cost.unpriced_replies),
        "advisor": amount(cost.advisor_usd, cost.unpriced_calls) if calls else None,
        "unattributed": dollars(side.unattributed_usd) if side.unattributed_usd >= view.CENT else None,
        "total": _mean(side, 1),
        "per-session": _mean(side, len(side.sessions)) if len(side.sessions) > 1 else None,
        "per-prompt": _mean(side, side.prompts) if side.prompts else None,
    }


def _mean(side: History, count: int) -> str:
    return amount(side.usd / count, side.incomplete)
