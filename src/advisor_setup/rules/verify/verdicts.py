"""The verdicts on opusplan, a subagent or one model. Many modules name them, so this one imports nothing."""

from typing import Literal

ModelVerdict = Literal[
    "not-as-chosen", "unknown", "as-chosen", "request-failed", "not-used", "no-session", "stopped"
]
"""Of several sessions or subagents, the one whose verdict comes first here decides."""

Reason = Literal[
    # Any approach
    "fallback",
    "settings",
    "this-session",
    "stepped-down",
    "unreadable",
    "only-totals",
    "unknown-model",
    # opusplan
    "too-long",
    "lost",
    "not-saved",
    "no-plan",
    "only-plans",
    # A subagent
    "named-in-call",
    "not-called",
    "not-started",
    "subagent-failed",
    "only-built-in",
    "no-definition",
    # One model
    "changed-midway",
    "nothing-chosen",
    "no-effort-recorded",
]
"""Why the verdict is not `as-chosen`."""
