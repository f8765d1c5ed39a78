"""Mistakes in a launch line, and the line as it should have been."""

import re
from collections.abc import Iterator

from advisor_setup.rules.config.agents import agents_fault, given_agents, mended_agents
from advisor_setup.rules.config.launch import SETTING_SOURCES, Word, listed
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import PASTED
from advisor_setup.rules.diagnosis.findings import Finding, finding
from advisor_setup.rules.models.pairs import effective_pair
from advisor_setup.rules.redaction import HIDDEN
from advisor_setup.rules.shells import Corrections, Rewrite


def check(snapshot: Snapshot) -> Iterator[Finding]:
    def at(word: Word, found: Finding) -> Finding:
        params = {"line": _corrections(snapshot)} if word.origin == PASTED else {}
        return found._replace(key=word.typed, source=word.origin, params={**found.params, **params})

    for word in snapshot.launch.words:
        if word.mistake == "dash":
            found = finding("dash-typo", meant=word.meant)
            decisive = word.meant == "--advisor" and not effective_pair(snapshot).advisor
            yield at(word, found if decisive else found._replace(severity="warning"))
        elif word.mistake == "unknown":
            # A newer client may have options that the catalog lacks.
            certain = word.meant in ("--advisor", "--agents") or not snapshot.is_newer
            yield at(word, finding("bad-cli-option")._replace(certain=certain))
        elif word.mistake or _has_bad_value(snapshot, word):
            yield at(word, finding("bad-cli-option", variant="value"))
    agents = snapshot.launch.word("--agents")
    if agents and not _expands(agents) and (fault := agents_fault(given_agents(snapshot))):
        yield at(agents, finding("bad-agents-json", variant=fault))


def _has_bad_value(snapshot: Snapshot, word: Word) -> bool:
    if _expands(word):
        return False
    if word.typed == "--permission-mode":
        return word.value not in snapshot.catalog.permission_modes
    return word.typed == "--setting-sources" and not set(listed(word.value or "")) <= set(SETTING_SOURCES)


def _expands(word: Word) -> bool:
    return any(token.expands for token in word.tokens)


def _corrections(snapshot: Snapshot) -> Corrections:
    """Only faulty words change, and those that may hold a secret."""
    launch = snapshot.launch
    edits = [Rewrite(start, end, [HIDDEN], is_quoted=False) for start, end in launch.private]
    for word in launch.words:
        if word.origin == PASTED and word.tokens and (words := _corrected(snapshot, word)) is not None:
            edits.append(Rewrite(word.tokens[0].start, word.tokens[-1].end, words))
    return Corrections(launch.text, sorted(edits))


def _corrected(snapshot: Snapshot, word: Word) -> list[str] | None:
    """None leaves it as it was typed."""
    name, value = word.meant or word.typed, word.value
    if name == "--advisor" and value is None:
        value = "opus"
    elif word.mistake == "no-value" or (word.mistake and not word.meant) or _has_bad_value(snapshot, word):
        return []
    elif name == "--agents" and not _expands(word) and (word.mistake or agents_fault(given_agents(snapshot))):
        # A file's text is never shown: the line may name any file.
        value = mended_agents(value or "")
    if value and _may_hold_secret(name, value):
        value = HIDDEN
    if (name, value) == (word.typed, word.value):
        return None
    return [each for each in (name, value) if each]


def _may_hold_secret(option: str, value: str) -> bool:
    if option == "--agents":
        return "mcpServers" in value or "hooks" in value
    # A bare word is the prompt, and a path or a name is harmless. Tables, addresses and pairs can hold a key.
    return bool(option and re.search(r"[{=]|://", value)) or bool(re.match(r"\w+=|\s*\{", value))
