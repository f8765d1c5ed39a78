"""What a whole history would cost on one model, on a pair, or under opusplan."""

from typing import Literal, NamedTuple

from advisor_setup.rules.usage import consulting
from advisor_setup.rules.usage.comparison import MOST_EXTRA_TOKENS, break_even, compare
from advisor_setup.rules.usage.history import Cost, History, SessionCost
from advisor_setup.rules.usage.repricing import Amount, consultations_on, on_model, under_opusplan

Basis = Literal["real", "own", "range", "given"]
"""Where the consultations come from: every task had an advisor, the user's rate, a guess, or `calls`."""
PairCost = Literal["far-more", "more", "less", "unknown"]
"""Against the advisor's model alone. `far-more` holds even if that model used many more tokens."""

USUAL_CALLS = 2
"""Claude Code's own guidance asks for about two on a longer task."""
MOST_CALLS = 4
"""The range for someone with no rate of their own goes from none to this: two such tasks a session."""


class Forecast(NamedTuple):
    """A whole history on one pair."""

    main_alone: Amount
    advisor_alone: Amount
    pair: Amount
    low_usd: float
    high_usd: float
    """The low and the high figure differ only when the number of consultations is a guess."""
    unrecorded_usd: float
    """An estimate for the real consultations that these three leave out."""
    basis: Basis
    calls_per_session: float
    per_call_usd: float
    break_even_calls: float | None

    @property
    def is_cheaper(self) -> bool | None:
        """Than the advisor's model alone. None if that depends on what is not known."""
        if self.high_usd + self.unrecorded_usd <= self.advisor_alone.usd:
            return True
        return False if self.low_usd >= self.advisor_alone.usd else None


def cost_on(history: History, model: str) -> Amount | None:
    """With no advisor. None with too few sessions, or with no price."""
    return _whole(history, on_model(history.sessions, model, history.prices))


def cost_of_opusplan(history: History, main: str, planner: str) -> Amount | None:
    """None too without replies in plan mode: such a history cannot show how much its owner would plan."""
    work = Cost.of([session for session in history.sessions if not session.is_test])
    if not any(requests.kind.planning for requests in work.requests):
        return None
    return _whole(history, under_opusplan(history.sessions, main, planner, history.prices))


def forecast(history: History, main: str, advisor: str, calls: float | None = None) -> Forecast | None:
    """A session that had an advisor keeps its consultations. Others get the user's rate, or else a range.

    `calls` puts that many in every session instead. None with too few sessions, or with no price.
    """
    main_alone = cost_on(history, main)
    advisor_alone = cost_on(history, advisor)
    tasks = consulting.tasks(history.sessions)
    if main_alone is None or advisor_alone is None or not tasks:
        return None
    sizes = consulting.consultations_in(tasks, history)
    one_each = [history.prices.completed.usd(advisor, size) or 0 for size in sizes]
    per_call_usd = sum(one_each) / len(tasks)
    if calls is None:
        one_each = [usd * _part_of_rate(task) for task, usd in zip(tasks, one_each, strict=True)]
        kept = consulting.billed(history.cost.consultations)
        assumed = [usd for task, usd in zip(tasks, one_each, strict=True) if not task.had_advisor]
    else:
        kept, assumed = [], one_each
    basis, calls = _rate(history, calls)
    fewest, most = (0, MOST_CALLS) if basis == "range" else (calls, calls)

    recorded = consultations_on(kept, advisor, history.prices)
    unrecorded = len(kept) - len(recorded)
    known = main_alone.plus(sum(recorded), partial=unrecorded > 0)
    found = Forecast(
        main_alone=main_alone,
        advisor_alone=advisor_alone,
        pair=known.plus(calls * sum(assumed)),
        low_usd=known.usd + fewest * sum(assumed),
        high_usd=known.usd + most * sum(assumed),
        unrecorded_usd=unrecorded * per_call_usd,
        basis=basis,
        calls_per_session=calls,
        per_call_usd=per_call_usd,
        break_even_calls=break_even(main_alone, advisor_alone, sum(one_each)),
    )
    if not assumed and (own := compare(history, main, advisor)):
        # Nothing was assumed, so these are the very figures that `cost` gives.
        return found._replace(
            basis="real",
            calls_per_session=own.calls_per_session,
            per_call_usd=own.per_call_usd,
            break_even_calls=own.break_even_calls,
        )
    return found


def pair_cost(history: History, main: str, advisor: str) -> PairCost:
    """It is known only when the sessions that had an advisor and the whole history agree."""
    own = compare(history, main, advisor)
    whole = forecast(history, main, advisor)
    if own is None or whole is None:
        return "unknown"
    if own.verdict == "cost-more" and whole.is_cheaper is False:
        return "far-more" if whole.low_usd > MOST_EXTRA_TOKENS * whole.advisor_alone.usd else "more"
    return "less" if own.verdict == "saved" and whole.is_cheaper else "unknown"


def _rate(history: History, given: float | None) -> tuple[Basis, float]:
    """The consultations to assume in a session. Failed ones cost nothing, and are left out."""
    if given is not None:
        return "given", given
    if sample := consulting.sample(history):
        return "own", len(consulting.billed(Cost.of(sample).consultations)) / len(sample)
    return "range", USUAL_CALLS


def _part_of_rate(task: SessionCost) -> float:
    return min(1, task.cost.request_count / consulting.LONGER_REQUESTS)


def _whole(history: History, repriced: Amount | None) -> Amount | None:
    """What Claude Code counted for other work is the same in every row."""
    if repriced is None or len(history.sessions) < consulting.FEWEST_SESSIONS:
        return None
    return repriced.plus(history.unattributed_usd, partial=bool(history.skipped["unreadable"]))
