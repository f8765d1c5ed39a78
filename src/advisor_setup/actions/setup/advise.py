"""The first half of the walkthrough: look, see what is possible, recommend."""

from typing import get_args

from advisor_setup.actions.base import Context
from advisor_setup.actions.setup import view
from advisor_setup.actions.work import Step, Work, given, yes_no
from advisor_setup.rules.diagnosis.findings import Finding, Obstacle
from advisor_setup.rules.diagnosis.gate import opt_in
from advisor_setup.rules.diagnosis.verdict import Diagnosis, diagnose
from advisor_setup.rules.models.pairs import ranked_models, resolve
from advisor_setup.rules.plan import APPROACHES, advisors_for, allows_opusplan, strongest_allowed, usual_pairs


def inspect(context: Context, work: Work) -> Step:
    context.examiner.start_refresh()
    snapshot = context.examiner.first
    diagnosis = diagnose(snapshot)
    caveats = [found for found in diagnosis.findings if found.kind.caveat]
    step = Step(view.first_look(context, diagnosis, caveats), facts={}, work=work._replace(shown=caveats))
    step.facts["detected-route"] = "gateway" if snapshot.gateway else "direct"
    if snapshot.billing != "unknown":
        step.facts["detected-billing"] = snapshot.billing
    if snapshot.provider:
        step.facts["detected-provider"] = snapshot.provider.id.replace("mantle", "bedrock")
    return step


def assess(context: Context, work: Work) -> Step:
    """What stands between this machine and the advisor, and which alternatives its model lists allow."""
    if work.facts.get("task") == "hard-decisions":
        context.examiner.await_refresh()
    snapshot = context.examiner.snapshot()
    pairs = usual_pairs(snapshot)
    main, advisor = [each.typed for each in next(iter(pairs.values()), ())] or ["sonnet", "opus"]
    diagnosis = diagnose(snapshot.launched(["--model", main, "--advisor", advisor]))
    obstacle, evidence = _obstacle(diagnosis, has_pair=bool(pairs))
    choices = view.pair_choices(pairs)
    return Step(
        facts={
            "obstacle": obstacle,
            "can-opt-in": yes_no(opt_in(snapshot)),
            "allows-opusplan": yes_no(allows_opusplan(snapshot)),
            "allows-a-model": yes_no(strongest_allowed(snapshot)),
            "first-pair": choices[0].id,
        },
        work=work._replace(snapshot=snapshot, evidence=evidence).offering("pairs", choices),
    )


def list_main_models(context: Context, work: Work) -> Step:
    snapshot = given(work.snapshot, "obstacle")
    mains = (resolve(snapshot, model.id) for model in ranked_models(snapshot))
    choices = [view.model_choice(main) for main in mains if advisors_for(snapshot, main)]
    return Step(work=work.offering("main-models", choices))


def list_advisors(context: Context, work: Work) -> Step:
    snapshot = given(work.snapshot, "obstacle")
    advisors = advisors_for(snapshot, resolve(snapshot, work.fact("main-model")))
    return Step(work=work.offering("advisor-models", list(map(view.model_choice, advisors))))


def recommend(context: Context, work: Work) -> Step:
    approach, why = work.choice("approach", APPROACHES), work.fact("why")
    evidence = work.evidence if why == work.fact("obstacle") else []
    saved = [] if approach == "advisor" else diagnose(given(work.snapshot, "obstacle")).lingering
    reason = view.reason(approach, why)
    # The flow has explained these two in its own words.
    findings = saved if why in ("retired", "no-flag") else [*evidence, *saved]
    return Step(
        view.recommendation(context, approach, why, findings),
        {"recommendation": approach, "reason": reason, "command": None, "settings": None, "findings": []},
        {"saved-advisor": yes_no(any(not found.is_managed for found in saved))},
        work._replace(evidence=evidence, shown=[*work.shown, *saved]),
    )


def _obstacle(diagnosis: Diagnosis, *, has_pair: bool) -> tuple[Obstacle, list[Finding]]:
    """Only what the user cannot simply fix, and its evidence. The rest is shown with the plan."""
    certain = [found for found in diagnosis.findings if found.certain]
    ruled_out: set[Obstacle] = {"none", "allowlist"} if has_pair else {"none", "retired", "no-flag"}
    if any(found.id == "feature-flags-disabled" for found in certain):
        ruled_out.add("no-flag")  # The user can lift the privacy variable that keeps the flag away.
    for obstacle in get_args(Obstacle):
        evidence = [found for found in certain if found.kind.obstacle == obstacle]
        if obstacle == "policy":
            evidence = [found for found in diagnosis.blockers if found.is_managed]
        if evidence and obstacle not in ruled_out:
            return obstacle, evidence
    return ("none", []) if has_pair else ("no-pair", diagnosis.blockers)
