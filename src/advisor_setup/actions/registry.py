"""The actions that a flow can name: all that a flow file can make this program do."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import NamedTuple

from advisor_setup.workbench.flow.work import Action

_FIRST_PROMPT_SECONDS = 0.4


class Entry(NamedTuple):
    function: str
    """Its place under `advisor_setup.actions`. It is imported only when a run reaches it."""
    needs: Sequence[str] = ()
    """What an earlier node must have given. `flows check` holds every flow to this."""
    gives: Sequence[str] = ()
    """The facts that it can set, and what it leaves in the `Work`: `plan`, `diagnosis` or `clipboard`."""
    asks: bool = False
    """It may need a yes, so the runner also sets the fact `consent`."""
    needs_terminal: bool = False
    """It uses the clipboard, starts a session or waits for one. `ask` offers no choice that leads to it."""

    def load(self) -> Action:
        module, _, name = self.function.rpartition(".")
        action: Action = getattr(import_module(f"advisor_setup.actions.{module}"), name)
        return action


_DETECTED = ["detected-route", "detected-billing", "detected-provider"]
_ASSESSMENT = [
    "obstacle",
    "can-opt-in",
    "allows-opusplan",
    "allows-a-model",
    "strong-at-high-effort",
    "pair-cost",
    "never-consulted",
]
_CHOICE = ["saved-advisor", "saved-advisor-name", "has-cheaper", "usual-model", "cheaper-model"]
_DIAGNOSIS = [
    "diagnosis",
    "attached",
    "standing",
    "needs-restart",
    "own-advisor",
    "advisor-chosen",
    "line-given",
    "repairable",
    "last-session",
    "opt-in-helps",
    "needs-choice",
    "detected-route",
]
_COMPLAINT = ["topic", "subject", "subject-known", "likely-trouble", "already-failed", "error-code"]
_SWITCH = ["can-switch", "present-model", "other-model"]

ACTIONS = {
    # The walkthrough
    "inspect": Entry("setup.opening.inspect", gives=[*_DETECTED, "has-client", "for-team"]),
    "detect": Entry(
        "setup.opening.detect", gives=["connection-known", "connection-found", "billing", "provider", "route"]
    ),
    "read-costs": Entry("cost.forecast.begin_reading"),
    "assess": Entry("setup.advise.assess", gives=[*_ASSESSMENT, "first-pair", "names-pair"]),
    "recommend": Entry(
        "setup.recommend.recommend",
        needs=["approach", "why", "obstacle"],
        gives=["likely-use", "cost-title"],
    ),
    "take-choice": Entry(
        "setup.recommend.take_choice", needs=["use", "obstacle"], gives=["choice-state", "approach", *_CHOICE]
    ),
    "list-main-models": Entry("setup.advise.list_main_models", gives=["likely-model"]),
    "list-advisors": Entry("setup.advise.list_advisors", needs=["main-model"], gives=["likely-model"]),
    "weigh-effort": Entry(
        "setup.recommend.weigh_effort",
        needs=["approach", "obstacle"],
        gives=["asks-effort", "likely-effort", "sets-a-model", "chosen-model", "usual-effort"],
    ),
    "find-workplace": Entry("setup.workplace.find", gives=["works-in"]),
    "plan": Entry("setup.planning.plan", needs=["approach"], gives=["plan", "diagnosis", "plan-state"]),
    "apply": Entry("setup.planning.save", needs=["plan"], gives=["saved"], asks=True),
    "snippet": Entry("setup.planning.snippet", needs=["plan"]),
    "present": Entry(
        "setup.presenting.present", needs=["plan"], gives=["plan-state", "agent-name", "clipboard"]
    ),
    "copy": Entry("setup.handover.copy", needs=["clipboard"], needs_terminal=True),
    "launch": Entry("setup.handover.launch", gives=["launched"], needs_terminal=True),
    "launch-planning": Entry("setup.presenting.launch_planning", gives=["launched"], needs_terminal=True),
    # Snippets for other machines
    "assess-team": Entry("rollout.assess_team", gives=[*_ASSESSMENT, "task", "goal", "billing", "provider"]),
    "recommend-team": Entry("rollout.recommend_team", needs=["approach", "why"], gives=["likely-use"]),
    "take-team-choice": Entry("rollout.take_choice", needs=["use"], gives=["choice-state", "approach"]),
    "list-team-pairs": Entry("rollout.list_pairs", gives=["first-pair"]),
    "assess-fresh": Entry("rollout.assess_fresh", gives=["fresh-needs-opt-in"]),
    "print-snippets": Entry("rollout.print_snippets", needs=["scope"]),
    # Testing an approach
    "show-prompt": Entry("setup.handover.show_prompt", gives=["prompt", "subject", "clipboard"]),
    "launch-with-prompt": Entry(
        "setup.handover.launch_with_prompt",
        needs=["prompt"],
        gives=["launched"],
        asks=True,
        needs_terminal=True,
    ),
    "watch": Entry("verify.steps.watch", gives=["verdict", "error-code"], needs_terminal=True),
    "check": Entry("verify.steps.check_since", needs=["prompt"], gives=["verdict", "error-code"]),
    # Testing a gateway
    "recall-gateway": Entry("gateway.recall.recall", gives=["gateway-seen", "can-probe", "gateway-verdict"]),
    "probe": Entry("gateway.steps.probe", gives=["gateway-verdict"], asks=True),
    "run-test": Entry("verify.run.run_test", gives=["gateway-verdict"], asks=True),
    # Troubleshooting
    "classify": Entry("diagnose.troubleshoot.classify", gives=[*_COMPLAINT, "description"]),
    "read-history": Entry(
        "diagnose.troubleshoot.recent_evidence", gives=["history", "consulted", "unconsulted", "error-code"]
    ),
    "summarise-page": Entry("diagnose.troubleshoot.summarise_page"),
    "summarise-background": Entry("diagnose.troubleshoot.summarise_background"),
    "summarise-unexplained": Entry("diagnose.troubleshoot.summarise_unexplained", needs=["diagnosis"]),
    "recall-answers": Entry("verify.recall.recall", needs=["diagnosis"], gives=["last-answers"]),
    "explain-code": Entry("diagnose.troubleshoot.explain_code"),
    "explain-unconsulted": Entry("diagnose.troubleshoot.explain_unconsulted"),
    "diagnose": Entry("diagnose.troubleshoot.diagnose", gives=_DIAGNOSIS),
    "recheck": Entry("diagnose.troubleshoot.recheck", needs=["diagnosis"], gives=_DIAGNOSIS),
    "ask-shell": Entry(
        "diagnose.shell.offer_as_last_resort",
        needs=["diagnosis"],
        gives=["shell-asked"],
        asks=True,
    ),
    "await-flags": Entry("diagnose.troubleshoot.await_flags", needs=["diagnosis"], gives=["flag-changed"]),
    "repair": Entry(
        "diagnose.repair.repair", needs=["diagnosis"], gives=["more-repairs", "saved"], asks=True
    ),
    "offer-outcomes": Entry("diagnose.repair.offer_outcomes", needs=["diagnosis"]),
    "explain-removal": Entry("diagnose.repair.explain_removal", needs=["diagnosis"]),
    "save-opt-in": Entry("diagnose.repair.save_opt_in", needs=["diagnosis"], gives=["saved"], asks=True),
    # Cost and tuning
    "show-cost": Entry("cost.history.show_cost", gives=["never-consulted"]),
    "show-rate": Entry("tune.show_rate"),
    "save-wish": Entry("tune.save_wish", needs=["wish", "scope"], gives=["saved"], asks=True),
    # The monitor
    "inspect-monitor": Entry(
        "monitor.steps.inspect",
        gives=["has-monitor", "likely-line", "likely-alerts", "likely-budget", "likely-at-budget"],
    ),
    "read-budget": Entry("monitor.steps.read_budget", needs=["budget"], gives=["budget-given"]),
    "save-monitor": Entry(
        "monitor.steps.save",
        needs=["status-line", "alerts", "budget"],
        gives=["saved", "has-monitor"],
        asks=True,
    ),
    "remove-monitor": Entry("monitor.steps.remove", gives=["saved", "has-monitor"], asks=True),
    # The home menu, and taking things back
    "greet": Entry(
        "home.greet", gives=["returning", "subject", "main-model", "advisor-model", "likely-errand"]
    ),
    "list-set-up": Entry("home.list_set_up", gives=["set-up", "unwanted"]),
    "remove-approach": Entry("home.remove", needs=["unwanted"], gives=["saved"], asks=True),
    "show-remaining-model": Entry("main_model.show_remaining", gives=_SWITCH),
    "offer-lighter-model": Entry("main_model.offer_lighter", needs=["diagnosis"], gives=_SWITCH),
    "switch-main-model": Entry("main_model.switch", needs=["can-switch"], gives=["saved"], asks=True),
    "turn-off": Entry("off.turn_off", gives=["left-on", "saved"], asks=True),
    "explain-off": Entry("off.explain_off"),
    "undo": Entry("undo.undo_in_flow", asks=True),
}


@contextmanager
def loading_ahead() -> Iterator[None]:
    """Imports the actions while a person reads the first question, so that no later one has to wait."""
    ended = threading.Event()

    def load_all() -> None:
        ended.wait(_FIRST_PROMPT_SECONDS)
        for entry in ACTIONS.values():
            if not ended.is_set():
                entry.load()

    thread = threading.Thread(target=load_all, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
