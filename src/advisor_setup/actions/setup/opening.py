"""The first screen, and the answers that need not be asked for."""

from typing import TYPE_CHECKING

from advisor_setup.actions.setup import given
from advisor_setup.actions.setup.workplace import that_matter
from advisor_setup.blocks import Block, Gap, Line, Title
from advisor_setup.knowledge.text import t
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.findings import Finding
from advisor_setup.rules.diagnosis.verdict import Diagnosis, diagnose
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.diagnosis.view import finding_blocks
from advisor_setup.workbench.flow.work import Step, Work, yes_no

if TYPE_CHECKING:
    from advisor_setup.workbench.flow.facts import Facts

_CONNECTION_ANSWERS = ("billing", "provider", "route")
_HANDED_OVER = ("errand", "unsaved-errand", "wanted", "brief")
"""With one of these facts, another flow has shown the machine already, or wants no first screen."""


def inspect(context: Context, work: Work) -> Step:
    """Says what this program is and what it found, and detects the answers that it can."""
    if given.is_for_other_machines(work):
        # What is made for other machines must not depend on this one.
        return Step(facts={"for-team": "yes", "detected-route": "direct"})
    examiner = context.examiner
    # A second client would hold up a person's first question.
    examiner.begin(with_agents=not context.interactive)
    if not context.interactive and not work.costs:
        # A script spends no time on questions, so its history is read while Claude Code starts.
        from advisor_setup.workbench.cost.history import read_in_background

        work = work._replace(costs=read_in_background(context))
    # A person is not kept waiting for the client's answer.
    snapshot = examiner.from_cache() if context.interactive else examiner.from_client()
    diagnosis = diagnose(snapshot)
    caveats = that_matter(context, snapshot, (found for found in diagnosis.findings if found.kind.caveat))
    facts: Facts = {"for-team": "no", "has-client": yes_no(_has_client(caveats)), **_detected(snapshot)}
    if any(fact in work.facts for fact in _HANDED_OVER):
        return Step(facts=facts, work=work)

    # Whether an alias matters depends on the plan, so the plan says so.
    shown = [found for found in caveats if found.id != "launch-unclear"]
    blocks: list[Block] = []
    if context.interactive:
        blocks += [Title(t("setup.title")), Line(t("setup.introduction")), Gap()]
    if snapshot.programs:
        blocks.append(Line(_what_was_found(diagnosis), "quiet"))
    blocks += [*finding_blocks(context, shown), Gap()]
    return Step(blocks, facts=facts, work=work._replace(shown=shown))


def detect(context: Context, work: Work) -> Step:
    """Answers the questions on billing and the connection, if one yes can then confirm them all."""
    context.examiner.begin()
    found = _detected(context.examiner.from_files())
    is_answered = any(key in work.facts for key in _CONNECTION_ANSWERS)
    if is_answered or "detected-billing" not in found:
        return Step(facts={"connection-known": "no"})

    billing, route = found["detected-billing"], found["detected-route"]
    facts: Facts = {"connection-known": "yes", "billing": billing}
    if provider := found.get("detected-provider"):
        facts["provider"] = provider
        facts["connection-found"] = t(
            "setup.connection.cloud", name=t(f"flow-setup.provider.label.{provider}")
        )
    else:
        facts["route"] = route
        facts["connection-found"] = t(f"setup.connection.{billing}.{route}")
    return Step(facts=facts)


def _has_client(caveats: list[Finding]) -> bool:
    """A profile that defines `claude` may find a program that we cannot."""
    return not any(found.id == "client-missing" and found.variant != "defined" for found in caveats)


def _detected(snapshot: Snapshot) -> "Facts":
    facts: Facts = {"detected-route": "gateway" if snapshot.gateway else "direct"}
    if snapshot.billing != "unknown":
        facts["detected-billing"] = snapshot.billing
    if snapshot.provider:
        facts["detected-provider"] = snapshot.provider.id.replace("mantle", "bedrock")
    return facts


def _what_was_found(diagnosis: Diagnosis) -> str:
    snapshot = diagnosis.snapshot
    main, advisor = diagnosis.pair
    program = f"Claude Code {snapshot.installed}" if snapshot.installed else "Claude Code"
    if advisor:
        return t("setup.found.with-advisor", program=program, main=main.name_as_main, advisor=advisor.name)
    return t("setup.found.alone", program=program, main=main.name_as_main)
