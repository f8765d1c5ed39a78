"""The subagent for a side job, under a name that is free."""

from collections.abc import Iterator
from itertools import count

from advisor_setup.claude.config.layers import text_of
from advisor_setup.knowledge.text import t
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.models.offers import Offers
from advisor_setup.rules.plan import Agent, Reach
from advisor_setup.workbench.context import Context

USUAL_NAMES = {"review": "reviewer", "search": "scout"}
"""For each job."""

_READING = ("Read", "Grep", "Glob")
_TOOLS = {"review": (*_READING, "Bash"), "search": _READING}
"""A reviewer needs commands to see a diff and to run tests. Naming a tool grants no permission for it."""


def agent_for(snapshot: Snapshot, job: str) -> Agent:
    """The agent for a job, under a name that hides none of the user's agents and that none of them hides."""
    offers = Offers(snapshot)
    model = offers.first("haiku", "sonnet") if job == "search" else offers.strongest()
    model_name = model.typed if model else "inherit"
    agent = Agent(
        name=USUAL_NAMES[job],
        description=t(f"setup.agents.{job}.description"),
        prompt=t(f"setup.agents.{job}.prompt"),
        model=model_name,
        tools=_TOOLS[job],
        request=t(f"setup.agents.{job}.request", model=model_name),
    )
    suffixes = count(2)
    while _name_is_taken(snapshot, agent):
        agent = agent._replace(name=f"{USUAL_NAMES[job]}-{next(suffixes)}")
    return agent


def cautions(context: Context, snapshot: Snapshot, job: str, agent: Agent, reach: Reach) -> Iterator[str]:
    usual_name = USUAL_NAMES[job]
    if agent.name != usual_name and reach != "running":
        path = snapshot.agents[usual_name].path
        place = context.machine.short(path) if path else "?"
        yield t("setup.agent-renamed", usual=usual_name, path=place, name=agent.name)
    if reach == "local":
        yield t("setup.agent-is-shared")


def _name_is_taken(snapshot: Snapshot, agent: Agent) -> bool:
    """An agent that an earlier run saved, and that nobody has changed, does not count."""
    existing = (snapshot.agents or {}).get(agent.name)
    if existing is None:
        return False
    text = text_of(existing.path) if existing.path else None
    return (text or "").splitlines() != agent.file_text.splitlines()
