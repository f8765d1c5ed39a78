"""Should the user keep the advisor? Their sessions that had one, against each of the two models alone."""

from collections import Counter
from typing import Literal, NamedTuple

from advisor_setup.rules.usage import consulting
from advisor_setup.rules.usage.history import Cost, History
from advisor_setup.rules.usage.repricing import Amount, consultations_on, on_model

CostVerdict = Literal["saved", "cost-more", "unused", "unknown"]
Doubt = Literal["few", "trials", "unpriced", "failed"]
"""Why a verdict is unknown: too few or short sessions, too much unrecorded, or only failed consultations."""

MOST_EXTRA_TOKENS = 2.6
"""In published tests, Opus used up to this many times Sonnet's tokens for the same task."""

# With a larger share of the replies lacking their final usage, the rest cannot stand for the whole.
_MOST_UNFINISHED_SHARE = 0.2


class Comparison(NamedTuple):
    """The same tokens on the main model alone, on the pair, and on the advisor's model alone."""

    main: str
    advisor: str
    sessions: int
    consultations: int
    billed: int
    """The consultations that did not fail."""
    main_alone: Amount
    pair: Amount
    advisor_alone: Amount
    unrecorded_usd: float
    """An estimate for the consultations that `pair` leaves out."""
    per_call_usd: float
    doubt: Doubt | None

    @property
    def calls_per_session(self) -> float:
        return self.consultations / self.sessions

    @property
    def billed_per_session(self) -> float:
        return self.billed / self.sessions

    @property
    def break_even_calls(self) -> float | None:
        return break_even(self.main_alone, self.advisor_alone, self.per_call_usd * self.sessions)

    @property
    def verdict(self) -> CostVerdict:
        """On the pair, against the advisor's model alone."""
        if not self.consultations:
            return "unused"
        if self.doubt:
            return "unknown"
        if self.pair.usd > self.advisor_alone.usd:
            return "cost-more"
        # An estimate is enough to doubt a saving, but not to say that the pair cost more.
        return "saved" if self.pair.usd + self.unrecorded_usd <= self.advisor_alone.usd else "unknown"


def as_it_was(history: History, saved_main: str | None = None) -> Comparison | None:
    """For the pair that the user really had. Of several main models, `saved_main` or else the most used."""
    advised = Cost.of(history.advised)
    advisors = Counter(call.model for call in advised.consultations if call.model)
    advisors = advisors or Counter(session.offered for session in history.advised if session.offered)
    mains: Counter[str] = Counter()
    for requests in advised.requests:
        if not requests.kind.own_model:
            mains[requests.kind.model] += requests.number
    if not (mains and advisors):
        return None
    name = history.prices.name
    main = max(mains, key=lambda model: (name(model) == name(saved_main), mains[model]))
    return compare(history, main, max(advisors, key=advisors.__getitem__))


def compare(history: History, main: str, advisor: str) -> Comparison | None:
    """None if no session had an advisor, or if a model has no price."""
    sessions = history.advised
    if not sessions:
        return None
    main_alone = on_model(sessions, main, history.prices)
    advisor_alone = on_model(sessions, advisor, history.prices)
    per_call_usd = consulting.consultation_usd(history.only(sessions), advisor)
    if main_alone is None or advisor_alone is None or per_call_usd is None:
        return None
    cost = Cost.of(sessions)
    billed = len(consulting.billed(cost.consultations))
    advice = consultations_on(cost.consultations, advisor, history.prices)
    unrecorded = billed - len(advice)
    return Comparison(
        main=main,
        advisor=advisor,
        sessions=len(sessions),
        consultations=len(cost.consultations),
        billed=billed,
        main_alone=main_alone,
        pair=main_alone.plus(sum(advice), partial=unrecorded > 0),
        advisor_alone=advisor_alone,
        unrecorded_usd=unrecorded * per_call_usd,
        per_call_usd=per_call_usd,
        doubt=_doubt(history, cost, billed),
    )


def break_even(main_alone: Amount, advisor_alone: Amount, one_call_each_usd: float) -> float | None:
    """The consultations a session that would use up what the cheaper main model saves."""
    return max(0, advisor_alone.usd - main_alone.usd) / one_call_each_usd if one_call_each_usd else None


def _doubt(history: History, cost: Cost, billed: int) -> Doubt | None:
    if len(consulting.tasks(history.advised)) < consulting.FEWEST_SESSIONS:
        return "few"
    if consulting.only_trials(history):
        return "trials"
    unfinished = sum(requests.number for requests in cost.requests if not requests.kind.finished)
    if unfinished > _MOST_UNFINISHED_SHARE * cost.request_count:
        return "unpriced"
    if cost.consultations and not billed:
        return "failed"
    return None
