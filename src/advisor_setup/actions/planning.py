"""The second half of the walkthrough: the exact command or settings, checked before they are shown."""

import json
from collections.abc import Iterator
from typing import Any

from advisor_setup.actions.base import Context, Facts, Proposal, Result
from advisor_setup.actions.cost import estimate_blocks
from advisor_setup.actions.editing import propose
from advisor_setup.actions.examine import Examiner
from advisor_setup.actions.repair import opt_in_helps
from advisor_setup.actions.report import finding_blocks, findings_data, verdict_line
from advisor_setup.blocks import Block, Choice, Copyable, Gap, Line
from advisor_setup.knowledge.text import t
from advisor_setup.rules.changes import Change, after
from advisor_setup.rules.checks.gate import opt_in
from advisor_setup.rules.diagnosis import Diagnosis, diagnose
from advisor_setup.rules.findings import Finding, finding
from advisor_setup.rules.pairs import resolve
from advisor_setup.rules.plan import (
    Agent,
    Plan,
    agent_plan,
    first_allowed,
    model_options,
    model_plan,
    strongest_allowed,
    usual_pairs,
)
from advisor_setup.rules.shells import command_line, may_be_mangled
from advisor_setup.rules.snapshot import Snapshot

_AGENT_NAMES = {"review": "reviewer", "search": "scout"}
# What still matters when the plan has no advisor.
_GENERAL_FINDINGS = (
    "managed-settings-unparsable",
    "state-file-corrupt",
    "not-logged-in",
    "client-missing",
    "settings-file-dropped",
    "base-url-ends-in-v1",
    "main-model-replaced",
)


def plan(context: Context, facts: Facts) -> Result:
    examiner: Examiner = facts["examiner"]
    snapshot, with_advisor = examiner.snapshot(), facts["approach"] == "advisor"
    values = _values(snapshot, facts)
    chosen = _plan(snapshot, facts, values)
    diagnosis = _check(examiner, snapshot, chosen, values)
    findings = list(_findings(diagnosis, values, facts))
    blocked = any(found.blocks for found in findings)
    fresh = [found for found in findings if found.blocks or (found.id, found.source) not in facts["shown"]]
    blocks: list[Block] = [*finding_blocks(context, fresh), Gap()]
    if with_advisor and not blocked:
        blocks += [*_cost(context, facts, diagnosis), Gap()]
    if facts["approach"] == "subagent" and facts["scope"] == "local":
        blocks += [Line(t("setup.agent-is-shared"), "note"), Gap()]
    remedies = {
        "fix": any(found.repair for found in diagnosis.blockers),
        "alternative": with_advisor,
        "opt-in": opt_in_helps(diagnosis),
        "stop": True,
    }
    data = {
        "command": None if blocked else _command(context, chosen),
        "settings": None if blocked else _settings(chosen),
        "findings": findings_data(context, [*facts["cited"], *findings]),
    }
    return Result(
        blocks,
        data,
        {
            "plan": chosen,
            "snapshot": snapshot,
            "diagnosis": diagnosis,
            "offered": (),
            "plan-state": "blocked" if blocked else "to-save" if chosen.changes else "ready",
            "remedies": [
                Choice(key, t(f"setup.remedies.{key}.label"), t(f"setup.remedies.{key}.hint"))
                for key, possible in remedies.items()
                if possible
            ],
        },
    )


def save(context: Context, facts: Facts) -> Result | Proposal:
    return propose(context, facts["snapshot"], facts["plan"].changes)


def present(context: Context, facts: Facts) -> Result:
    """The command, after one more check of what was really saved."""
    chosen: Plan = facts["plan"]
    diagnosis: Diagnosis = facts["diagnosis"]
    blocks: list[Block] = [Gap()]
    if facts["approach"] == "advisor":
        if chosen.changes:
            examiner: Examiner = facts["examiner"]
            diagnosis = examiner.diagnose(examiner.snapshot(chosen.argv or ()))
        if diagnosis.verdict == "off":
            blocks += [verdict_line(diagnosis), *finding_blocks(context, diagnosis.blockers)]
            data = {"command": None, "findings": findings_data(context, diagnosis.findings)}
            return Result(blocks, data, {"plan-state": "blocked"})
        if diagnosis.verdict == "on":
            blocks.append(
                Line(t("setup.confirmed" if diagnosis.basis == "client" else "setup.predicted"), "good")
            )
    text = _command(context, chosen)["text"]
    blocks += [Line(t("setup.run-this" if chosen.argv else "setup.type-this")), Copyable(text)]
    if may_be_mangled(chosen.argv or (), context.shell):
        blocks += [Line(t("setup.needs-new-powershell"), "warn"), Gap()]
    if chosen.typed and facts["approach"] != "subagent":
        blocks += [Line(t("setup.typed-is-saved"), "quiet"), Gap()]
    return Result(blocks, facts={"argv": chosen.argv, "clipboard": text, "plan-state": "ready"})


def snippet(context: Context, facts: Facts) -> Result:
    """For someone who would rather edit the file themselves."""
    chosen: Plan = facts["plan"]
    blocks: list[Block] = []
    for path, change in {change.path: change for change in chosen.changes}.items():
        if isinstance(change, Change):
            key, text = "setup.merge-this", json.dumps(_nested(chosen, path), indent=2)
        else:
            key, text = "setup.create-this", change.text.strip()
        blocks += [Gap(), Line(t(key, path=context.machine.short(path))), Copyable(text)]
    return Result(blocks)


def _values(snapshot: Snapshot, facts: Facts) -> dict[str, str]:
    approach, pair = facts["approach"], facts.get("pair")
    if approach == "advisor" and pair == "other":
        return {"model": facts["main-model"], "advisorModel": facts["advisor-model"]}
    if approach == "advisor":
        pairs = usual_pairs(facts["snapshot"])
        main, advisor = pairs.get(pair or "") or next(iter(pairs.values()))
        names = (main.exact, advisor.exact) if pair == "pinned" else (main.typed, advisor.typed)
        return dict(zip(("model", "advisorModel"), names, strict=True))
    if approach == "model" and (strongest := strongest_allowed(snapshot)):
        return {"model": strongest.typed}
    return {"model": "opusplan"} if approach == "opusplan" else {}


def _plan(snapshot: Snapshot, facts: Facts, values: dict[str, str]) -> Plan:
    scope = "launch" if facts["approach"] == "none" else facts["scope"]
    if facts["approach"] == "subagent":
        job = facts["job"]
        model = first_allowed(snapshot, "haiku", "sonnet") if job == "search" else strongest_allowed(snapshot)
        description, prompt = t(f"setup.agents.{job}.description"), t(f"setup.agents.{job}.prompt")
        agent = Agent(_AGENT_NAMES[job], description, prompt, model.typed if model else "inherit")
        if scope == "running":
            return Plan(typed=[t(f"setup.agents.{job}.request", model=agent.model)])
        return agent_plan(snapshot, scope, agent)
    chosen = model_plan(snapshot, scope, values)
    wants_opt_in = facts["approach"] == "advisor" and facts.get("opt-in") == "yes"
    if wants_opt_in and (change := opt_in(snapshot)):
        # The opt-in takes effect only in a new session.
        chosen = model_plan(snapshot, "launch", values) if scope == "running" else chosen
        return chosen._replace(changes=[*chosen.changes, change])
    return chosen


def _check(examiner: Examiner, snapshot: Snapshot, chosen: Plan, values: dict[str, str]) -> Diagnosis:
    """The machine as it would be. Unsaved values can be put to the client only as options."""
    options = model_options(values)
    proposed = after(snapshot, chosen.changes).launched(chosen.argv or options)
    predicted = diagnose(proposed)
    opts_in = opt_in(snapshot) in chosen.changes
    if "advisorModel" not in values or opts_in or predicted.blockers or any(_overridden(predicted, values)):
        return predicted
    return diagnose(proposed, examiner.ask(snapshot.launched(options)))


def _findings(diagnosis: Diagnosis, values: dict[str, str], facts: Facts) -> Iterator[Finding]:
    yield from _overridden(diagnosis, values)
    if facts["approach"] == "advisor":
        yield from diagnosis.findings
        return
    for found in diagnosis.findings:
        if found.id in _GENERAL_FINDINGS:
            yield found._replace(severity="warning") if found.id == "settings-file-dropped" else found
    yield from diagnosis.lingering


def _overridden(diagnosis: Diagnosis, values: dict[str, str]) -> Iterator[Finding]:
    for actual, name in zip(diagnosis.pair, values.values(), strict=False):
        wanted = resolve(diagnosis.snapshot, name)
        if actual and actual.setting and actual.setting.value != name and actual.id != wanted.id:
            yield finding("choice-overridden", actual.setting, wanted=wanted.name, actual=actual.name)


def _cost(context: Context, facts: Facts, diagnosis: Diagnosis) -> list[Block]:
    billing = facts.get("billing", "unknown")
    billing = diagnosis.snapshot.billing if billing == "unknown" else billing
    on_plan: list[Block] = [Line(t("setup.plan-limits"))] if billing in ("subscription", None) else []
    priced = (
        estimate_blocks(context.machine, diagnosis.advisor_model or "") if billing != "subscription" else []
    )
    return [*priced, *on_plan]


def _command(context: Context, chosen: Plan) -> dict[str, Any]:
    text = command_line(chosen.argv, context.shell) if chosen.argv else "\n".join(chosen.typed)
    return {"argv": chosen.argv, "text": text}


def _settings(chosen: Plan) -> dict[str, Any] | None:
    if not chosen.changes:
        return None
    first = chosen.changes[0]
    text = None if isinstance(first, Change) else first.text
    return {"path": first.path, "values": _nested(chosen, first.path), "text": text}


def _nested(chosen: Plan, path: object) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for change in chosen.changes:
        if isinstance(change, Change) and change.path == path:
            table = values.setdefault(change.keys[0], {}) if change.keys[1:] else values
            table[change.keys[-1]] = change.value
    return values
