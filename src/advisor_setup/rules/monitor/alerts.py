"""What a running session should be told. A healthy one hears nothing."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from advisor_setup.rules.usage.verdict import Judgement

Stopping = Literal["not-wanted", "stopped", "unavailable"]

_REPEATED = 2


class Alert(NamedTuple):
    """Each is given once in a session."""

    kind: Literal["lost", "failing", "budget", "uncounted"]
    detail: str = ""


def spent(judgement: Judgement) -> float:
    return sum(call.usd or 0 for call in judgement.consultations)


def is_over(judgement: Judgement, budget: float | None) -> bool:
    return budget is not None and round(spent(judgement), 6) >= budget


def trouble(judgement: Judgement) -> Iterator[Alert]:
    if judgement.loss:
        yield Alert("lost", judgement.loss)
    if code := failing(judgement):
        yield Alert("failing", code)


def failing(judgement: Judgement) -> str | None:
    """The latest error, if the last calls all failed."""
    codes = [call.error_code for call in judgement.consultations if call.outcome != "no-result"][-_REPEATED:]
    return codes[-1] if len(codes) == _REPEATED and all(codes) else None


def spending(judgement: Judgement, budget: float, stopping: Stopping) -> Iterator[Alert]:
    if is_over(judgement, budget):
        yield Alert("budget", stopping)
    elif judgement.turn_ended and any(call.unpriced for call in judgement.consultations):
        yield Alert("uncounted")
