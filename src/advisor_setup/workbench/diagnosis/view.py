"""A diagnosis as blocks for people, and as JSON."""

import json
import time
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from advisor_setup import __version__
from advisor_setup.blocks import Block, Copyable, Fields, Gap, Heading, Line, Tone
from advisor_setup.knowledge.findings import surface_name, wording_of
from advisor_setup.knowledge.text import dollars, moment, t, timestamp
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import Setting, Source
from advisor_setup.rules.diagnosis.approaches import AgentState, agent_states
from advisor_setup.rules.diagnosis.findings import Finding, Severity, strongest_reset
from advisor_setup.rules.diagnosis.verdict import Attached, Diagnosis
from advisor_setup.rules.models.pairs import Resolved
from advisor_setup.rules.redaction import HIDDEN, public_url
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.diagnosis.roles import agent_lines, will_run

if TYPE_CHECKING:
    from advisor_setup.rules.usage.verdict import SessionResult
    from advisor_setup.workbench.diagnosis.data import (
        AgentData,
        DiagnosisData,
        FindingData,
        LastSessionData,
        SourceData,
    )

_SEVERITY_TONES: dict[Severity, Tone] = {"blocker": "bad", "warning": "warn", "note": "note"}
_VERDICT_TONES: dict[Attached, Tone] = {"on": "good", "off": "bad", "unknown": "unknown"}
_MAX_VALUE_LENGTH = 120
# As warnings, these keep an alias on an older model of its family.
_HOLD_BACK = {"alias-pinned", "main-model-replaced"}
# The variant of `no-advisor-configured` for someone whose last session had an advisor.
_UNSAVED = "had-one"
# In a policy, these mean to keep the advisor off. Any other cause does so by accident.
_PROHIBITIONS = ("advisor-disabled", "advisor-cleared", "advisor-not-allowed")


def is_contradicted(diagnosis: Diagnosis) -> bool:
    """Whether the last session went without its advisor, for a reason that may still hold."""
    return any(
        found.id.startswith("last-session-") and found.severity != "note" for found in diagnosis.findings
    )


def is_only_unsaved(diagnosis: Diagnosis) -> bool:
    """Nothing is wrong: the user names the advisor with `--advisor`, and has never saved it."""
    return [found.variant for found in diagnosis.blockers] == [_UNSAVED]


def verdict_line(diagnosis: Diagnosis) -> Line:
    """Whether the diagnosis's approach works, and how we know."""
    if diagnosis.verdict == "on" and is_contradicted(diagnosis):
        return Line(t("doctor.verdict.contradicted", **pair_names(diagnosis)), "warn")
    if is_only_unsaved(diagnosis):
        return Line(t("doctor.verdict.unsaved"), "note")
    basis = diagnosis.silence.value if diagnosis.silence and diagnosis.basis == "rules" else diagnosis.basis
    sentences = [verdict_words(diagnosis)]
    # What leaves us unable to tell is something that Claude Code could not be asked.
    if diagnosis.verdict != "unknown" or basis != "client":
        sentences.append(t(f"doctor.basis.{basis}"))
    return Line(" ".join(sentences), _VERDICT_TONES[diagnosis.verdict])


def pair_names(diagnosis: Diagnosis) -> dict[str, str]:
    return {"main": diagnosis.name(diagnosis.main_model), "advisor": diagnosis.name(diagnosis.advisor_model)}


def verdict_words(diagnosis: Diagnosis) -> str:
    if diagnosis.approach == "advisor":
        return t(f"doctor.verdict.{diagnosis.verdict}", **pair_names(diagnosis))
    if diagnosis.stops_start:
        return t("doctor.verdict.no-start")
    if any(found.id == "no-custom-agent" for found in diagnosis.blockers):
        return t("doctor.verdict.subagent.none")
    warnings = {
        found.id for found in diagnosis.findings if found.severity == "warning" and found.variant != "default"
    }
    if (diagnosis.approach, diagnosis.verdict) == ("model", "on") and warnings & _HOLD_BACK:
        return t("doctor.verdict.model.older")
    roles = diagnosis.roles
    halves = {"main": diagnosis.name(roles.main.shown_id), "plan": diagnosis.name(roles.plan.shown_id)}
    return t(f"doctor.verdict.{diagnosis.approach}.{diagnosis.verdict}", **halves)


def diagnosis_blocks(context: Context, diagnosis: Diagnosis) -> list[Block]:
    """`doctor`'s screen: what will run, the verdict, its causes, and only then all that was found."""
    opening = will_run(diagnosis)
    blocks: list[Block] = [Line(opening)] if opening else []
    blocks += [
        verdict_line(diagnosis),
        *finding_blocks(context, diagnosis.findings),
        *reset_blocks(diagnosis),
    ]
    return [*blocks, Heading(t("doctor.inventory")), summary(context, diagnosis)]


def summary(context: Context, diagnosis: Diagnosis) -> Fields:
    """The inventory: the program, the connection, the models and the last session."""
    snapshot = diagnosis.snapshot
    rows = {
        "client": _program(context, snapshot),
        "route": _connection(context, snapshot),
        "credential": t(f"doctor.credentials.{snapshot.credential}"),
        **_role_rows(context, diagnosis),
        "advisor": _advisor(context, diagnosis),
    }
    if snapshot.flag != "on" and any(found.kind.needs_flag for found in diagnosis.findings):
        rows["flag"] = t(f"doctor.flags.{snapshot.flag}")
    labeled = [(t(f"doctor.labels.{label}"), value) for label, value in rows.items()]
    return Fields([*labeled, *session_rows(diagnosis)])


def _role_rows(context: Context, diagnosis: Diagnosis) -> dict[str, str]:
    main, plan, effort = diagnosis.roles
    rows = {"main": _model(context, diagnosis, main, main.shown_id)}
    if main.is_opusplan or not main.is_same(plan):
        origins = [main.typed, plan.pin.key] if plan.pin else [main.typed]
        rows["plan"] = f"{diagnosis.name(plan.shown_id)} ({', '.join(origins)})"
    if effort.level and effort.setting:
        rows["effort"] = f"{effort.level} ({place(context, effort.setting.source)})"
    if agents := agent_lines(diagnosis):
        rows["agents"] = "\n".join(agents)
    return rows


def session_rows(diagnosis: Diagnosis) -> list[tuple[str, str]]:
    """One row on the session that we are in, or on the last one. None if there has been no session."""
    session = diagnosis.session
    if session is None or session.verdict == "no-session":
        return []
    # The wizard's first prompt uses this module, and should not wait for this one.
    from advisor_setup.workbench.sessions.wording import outcome_words

    if session.stopping_budget is None:
        outcome = outcome_words(session)
    else:
        outcome = t("doctor.outcomes.budget", budget=dollars(session.stopping_budget))
    details = [surface_name(session.entrypoint)]
    if session.time:
        details.insert(0, moment(session.time))
    if session.version:
        details.append(session.version)
    text = f"{outcome} ({', '.join(details)})"
    return [(t("doctor.labels.this-session" if session.own else "doctor.labels.last-session"), text)]


def _program(context: Context, snapshot: Snapshot) -> str:
    if snapshot.launch.names_other_program:
        return t("doctor.other-program")
    if not snapshot.programs:
        return t("doctor.missing")
    path, *others = map(context.machine.short, snapshot.programs)
    lines = [f"{snapshot.installed} ({path})" if snapshot.installed else path]
    if others:
        lines.append(t("doctor.also", paths=", ".join(others)))
    return "\n".join(lines)


def _connection(context: Context, snapshot: Snapshot) -> str:
    if snapshot.provider:
        return snapshot.provider.name
    if snapshot.gateway:
        return f"{public_url(snapshot.gateway.value)} ({place(context, snapshot.gateway.source)})"
    return t("doctor.direct")


def _advisor(context: Context, diagnosis: Diagnosis) -> str:
    session = diagnosis.session
    if diagnosis.pair.advisor:
        return _model(context, diagnosis, diagnosis.pair.advisor, diagnosis.advisor_model)
    if session and session.own and session.last_advisor:
        return diagnosis.name(session.last_advisor)
    return t("doctor.none")


def finding_blocks(
    context: Context, findings: Iterable[Finding], *, without_fix: Collection[str] = ()
) -> Iterator[Block]:
    """`without_fix` has the ids of the findings that the caller is about to deal with."""
    corrected = None
    for found in findings:
        wording = wording_of(found, context.machine.shell)
        corrected = corrected or wording.command
        tone = _tone(found)
        fix_label = t("doctor.labels.to-save" if found.variant == _UNSAVED else "findings.fix")
        rows = list(location_rows(context, found))
        if found.id not in without_fix:
            rows.append((fix_label, wording.fix))
        if tone != "note":
            rows.append((t("findings.more"), f"`advisor-setup docs {found.page}`"))
        yield Gap()
        yield Line(wording.message, tone)
        yield Fields(rows)
    if corrected:
        yield Gap()
        yield Line(t("findings.corrected-hidden" if HIDDEN in corrected else "findings.corrected"))
        yield Copyable(corrected)


def _tone(found: Finding) -> Tone:
    if not found.certain:
        return "unknown"
    return "note" if found.variant == _UNSAVED else _SEVERITY_TONES[found.severity]


def reset_blocks(diagnosis: Diagnosis) -> list[Block]:
    """What a running session will need once the blockers are fixed."""
    reset = strongest_reset(diagnosis.blockers)
    if reset is None or is_only_unsaved(diagnosis):
        return []
    return [Gap(), Line(t(f"findings.resets.{reset}"))]


def place(context: Context, source: Source) -> str:
    if not source.path:
        return t(f"findings.places.{source.scope}")
    path = context.machine.short(source.path, source.line)
    return t("findings.places.profile", place=path) if source.scope == "shell" else path


def diagnosis_data(context: Context, diagnosis: Diagnosis) -> "DiagnosisData":
    snapshot = diagnosis.snapshot
    roles = diagnosis.roles
    return {
        "verdict": diagnosis.verdict,
        "basis": diagnosis.basis,
        "forbidden": any(found.is_managed and found.id in _PROHIBITIONS for found in diagnosis.blockers),
        "tool_version": __version__,
        "time": timestamp(time.time()),
        "client_path": str(snapshot.programs[0]) if snapshot.programs else None,
        "route": _route(snapshot),
        "gateway_url": public_url(snapshot.gateway.value) if snapshot.gateway else None,
        "credential": snapshot.credential,
        "last_session": _last_session(diagnosis.session),
        "client_version": str(snapshot.installed or "") or None,
        "main_model": diagnosis.main_model,
        "effort": roles.effort.level,
        "plan_model": roles.plan.shown_id,
        "advisor_model": diagnosis.advisor_model,
        "agents": [_agent_data(state) for state in agent_states(diagnosis)],
        "findings": findings_data(context, diagnosis.findings),
    }


def _agent_data(state: AgentState) -> "AgentData":
    agent = state.agent
    return {
        "name": agent.name,
        "model": agent.model.shown_id if agent.model else None,
        "works": state.works,
        "source": _source(agent.definition.source),
    }


def _route(snapshot: Snapshot) -> str:
    if snapshot.provider:
        return snapshot.provider.id
    return "gateway" if snapshot.gateway else "direct"


def _last_session(session: "SessionResult | None") -> "LastSessionData | None":
    if session is None or session.verdict == "no-session":
        return None
    return {
        "verdict": session.verdict if session.dropped is None else "dropped",
        "time": timestamp(session.time),
        "client_version": session.version,
        "entrypoint": session.entrypoint,
        "advisor_model": session.last_advisor,
    }


def findings_data(context: Context, findings: Iterable[Finding]) -> "list[FindingData]":
    return [_finding_data(context, found) for found in findings]


def _finding_data(context: Context, found: Finding) -> "FindingData":
    message, fix, command = wording_of(found, context.machine.shell)
    overridden = found.setting.overrides if found.setting else ()
    return {
        "id": found.id,
        "severity": found.severity,
        "message": message,
        "fix": f"{fix} {t('findings.corrected')} {command}" if command else fix,
        "page": found.page,
        "reset": found.kind.reset,
        "key": found.key,
        "value": _value(found.setting) if found.setting else None,
        "source": _source(found.source) if found.source else None,
        "overrides": [{"value": _value(weaker), "source": _source(weaker.source)} for weaker in overridden],
    }


def _model(context: Context, diagnosis: Diagnosis, model: Resolved, actual: str | None) -> str:
    unnamed = t("doctor.of-session" if diagnosis.seen else "findings.default")
    origins = [place(context, model.setting.source) if model.setting else unnamed]
    if model.pin:
        origins.append(model.pin.key)
    text = f"{diagnosis.name(actual)} ({', '.join(origins)})"
    if model.setting and model.setting.overrides:
        text += "\n" + t("doctor.overriding", others=_overridden(context, model.setting))
    return text


def location_rows(context: Context, found: Finding) -> Iterator[tuple[str, str]]:
    if found.source:
        where = place(context, found.source)
        if found.setting and found.setting.value is not None:
            where += f"\n{found.key} = {_shown(found.setting)}"
        yield t("findings.where"), where
    if found.related:
        yield t(f"findings.{found.related.relation}"), place(context, found.related.source)
    if found.setting and found.setting.overrides:
        yield t("findings.overrides"), _overridden(context, found.setting)
    for setting in found.advice.uncovers:
        yield t("findings.also"), f"{setting.key} ({place(context, setting.source)})"


def _overridden(context: Context, setting: Setting) -> str:
    return ", ".join(f"{_shown(weaker)} ({place(context, weaker.source)})" for weaker in setting.overrides)


def _source(source: Source) -> "SourceData":
    return {"scope": source.scope, "path": str(source.path) if source.path else None, "line": source.line}


def _value(setting: Setting) -> str | list[Any] | None:
    return setting.value if isinstance(setting.value, str | list) else None


def _shown(setting: Setting) -> str:
    value = setting.value if isinstance(setting.value, bool) else _value(setting)
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _MAX_VALUE_LENGTH else text[:_MAX_VALUE_LENGTH] + "..."
