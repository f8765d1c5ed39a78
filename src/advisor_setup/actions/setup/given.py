"""What `--answer` says before its question comes. No other part of the walkthrough looks."""

from advisor_setup.errors import Error, Problem
from advisor_setup.rules.approach import Approach, describe
from advisor_setup.rules.config.sources import EDITABLE_SCOPES
from advisor_setup.rules.models.effort import SAVABLE_LEVELS
from advisor_setup.rules.snippets import VENUES
from advisor_setup.workbench.flow.work import Work

MODEL_ANSWERS = ("main-model", "advisor-model")


def is_given(work: Work, key: str) -> bool:
    return key in work.ahead


def is_for_other_machines(work: Work) -> bool:
    return work.ahead.get("scope") in ("elsewhere", *VENUES)


def names_models(work: Work) -> bool:
    return any(is_given(work, key) for key in MODEL_ANSWERS)


def about_pair(work: Work, key: str) -> str | None:
    """The answer to `pair` or for one of its models. The result screen comes first, but must show them."""
    if key in work.facts:
        return work.facts[key]
    return work.ahead[key].strip().lower() if key in work.ahead else None


def refuse_unasked(work: Work, *keys: str) -> None:
    """An answer that names what to save is used or refused, and never replaced by something else."""
    for key in keys:
        if is_given(work, key) and key not in work.facts:
            raise Problem(Error.UNUSED_ANSWER, key=key)


def refuse_unused(work: Work, approach: Approach) -> None:
    """Answers that the approach has no use for. This comes before anything is written."""
    description = describe(approach)
    if description.has_advisor:
        return
    refuse_unasked(work, *MODEL_ANSWERS)
    if approach != "none" and work.ahead.get("scope") in EDITABLE_SCOPES:
        refuse_unasked(work, "pair")
    if description.has_subagent and work.facts.get("effort") in SAVABLE_LEVELS:
        raise Problem(Error.UNUSED_ANSWER, key="effort")
