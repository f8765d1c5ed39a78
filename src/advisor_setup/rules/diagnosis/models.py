"""Whether an advisor is chosen, and whether it may advise the main model."""

from collections.abc import Iterator

from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.agents import agent_models
from advisor_setup.rules.config.changes import change_of
from advisor_setup.rules.config.snapshot import Setting, Snapshot
from advisor_setup.rules.diagnosis.findings import Finding, finding, repaired
from advisor_setup.rules.models.allowlist import excluded_by
from advisor_setup.rules.models.pairs import (
    Resolved,
    advisor_setting,
    effective_pair,
    in_plan_mode,
    option,
    refusals,
    resolve,
    working_advisor,
)


def check(snapshot: Snapshot) -> Iterator[Finding]:
    main, advisor = effective_pair(snapshot)
    if main.replaces:
        yield finding("main-model-replaced", main.setting, wanted=main.replaces, main=main.name)
    if advisor is None:
        cleared = advisor_setting(snapshot)
        if cleared:
            yield _with_suggestion(snapshot, main, cleared, finding("advisor-cleared", cleared))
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
    if not refused:
        yield from _side_effects(snapshot, main, advisor)
    elif [found.id for found in refused] == ["advisor-weaker-than-main"] and agent_models(snapshot):
        yield finding("subagents-inherit-advisor", variant="even-so")._replace(severity="warning")


def _refused(snapshot: Snapshot, main: Resolved, advisor: Resolved) -> Iterator[Finding]:
    newer_client = snapshot.version > snapshot.catalog.newest_client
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
        elif not culprit.model and newer_client and "claude-" in culprit.id:
            found = found._replace(variant="newer-client", certain=False)
        yield found if culprit is main else _with_suggestion(snapshot, main, advisor.setting, found)


def _with_suggestion(snapshot: Snapshot, main: Resolved, setting: Setting | None, found: Finding) -> Finding:
    better = working_advisor(snapshot, main, "opus", "sonnet", "fable")
    if not (better and setting and found.certain) or setting.is_managed:
        return found
    found = found._replace(params={**found.params, "suggestion": better.typed})
    safe = better.model is not None and better.model.family != "fable" and better.model != main.model
    return repaired(found, change_of(setting, better.typed), safe=safe)


def _side_effects(snapshot: Snapshot, main: Resolved, advisor: Resolved) -> Iterator[Finding]:
    if main.model and main.model == advisor.model:
        yield finding("same-model-advisor", main.setting, None if main.setting else "default", main=main.name)
    planner = in_plan_mode(snapshot, main)
    if planner != main and "advisor-weaker-than-main" in refusals(snapshot, planner, advisor):
        yield finding("pair-breaks-in-plan-mode", main.setting, main=planner.name, advisor=advisor.name)
    if advisor.model and advisor.model.family == "fable" and snapshot.billing != "api":
        yield finding("fable-consent")
    if agents := agent_models(snapshot):
        yield finding("subagents-inherit-advisor", count=len(agents))
