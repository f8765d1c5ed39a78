"""Mistakes in a launch line, and the line as it should have been."""

from collections.abc import Iterator

from advisor_setup.rules.config.agents import agents_fault, given_agents, mended_agents
from advisor_setup.rules.config.launch import SETTING_SOURCES, Word, listed
from advisor_setup.rules.config.snapshot import Snapshot, Source
from advisor_setup.rules.diagnosis.findings import Finding, finding
from advisor_setup.rules.models.pairs import effective_pair
from advisor_setup.rules.redaction import HIDDEN

_MAY_HOLD_SECRETS = ("--settings", "--managed-settings", "--mcp-config")


def check(snapshot: Snapshot) -> Iterator[Finding]:
    corrected = list(_corrected(snapshot))

    def at(key: str, found: Finding) -> Finding:
        return found._replace(key=key, source=Source("args"), params={**found.params, "command": corrected})

    for word in snapshot.launch.words:
        if word.mistake == "dash":
            found = finding("dash-typo", meant=word.meant)
            decisive = word.meant == "--advisor" and not effective_pair(snapshot).advisor
            yield at(word.typed, found if decisive else found._replace(severity="warning"))
        elif word.mistake == "unknown":
            # A newer client may have options that the catalog lacks.
            certain = (
                word.meant in ("--advisor", "--agents") or snapshot.version <= snapshot.catalog.newest_client
            )
            yield at(word.typed, finding("bad-cli-option")._replace(certain=certain))
        elif word.mistake or _has_bad_value(snapshot, word):
            yield at(word.typed, finding("bad-cli-option", variant="value"))
    if fault := agents_fault(given_agents(snapshot)):
        yield at("--agents", finding("bad-agents-json", variant=fault))


def _has_bad_value(snapshot: Snapshot, word: Word) -> bool:
    if word.typed == "--permission-mode":
        return word.value not in snapshot.catalog.settings["choices"]["permissions.defaultMode"].split()
    return word.typed == "--setting-sources" and not set(listed(word.value or "")) <= set(SETTING_SOURCES)


def _corrected(snapshot: Snapshot) -> Iterator[str]:
    yield "claude"
    for word in snapshot.launch.words:
        name, value = word.meant or word.typed, word.value
        if name == "--advisor" and value is None:
            value = "opus"
        elif (
            word.mistake == "no-value" or (word.mistake and not word.meant) or _has_bad_value(snapshot, word)
        ):
            continue
        elif name == "--agents" and (word.mistake or agents_fault(given_agents(snapshot))):
            # A file's text is never shown: the line may name any file.
            value = mended_agents(value or "")
        if value and ("mcpServers" in value or (name in _MAY_HOLD_SECRETS and "{" in value)):
            value = HIDDEN
        if name:
            yield name
        if value is not None:
            yield value
