"""How often the user's sessions consult their advisor, and how large a consultation is."""

from collections.abc import Sequence
from itertools import takewhile

from advisor_setup.rules.usage.history import Cost, History, SessionCost
from advisor_setup.rules.usage.prices import example_tokens
from advisor_setup.rules.usage.repricing import consultations_on
from advisor_setup.rules.usage.tokens import Tokens, total
from advisor_setup.rules.usage.verdict import Consultation

FEWEST_SESSIONS = 2
"""For a verdict, a forecast, or the usual size of a consultation."""
FEWEST_REQUESTS = 3
"""A shorter session is a quick question, and is assumed to make no consultation."""
LONGER_REQUESTS = 10
"""A rate of consultations is that of sessions at least this long. A shorter one gets its part of the rate."""

# What it takes for the sessions that had an advisor to stand for those that had none.
_SAMPLE_SESSIONS = 5
_SAMPLE_TOKEN_SHARE = 0.2
# Fewer tokens than this are a test message, and not a conversation.
_SMALLEST_CONVERSATION = 500
_SILENT_SESSIONS = 10


def tasks(sessions: Sequence[SessionCost]) -> list[SessionCost]:
    """Without quick questions and our tests."""
    return [
        session
        for session in sessions
        if session.cost.request_count >= FEWEST_REQUESTS and not session.is_test
    ]


def sample(history: History) -> list[SessionCost]:
    """The longer sessions that had an advisor, if they can stand for the others. Otherwise none."""
    longer = _longer(history.advised)
    return longer if len(longer) >= _SAMPLE_SESSIONS and _is_large_part(longer, history) else []


def only_trials(history: History) -> bool:
    """Whether the advisor was only tried in a few short sessions, beside much other work."""
    return len(_longer(history.advised)) < FEWEST_SESSIONS and not _is_large_part(history.advised, history)


def calls_per_session(advised: Sequence[SessionCost]) -> float | None:
    """Failed consultations count too."""
    return len(Cost.of(advised).consultations) / len(advised) if advised else None


def billed(calls: Sequence[Consultation]) -> list[Consultation]:
    """Without those that failed, which cost nothing."""
    return [call for call in calls if call.tokens is not None or call.unpriced]


def unused(history: History) -> list[SessionCost]:
    """The sessions that had an advisor and did not consult it."""
    return [session for session in history.advised if not session.cost.consultations]


def silent_run(history: History) -> int:
    """How many tasks have had an advisor since a session last consulted one."""
    latest_first = sorted(history.advised, key=lambda session: session.started, reverse=True)
    return len(tasks(list(takewhile(lambda session: not session.cost.consultations, latest_first))))


def never_consulted(history: History) -> bool:
    """Whether so many tasks in a row made no consultation that the pair is not worth keeping as it is."""
    return silent_run(history) >= _SILENT_SESSIONS


def consultation_usd(history: History, advisor: str) -> float | None:
    """One consultation: the average of the user's own, or else at the size of their sessions."""
    if own := consultations_on(_own_consultations(history), advisor, history.prices):
        return sum(own) / len(own)
    return history.prices.completed.usd(advisor, consultation_size(history))


def consultation_size(history: History) -> Tokens:
    """The size that goes with `consultation_usd`: the user's own, or else the catalog's example."""
    return typical_consultation(history) or example_tokens(history.prices.catalog)


def typical_consultation(history: History) -> Tokens | None:
    """None where the user's sessions are too few or too small to go by."""
    sizes = [call.tokens for call in _own_consultations(history) if call.tokens]
    if not sizes:
        sessions = tasks(history.sessions) or [session for session in history.sessions if not session.is_test]
        sizes = consultations_in(sessions, history)
    whole = total(sizes)
    if not sizes or whole.prompt < _SMALLEST_CONVERSATION * len(sizes):
        return None
    return Tokens(*(round(count / len(sizes)) for count in whole))


def consultations_in(sessions: Sequence[SessionCost], history: History) -> list[Tokens]:
    """One for each session. The advisor reads that session's average prompt, all of it uncached."""
    lengths = [call.tokens.output for call in Cost.of(sample(history)).consultations if call.tokens]
    written = round(sum(lengths) / len(lengths)) if lengths else example_tokens(history.prices.catalog).output
    return [
        Tokens(round(session.cost.main_tokens.prompt / max(session.cost.request_count, 1)), written)
        for session in sessions
    ]


def _own_consultations(history: History) -> Sequence[Consultation]:
    """None of them while their sessions are too few, or too small a part of the work, to go by."""
    if len(tasks(history.advised)) < FEWEST_SESSIONS or not _is_large_part(history.advised, history):
        return ()
    return Cost.of(history.advised).consultations


def _longer(sessions: Sequence[SessionCost]) -> list[SessionCost]:
    return [session for session in sessions if session.cost.request_count >= LONGER_REQUESTS]


def _is_large_part(sessions: Sequence[SessionCost], history: History) -> bool:
    tokens = sum(sum(session.cost.main_tokens) for session in sessions)
    return tokens >= _SAMPLE_TOKEN_SHARE * sum(history.cost.main_tokens)
