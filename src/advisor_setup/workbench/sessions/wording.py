"""Wording about sessions and their consultations, which several commands share."""

from collections import Counter

from advisor_setup.blocks import Block, Line
from advisor_setup.knowledge.text import dollars, find, moment, number, t, timestamp
from advisor_setup.rules.usage.verdict import Consultation, SessionResult
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.sessions.data import CallData

ID_LENGTH = 8
NOTHING = "-"

# The pages whose remedy is an update, each with the catalog's name for its bug.
_BUG_OF_PAGE = {"context-doubles": "context-doubles", "result-not-processed-400": "unprocessable-result"}


def code_meaning(code: str) -> str:
    return t("verify.code", code=code, meaning=find(f"verify.codes.{code}") or t("verify.new-code"))


def call_cost(call: Consultation) -> str:
    if call.usd is not None:
        return dollars(call.usd)
    return t("cost.unpriced") if call.unpriced else NOTHING


def call_data(call: Consultation) -> CallData:
    tokens = call.tokens
    return {
        "id": call.id,
        "time": timestamp(call.time),
        "outcome": call.outcome,
        "remark": call.remark,
        "error_code": call.error_code,
        "model": call.model,
        "subagent": call.subagent,
        "wait_seconds": call.wait and round(call.wait, 3),
        "input_tokens": tokens.input if tokens else None,
        "output_tokens": tokens.output if tokens else None,
        "cache_read_tokens": tokens.cache_read if tokens else None,
        "cache_write_tokens": tokens.write_5m + tokens.write_1h if tokens else None,
        "cost_usd": call.usd and usd(call.usd),
    }


def usd(amount: float) -> float:
    """For JSON, without the noise of adding floats."""
    return round(float(amount), 8)


def session_line(session: SessionResult) -> list[Block]:
    """Which session this is, if there is one."""
    if not session.path or not session.time:
        return []
    return [Line(t("verify.session", id=session.id[:ID_LENGTH], when=moment(session.time)), "quiet", 2)]


def skipped_blocks(skipped: Counter[str]) -> list[Block]:
    parts = [
        t(f"verify.skipped.{kind}", count=count, n=number(count)) for kind, count in sorted(skipped.items())
    ]
    return [Line(t("verify.skipped.line", parts=", ".join(parts)), "warn")] if parts else []


def outcome_words(session: SessionResult) -> str:
    """How a session went, in a few words."""
    if session.failure:
        return t("doctor.outcomes.request-failed")
    return t(f"doctor.outcomes.{'dropped' if session.loss else session.verdict}")


def failure_blocks(session: SessionResult) -> list[Block]:
    """The HTTP status of a request that failed, and the model that its error names."""
    failure = session.failure
    if failure is None:
        return []
    blocks: list[Block] = []
    if failure.status == 429:
        blocks.append(Line(t("verify.remarks.limit-reached"), "note"))
    elif failure.status:
        blocks.append(Line(t("verify.remarks.status", status=failure.status), "note"))
    if failure.model:
        blocks.append(Line(t("verify.remarks.no-such-model", model=failure.model), "note"))
    return blocks


def failure_topic(session: SessionResult) -> str | None:
    """The page that the session's last error would lead to, if it were pasted."""
    if not session.failure or not session.failure.text:
        return None
    from advisor_setup.knowledge.search import known_error

    # A conversation can be too long for any reason. Only after advice is the advisor a suspect.
    page = known_error(session.failure.text)
    return None if page == "context-doubles" and not session.consultations else page


def topic_advice(context: Context, topic: str, *, already_failed: bool) -> str:
    """A page's summary, unless it would tell the user to wait or to update when that cannot help."""
    from advisor_setup.knowledge.pages import load_page

    if topic == "slow-or-stalled" and already_failed:
        return t("verify.already-failed")
    if topic in _BUG_OF_PAGE:
        snapshot = context.examiner.from_files()
        _, fixed = snapshot.catalog.bugs[_BUG_OF_PAGE[topic]]
        if snapshot.installed and snapshot.installed >= fixed:
            return t("verify.already-fixed", fixed=fixed, version=snapshot.installed)
    return load_page(topic).summary
