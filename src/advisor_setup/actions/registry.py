"""The actions that a flow can name: all that a flow file can make this program do."""

from collections.abc import Collection, Mapping
from importlib import import_module
from typing import NamedTuple

from advisor_setup.actions.base import Action

_YES_NO = ("yes", "no")
_ANY = None


class Entry(NamedTuple):
    function: str
    gives: Mapping[str, Collection[str] | None] = {}
    """The facts that a flow may use afterwards, and their values."""
    needs: Collection[str] = ()
    """The facts that it cannot run without."""

    def load(self) -> Action:
        module, name = self.function.split(".")
        action: Action = getattr(import_module(f"advisor_setup.actions.{module}"), name)
        return action


_SEEN = {"verdict": _ANY, "error-code": _ANY}
_DIAGNOSED = {
    "attached": ("on", "off", "unknown"),
    "detected-route": ("direct", "gateway"),
    **dict.fromkeys(("advisor-chosen", "line-given", "repairable", "opt-in-helps"), _YES_NO),
}
_PLAN_STATE = {"plan-state": ("ready", "to-save", "blocked")}

ACTIONS = {
    "inspect": Entry("advise.inspect", dict.fromkeys(("detected-billing", "detected-provider"), _ANY)),
    "assess": Entry(
        "advise.assess",
        {
            "obstacle": ("none", "provider", "policy", "allowlist", "no-pair", "retired", "no-flag"),
            **dict.fromkeys(("can-opt-in", "allows-opusplan", "allows-a-model"), _YES_NO),
            **dict.fromkeys(("pairs", "first-pair"), _ANY),
        },
        ["examiner"],
    ),
    "list-main-models": Entry("advise.list_main_models", {"main-models": _ANY}, ["snapshot"]),
    "list-advisors": Entry("advise.list_advisors", {"advisor-models": _ANY}, ["snapshot", "main-model"]),
    "recommend": Entry(
        "advise.recommend", {"saved-advisor": _YES_NO}, ["obstacle", "approach", "why", "shown"]
    ),
    "plan": Entry("planning.plan", {**_PLAN_STATE, "remedies": _ANY}, ["cited"]),
    "apply": Entry("planning.save", {"saved": ("yes", "unchanged")}, ["plan"]),
    "snippet": Entry("planning.snippet", needs=["plan"]),
    "present": Entry("planning.present", _PLAN_STATE, ["plan"]),
    "copy": Entry("handover.copy", needs=["clipboard"]),
    "launch": Entry("handover.launch", {"launched": _YES_NO}),
    "show-prompt": Entry("handover.show_prompt"),
    "launch-with-prompt": Entry("handover.launch_with_prompt", {"launched": _YES_NO}, ["prompt"]),
    "watch": Entry("verify.watch", _SEEN),
    "check": Entry("verify.check_since", _SEEN, ["since"]),
    "read-history": Entry("verify.recent_evidence", {"history": _ANY, "error-code": _ANY}),
    "probe": Entry("gateway.probe", {"gateway-verdict": _ANY}),
    "classify": Entry("troubleshoot.classify", {"topic": _ANY, "error-code": _ANY}),
    "summarise-page": Entry("troubleshoot.summarise_page"),
    "explain-code": Entry("troubleshoot.explain_code"),
    "diagnose": Entry("troubleshoot.diagnose", _DIAGNOSED),
    "recheck": Entry("troubleshoot.recheck", _DIAGNOSED, ["diagnosis"]),
    "await-flags": Entry("troubleshoot.await_flags", {"flag-changed": _YES_NO}, ["diagnosis"]),
    "repair": Entry("repair.repair", {"more-repairs": _YES_NO}, ["diagnosis"]),
    "save-opt-in": Entry("repair.save_opt_in", needs=["diagnosis"]),
    "turn-off": Entry("off.turn_off", {"left-on": ("no", "policy", "unread")}),
    "explain-off": Entry("off.explain_off"),
}

# Set by whoever runs a flow: at its start, and after each action that asks for a yes.
RUNNER_FACTS = {"interactive": _YES_NO, "consent": ("given", "declined", "missing")}
