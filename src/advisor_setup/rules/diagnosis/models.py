"""Whether an advisor is chosen, and whether it may advise the main model."""

import re
from collections.abc import Iterator
from dataclasses import replace

from advisor_setup.rules.approach import Checkable
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.agents import loaded_agents
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.findings import Finding, MainOrigin, Related, finding
from advisor_setup.rules.models.allowlist import excluded_by
from advisor_setup.rules.models.main_agent import main_agent
from advisor_setup.rules.models.offers import Offers
from advisor_setup.rules.models.pairs import (
    Resolved,
    advisor_setting,
    effective_pair,
    in_plan_mode,
    is_presumed,
    may_resume_model,
    option,
    refusals,
    resolve,
)

ABOUT_MAIN_MODEL = ("main-model-unsupported", "advisor-weaker-than-main")
"""The refusals that another main model would lift."""
# These may keep a plugin from loading, and we do not work out which.
_PLUGIN_POLICIES = ("blockedMarketplaces", "strictKnownMarketplaces", "strictPluginOnlyCustomization")
_ADVISOR_KEY = re.compile(r"advis[oe]r[-_]?(model)?", re.IGNORECASE)


def check(snapshot: Snapshot) -> Iterator[Finding]:
    main, advisor = effective_pair(snapshot)
    for file in snapshot.agents.values():
        for key in filter(_ADVISOR_KEY.fullmatch, file.layer.values):
            yield finding("agent-sets-advisor")._replace(source=file.layer.source((key,)))
    if main.replaces:
        variant = "default" if main.replaces == main.name else None
        yield finding("main-model-replaced", main.setting, variant, wanted=main.replaces, main=main.name)
    if advisor is None:
        yield _no_advisor(snapshot)
        return

    refused = list(_refused(snapshot, main, advisor))
    yield from refused
    yield from _overridden(snapshot, main, advisor)
    if refused:
        if [found.id for found in refused] == ["advisor-weaker-than-main"] and loaded_agents(snapshot):
            yield finding("subagents-inherit-advisor", variant="even-so").as_warning()
    elif is_presumed(snapshot, main, advisor) and not snapshot.switch(var.EXPERIMENTAL):
        names = {"main": main.name, "advisor": advisor.name}
        yield finding("advisor-weaker-than-main", advisor.setting, "newer-client", **names).as_doubt()
    else:
        yield from _side_effects(snapshot, main, advisor)


def main_model_doubt(snapshot: Snapshot, approach: Checkable = "advisor") -> Finding | None:
    """Why we cannot be sure of the main model, if that could change the answer."""
    if approach == "advisor" and _depends_on_subscription(snapshot):
        return finding("launch-unclear", variant="subscription").as_doubt()
    if option(snapshot, "--model") or approach == "subagent":
        return None
    if approach == "advisor" and not effective_pair(snapshot).advisor:
        return None
    return _plugin_doubt(snapshot) or _resume_doubt(snapshot)


def _plugin_doubt(snapshot: Snapshot) -> Finding | None:
    agent = main_agent(snapshot)
    unread = [plugin.name for plugin in snapshot.plugins if not plugin.is_read]
    if unread and (agent is None or agent.plugin or not agent.is_known):
        return finding("launch-unclear", variant="plugin", name=unread[0]).as_doubt()
    policy_limits_plugins = any(map(snapshot.policy, _PLUGIN_POLICIES))
    if agent and agent.plugin and (not agent.is_known or (agent.model and policy_limits_plugins)):
        return finding("launch-unclear", agent.setting, "plugin", name=agent.plugin).as_doubt()
    return None


def _resume_doubt(snapshot: Snapshot) -> Finding | None:
    launch = snapshot.launch
    agent = main_agent(snapshot)
    if agent and agent.model:
        return None
    if launch.resumes is not None and snapshot.resumed_model is None and may_resume_model(snapshot):
        name = "--from-pr" if launch.uses("--from-pr") else "--resume"
        return finding("launch-unclear", variant="resume", name=name).as_doubt()
    return None


def _depends_on_subscription(snapshot: Snapshot) -> bool:
    """Whether the advisor works with only one of the two default models that this subscriber may get.

    The default is Opus. But some subscriptions get Sonnet on old clients, or when only Sonnet is pinned.
    Which subscription the user has is in a file that we never open, so only the client can say.
    """
    if snapshot.credential != "login" or snapshot.judge:
        return False
    pins_only_sonnet = snapshot.variable(var.PINS["sonnet"]) and not snapshot.variable(var.PINS["opus"])
    if snapshot.has("opus-by-default") and not pins_only_sonnet:
        return False

    def is_refused(default: str) -> bool:
        main, advisor = effective_pair(replace(snapshot, default_model=default))
        return advisor is not None and any(_refused(snapshot, main, advisor))

    return is_refused("sonnet") != is_refused("opus")


def _no_advisor(snapshot: Snapshot) -> Finding:
    if cleared := advisor_setting(snapshot):
        return finding("advisor-cleared", cleared)
    found = finding("no-advisor-configured")
    # A file that is past our limits may well name one.
    if any(layer.fault and layer.fault.is_ours for layer in snapshot.layers):
        return found.as_doubt()
    return found


def _overridden(snapshot: Snapshot, main: Resolved, advisor: Resolved) -> Iterator[Finding]:
    """Where another advisor wins over the one that a plan or `--advisor` names."""
    flag = option(snapshot, "--advisor")
    if flag and advisor.setting and advisor.setting.is_managed:
        # The client checks `--advisor`, and may exit on it, before a managed advisor replaces it.
        for found in _refused(snapshot, main, resolve(snapshot, flag.value, flag)):
            if found.id in ("advisor-model-invalid", "advisor-not-allowed"):
                yield found
    wanted = snapshot.intent.advisor or (flag.value if flag else None)
    if wanted is not None and (asked := resolve(snapshot, wanted)).id != advisor.id:
        yield finding("choice-overridden", advisor.setting, wanted=asked.name, actual=advisor.name)


def _refused(snapshot: Snapshot, main: Resolved, advisor: Resolved) -> Iterator[Finding]:
    for cause in refusals(snapshot, main, advisor):
        if cause == "advisor-not-allowed":
            yield finding(cause, excluded_by(snapshot, advisor.id), advisor=advisor.name)
        elif not snapshot.switch(var.EXPERIMENTAL):
            found = _refusal(snapshot, cause, main, advisor)
            if is_presumed(snapshot, main, advisor):
                found = found._replace(variant="newer-client").as_doubt()
            yield found


def _refusal(snapshot: Snapshot, cause: str, main: Resolved, advisor: Resolved) -> Finding:
    """The finding for a refused pair, at the setting that is most to blame."""
    culprit = main if cause == "main-model-unsupported" else advisor
    if cause == "advisor-weaker-than-main" and not advisor.pin and (main.pin or main.comes_from):
        culprit = main
    found = finding(cause, culprit.pin or culprit.setting, main=main.name, advisor=advisor.name)
    if culprit is main and main.comes_from and not main.pin:
        found = with_origin_of_main(snapshot, found, main)
    if cause == "advisor-weaker-than-main":
        if main.setting and culprit is advisor:
            return found._replace(related=Related("main-model", main.setting.source))
        return found
    if culprit.model and culprit.model.since and culprit.rank is None:
        return found._replace(variant="too-old").with_params(needed=culprit.model.since)
    if culprit is main and main.is_stray_default:
        return found._replace(variant="default")
    if not culprit.model and any(model.id == culprit.id for model in Offers(snapshot).renamed):
        return found._replace(variant="own-name")
    return found


def with_origin_of_main(snapshot: Snapshot, found: Finding, main: Resolved) -> Finding:
    """No `model` setting names this main model, so the finding says where it comes from."""
    agent = main_agent(snapshot)
    if agent and main.comes_from in ("agent", "plugin"):
        origin = MainOrigin(main.comes_from, agent.setting.value, agent.plugin)
        return found._replace(setting=agent.setting, main_from=origin)
    return found._replace(setting=None, main_from=MainOrigin("resumed"))


def _side_effects(snapshot: Snapshot, main: Resolved, advisor: Resolved) -> Iterator[Finding]:
    if main.is_same(advisor):
        yield finding("same-model-advisor", main.setting, None if main.setting else "default", main=main.name)
    planner = in_plan_mode(snapshot, main)
    if planner != main and "advisor-weaker-than-main" in refusals(snapshot, planner, advisor):
        yield finding("pair-breaks-in-plan-mode", main.setting, main=planner.name, advisor=advisor.name)
    if advisor.model and advisor.model.family == "fable" and snapshot.billing != "api":
        yield finding("fable-consent")
    if agents := loaded_agents(snapshot):
        yield finding("subagents-inherit-advisor", count=len(agents))
