"""Joins a diagnosis with what really happened: in the last session, or in the one that is running us."""

from dataclasses import replace

from packaging.version import InvalidVersion, Version

from advisor_setup.rules.catalog import bare
from advisor_setup.rules.diagnosis.findings import Finding, finding
from advisor_setup.rules.diagnosis.main_model import choice_name
from advisor_setup.rules.diagnosis.plan_mode import is_weaker
from advisor_setup.rules.diagnosis.verdict import Diagnosis, concluded, diagnose
from advisor_setup.rules.models.pairs import refusals, resolve
from advisor_setup.rules.models.roles import Told
from advisor_setup.rules.usage.outcomes import Loss
from advisor_setup.rules.usage.verdict import SessionResult

TERMINAL = (None, "cli", "sdk-cli")
"""The entry points of the `claude` on the PATH."""


def loss_that_stands(diagnosis: Diagnosis, session: SessionResult) -> Loss | None:
    """Why the session lost its advisor, unless the connection or the pair that caused it has changed."""
    if session.loss in ("pair", "outranked"):
        same_advisor = bare(session.last_advisor or "") in ("", bare(diagnosis.advisor_model or ""))
        same_main = bare(session.main or "") == bare(diagnosis.main_model)
        return session.loss if same_advisor and same_main else None
    same_route = session.through_gateway in (None, bool(diagnosis.snapshot.gateway))
    return session.loss if same_route else None


def version_of(session: SessionResult) -> Version | None:
    """The version of the client that wrote the transcript."""
    try:
        return Version(session.version or "")
    except InvalidVersion:
        return None


def with_last(diagnosis: Diagnosis, session: SessionResult, explanation: Finding | None = None) -> Diagnosis:
    """Adds what the project's last session shows. `explanation` says why it went without an advisor."""
    findings = list(diagnosis.findings)
    if loss := loss_that_stands(diagnosis, session):
        findings.append(finding("last-session-dropped", variant=loss))
    if explanation:
        findings.append(explanation)
    if session.last_advisor and session.state != "turned-off":
        had_one = finding(
            "no-advisor-configured", variant="had-one", advisor=diagnosis.name(session.last_advisor)
        )
        findings = [
            had_one._replace(certain=found.certain) if found.id == had_one.id else found for found in findings
        ]
    return concluded(diagnosis._replace(session=session), findings)


def why_without(diagnosis: Diagnosis, session: SessionResult) -> Finding | None:
    """Why a session in the terminal ended with no advisor, although a new one would have it."""
    if diagnosis.verdict != "on" or session.loss or session.state not in ("absent", "turned-off"):
        return None
    if session.stopping_budget is not None:
        return _note("budget", budget=session.stopping_budget)
    if session.state == "turned-off":
        return _note("turned-off")
    if cause := _cause_in_transcript(diagnosis, session):
        return cause
    return _note("earlier") if session.stale else finding("last-session-without")


def with_own(diagnosis: Diagnosis, session: SessionResult) -> Diagnosis:
    """The running session's transcript outweighs the settings, which may have changed since it started."""
    findings = diagnosis.findings
    diagnosis = diagnosis._replace(session=session)
    if session.stopping_budget is not None:
        cause = finding("session-has-none", variant="budget", budget=session.stopping_budget)
        return concluded(diagnosis, [cause, *findings])
    if session.loss or (session.state in ("absent", "turned-off") and diagnosis.verdict != "off"):
        cause = finding("session-has-none", variant=session.loss or session.state)
        return concluded(diagnosis, [cause, *findings])
    if session.state != "attached":
        return diagnosis

    # What would block a new session has not stopped this one, so it is only a warning.
    for_later = [
        found.as_warning() if found.blocks else found
        for found in findings
        if found.certain and found.id != "no-advisor-configured"
    ]
    main = session.main or diagnosis.main_model
    return concluded(diagnosis._replace(main_model=main, advisor_model=session.last_advisor), for_later)


def with_roles_seen(diagnosis: Diagnosis, session: SessionResult) -> Diagnosis:
    """For a running session whose options are out of sight: its latest replies show what they led to."""
    snapshot = diagnosis.snapshot
    replies = [reply for reply in session.replies if reply.role != "subagent"]
    # A gateway's own name says nothing of the model that was asked for.
    if not replies or not resolve(snapshot, replies[-1].intended).model:
        return diagnosis
    last, usual = replies[-1], diagnosis.roles
    expected = usual.plan if last.role == "plan" and not last.too_long else usual.main
    if resolve(snapshot, last.intended).is_same(expected):
        main, plan = usual.main.shown_id, usual.plan.shown_id
    else:
        # Another model was chosen. If that is opusplan, a reply in each mode shows it.
        latest = {reply.role: reply.intended for reply in replies if not reply.too_long}
        main, plan = latest.get("main", last.intended), latest.get("plan", last.intended)
    seen = Told(main, plan, last.effort, knows_effort=last.role == "main" or main == plan)
    return diagnosis._replace(seen=seen, main_model=main)


def as_seen(diagnosis: Diagnosis) -> Diagnosis:
    """A diagnosis of the model or of opusplan, for the session that `seen` describes."""
    now, usual = diagnosis.roles, diagnosis._replace(seen=None).roles
    has_other_model = not (now.main.is_same(usual.main) and now.plan.is_same(usual.plan))
    has_other_effort = now.effort.level != usual.effort.level
    if not (has_other_model or has_other_effort):
        return diagnosis

    def for_new_sessions(found: Finding) -> Finding:
        """What would override a new session's choice is only a warning where this one got past it."""
        is_past = has_other_effort if found.is_about_effort else has_other_model
        return found.as_warning() if found.blocks and is_past else found

    names = {"main": choice_name(usual.main), "effort": usual.effort.level or "auto"}
    differs = finding("choice-overridden", None, "session", **names).as_note()
    has_planned_on_stronger = not now.plan.is_same(now.main) and not is_weaker(now.plan, now.main)
    if diagnosis.approach == "opusplan" and has_other_model and not has_planned_on_stronger:
        differs = differs.as_doubt()  # No transcript records that opusplan was chosen.
    return concluded(diagnosis, [*map(for_new_sessions, diagnosis.findings), differs])


def _cause_in_transcript(diagnosis: Diagnosis, session: SessionResult) -> Finding | None:
    """A transcript records the main model and the client's version. Either can rule the advisor out."""
    snapshot = diagnosis.snapshot
    main, advisor = diagnosis.pair
    if session.main and advisor:
        last_main = resolve(snapshot, session.main)
        # A gateway may answer under a name of its own, which says nothing of the model that was asked for.
        if last_main.model and not last_main.is_same(main) and any(refusals(snapshot, last_main, advisor)):
            names = {"main": last_main.name, "advisor": advisor.name, "saved": main.typed}
            return finding("last-session-without", None, "other-model", **names)
    version = version_of(session)
    if version and version < snapshot.version:
        then = diagnose(replace(snapshot, installed=version, judge=None))
        if then.blockers:
            return _note("older", version=version, installed=snapshot.version)
    return None


def _note(variant: str, **params: object) -> Finding:
    """A cause that is over, so that the next session has the advisor."""
    return finding("last-session-without", None, variant, **params)._replace(severity="note")
