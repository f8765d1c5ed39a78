"""The first half of the walkthrough: look, see what is possible, recommend."""

from advisor_setup.actions.base import Context, Facts, Result, yes_no
from advisor_setup.actions.examine import Examiner
from advisor_setup.actions.report import finding_blocks, summary
from advisor_setup.blocks import Choice, Fields, Gap, Heading, Line
from advisor_setup.knowledge.text import dollars, find, t
from advisor_setup.rules.checks.gate import opt_in
from advisor_setup.rules.diagnosis import Diagnosis, diagnose
from advisor_setup.rules.findings import Finding
from advisor_setup.rules.pairs import Resolved, ranked_models, resolve
from advisor_setup.rules.plan import advisors_for, allows_opusplan, strongest_allowed, usual_pairs
from advisor_setup.rules.snapshot import Snapshot

APPROACHES = ("advisor", "opusplan", "subagent", "model", "none")


def inspect(context: Context, facts: Facts) -> Result:
    examiner = Examiner(context)
    examiner.start_refresh()
    snapshot = examiner.first
    diagnosis = diagnose(snapshot)
    unchecked = ("client-missing", "settings-file-dropped", "source-unreadable")
    caveats = [found for found in diagnosis.findings if found.id in unchecked]
    return Result(
        [Heading(t("setup.found")), summary(context, diagnosis), *finding_blocks(context, caveats), Gap()],
        facts={
            "examiner": examiner,
            "shown": [(found.id, found.source) for found in caveats],
            "detected-billing": snapshot.billing,
            "detected-provider": snapshot.provider.id.replace("mantle", "bedrock")
            if snapshot.provider
            else None,
            "detected-route": "gateway" if snapshot.gateway else "direct",
        },
    )


def assess(context: Context, facts: Facts) -> Result:
    """What stands between this machine and the advisor, and which alternatives its model lists allow."""
    examiner: Examiner = facts["examiner"]
    if facts.get("task") == "hard-decisions":
        examiner.await_refresh()
    snapshot = examiner.snapshot()
    pairs = usual_pairs(snapshot)
    names = [each.typed for each in next(iter(pairs.values()), ())] or ["sonnet", "opus"]
    diagnosis = diagnose(snapshot.launched(["--model", names[0], "--advisor", names[1]]))
    obstacle, evidence = _obstacle(diagnosis, has_pair=bool(pairs))
    choices = [
        Choice(key, f"{main.name} + {advisor.name}", find(f"setup.pairs.{key}") or "")
        for key, (main, advisor) in pairs.items()
    ]
    choices += [Choice(key, t(f"setup.{key}.label"), t(f"setup.{key}.hint")) for key in ("pinned", "other")]
    return Result(
        facts={
            "snapshot": snapshot,
            "obstacle": obstacle,
            "evidence": evidence,
            "can-opt-in": yes_no(opt_in(snapshot)),
            "allows-opusplan": yes_no(allows_opusplan(snapshot)),
            "allows-a-model": yes_no(strongest_allowed(snapshot)),
            "pairs": choices,
            "first-pair": choices[0].id,
        }
    )


def list_main_models(context: Context, facts: Facts) -> Result:
    snapshot: Snapshot = facts["snapshot"]
    mains = (resolve(snapshot, model.id) for model in ranked_models(snapshot))
    return Result(facts={"main-models": [_priced(main) for main in mains if advisors_for(snapshot, main)]})


def list_advisors(context: Context, facts: Facts) -> Result:
    snapshot: Snapshot = facts["snapshot"]
    advisors = advisors_for(snapshot, resolve(snapshot, facts["main-model"]))
    return Result(facts={"advisor-models": [_priced(advisor) for advisor in advisors]})


def recommend(context: Context, facts: Facts) -> Result:
    approach, why = facts["approach"], facts["why"]
    forced = why not in ("fits", "opted-in")
    evidence: list[Finding] = facts["evidence"] if why == facts["obstacle"] else []
    reason = t(f"setup.reasons.{approach}")
    if why != "fits":
        reason = f"{t(f'setup.why.{why}')} {reason}"
    others = [
        (t(f"setup.not.{other}"), t(f"setup.why-not.{other}"))
        for other in APPROACHES
        if other not in (approach, "none", "advisor" if forced else "")
    ]
    saved = [] if approach == "advisor" else diagnose(facts["snapshot"]).lingering
    # The flow has explained these two in its own words.
    shown = saved if why in ("retired", "no-flag") else [*evidence, *saved]
    title = t("setup.recommended", approach=t(f"setup.names.{approach}"))
    return Result(
        [Heading(title), Line(reason), Fields(others), *finding_blocks(context, shown), Gap()],
        {"recommendation": approach, "reason": reason, "command": None, "settings": None, "findings": []},
        {
            "cited": evidence,
            "shown": [*facts["shown"], *((found.id, found.source) for found in saved)],
            "saved-advisor": yes_no(any(not found.is_managed for found in saved)),
        },
    )


def _obstacle(diagnosis: Diagnosis, *, has_pair: bool) -> tuple[str, list[Finding]]:
    """Only what the user cannot simply fix. The rest is shown with the plan."""

    def found(*ids: str) -> list[Finding]:
        return [each for each in diagnosis.findings if each.id in ids and each.certain]

    kinds = {
        "provider": found("third-party-provider"),
        "policy": [each for each in diagnosis.blockers if each.is_managed],
        "allowlist": [] if has_pair else found("advisor-not-allowed", "main-model-replaced"),
        "retired": found("rollout-flag-off") if has_pair else [],
        "no-flag": found("rollout-flag-missing") if has_pair and not found("feature-flags-disabled") else [],
    }
    otherwise = ("none", []) if has_pair else ("no-pair", diagnosis.blockers)
    return next(((kind, evidence) for kind, evidence in kinds.items() if evidence), otherwise)


def _priced(each: Resolved) -> Choice:
    price = each.model.price if each.model else None
    hint = t("setup.price", input=dollars(price.input), output=dollars(price.output)) if price else ""
    return Choice(each.id, each.name, hint)
