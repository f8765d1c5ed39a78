"""The actions that a flow can name: all that a flow file can make this program do."""

from importlib import import_module
from typing import NamedTuple

from advisor_setup.actions.work import Action


class Entry(NamedTuple):
    function: str
    asks: bool = False
    """It may need a yes, so it sets `consent`: to `given`, when there was nothing to agree to."""

    def load(self) -> Action:
        module, _, name = self.function.rpartition(".")
        action: Action = getattr(import_module(f"advisor_setup.actions.{module}"), name)
        return action


ACTIONS = {
    "inspect": Entry("advise.inspect"),
    "assess": Entry("advise.assess"),
    "list-main-models": Entry("advise.list_main_models"),
    "list-advisors": Entry("advise.list_advisors"),
    "recommend": Entry("advise.recommend"),
    "plan": Entry("planning.plan"),
    "apply": Entry("planning.save", asks=True),
    "snippet": Entry("planning.snippet"),
    "present": Entry("planning.present"),
    "copy": Entry("handover.copy"),
    "launch": Entry("handover.launch"),
    "show-prompt": Entry("handover.show_prompt"),
    "launch-with-prompt": Entry("handover.launch_with_prompt", asks=True),
    "watch": Entry("verify.watch"),
    "check": Entry("verify.check_since"),
    "read-history": Entry("verify.recent_evidence"),
    "probe": Entry("gateway.probe", asks=True),
    "classify": Entry("troubleshoot.classify"),
    "summarise-page": Entry("troubleshoot.summarise_page"),
    "explain-code": Entry("troubleshoot.explain_code"),
    "diagnose": Entry("troubleshoot.diagnose"),
    "recheck": Entry("troubleshoot.recheck"),
    "await-flags": Entry("troubleshoot.await_flags"),
    "repair": Entry("repair.repair", asks=True),
    "save-opt-in": Entry("repair.save_opt_in", asks=True),
    "turn-off": Entry("off.turn_off", asks=True),
    "explain-off": Entry("off.explain_off"),
}
