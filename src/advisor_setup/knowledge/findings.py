"""Findings in words."""

from typing import NamedTuple

from advisor_setup.knowledge.text import fill, find, t
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.snapshot import Fault
from advisor_setup.rules.diagnosis.findings import Finding
from advisor_setup.rules.shells import command_line, unset_variable


class Wording(NamedTuple):
    message: str
    fix: str
    command: str | None
    """A line to copy, which the fix introduces."""


def describe_fault(fault: Fault) -> str:
    return t(f"findings.faults.{fault.reason}", key=fault.key, detail=fault.detail)


def word(found: Finding, shell: str) -> Wording:
    params = {**found.params, "key": found.key, "opt_in": var.OPT_IN}
    if "fault" in params:
        params["fault"] = describe_fault(params["fault"])
    if found.source:
        place = "profile" if found.source.scope == "shell" and found.source.path else found.source.scope
        removal = find(f"findings.removal.{place}") or t("findings.removal.file")
        params["removal"] = fill(removal, {"unset": unset_variable(found.key or "", shell)})

    def text(part: str) -> str:
        own = found.variant and find(f"findings.{found.id}.{found.variant}.{part}")
        return fill(own, params) if own else t(f"findings.{found.id}.{part}", **params)

    fix = t("findings.managed") if found.is_managed else text("fix")
    if "suggestion" in params:
        fix += " " + t("findings.suggestion", **params)
    command = command_line(params["command"], shell) if "command" in params else None
    return Wording(text("message"), fix, command)
