"""Whether an advisor is chosen, and whether it may advise the main model."""

from collections.abc import Iterator

from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.agents import agent_models
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.findings import Finding, finding
from advisor_setup.rules.models.allowlist import excluded_by
from advisor_setup.rules.models.offers import Offers
from advisor_setup.rules.models.pairs import (
    Resolved,
    advisor_setting,
    effective_pair,
    in_plan_mode,
    is_presumed,
    option,
    refusals,
    resolve,
)


def check(snapshot: Snapshot) -> Iterator[Finding]:
    main, advisor = effective_pair(snapshot)
    for agent in (snapshot.agents or {}).values():
        if agent.advisor_key:
            yield finding("agent-sets-advisor")._replace(source=agent.advisor_key)
    if main.replaces:
        yield finding("main-model-replaced", main.setting, wanted=main.replaces, main=main.name)
    if advisor is None:
        cleared = advisor_setting(snapshot)
        if cleared:
            yield finding("advisor-cleared", cleared)
        else:
            unchecked = any(layer.fault and layer.fault.is_ours for layer in snapshot.layers)
            yield finding("no-advisor-configured")._replace(certain=not unchecked)
        return
    refused = list(_refused(snapshot, main, advisor))
    yield from refused
    flag = option(snapshot, "--advisor")
    if flag and advisor.setting and advisor.setting.is_managed:
        # The client checks the flag, and may exit on it, before policy replaces it.
        asked = resolve(snapshot, flag.value, flag)
        fatal = ("advisor-model-invalid", "advisor-not-allowed")
        yield from (found for found in _refused(snapshot, main, asked) if found.id in fatal)
        if asked.id != advisor.id:
            yield finding("choice-overridden", advisor.setting, wanted=asked.name, actual=advisor.name)
    if not refused and is_presumed(snapshot, main, advisor) and not snapshot.switch(var.EXPERIMENTAL):
        found = finding(
            "advisor-weaker-than-main", advisor.setting, "newer-client", main=main.name, advisor=advisor.name
        )
        yield found._replace(certain=False)
    elif not refused:
        yield from _side_effects(snapshot, main, advisor)
    elif [found.id for found in refused] == ["advisor-weaker-than-main"] and agent_models(snapshot):
        yield finding("subagents-inherit-advisor", variant="even-so")._replace(severity="warning")


def _refused(snapshot: Snapshot, main: Resolved, advisor: Resolved) -> Iterator[Finding]:
    for cause in refusals(snapshot, main, advisor):
        if cause != "advisor-not-allowed" and snapshot.switch(var.EXPERIMENTAL):
            continue
        culprit = main if cause == "main-model-unsupported" else advisor
        found = finding(cause, culprit.pin or culprit.setting, main=main.name, advisor=advisor.name)
        if cause == "advisor-not-allowed":
            found = finding(cause, excluded_by(snapshot, advisor.id), advisor=advisor.name)
        elif cause == "advisor-weaker-than-main":
            if main.pin and not advisor.pin:
                found = finding(cause, main.pin, **found.params)
        elif culprit.model and culprit.model.since and culprit.rank is None:
            found = found._replace(variant="too-old", params={**found.params, "needed": culprit.model.since})
        elif culprit is main and main.is_stray_default:
            found = found._replace(variant="default")
        elif not culprit.model and culprit.id in (each.id for each in Offers(snapshot).renamed):
            found = found._replace(variant="own-name")
        if cause != "advisor-not-allowed" and is_presumed(snapshot, main, advisor):
            found = found._replace(variant="newer-client", certain=False)
        yield found


def _side_effects(snapshot: Snapshot, main: Resolved, advisor: Resolved) -> Iterator[Finding]:
    if main.is_same(advisor):
        yield finding("same-model-advisor", main.setting, None if main.setting else "default", main=main.name)
    planner = in_plan_mode(snapshot, main)
    if planner != main and "advisor-weaker-than-main" in refusals(snapshot, planner, advisor):
        yield finding("pair-breaks-in-plan-mode", main.setting, main=planner.name, advisor=advisor.name)
    if advisor.model and advisor.model.family == "fable" and snapshot.billing != "api":
        yield finding("fable-consent")
    if agents := agent_models(snapshot):
        yield finding("subagents-inherit-advisor", count=len(agents))
