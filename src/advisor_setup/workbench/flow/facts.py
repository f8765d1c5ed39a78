"""Every fact that Python gives to flows, and its values. Both mypy and `flows check` read this."""

from typing import Literal, TypedDict

from advisor_setup.rules.approach import Approach, Checkable
from advisor_setup.rules.config.snapshot import Billing
from advisor_setup.rules.diagnosis.findings import Obstacle
from advisor_setup.rules.diagnosis.verdict import Attached
from advisor_setup.rules.gateway.probe import RouteVerdict
from advisor_setup.rules.usage.forecast import PairCost
from advisor_setup.rules.usage.verdict import PatternName, Verdict
from advisor_setup.rules.verify.verdicts import ModelVerdict
from advisor_setup.workbench.results import Consent

YesNo = Literal["yes", "no"]
Standing = Literal[Attached, "not-set-up"]
"""Whether the approach that a complaint is about works."""

# actions/registry.py says which action gives which.
Facts = TypedDict(
    "Facts",
    {
        # From the runner: at the start, and after each action that can ask for a yes
        "interactive": YesNo,
        "consent": Consent,
        # From a flow that hands over to the walkthrough. `other` is anything but the advisor.
        "wanted": Literal[Approach, "other"],
        # The machine. The providers are the catalog's.
        "has-client": YesNo,
        "detected-billing": Billing,
        "detected-provider": str,
        "detected-route": Literal["direct", "gateway"],
        "connection-known": YesNo,
        "connection-found": str,
        "works-in": Literal["terminal", "editor", "app"],
        "for-team": YesNo,
        "returning": Literal["saved", "unsaved"],
        "main-model": str,
        "advisor-model": str,
        # What the recommendation is decided on. The first five are answers, which an action may fill in.
        "task": str,
        "goal": str,
        "billing": str,
        "provider": str,
        "route": str,
        "obstacle": Literal[Obstacle, "gateway"],
        "can-opt-in": YesNo,
        "allows-opusplan": YesNo,
        "allows-a-model": YesNo,
        "strong-at-high-effort": YesNo,
        "pair-cost": PairCost,
        "never-consulted": YesNo,
        "first-pair": str,
        "names-pair": YesNo,
        # The result screen, and the user's choice
        "likely-use": str,
        "likely-model": str,
        "cost-title": str,
        "approach": Approach,
        "choice-state": Literal["possible", "ruled-out"],
        "saved-advisor": YesNo,
        "saved-advisor-name": str,
        "has-cheaper": YesNo,
        "usual-model": str,
        "cheaper-model": str,
        "asks-effort": YesNo,
        "likely-effort": str,
        "sets-a-model": YesNo,
        "chosen-model": str,
        "usual-effort": str,
        # Plans and edits
        "plan-state": Literal["ready", "to-save", "blocked"],
        "agent-name": str,
        "fresh-needs-opt-in": YesNo,
        "saved": Literal["yes", "unchanged"],
        "more-repairs": YesNo,
        "left-on": Literal["no", "policy", "command", "unread"],
        # The home menu, and taking things back
        "likely-errand": str,
        "set-up": Literal["one", "several"],
        "unwanted": Checkable,
        "can-switch": YesNo,
        "present-model": str,
        "other-model": str,
        # Testing an approach
        "prompt": str,
        "launched": YesNo,
        "verdict": Literal[Verdict, ModelVerdict],
        "error-code": str,
        # Testing a gateway. With `login`, only Claude Code itself can.
        "gateway-seen": Literal["refused", "carried", "none"],
        "can-probe": Literal["yes", "no", "login"],
        "gateway-verdict": RouteVerdict,
        # Troubleshooting. `topic` is a page's id, or `none`.
        "topic": str,
        "subject": Checkable,
        "subject-known": YesNo,
        "likely-trouble": Checkable,
        "description": str,
        "standing": Standing,
        "needs-restart": YesNo,
        "own-advisor": YesNo,
        "last-answers": ModelVerdict,
        "consulted": YesNo,
        "already-failed": YesNo,
        "history": PatternName,
        "unconsulted": YesNo,
        "attached": Attached,
        "last-session": Literal["lost", "elsewhere", "without", "sound"],
        "advisor-chosen": YesNo,
        "line-given": YesNo,
        "repairable": YesNo,
        "opt-in-helps": YesNo,
        "needs-choice": YesNo,
        "shell-asked": YesNo,
        "flag-changed": YesNo,
        # The monitor
        "has-monitor": YesNo,
        "likely-line": YesNo,
        "likely-alerts": YesNo,
        "likely-budget": str,
        "likely-at-budget": Literal["warn", "stop"],
        "budget-given": Literal["amount", "none", "unreadable"],
    },
    total=False,
)
