"""What could change the answer, and was not seen or not understood."""

from collections.abc import Iterator

from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.agents import agent_models
from advisor_setup.rules.config.briefing import INERT_KEYS
from advisor_setup.rules.config.launch import Doubt
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import Layer
from advisor_setup.rules.diagnosis.findings import Finding, finding

_BUILT_IN_AGENTS = ("claude", "Explore", "general-purpose", "Plan", "statusline-setup")


def check(snapshot: Snapshot, *, client_answered: bool) -> Iterator[Finding]:
    doubts = (doubt for doubt in _doubts(snapshot) if not (client_answered and doubt.client_knows))
    # One line of each file is enough to start from.
    for doubt in {(each.what, each.origin.path): each for each in reversed(list(doubts))}.values():
        found = finding("launch-unclear", variant=doubt.what, name=doubt.name)
        yield found._replace(source=doubt.origin, certain=False)


def _doubts(snapshot: Snapshot) -> Iterator[Doubt]:
    yield from snapshot.launch.doubts
    if helper := snapshot.policy("policyHelper"):
        yield Doubt("policy-helper", helper.key, helper.source, client_knows=True)
    agent = snapshot.launch.word("--agent")
    if agent and agent.value and agent.value not in (*agent_models(snapshot), *_BUILT_IN_AGENTS):
        yield Doubt("agent", agent.typed, agent.origin)
    # A newer client has keys whose types we do not know, and one wrong value drops a whole file.
    for layer in filter(_is_decisive, snapshot.active if snapshot.is_newer else ()):
        for key in layer.strange_keys:
            yield Doubt("key", key, layer.source((key,)), client_knows=not snapshot.distrusts(layer))


def _is_decisive(layer: Layer) -> bool:
    return any(key in layer.values for key in (*INERT_KEYS, "agent")) or any(map(var.is_decisive, layer.env))
