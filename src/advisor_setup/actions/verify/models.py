"""The verdict on opusplan, a subagent or one model, as people, scripts and flows get it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from advisor_setup.blocks import Block, Gap, Line, Tone
from advisor_setup.errors import Exit
from advisor_setup.knowledge.text import find, number, t
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.usage.answers import PLAN_TOKENS
from advisor_setup.rules.usage.verdict import SessionResult, all_replies, all_skipped
from advisor_setup.rules.verify.judgment import Judgment, decisive
from advisor_setup.rules.verify.verdict import ModelApproach, judge_models
from advisor_setup.rules.verify.verdicts import ModelVerdict, Reason
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.sessions.answers import answered_blocks
from advisor_setup.workbench.sessions.wording import failure_blocks, session_line, skipped_blocks

_TONES: dict[ModelVerdict, Tone] = {
    "as-chosen": "good",
    "not-as-chosen": "bad",
    "request-failed": "bad",
    "not-used": "warn",
    "unknown": "unknown",
    "no-session": "unknown",
    "stopped": "unknown",
}
_EXIT_CODES: dict[ModelVerdict, Exit] = {
    "as-chosen": Exit.OK,
    "unknown": Exit.UNKNOWN,
    "stopped": Exit.UNKNOWN,
}
_PAGES: dict[tuple[ModelApproach, ModelVerdict], str] = {
    ("opusplan", "not-as-chosen"): "opusplan-not-switching",
    ("opusplan", "not-used"): "use-opusplan",
    ("subagent", "not-as-chosen"): "subagent-model-ignored",
    ("subagent", "not-used"): "subagent-not-running",
    ("model", "not-as-chosen"): "model-not-applied",
}
_PAGE_OF_REASON: dict[Reason | None, str] = {
    "fallback": "model-not-applied",
    "stepped-down": "model-not-applied",
}


class ModelReport(NamedTuple):
    """All that `verify` has to say of the models in one session, or in all those of a log."""

    approach: ModelApproach
    snapshot: Snapshot
    sessions: Sequence[SessionResult]
    session: SessionResult
    """The one that decides the verdict."""
    judgment: Judgment

    @classmethod
    def of(
        cls, approach: ModelApproach, snapshot: Snapshot, sessions: Sequence[SessionResult]
    ) -> "ModelReport":
        judgments = [judge_models(approach, snapshot, session) for session in sessions]
        judgment = decisive(judgments)
        return cls(approach, snapshot, sessions, sessions[judgments.index(judgment)], judgment)

    @property
    def exit_code(self) -> Exit:
        return _EXIT_CODES.get(self.judgment.verdict, Exit.NO)

    @property
    def page(self) -> str:
        if self.judgment.cause:
            return self.judgment.cause.page
        if self.judgment.verdict == "not-as-chosen" and self.judgment.is_about_effort:
            return "effort"
        usual = _PAGES.get((self.approach, self.judgment.verdict), "which-model-answered")
        return _PAGE_OF_REASON.get(self.judgment.reason, usual)

    def words(self, key: str) -> str:
        judgment = self.judgment
        name = self.snapshot.catalog.display_name
        reply = judgment.reply
        return t(
            f"verify.{key}",
            approach=self.approach,
            model=name(reply.model) if reply else "",
            effort=(reply and reply.effort) or "auto",
            agent=(reply and reply.agent) or "?",
            wanted=name(judgment.wanted_model or ""),
            wanted_effort=judgment.wanted_effort,
            tokens=number(PLAN_TOKENS),
        )


def verdict_blocks(
    context: Context, report: ModelReport, headline: str | None, notes: Sequence[Block], *, next_step: bool
) -> Iterator[Block]:
    yield Line(headline or _headline(report), _TONES[report.judgment.verdict], is_verdict=True)
    yield from _evidence(report)
    yield from _explanation(context, report)
    yield from notes
    yield from skipped_blocks(all_skipped(report.sessions))
    # A flow has its own words for a test that passed. Only we know what to do about one that did not.
    if next_step or report.judgment.verdict != "as-chosen":
        yield from (Gap(), Line(_next_step(report)))
    if next_step and not report.judgment.cause:  # A finding has its own link.
        yield Line(t("common.read-more", page=report.page), "quiet")


def account_blocks(context: Context, report: ModelReport) -> Iterator[Block]:
    """The same as part of another report. It has a next step only if the reason has one of its own."""
    yield Line(_headline(report), _TONES[report.judgment.verdict])
    yield from _evidence(report)
    yield from _explanation(context, report)
    if report.judgment.reason and (step := _own_step(report)):
        yield from (Gap(), Line(step))


def without_advisor_blocks(context: Context, report: ModelReport) -> Iterator[Block]:
    """For someone who chose no advisor, and did not say what to check. Having none is not a fault."""
    judgment = report.judgment
    # One model may well have been chosen for that session alone, with an option that is not recorded.
    is_telling = report.approach != "model" and judgment.verdict in ("as-chosen", "not-as-chosen")
    if is_telling:
        yield Line(_headline(report), _TONES[judgment.verdict])
    else:
        yield Line(t("verify.answered.heading"))
    yield from _evidence(report)
    if is_telling:
        yield from _explanation(context, report)
    yield from skipped_blocks(all_skipped(report.sessions))
    yield Gap()
    if is_telling and judgment.verdict == "not-as-chosen":
        yield from (Line(_next_step(report)), Gap())
    yield Line(t("verify.no-advisor-chosen"), "note")
    yield Line(t("common.read-more", page=report.page if is_telling else "which-model-answered"), "quiet")


def _headline(report: ModelReport) -> str:
    judgment = report.judgment
    match judgment.verdict:
        case "not-as-chosen" if report.approach == "subagent" and not judgment.wanted_model:
            return report.words("not-as-chosen.unnamed")
        case "as-chosen" | "not-as-chosen":
            about = "effort" if judgment.is_about_effort else report.approach
            return report.words(f"{judgment.verdict}.{about}")
        case "unknown" | "not-used":
            return report.words(f"reasons.{judgment.reason}")
        case _:
            return report.words(f"no-answer.{judgment.verdict}")


def _evidence(report: ModelReport) -> Iterator[Block]:
    session = report.session
    if len(report.sessions) > 1:
        count = number(len(report.sessions))
        yield Line(t("verify.answered.sessions", n=count), "quiet", 2)
    else:
        yield from session_line(session)
    yield Gap()
    yield from answered_blocks(all_replies(report.sessions), report.snapshot.catalog)
    yield Gap()
    if session.failure and report.judgment.verdict != "request-failed":
        yield Line(t("verify.warnings.request-failed"), "warn")
    yield from failure_blocks(session)


def _explanation(context: Context, report: ModelReport) -> Iterator[Block]:
    judgment = report.judgment
    if judgment.cause:
        from advisor_setup.workbench.diagnosis.view import finding_blocks

        yield from finding_blocks(context, [judgment.cause])
    elif judgment.verdict == "not-as-chosen" and judgment.reason != "fallback":
        line = Line(report.words(f"reasons.{judgment.reason}"), "warn")
        # What Claude Code did by itself may already be told, under the models that answered.
        if line not in answered_blocks(all_replies(report.sessions), report.snapshot.catalog):
            yield line


def _next_step(report: ModelReport) -> str:
    return _own_step(report) or report.words("steps.troubleshoot")


def _own_step(report: ModelReport) -> str | None:
    key = f"steps.{report.judgment.reason or report.judgment.verdict}"
    return report.words(key) if find(f"verify.{key}") else None
