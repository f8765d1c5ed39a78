"""`statusline`: the advisor's state in one short segment."""

from typing import Literal, TypedDict

from advisor_setup.actions.base import Context
from advisor_setup.actions.monitor.live import Input, Live
from advisor_setup.knowledge.text import dollars, t
from advisor_setup.rules.monitor.alerts import failing, spent
from advisor_setup.rules.usage.verdict import Judgement

Standing = Literal["attached", "dropped", "off", "unknown"]


class StatusData(TypedDict):
    state: Standing
    calls: int
    cost_usd: float | None
    unpriced: int
    next_usd: float | None
    text: str


def cannot_tell(wording: str = "unknown") -> StatusData:
    text = t(f"statusline.states.{wording}")
    return {"state": "unknown", "calls": 0, "cost_usd": None, "unpriced": 0, "next_usd": None, "text": text}


def status(context: Context, given: Input) -> StatusData:
    live = Live.of(context, given)
    if not live:
        return cannot_tell("not-yet" if given.transcript_path else "unknown")
    judgement = live.read()
    state, calls, usd = _standing(judgement), judgement.consultations, spent(judgement)
    unpriced, following = sum(call.unpriced for call in calls), live.next_usd if state == "attached" else None
    if judgement.loss:
        parts = [t("statusline.states.dropped", reset=t(f"statusline.resets.{judgement.loss}"))]
    else:
        wording = "not-yet" if state == "unknown" and judgement.verdict == "no-session" else state
        parts = [t(f"statusline.states.{wording}", name=(live.advisor_name or "")[:30])]
    if calls or state == "attached":
        parts.append(t("statusline.calls", count=len(calls)))
    if usd:
        parts.append(dollars(usd) + "+" * bool(unpriced))
    if state == "attached" and failing(judgement):
        parts.append(t("statusline.failing"))
    elif following:
        parts.append(t("statusline.next", cost=dollars(following)))
    return {
        "state": state,
        "calls": len(calls),
        "cost_usd": None if unpriced and not usd else round(usd, 8),
        "unpriced": unpriced,
        "next_usd": following and round(following, 8),
        "text": " · ".join(parts),
    }


def _standing(judgement: Judgement) -> Standing:
    if judgement.loss:
        return "dropped"
    if judgement.state is None or (judgement.state == "absent" and judgement.consultations):
        return "unknown"
    return "attached" if judgement.state == "attached" else "off"
