"""What the user could change to get more from the advisor for the money."""

from typing import Literal, NamedTuple

from advisor_setup.rules.usage.consulting import unused
from advisor_setup.rules.usage.history import Cost, History
from advisor_setup.rules.usage.verdict import Consultation

TipName = Literal["long", "subagents", "itself", "failing", "unused"]

LONG_PROMPT = 150_000
MOST_TIPS = 3

# A smaller part of the consultations, or of their cost, is not worth a line.
_NOTABLE_SHARE = 0.1


class Tip(NamedTuple):
    name: TipName
    times: int
    usd: float


def tips(history: History) -> list[Tip]:
    """The most expensive first."""
    whole = history.cost

    def advises_itself(call: Consultation) -> bool:
        return bool(call.model) and history.prices.name(call.model) == history.prices.name(call.main)

    parts: dict[TipName, Cost] = {
        "long": whole.of_calls(lambda call: call.tokens is not None and call.tokens.prompt >= LONG_PROMPT),
        "subagents": whole.of_calls(lambda call: call.subagent),
        "itself": whole.of_calls(advises_itself),
        "failing": whole.of_calls(lambda call: call.outcome in ("declined", "unavailable", "no-result")),
    }
    found = [
        Tip(name, len(part.consultations), part.advisor_usd)
        for name, part in parts.items()
        if _is_notable(part, whole)
    ]
    idle = unused(history)
    if idle and len(idle) >= len(history.advised) / 2:
        found.append(Tip("unused", len(idle), Cost.of(idle).usd))
    return sorted(found, key=lambda tip: tip.usd, reverse=True)[:MOST_TIPS]


def _is_notable(part: Cost, whole: Cost) -> bool:
    if not part.consultations:
        return False
    is_costly = part.advisor_usd > 0 and part.advisor_usd >= _NOTABLE_SHARE * whole.advisor_usd
    return is_costly or len(part.consultations) >= _NOTABLE_SHARE * len(whole.consultations)
