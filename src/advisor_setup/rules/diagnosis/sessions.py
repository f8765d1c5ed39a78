"""Joins a diagnosis with what really happened: in the last session, or in the one that is running us."""

from dataclasses import replace

from packaging.version import InvalidVersion, Version

from advisor_setup.rules.catalog import bare
from advisor_setup.rules.diagnosis.findings import Finding, finding
from advisor_setup.rules.diagnosis.verdict import Diagnosis, concluded, diagnose
from advisor_setup.rules.models.pairs import refusals, resolve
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
        found._replace(severity="warning") if found.blocks else found
        for found in findings
        if found.certain and found.id != "no-advisor-configured"
    ]
    main_model = session.main or diagnosis.main_model
    return concluded(diagnosis._replace(main_model=main_model, advisor_model=session.last_advisor), for_later)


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
