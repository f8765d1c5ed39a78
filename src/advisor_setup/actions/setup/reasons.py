"""The reasons that flows/recommend.toml gives, in words. Nothing is decided here."""

from advisor_setup.knowledge.text import find, t
from advisor_setup.rules.approach import APPROACHES, Approach
from advisor_setup.workbench.flow.work import Work

_RULINGS = {approach: f"{approach}-ruled-out" for approach in APPROACHES}
"""For each approach, the fact that holds why it cannot be chosen, or `no`."""


def ruled_out(work: Work, approach: Approach) -> str | None:
    """Why an approach cannot be chosen, as a key of `setup.ruled-out`."""
    reason = work.facts.get(_RULINGS[approach], "no")
    return None if reason == "no" else reason


def ruling_sentence(reason: str) -> str:
    return t(f"setup.ruled-out.{reason}.sentence")


def ruling_hint(reason: str) -> str:
    """The few words that stand beside it in a menu."""
    return t(f"setup.ruled-out.{reason}.hint")


def why_sentence(work: Work) -> str:
    """Empty for an approach that simply fits the answers."""
    why = work.fact("why")
    if why in _RULINGS.values():
        reason = work.facts.get(why, "no")
        return "" if reason == "no" else ruling_sentence(reason)
    return "" if why == "fits" else t(f"setup.why.{why}")


def said_sentence(task: str | None, goal: str | None) -> str:
    """Recalls the answers that decided. A team's own task or goal is left out if it has no words."""
    task_words, goal_words = find(f"setup.said.task.{task}"), find(f"setup.said.goal.{goal}")
    if task_words and goal_words:
        return t("setup.said.both", task=task_words, goal=goal_words)
    return t("setup.said.task-only", task=task_words) if task_words else ""


def texts_for(fact: str, value: str) -> list[str]:
    """The strings that must exist for a flow to give a fact this value."""
    if fact == "why" and value != "fits" and value not in _RULINGS.values():
        return [f"setup.why.{value}"]
    if fact in _RULINGS.values() and value != "no":
        return [f"setup.ruled-out.{value}.sentence", f"setup.ruled-out.{value}.hint"]
    return []
