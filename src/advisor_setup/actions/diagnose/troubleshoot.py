"""The evidence that `troubleshoot` starts from: the user's words, their sessions, and the diagnosis."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from advisor_setup.actions.diagnose import view
from advisor_setup.actions.diagnose.complaint import (
    NOT_SET_UP,
    Complaint,
    error_complaint,
    has_advisor,
    has_failed,
    is_command,
    likeliest_subject,
    likeliest_trouble,
    read_complaint,
)
from advisor_setup.actions.diagnose.doctor import examine
from advisor_setup.actions.diagnose.examination import (
    diagnosed,
    examine_for,
    given_line,
    has_chosen,
    inferred_command,
    last_session,
    needs_choice,
    needs_only_restart,
    standing,
)
from advisor_setup.blocks import Block, Gap, Line
from advisor_setup.knowledge.evidence import study_values
from advisor_setup.knowledge.text import moment, t
from advisor_setup.rules.approach import Checkable
from advisor_setup.rules.diagnosis.approaches import about
from advisor_setup.rules.diagnosis.verdict import Diagnosis
from advisor_setup.rules.usage.outcomes import ERROR_CODES
from advisor_setup.rules.usage.verdict import Pattern, SessionResult, all_consultations, recent_pattern
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.diagnosis.view import (
    finding_blocks,
    reset_blocks,
    verdict_line,
)
from advisor_setup.workbench.flow.subject import promised, subject_of_run
from advisor_setup.workbench.flow.work import Step, Work, required, yes_no
from advisor_setup.workbench.sessions.wording import code_meaning, failure_topic, topic_advice

if TYPE_CHECKING:
    from advisor_setup.workbench.flow.facts import Facts

_LOSSES = ("dropped", "client-tool", "request-failed")


def classify(context: Context, work: Work) -> Step:
    """Finds the approach to check, and the page about the user's text or else the last session's error.

    Neither text is shown.
    """
    text = (work.pasted or work.facts.get("description", "")).strip()
    work = work._replace(pasted="")
    facts: Facts = {"topic": "none", "already-failed": "no", "subject-known": "yes", "description": ""}
    # Someone who was asked to describe their problem has said that it is another one.
    given = None if work.facts.get("description") else _given_subject(context, work)
    if is_command(text):
        # The diagnosis reads it as `doctor` reads a command, and keeps only its models for later steps.
        facts["subject"] = given or likeliest_subject(examine(context, [text]))
        return Step(facts=facts, work=work._replace(argv=[text]))

    diagnosis = examine(context, given_line(work))
    session = context.evidence.session
    blocks: list[Block] = []
    complaint = Complaint()
    if text:
        was_consulted = bool(all_consultations(list(context.evidence.recent())))
        complaint = read_complaint(text, diagnosis, was_consulted=was_consulted)
        # Someone who has just turned the menu down for "Something else" is not shown it again.
        if given or work.facts.get("description"):
            complaint = complaint._replace(is_ambiguous=False)
        blocks.append(view.complaint_line(context, complaint))
    if session and (page := failure_topic(session)):
        recorded = error_complaint(page, diagnosis)
        if recorded.topic and recorded.topic != complaint.topic:
            blocks.append(Line(t("troubleshoot.recorded", title=view.page_title(recorded.topic)), "warn"))
        if not complaint.topic:
            complaint = recorded._replace(subject=complaint.subject or recorded.subject)

    subject = given or complaint.subject
    is_silent = not (subject or text or has_advisor(diagnosis))
    if (is_silent or complaint.is_ambiguous) and work.ahead.keys() - {"trouble", "description"}:
        subject = "advisor"  # Any other answer on the command line is to one of the questions about it.
    elif complaint.is_ambiguous or (is_silent and not complaint.topic):
        facts["subject-known"] = "no"
        facts["likely-trouble"] = subject or likeliest_trouble(diagnosis)
    facts["subject"] = subject or likeliest_subject(diagnosis)
    facts["topic"] = complaint.topic or "none"
    facts["already-failed"] = yes_no(has_failed(text, session))
    if not blocks:
        return Step(facts=facts, work=work)
    facts["error-code"] = next((code for code in ERROR_CODES if code in text), "")
    return Step([*blocks, Gap()], {"topic": complaint.topic}, facts, work)


def _given_subject(context: Context, work: Work) -> Checkable | None:
    """The approach whose test has just failed, or that the home menu showed, or that `--for` named."""
    if promise := promised(work):
        return promise
    if work.diagnosis or "returning" in work.facts:
        return subject_of_run(context, work)
    return context.approach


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
    facts: Facts = {
        "history": pattern.name,
        "consulted": yes_no(all_consultations(sessions)),
        "unconsulted": yes_no(_unconsulted(sessions) and not described),
    }
    if pattern.error_code and not work.facts.get("error-code"):
        facts["error-code"] = pattern.error_code
    return Step([*blocks, Gap()] if blocks else [], {"history": pattern.name}, facts)


def _is_in_diagnosis(pattern: Pattern, diagnosis: Diagnosis | None) -> bool:
    if diagnosis is None:
        return False
    if pattern.name == "reviewed":
        return diagnosis.session is not None and diagnosis.session.verdict == "reviewed"
    return pattern.name in _LOSSES and last_session(diagnosis) == "lost"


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
    sessions = list(context.evidence.recent())
    if calls := all_consultations(sessions):
        opening = t("troubleshoot.unconsulted.sometimes", count=len(calls))
    elif count := _unconsulted(sessions):
        opening = t("troubleshoot.unconsulted.seen", count=count)
    else:
        opening = t("troubleshoot.unconsulted.unseen")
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


def summarise_unexplained(context: Context, work: Work) -> Step:
    """The same, unless a finding or the last session has just given the cause."""
    diagnosis = required(work.diagnosis, "attached")
    topic = work.facts.get("topic")
    is_question = work.facts.get("complaint") == "question"
    faults = [one for one in diagnosis.findings if one.severity != "note" and one.id not in NOT_SET_UP]
    has_cause = standing(diagnosis) == "off" or work.facts.get("last-answers") == "not-as-chosen"
    if any(one.page == topic for one in faults) or (has_cause and not is_question):
        return Step()
    summary = summarise_page(context, work).blocks
    if faults or standing(diagnosis) != "on":
        return Step(summary)
    blocks = view.origin_blocks(context, diagnosis, topic) if diagnosis.approach == "model" else []
    if topic == "subagent-not-running":
        blocks += view.plugin_agent_blocks(diagnosis)
    if summary and not is_question:
        blocks.append(Line(t("troubleshoot.in-general")))
    return Step([*blocks, *summary])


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
    examined = examine_for(context, work)
    diagnosis = about(examined, subject_of_run(context, work))
    blocks = [] if _was_shown(work, diagnosis) else _diagnosis_blocks(context, work, diagnosis)
    return diagnosed(context, work._replace(offered=()), examined, blocks)


def _was_shown(work: Work, diagnosis: Diagnosis) -> bool:
    """Whether an earlier step of this run has shown the same findings."""
    if work.diagnosis is None or "attached" not in work.facts:
        return False
    earlier = [found.identity for found in work.diagnosis.findings]
    is_same = earlier == [found.identity for found in diagnosis.findings]
    return is_same and work.diagnosis.approach == diagnosis.approach


def _diagnosis_blocks(context: Context, work: Work, diagnosis: Diagnosis) -> list[Block]:
    topic = work.facts.get("topic")
    seeks_cause = work.facts.get("complaint", "cause") == "cause"
    if not seeks_cause and standing(diagnosis) == "not-set-up":
        return [*view.background_blocks(context, diagnosis, topic), Gap()]
    blocks = view.verdict_blocks(diagnosis)
    if command := inferred_command(work, diagnosis):
        blocks.append(Line(t("troubleshoot.inferred", command=command), indent=2))
    taken_up = _taken_up(context, diagnosis) if seeks_cause else []
    blocks += view.findings_blocks(context, diagnosis, topic, taken_up)
    # When a fix is about to be offered, `recheck` says how to restart after it.
    can_fix = needs_choice(diagnosis) or diagnosis.is_repairable
    if not (context.interactive and seeks_cause and can_fix) and standing(diagnosis) != "not-set-up":
        blocks += reset_blocks(diagnosis)
    return [*blocks, Gap()]


def _taken_up(context: Context, diagnosis: Diagnosis) -> list[str]:
    """The findings whose fix the flow itself offers next, so that it is not also printed."""
    ids = []
    if not has_chosen(diagnosis):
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


def recheck(context: Context, work: Work) -> Step:
    """After an edit: only what has changed since the last diagnosis."""
    before = required(work.diagnosis, "attached")
    examined = examine_for(context, work)
    diagnosis = about(examined, subject_of_run(context, work))
    known = {found.identity for found in before.findings}
    fresh = [found for found in diagnosis.findings if found.identity not in known]
    if needs_only_restart(diagnosis):
        # The running session is as it was, which is no news. The flow says that the fix is saved.
        fresh = [found for found in fresh if found.id != "session-has-none"]
        return diagnosed(context, work, examined, list(finding_blocks(context, fresh)))
    verdict = verdict_line(diagnosis)._replace(is_verdict=True)
    blocks: list[Block] = [Gap(), verdict, *finding_blocks(context, fresh)]
    if diagnosis.verdict != "off":
        blocks += reset_blocks(before)
    return diagnosed(context, work, examined, [*blocks, Gap()])


def await_flags(context: Context, work: Work) -> Step:
    """The first answer came from Claude Code's cached feature flags. Have the fresh ones changed it?"""
    before = required(work.diagnosis, "attached").snapshot.flag
    if not context.interactive:  # `examine_for` has checked already.
        return Step(facts={"flag-changed": "no"})
    context.examiner.await_refresh()
    return Step(facts={"flag-changed": yes_no(context.examiner.from_files().flag != before)})
