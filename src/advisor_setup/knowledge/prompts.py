"""The read-only prompts that test each approach."""

import re
from functools import cache

from advisor_setup.knowledge import library
from advisor_setup.knowledge.text import PLACEHOLDER, strings_in, t
from advisor_setup.rules.approach import Checkable

_KEYS: dict[Checkable, str] = {
    "advisor": "prompt",
    "opusplan": "prompts.opusplan",
    "subagent": "prompts.subagent",
    "model": "prompts.model",
}
# Far above any of ours. It keeps a pasted file from being searched.
_MAX_LENGTH = 2000


def verification_prompt(area: str = "", approach: Checkable = "advisor", agent: str = "") -> str:
    """`area` is the part of the code to look at, and `agent` the subagent to call."""
    area = " ".join(area.split()) or t("verify.default-area")
    return t(f"verify.{_KEYS[approach]}", area=area, agent=agent)


def is_verification_prompt(text: str) -> bool:
    """Whether it is one of ours, for any approach and in any language."""
    return len(text) <= _MAX_LENGTH and _any_prompt().fullmatch(text.strip()) is not None


@cache
def _any_prompt() -> re.Pattern[str]:
    patterns = []
    for language in library.languages():
        strings = strings_in(library.CONTENT / language / "strings/verify.toml")
        patterns += [_pattern(strings[key]) for key in _KEYS.values() if key in strings]
    return re.compile("|".join(patterns), re.DOTALL)


def _pattern(template: str) -> str:
    """A prompt that was copied from a terminal may have line breaks where it had spaces."""
    fixed_parts = PLACEHOLDER.split(template)[::2]
    return ".+?".join(r"\s+".join(map(re.escape, part.split())) for part in fixed_parts)
