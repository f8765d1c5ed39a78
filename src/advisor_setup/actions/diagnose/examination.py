"""Makes the diagnosis for a flow, and turns it into the facts that the flow routes on."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, cast

from advisor_setup.actions.diagnose.complaint import (
    NOT_SET_UP,
)
from advisor_setup.actions.diagnose.doctor import examine, examine_and_finish, for_scripts
from advisor_setup.blocks import Block
from advisor_setup.claude.client.program import is_plain_model
from advisor_setup.rules.config.sources import PASTED
from advisor_setup.rules.diagnosis.approaches import about
from advisor_setup.rules.diagnosis.verdict import Diagnosis
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.diagnosis.view import (
    diagnosis_data,
    is_only_unsaved,
)
from advisor_setup.workbench.flow.subject import subject_of_run
from advisor_setup.workbench.flow.work import Step, Work, yes_no

if TYPE_CHECKING:
    from advisor_setup.workbench.flow.data import FlowData
    from advisor_setup.workbench.flow.facts import Facts, Standing


def given_line(work: Work) -> Sequence[str]:
    """The command to judge. It is empty for a plain `claude`."""
    if pasted := work.facts.get("launch-line"):
        return [pasted]
    # An earlier diagnosis leaves its models in `argv`, for a test. That does not make them a given command.
    was_plain = work.diagnosis and (work.facts.get("line-given") == "no" or _is_inside(work.diagnosis))
    return () if was_plain and not work.plan else work.argv


def examine_for(context: Context, work: Work) -> Diagnosis:
    """The diagnosis of the advisor, from which that of any other subject follows."""
    line = given_line(work)
    # With a person, `await_flags` notices later if Claude Code has refreshed its feature flag.
    check = examine if context.interactive else examine_and_finish
    diagnosis = check(context, line)
    if subject_of_run(context, work) != "advisor":
        return diagnosis
    session = diagnosis.session
    if line or not session or session.stale or not is_only_unsaved(diagnosis):
        return diagnosis
    # The last session must have been started with `--advisor`, so that is the command to check.
    argv = ["claude"]
    for option, model in ("--model", session.main), ("--advisor", session.last_advisor):
        if model and is_plain_model(model):
            argv += [option, model]
    return check(context, argv)


def diagnosed(context: Context, work: Work, examined: Diagnosis, blocks: list[Block]) -> Step:
    diagnosis = about(examined, subject_of_run(context, work))
    snapshot = diagnosis.snapshot
    # Scripts gate on the verdict, so only `--for` turns it away from the advisor, and never the user's words.
    reported = for_scripts(context, examined)
    facts: Facts = {
        "attached": diagnosis.verdict if diagnosis.approach == "advisor" else reported.verdict,
        "standing": standing(diagnosis),
        "needs-restart": yes_no(needs_only_restart(diagnosis)),
        "own-advisor": yes_no(any(found.id == "same-model-advisor" for found in diagnosis.findings)),
        "advisor-chosen": yes_no(has_chosen(diagnosis)),
        "line-given": yes_no(any(word.origin == PASTED for word in snapshot.launch.words)),
        "repairable": yes_no(diagnosis.is_repairable),
        "last-session": last_session(diagnosis),
        "opt-in-helps": yes_no(diagnosis.opt_in_helps),
        "needs-choice": yes_no(needs_choice(diagnosis)),
        "detected-route": "gateway" if snapshot.gateway else "direct",
    }
    argv = work.argv
    if not work.plan or work.facts.get("launch-line"):
        # Its models are all of a pasted line that may ever be run.
        argv = ["claude", *(f"{option}={model}" for option, model in snapshot.launch.models.items())]
    data = cast("FlowData", diagnosis_data(context, reported))
    return Step(blocks, data, facts, work._replace(diagnosis=diagnosis, argv=argv))


def standing(diagnosis: Diagnosis) -> "Standing":
    blockers = diagnosis.blockers
    if blockers and all(found.id in NOT_SET_UP and found.variant != "capitals" for found in blockers):
        return "not-set-up"
    return diagnosis.verdict


def _is_inside(diagnosis: Diagnosis) -> bool:
    """Whether it is about the session that is running us."""
    return diagnosis.session is not None and diagnosis.session.own


def needs_only_restart(diagnosis: Diagnosis) -> bool:
    """Whether we run inside a session, and nothing would stop a new one."""
    return _is_inside(diagnosis) and all(found.id == "session-has-none" for found in diagnosis.blockers)


def has_chosen(diagnosis: Diagnosis) -> bool:
    """False when the only thing that keeps the advisor off is that none is chosen."""
    return {found.id for found in diagnosis.blockers} != {"no-advisor-configured"}


def needs_choice(diagnosis: Diagnosis) -> bool:
    """Whether the advisor is off because of someone's decision, and not because of a mistake."""
    return any(
        found.kind.needs_flag
        or found.kind.obstacle == "provider"
        or (found.is_managed and not found.kind.general)
        for found in diagnosis.blockers
    )


def last_session(diagnosis: Diagnosis) -> Literal["lost", "elsewhere", "without", "sound"]:
    ids = {found.id for found in diagnosis.findings}
    if "last-session-dropped" in ids:
        return "lost"
    if "last-session-elsewhere" in ids:
        return "elsewhere"
    return "without" if "last-session-without" in ids else "sound"


def inferred_command(work: Work, diagnosis: Diagnosis) -> str | None:
    """The command that `examine_for` took from the last session, if the user gave none."""
    if not diagnosis.advisor_is_pasted or given_line(work) or _is_inside(diagnosis):
        return None
    options = (f"{option} {model}" for option, model in diagnosis.snapshot.launch.models.items())
    return " ".join(["claude", *options])
