"""Which models answered in a session, in words and as JSON."""

from collections.abc import Iterator, Sequence

from advisor_setup.blocks import Block, Fields, Gap, Line
from advisor_setup.knowledge.text import find, number, t
from advisor_setup.rules.catalog import Catalog
from advisor_setup.rules.usage.answers import PLAN_TOKENS, Answered, Fallback, Reply, answered, fallbacks
from advisor_setup.workbench.sessions.data import AnsweredData, FallbackData

MAX_ROWS = 6
MAX_FALLBACKS = 2


def answered_blocks(replies: Sequence[Reply], catalog: Catalog) -> Iterator[Block]:
    """A row for each role, model and effort. Below them is what made Claude Code change model by itself."""
    rows = answered(replies)
    if rows:
        yield Fields([(_role(row), _summary(row, catalog)) for row in rows[:MAX_ROWS]])
    if len(rows) > MAX_ROWS:
        yield Line(t("verify.answered.more", shown=MAX_ROWS, count=len(rows)), "quiet", 2)
    yield Gap()
    for fallback in fallbacks(replies)[-MAX_FALLBACKS:]:
        yield Line(_fallback_words(fallback, catalog), "warn")
    if _outgrew_its_planner(replies):
        yield Line(t("verify.reasons.too-long", tokens=number(PLAN_TOKENS)), "warn")


def answered_data(replies: Sequence[Reply]) -> list[AnsweredData]:
    return [
        {
            "role": row.role,
            "agent": row.agent,
            "model": row.model,
            "effort": row.effort,
            "replies": row.replies,
        }
        for row in answered(replies)
    ]


def fallback_data(replies: Sequence[Reply]) -> list[FallbackData]:
    return [
        {"original_model": fallback.original, "model": fallback.model, "trigger": fallback.trigger}
        for fallback in fallbacks(replies)
    ]


def _outgrew_its_planner(replies: Sequence[Reply]) -> bool:
    """Whether plan mode had one model while the conversation was short, and another once it was long."""
    plans = [reply for reply in replies if reply.role == "plan"]
    short = {reply.model for reply in plans if not reply.too_long}
    long = {reply.model for reply in plans if reply.too_long}
    return bool(short and long) and any("sonnet" in model for model in long - short)


def _role(row: Answered) -> str:
    if row.agent:
        return t("verify.answered.named-subagent", agent=row.agent[:40])
    return t(f"verify.answered.{row.role}")


def _summary(row: Answered, catalog: Catalog) -> str:
    model = catalog.display_name(row.model)
    if row.effort:
        model = t("verify.answered.at-effort", model=model, effort=row.effort)
    return t("verify.answered.replies", model=model, count=row.replies, n=number(row.replies))


def _fallback_words(fallback: Fallback, catalog: Catalog) -> str:
    key = f"verify.fallbacks.{fallback.trigger}"
    names = {
        "original": catalog.display_name(fallback.original),
        "model": catalog.display_name(fallback.model),
    }
    return t(key if find(key) else "verify.fallbacks.any", **names)
