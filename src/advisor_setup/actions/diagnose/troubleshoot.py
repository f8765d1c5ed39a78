"""The evidence that `troubleshoot` starts from: the user's words, their sessions, and the diagnosis."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, cast

from advisor_setup.actions.diagnose.complaint import has_failed, is_command, page_title, typed_topic
from advisor_setup.actions.diagnose.doctor import examine, examine_and_finish
from advisor_setup.blocks import Block, Fields, Gap, Line
from advisor_setup.claude.client.program import is_plain_model
from advisor_setup.knowledge.evidence import study_values
from advisor_setup.knowledge.text import moment, t
from advisor_setup.rules.config.sources import PASTED
from advisor_setup.rules.diagnosis.verdict import Diagnosis
from advisor_setup.rules.usage.outcomes import ERROR_CODES
from advisor_setup.rules.usage.verdict import Pattern, SessionResult, all_consultations, recent_pattern
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.diagnosis.view import (
    diagnosis_data,
    finding_blocks,
    is_only_unsaved,
    reset_blocks,
    session_rows,
    verdict_line,
)
from advisor_setup.workbench.flow.work import Step, Work, required, yes_no
from advisor_setup.workbench.sessions.wording import code_meaning, failure_topic, topic_advice

if TYPE_CHECKING:
    from advisor_setup.workbench.flow.data import FlowData
    from advisor_setup.workbench.flow.facts import Facts

_LOSSES = ("dropped", "client-tool", "request-failed")


def classify(context: Context, work: Work) -> Step:
    """Finds the page about the user's text, or else about the last session's error. Neither text is shown."""
    text = work.pasted.strip()
    if is_command(text):
        # The diagnosis reads it as `doctor` reads a command, and keeps only its models for later steps.
        return Step(
            facts={"topic": "none", "already-failed": "no"}, work=work._replace(pasted="", argv=[text])
        )
    context.examiner.begin()
    session = context.evidence.session
    typed, blocks = typed_topic(text) if text else (None, [])
    recorded = failure_topic(session) if session else None
    if recorded and recorded != typed:
        blocks.append(Line(t("troubleshoot.recorded", title=page_title(recorded)), "warn"))
    topic = typed or recorded
    facts: Facts = {"topic": topic or "none", "already-failed": yes_no(has_failed(text, session))}
    if not blocks:
        return Step(facts=facts)
    facts["error-code"] = next((code for code in ERROR_CODES if code in text), "")
    return Step([*blocks, Gap()], {"topic": topic}, facts, work._replace(pasted=""))


def recent_evidence(context: Context, work: Work) -> Step:
    """What this project's latest sessions show, unless this run has said so already."""
    sessions = list(context.evidence.recent())
    pattern = recent_pattern(sessions)
    blocks: list[Block] = []
    if work.facts.get("history") != pattern.name:
        if pattern.name not in ("none", "quiet") and not _is_in_diagnosis(pattern, work.diagnosis):
            text = t(f"verify.history.{pattern.name}", when=moment(pattern.time), times=pattern.times)
            blocks.append(Line(text, "note" if pattern.name == "reviewed" else "warn"))
        blocks += _error_blocks(pattern, sessions)
    # Someone who says on the command line what they saw is not shown the usual case instead.
    described = "screen" in work.ahead or "surface" in work.ahead
    facts: Facts = {"history": pattern.name, "unconsulted": yes_no(_unconsulted(sessions) and not described)}
    if pattern.error_code and not work.facts.get("error-code"):
        facts["error-code"] = pattern.error_code
    return Step([*blocks, Gap()] if blocks else [], {"history": pattern.name}, facts)


def _is_in_diagnosis(pattern: Pattern, diagnosis: Diagnosis | None) -> bool:
    if diagnosis is None:
        return False
    if pattern.name == "reviewed":
        return diagnosis.session is not None and diagnosis.session.verdict == "reviewed"
    return pattern.name in _LOSSES and _last_session(diagnosis) == "lost"


def _error_blocks(pattern: Pattern, sessions: Sequence[SessionResult]) -> Iterator[Block]:
    """What the error that keeps coming back means, or else that of the last consultation."""
    if pattern.error_code:
        yield Line(code_meaning(pattern.error_code), indent=2)
        return
    calls = all_consultations(sessions)
    if calls and (code := calls[-1].error_code):
        yield Line(t("verify.history.failed-once", when=moment(calls[-1].time)), "warn")
        yield Line(code_meaning(code), indent=2)


def _unconsulted(sessions: Sequence[SessionResult]) -> int:
    """How many of them had the advisor on, if Claude consulted it in none. Otherwise 0."""
    if all_consultations(sessions):
        return 0
    return sum(session.verdict == "not-called" for session in sessions)


def explain_unconsulted(context: Context, work: Work) -> Step:
    """An advisor that is on and never consulted is the commonest case, and may be no fault at all."""
    count = _unconsulted(list(context.evidence.recent()))
    opening = (
        t("troubleshoot.unconsulted.seen", count=count) if count else t("troubleshoot.unconsulted.unseen")
    )
    return Step(
        [
            Gap(),
            Line(opening),
            Line(t("troubleshoot.unconsulted.study", **study_values("rarely-asked"))),
            Line(t("common.read-more", page="never-consulted"), "quiet"),
            Gap(),
        ]
    )


def summarise_background(context: Context, work: Work) -> Step:
    """The same as `summarise_page`, unless the diagnosis that follows will tell of a lost advisor."""
    session = context.evidence.session
    return Step() if session and session.loss else summarise_page(context, work)


def summarise_page(context: Context, work: Work) -> Step:
    from advisor_setup.knowledge.pages import page_ids

    topic = work.facts.get("topic", "none")
    if topic not in page_ids():
        return Step()
    advice = topic_advice(context, topic, already_failed=work.facts.get("already-failed") == "yes")
    if topic == "slow-or-stalled":  # Its ending goes on from here, and names the page.
        return Step([Line(advice)])
    return Step([Line(advice), Line(t("common.read-more", page=topic), "quiet"), Gap()])


def explain_code(context: Context, work: Work) -> Step:
    named = work.facts.get("error-code") or work.facts.get("code", "").replace("-", "_")
    code = next((code for code in ERROR_CODES if code == named), ERROR_CODES[-1])
    return Step([Gap(), Line(code_meaning(code), "warn")], {"error_code": code})


def diagnose(context: Context, work: Work) -> Step:
    diagnosis = _examine(context, work)
    blocks = [] if _was_shown(work, diagnosis) else _diagnosis_blocks(context, work, diagnosis)
    return _diagnosed(context, work._replace(offered=()), diagnosis, blocks)


def _was_shown(work: Work, diagnosis: Diagnosis) -> bool:
    """Whether an earlier step of this run has shown the same findings."""
    if work.diagnosis is None or "attached" not in work.facts:
        return False
    earlier = [found.identity for found in work.diagnosis.findings]
    return earlier == [found.identity for found in diagnosis.findings]


def _diagnosis_blocks(context: Context, work: Work, diagnosis: Diagnosis) -> list[Block]:
    blocks: list[Block] = [Gap(), _verdict(diagnosis)]
    if command := _inferred_command(work, diagnosis):
        blocks.append(Line(t("troubleshoot.inferred", command=command), indent=2))
    if rows := session_rows(diagnosis):
        blocks.append(Fields(rows))
    taken_up = _taken_up(context, diagnosis)
    blocks += finding_blocks(context, diagnosis.findings, without_fix=taken_up)
    # When a fix is about to be offered, `recheck` says how to restart after it.
    fix_follows = context.interactive and (_needs_choice(diagnosis) or _is_repairable(diagnosis))
    if not fix_follows and "no-advisor-configured" not in taken_up:
        blocks += reset_blocks(diagnosis)
    return [*blocks, Gap()]


def _verdict(diagnosis: Diagnosis) -> Line:
    return verdict_line(diagnosis)._replace(is_verdict=True)


def _taken_up(context: Context, diagnosis: Diagnosis) -> list[str]:
    """The findings whose fix the flow itself offers next, so that it is not also printed."""
    ids = []
    if not _has_chosen(diagnosis):
        ids.append("no-advisor-configured")
    through_gateway = diagnosis.snapshot.gateway and diagnosis.verdict != "off"
    if (
        context.interactive
        and through_gateway
        and diagnosis.session
        and diagnosis.session.loss in ("route", "client-tool")
    ):
        ids.append("last-session-dropped")
    return ids


def _inferred_command(work: Work, diagnosis: Diagnosis) -> str | None:
    """The command that `_examine` took from the last session, if the user gave none."""
    if not diagnosis.advisor_is_pasted or work.argv or work.facts.get("launch-line"):
        return None
    options = (f"{option} {model}" for option, model in diagnosis.snapshot.launch.models.items())
    return " ".join(["claude", *options])


def recheck(context: Context, work: Work) -> Step:
    """After an edit: only what has changed since the last diagnosis."""
    before = required(work.diagnosis, "attached")
    diagnosis = _examine(context, work)
    known = {found.identity for found in before.findings}
    fresh = [found for found in diagnosis.findings if found.identity not in known]
    blocks: list[Block] = [Gap(), _verdict(diagnosis), *finding_blocks(context, fresh)]
    if diagnosis.verdict != "off":
        blocks += reset_blocks(before)
    return _diagnosed(context, work, diagnosis, [*blocks, Gap()])


def await_flags(context: Context, work: Work) -> Step:
    """The first answer came from Claude Code's cached feature flags. Have the fresh ones changed it?"""
    before = required(work.diagnosis, "attached").snapshot.flag
    if not context.interactive:  # `_examine` has checked already.
        return Step(facts={"flag-changed": "no"})
    context.examiner.await_refresh()
    return Step(facts={"flag-changed": yes_no(context.examiner.from_files().flag != before)})


def _examine(context: Context, work: Work) -> Diagnosis:
    pasted = work.facts.get("launch-line")
    line = [pasted] if pasted else work.argv
    # With a person, `await_flags` notices later if Claude Code has refreshed its feature flag.
    check = examine if context.interactive else examine_and_finish
    diagnosis = check(context, line)
    session = diagnosis.session
    if line or not session or session.stale or not is_only_unsaved(diagnosis):
        return diagnosis
    # The last session must have been started with `--advisor`, so that is the command to check.
    argv = ["claude"]
    for option, model in ("--model", session.main), ("--advisor", session.last_advisor):
        if model and is_plain_model(model):
            argv += [option, model]
    return check(context, argv)


def _diagnosed(context: Context, work: Work, diagnosis: Diagnosis, blocks: list[Block]) -> Step:
    snapshot = diagnosis.snapshot
    facts: Facts = {
        "attached": diagnosis.verdict,
        "advisor-chosen": yes_no(_has_chosen(diagnosis)),
        "line-given": yes_no(any(word.origin == PASTED for word in snapshot.launch.words)),
        "repairable": yes_no(_is_repairable(diagnosis)),
        "last-session": _last_session(diagnosis),
        "opt-in-helps": yes_no(diagnosis.opt_in_helps),
        "needs-choice": yes_no(_needs_choice(diagnosis)),
        "detected-route": "gateway" if snapshot.gateway else "direct",
    }
    # Its models are all of a pasted line that may ever be run.
    argv = ["claude", *(f"{option}={model}" for option, model in snapshot.launch.models.items())]
    data = cast("FlowData", diagnosis_data(context, diagnosis))
    return Step(blocks, data, facts, work._replace(diagnosis=diagnosis, argv=argv))


def _has_chosen(diagnosis: Diagnosis) -> bool:
    """False when the only thing that keeps the advisor off is that none is chosen."""
    return {found.id for found in diagnosis.blockers} != {"no-advisor-configured"}


def _is_repairable(diagnosis: Diagnosis) -> bool:
    return any(found.repair for found in diagnosis.blockers)


def _needs_choice(diagnosis: Diagnosis) -> bool:
    """Whether the advisor is off because of someone's decision, and not because of a mistake."""
    return any(
        found.kind.needs_flag
        or found.kind.obstacle == "provider"
        or (found.is_managed and not found.kind.general)
        for found in diagnosis.blockers
    )


def _last_session(diagnosis: Diagnosis) -> Literal["lost", "elsewhere", "without", "sound"]:
    ids = {found.id for found in diagnosis.findings}
    if "last-session-dropped" in ids:
        return "lost"
    if "last-session-elsewhere" in ids:
        return "elsewhere"
    return "without" if "last-session-without" in ids else "sound"
