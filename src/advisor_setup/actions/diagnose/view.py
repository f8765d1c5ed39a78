"""The diagnosis as `troubleshoot` and the home menu show it: what bears on the complaint comes first."""

from collections.abc import Collection, Sequence

from advisor_setup.actions.diagnose.complaint import NOT_SET_UP, Complaint
from advisor_setup.blocks import Block, Fields, Gap, Line
from advisor_setup.knowledge.text import t
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.diagnosis.approaches import with_other_approaches
from advisor_setup.rules.diagnosis.findings import Finding
from advisor_setup.rules.diagnosis.main_model import chosen_model
from advisor_setup.rules.diagnosis.verdict import Diagnosis
from advisor_setup.rules.models.pairs import effective_pair
from advisor_setup.rules.models.roles import subagents_of
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.diagnosis.roles import will_run
from advisor_setup.workbench.diagnosis.view import finding_blocks, place, session_rows, verdict_line


def complaint_line(context: Context, complaint: Complaint) -> Line:
    if complaint.topic:
        return Line(t("troubleshoot.sounds-like", title=page_title(complaint.topic)), "note")
    if complaint.is_ambiguous:
        return Line(t("troubleshoot.ambiguous" if context.interactive else "troubleshoot.guessed"), "note")
    if complaint.nearest:
        pages = ", ".join(f"`{page}`" for page in complaint.nearest)
        return Line(t("troubleshoot.unsure", pages=pages), "note")
    return Line(t("troubleshoot.no-match"), "note")


def page_title(topic: str) -> str:
    from advisor_setup.knowledge.pages import load_page

    return load_page(topic).title


def verdict_blocks(diagnosis: Diagnosis) -> list[Block]:
    blocks: list[Block] = [Gap()]
    if diagnosis.approach != "advisor" and (models := will_run(diagnosis)):
        blocks.append(Line(models))
    blocks.append(verdict_line(diagnosis)._replace(is_verdict=True))
    if diagnosis.approach == "advisor" and (rows := session_rows(diagnosis)):
        blocks.append(Fields(rows))
    return blocks


def findings_blocks(
    context: Context, diagnosis: Diagnosis, topic: str | None, without_fix: Collection[str]
) -> list[Block]:
    return list(finding_blocks(context, in_order(diagnosis, topic), without_fix=without_fix))


def background_blocks(context: Context, diagnosis: Diagnosis, topic: str | None) -> list[Block]:
    """For a question about an approach that is not set up, which nobody should be shown a cross for."""
    models = will_run(diagnosis)
    findings = [found for found in in_order(diagnosis, topic) if found.id not in NOT_SET_UP]
    opening: list[Block] = [Gap(), Line(models)] if models else []
    return [*opening, *finding_blocks(context, findings)]


def origin_blocks(context: Context, diagnosis: Diagnosis, topic: str | None) -> list[Block]:
    """Where the model and the effort come from. With nothing overridden, that is often the whole answer."""
    main, _, effort = diagnosis.roles
    sentences = []
    if main.setting:
        where = place(context, main.setting.source)
        sentences.append(t("troubleshoot.origin.model", key=main.setting.key, place=where))
    elif topic != "effort" and not chosen_model(diagnosis.snapshot):
        sentences.append(t("troubleshoot.origin.no-model"))
    advisor = effective_pair(diagnosis.snapshot).advisor
    if advisor and advisor.id != main.id and topic != "effort":
        sentences.append(t("troubleshoot.origin.advisor", advisor=advisor.name))
    if effort.setting:
        where = place(context, effort.setting.source)
        sentences.append(t("troubleshoot.origin.effort", key=effort.setting.key, place=where))
        if effort.setting.key == var.EFFORT:
            sentences.append(t("troubleshoot.origin.effort-variable"))
    elif effort.level:
        sentences.append(t("troubleshoot.origin.no-effort"))
    return [Line(" ".join(sentences)), Gap()] if sentences else []


def plugin_agent_blocks(diagnosis: Diagnosis) -> list[Block]:
    """A plugin's agent is not found under the name that its file gives it."""
    agents = subagents_of(diagnosis.snapshot, diagnosis.roles)
    example = next((agent for agent in agents if agent.definition.plugin and agent.model), None)
    return [Line(t("troubleshoot.plugin-agent", agent=example.name)), Gap()] if example else []


def in_order(diagnosis: Diagnosis, topic: str | None) -> Sequence[Finding]:
    """Those that the topic explains, then the rest of this approach's, then those of the other approaches."""
    own = {found.identity for found in diagnosis.findings}
    findings = with_other_approaches(diagnosis).findings
    return sorted(findings, key=lambda found: (found.identity not in own, found.page != topic))
