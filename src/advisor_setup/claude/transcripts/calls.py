"""Joins the advisor's calls to their results and tokens, which a transcript spreads over several lines."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import DecodeError, Struct

from advisor_setup.claude.transcripts.records import Advice, ContentBlock, Record, decode_advice
from advisor_setup.rules.usage.outcomes import ADVISOR_PASS, ANSWERED, ENCRYPTED, RESULT_BLOCK, outcome_of
from advisor_setup.rules.usage.tokens import Tokens, total
from advisor_setup.rules.usage.verdict import Consultation, Remark

ADVISOR = "advisor"

_ORDINARY = frozenset({"text", "thinking", "tool_use"})


class _Passes(Struct):
    """The advisor's, in one reply."""

    models: list[str | None]
    tokens: list[Tokens]
    region: str | None


class Calls(Struct):
    """Takes the assistant lines of one file."""

    subagent: bool = False
    keeps_advice: bool = False
    copied: dict[str, str] = {}
    """For each call that a fork copied, the session that made it."""
    calls: dict[str, Consultation] = {}
    message_of: dict[str, str] = {}
    passes: dict[str, _Passes] = {}
    strange: bool = False

    def take(self, record: Record) -> None:
        message = record.message
        if message is None:
            self.strange = True
            return
        for block in message.blocks:
            if block.type in _ORDINARY:
                continue
            if block.type == "server_tool_use" and block.name == ADVISOR and block.id:
                self._call(block.id, record, message.model)
                self.message_of.setdefault(block.id, message.id or "")
            elif block.type == RESULT_BLOCK and block.tool_use_id:
                call = _answer(self._call(block.tool_use_id, record, message.model), block, record)
                self.calls[call.id] = call if self.keeps_advice else call._replace(advice="")
                self.message_of[call.id] = message.id or ""
            elif ADVISOR in block.type or block.name == ADVISOR:
                self.strange = True
        if (usage := message.usage) and usage.iterations and (passes := usage.passes(ADVISOR_PASS)):
            models, tokens = [each.model for each in passes], [each.tokens() for each in passes]
            self.passes[message.id or ""] = _Passes(models, tokens, usage.inference_geo)

    @property
    def doubtful(self) -> bool:
        """A reply, or a trace of the advisor, has a form that we do not know."""
        return self.strange or not self.passes.keys() <= set(self.message_of.values())

    def consultations(self) -> list[Consultation]:
        """With their tokens, and no price yet."""
        calls = dict(self.calls)
        by_message: defaultdict[str, list[Consultation]] = defaultdict(list)
        for call in calls.values():
            by_message[self.message_of[call.id]].append(call)
        for message, passes in self.passes.items():
            billed = _billed(by_message[message], len(passes.tokens))[: len(passes.tokens)]
            for index, call in enumerate(billed):
                # The last call takes any passes left over, so that no token is lost.
                tokens = total(passes.tokens[index : None if call is billed[-1] else index + 1])
                calls[call.id] = call._replace(
                    model=passes.models[index] or call.model, tokens=tokens, region=passes.region
                )
        return list(calls.values())

    def _call(self, call_id: str, record: Record, main: str | None) -> Consultation:
        if record.request_session_id:
            self.copied[call_id] = record.request_session_id
        subagent = self.subagent or bool(record.is_sidechain)
        call = Consultation(call_id, record.time, "no-result", record.advisor_model, subagent, main=main)
        return self.calls.setdefault(call_id, call)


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
