"""The diagnosis as a report."""

from collections.abc import Sequence

from advisor_setup.blocks import Gap, Line
from advisor_setup.errors import Exit
from advisor_setup.knowledge.text import t
from advisor_setup.rules.diagnosis.approaches import about, leading_approach, with_other_approaches
from advisor_setup.rules.diagnosis.findings import Finding
from advisor_setup.rules.diagnosis.policy import empty_machine
from advisor_setup.rules.diagnosis.verdict import Diagnosis, concluded, diagnose
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.diagnosis.data import DiagnosisData
from advisor_setup.workbench.diagnosis.view import (
    diagnosis_blocks,
    diagnosis_data,
    finding_blocks,
    is_contradicted,
    pair_names,
    verdict_line,
    verdict_words,
)
from advisor_setup.workbench.monitor import health
from advisor_setup.workbench.results import Result

_EXIT_CODES = {"on": Exit.OK, "off": Exit.NO, "unknown": Exit.UNKNOWN}
# On a machine with nothing but a policy, each of these findings brings others that add nothing to it.
_IMPLIED = {
    "managed-settings-unparsable": ("no-advisor-configured",),
    "feature-flags-disabled": ("rollout-flag-missing",),
    "rollout-flag-missing": ("flag-never-fetched",),
}


def examine(context: Context, line: Sequence[str] = ()) -> Diagnosis:
    """The diagnosis of the advisor, which `about` turns to another approach.

    `line` is a command to judge, in place of a plain `claude`.
    """
    if context.machine.policy:
        return _judge_policy(context, line)
    examiner = context.examiner
    examiner.begin(line)
    _ = context.evidence.session  # The transcript is read while the client starts.
    diagnosis = examiner.diagnose(examiner.from_client(line))
    diagnosis = concluded(diagnosis, [*diagnosis.findings, *health.check(diagnosis.snapshot)])
    return context.evidence.with_session(diagnosis, another_launch=bool(line))


def examine_and_finish(context: Context, line: Sequence[str] = ()) -> Diagnosis:
    """The same, for a run with no more questions. It fits the feature flag that the client leaves behind."""
    diagnosis = examine(context, line)
    flag_changed = context.examiner.close_and_compare_flag(diagnosis.snapshot)
    if flag_changed:
        return examine(context, line)
    return diagnosis


def conclude(context: Context, diagnosis: Diagnosis) -> Result[DiagnosisData]:
    """`diagnosis` is of the advisor. So are the data and the exit code, unless `--for` says otherwise."""
    reported = for_scripts(context, diagnosis)
    if context.machine.policy:
        blocks = [_policy_verdict(reported), *finding_blocks(context, reported.findings)]
    else:
        shown = for_people(context, diagnosis)
        blocks = diagnosis_blocks(context, shown)
        steps = _next_steps(shown) if shown.approach == "advisor" else _next_steps_without_advisor(shown)
        if steps:
            blocks += [Gap(), Line(" ".join(steps))]
        if not context.approach and (shown.verdict, diagnosis.verdict) == ("on", "off"):
            blocks.append(_on_having_no_advisor(diagnosis))
    return Result(blocks, diagnosis_data(context, reported), exit_code=_EXIT_CODES[reported.verdict])


def for_people(context: Context, diagnosis: Diagnosis) -> Diagnosis:
    """Without `--for`, a person reads of the approach that they use. Having no advisor is no fault."""
    if context.approach or context.machine.policy:
        return for_scripts(context, diagnosis)
    return with_other_approaches(about(diagnosis, leading_approach(diagnosis)))


def for_scripts(context: Context, diagnosis: Diagnosis) -> Diagnosis:
    """Scripts gate on the advisor, so only `--for` turns the verdict to another approach."""
    asked = about(diagnosis, context.approach) if context.approach else with_other_approaches(diagnosis)
    if context.machine.policy:
        return asked._replace(findings=[_for_its_author(found) for found in asked.findings])
    return asked


def _judge_policy(context: Context, line: Sequence[str]) -> Diagnosis:
    """What a candidate policy gives someone who has no settings of their own."""
    here = context.examiner.from_cache(line)
    policy = [layer for layer in here.layers if layer.scope == "managed"]
    version = here.installed if context.machine.client else None
    diagnosis = diagnose(empty_machine(here, policy, version))
    ids = {found.id for found in diagnosis.findings}
    repeats = {repeat for kind in ids for repeat in _IMPLIED.get(kind, ())}
    findings = [found for found in diagnosis.findings if found.id not in repeats]
    return diagnosis._replace(findings=findings)


def _policy_verdict(diagnosis: Diagnosis) -> Line:
    if diagnosis.approach == "advisor":
        sentences = [t(f"findings.candidate.{diagnosis.verdict}", **pair_names(diagnosis))]
    else:
        sentences = [verdict_words(diagnosis)]
    if diagnosis.verdict == "on" and diagnosis.snapshot.policy("model"):
        sentences.append(t("findings.candidate.sets-model"))
    sentences.append(t("findings.candidate.basis", version=diagnosis.snapshot.version))
    return Line(" ".join(sentences), verdict_line(diagnosis).tone)


def _for_its_author(found: Finding) -> Finding:
    if found.id == "no-advisor-configured" or found.id in _IMPLIED:
        found = found._replace(variant="policy")
    return found._replace(for_author=True)


def _next_steps(diagnosis: Diagnosis) -> list[str]:
    """Findings never name `troubleshoot` or `setup`, because those commands show findings too."""
    blockers = diagnosis.blockers
    if diagnosis.opt_in_helps:
        return [t("doctor.next.choose")]
    if diagnosis.is_repairable:
        return [t("doctor.next.repair")]
    if is_contradicted(diagnosis) or (diagnosis.session and diagnosis.session.own and diagnosis.session.loss):
        return [t("doctor.next.lost")]
    if any(_needs_another_setup(found) for found in blockers):
        return [t("findings.next.setup")]
    return _next_steps_when_on(diagnosis) if diagnosis.verdict == "on" else []


def _next_steps_without_advisor(diagnosis: Diagnosis) -> list[str]:
    """Each command names the approach, since it would otherwise be about the advisor."""
    if diagnosis.is_repairable:
        return [t("doctor.next.repair-approach", approach=diagnosis.approach)]
    if any(found.id in ("opusplan-not-chosen", "no-custom-agent") for found in diagnosis.blockers):
        return [t("findings.next.setup")]
    return [t("doctor.next.answered", approach=diagnosis.approach)] if diagnosis.verdict == "on" else []


def _on_having_no_advisor(diagnosis: Diagnosis) -> Line:
    is_blocked = any(found.kind.gate for found in diagnosis.blockers)
    return Line(t("doctor.next.advisor-blocked" if is_blocked else "doctor.next.no-advisor"))


def _needs_another_setup(found: Finding) -> bool:
    if found.id == "no-advisor-configured":
        return found.variant != "had-one"  # That one's own fix says how to save it.
    return found.kind.obstacle != "none" or found.variant in ("own-name", "stated")


def _next_steps_when_on(diagnosis: Diagnosis) -> list[str]:
    steps = []
    if not diagnosis.session or diagnosis.session.verdict != "reviewed":
        if diagnosis.snapshot.gateway:
            steps.append(t("doctor.next.gateway"))
        steps.append(t("doctor.next.verify"))
    if diagnosis.advisor_is_pasted and not diagnosis.snapshot.setting("advisorModel"):
        steps.append(t("doctor.next.save"))
    return steps
