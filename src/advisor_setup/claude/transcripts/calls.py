"""Joins the advisor's calls to their results and tokens, which a transcript spreads over several lines."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import DecodeError

from advisor_setup.claude.transcripts.records import (
    Advice,
    ContentBlock,
    Iteration,
    Record,
    Usage,
    decode_advice,
)
from advisor_setup.rules.catalog import Catalog
from advisor_setup.rules.usage import prices
from advisor_setup.rules.usage.outcomes import ADVISOR_PASS, ANSWERED, ENCRYPTED, RESULT_BLOCK, outcome_of
from advisor_setup.rules.usage.tokens import total
from advisor_setup.rules.usage.verdict import Consultation, Remark

ADVISOR = "advisor"

_ORDINARY = frozenset({"text", "thinking", "tool_use"})


class Calls:
    """Takes the assistant lines of one file."""

    def __init__(self, subagent: bool = False) -> None:
        self.copied: dict[str, str] = {}
        """For each call that a fork copied, the session that made it."""
        self._subagent = subagent
        self._calls: dict[str, Consultation] = {}
        self._message_of: dict[str, str | None] = {}
        self._usage: dict[str | None, Usage] = {}
        self._strange = False

    def take(self, record: Record) -> None:
        message = record.message
        if message is None:
            self._strange = True
            return
        for block in message.blocks:
            if block.type in _ORDINARY:
                continue
            if block.type == "server_tool_use" and block.name == ADVISOR and block.id:
                self._call(block.id, record)
                self._message_of.setdefault(block.id, message.id)
            elif block.type == RESULT_BLOCK and block.tool_use_id:
                self._calls[block.tool_use_id] = _answer(self._call(block.tool_use_id, record), block, record)
                self._message_of[block.tool_use_id] = message.id
            elif ADVISOR in block.type or block.name == ADVISOR:
                self._strange = True
        if message.usage and message.usage.passes(ADVISOR_PASS):
            self._usage[message.id] = message.usage

    @property
    def doubtful(self) -> bool:
        """A reply, or a trace of the advisor, has a form that we do not know."""
        return self._strange or not self._usage.keys() <= set(self._message_of.values())

    def consultations(self, catalog: Catalog) -> list[Consultation]:
        calls = dict(self._calls)
        by_message: defaultdict[str | None, list[Consultation]] = defaultdict(list)
        for call in calls.values():
            by_message[self._message_of[call.id]].append(call)
        for message, usage in self._usage.items():
            passes = usage.passes(ADVISOR_PASS)
            billed = _billed(by_message[message], len(passes))[: len(passes)]
            for index, call in enumerate(billed):
                # The last call takes any passes left over, so that no token is lost.
                own = passes[index:] if call is billed[-1] else [passes[index]]
                calls[call.id] = _priced(call, own, usage.inference_geo, catalog)
        return list(calls.values())

    def _call(self, call_id: str, record: Record) -> Consultation:
        if record.request_session_id:
            self.copied[call_id] = record.request_session_id
        subagent = self._subagent or bool(record.is_sidechain)
        call = Consultation(call_id, record.time, "no-result", record.advisor_model, subagent)
        return self._calls.setdefault(call_id, call)


def _answer(call: Consultation, block: ContentBlock, record: Record) -> Consultation:
    try:
        advice = decode_advice(bytes(block.content).decode(errors="replace"))
    except DecodeError:
        advice = Advice()
    call = call._replace(wait=max(0, record.time - call.time) if call.time else None)
    outcome = outcome_of(advice.type, advice.stop_reason)
    if outcome not in ANSWERED:
        code = (advice.error_code or "unavailable") if outcome == "unavailable" else None
        return call._replace(outcome=outcome, error_code=code)
    call = call._replace(outcome=outcome, advice=(advice.text or "").strip())
    remarks: dict[Remark, bool] = {
        "cut-short": advice.stop_reason == "max_tokens",
        "encrypted": advice.type == ENCRYPTED,
        "empty": not call.advice,
    }
    remark = next((remark for remark, holds in remarks.items() if holds), None)
    return call._replace(remark=remark) if outcome == "reviewed" else call


def _billed(calls: Sequence[Consultation], passes: int) -> Sequence[Consultation]:
    """Passes carry no call id. They belong to the answered calls, unless failed ones explain their number."""
    answered = [call for call in calls if call.outcome in ANSWERED]
    finished = [call for call in calls if call.outcome != "no-result"]
    exact = (group for group in (answered, finished, calls) if len(group) == passes)
    return next(exact, answered or finished or calls)


def _priced(
    call: Consultation, passes: Sequence[Iteration], region: str | None, catalog: Catalog
) -> Consultation:
    name = passes[0].model or call.model
    priced = (
        prices.PriceList(catalog).usd(each.model or name or "", each.tokens(), region) for each in passes
    )
    costs = [usd for usd in priced if usd is not None]
    return call._replace(
        model=name,
        tokens=total(each.tokens() for each in passes),
        usd=sum(costs) if len(costs) == len(passes) else None,
    )
