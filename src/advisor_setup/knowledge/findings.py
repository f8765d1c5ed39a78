"""Puts a finding into words. The sentences are in content/<language>/strings/findings.toml."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from advisor_setup.knowledge.text import dollars, fill, find, t
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.sources import Fault, Source
from advisor_setup.rules.diagnosis.findings import Finding
from advisor_setup.rules.shells import unset_variable

_MAX_AGENTS_NAMED = 3


class Wording(NamedTuple):
    message: str
    fix: str
    command: str | None
    """A corrected command for the user to copy."""


def wording_of(found: Finding, shell: str) -> Wording:
    params = _placeholders(found, shell)
    message = " ".join(_message(found, params, shell))
    for bug in found.bugs:
        if description := find(f"findings.{found.id}.{bug}"):
            message += f"\n- {description}"
    fix = " ".join([*_first_way_out(found, params), *_other_ways_out(found, params)])
    return Wording(message, fix, found.advice.command(shell) if found.advice.command else None)


def describe_fault(fault: Fault) -> str:
    return t(f"findings.faults.{fault.reason}", key=fault.key, detail=fault.detail)


def listed(items: Sequence[str]) -> str:
    """As in "a, b and c"."""
    *first, last = items
    return t("findings.and", first=", ".join(first), last=last) if first else last


def _agents_named(names: Sequence[str]) -> str:
    """As in "the agent `scout`". A long list is cut short."""
    shown = [f"`{name}`" for name in names[:_MAX_AGENTS_NAMED]]
    if len(names) > len(shown):
        shown.append(t("findings.more-agents", count=len(names) - len(shown)))
    return t("findings.agents", count=len(names), names=listed(shown))


def surface_name(entrypoint: str | None) -> str:
    """The program that a session ran in, such as VS Code."""
    return find(f"doctor.surfaces.{entrypoint or 'cli'}") or str(entrypoint)[:40]


def _placeholders(found: Finding, shell: str) -> dict[str, Any]:
    params = {**found.params, "key": found.key, "opt_in": var.OPT_IN}
    if found.fault:
        params["fault"] = describe_fault(found.fault)
    if found.advice.unpinning:
        params |= found.advice.unpinning._asdict()
    if isinstance(params.get("budget"), float | int):
        params["budget"] = dollars(params["budget"])
    if found.agents:
        params["agents"] = _agents_named(found.agents)
    if found.source:
        steps = [_removal_step(found.source), *sorted(set(map(_further_step, found.advice.also)))]
        unset = unset_variable(found.key or "", shell)
        params["removal"] = " ".join(t(f"findings.removal.{step}", unset=unset) for step in steps)
    return params


def _removal_step(source: Source) -> str:
    """Which sentence of `findings.removal` says how to remove something from that place."""
    if source.in_alias:
        return "alias"
    if source.scope == "shell":
        return "profile" if source.path else "shell"
    if source.scope == "state":
        return "state"
    if source.scope == "args" and not source.path:
        return "args"
    return "file"


def _further_step(source: Source) -> str:
    return "also-shell" if source.scope == "shell" else "also-file"


def _message(found: Finding, params: Mapping[str, Any], shell: str) -> Iterator[str]:
    yield _own_text(found, "message", params)
    if found.advice.unpinning:
        yield t("findings.pin.message", **params)
    if origin := found.main_from:
        yield t(f"findings.main-from.{origin.kind}", agent=origin.agent, plugin=origin.plugin)
    if found.because:
        yield wording_of(found.because, shell).message


def _first_way_out(found: Finding, params: Mapping[str, Any]) -> Iterator[str]:
    advice = found.advice
    if advice.save_first:
        yield t("findings.save-first")
    if found.is_managed and not found.kind.general and not found.for_author:
        yield t("findings.managed-flag" if found.kind.needs_flag else "findings.managed", **params)
    elif advice.unpinning:
        yield t("findings.pin.fix", **params)
    elif advice.removes:
        yield params["removal"]
    elif advice.option:
        yield t("findings.main-option.fix", option=advice.option)
    else:
        yield _own_text(found, "fix", params)


def _other_ways_out(found: Finding, params: Mapping[str, Any]) -> Iterator[str]:
    advice = found.advice
    if keys := list(dict.fromkeys(f"`{setting.key}`" for setting in advice.uncovers)):
        yield t("findings.removal.uncovers", keys=listed(keys))
    if advice.option and (advice.removes or found.is_managed):
        yield t("findings.main-option.instead", option=advice.option)
    if found.main_from and found.main_from.kind == "plugin":
        yield t("findings.main-option.plugin")
    if advice.main:
        yield t("findings.other-pair", with_main=advice.main, suggestion=advice.advisor)
    elif advice.advisor:
        yield t("findings.suggestion", suggestion=advice.advisor)
    elif advice.opt_in:
        yield t("findings.or-opt-in", **params)


def _own_text(found: Finding, part: str, params: Mapping[str, Any]) -> str:
    """The variant's `message` or `fix` if it has one, and otherwise the finding's."""
    if found.variant and (text := find(f"findings.{found.id}.{found.variant}.{part}")):
        return fill(text, params)
    return t(f"findings.{found.id}.{part}", **params)
