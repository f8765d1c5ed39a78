"""What could change the answer, and was not seen or not understood."""

from collections.abc import Iterator

from advisor_setup.rules.approach import Checkable
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.briefing import INERT_KEYS
from advisor_setup.rules.config.launch import TOOL_OPTIONS, Doubt
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import Layer
from advisor_setup.rules.diagnosis.findings import Finding, finding
from advisor_setup.rules.models.main_agent import main_agent

_ONLY_FOR: dict[str, tuple[Checkable, ...]] = {
    **dict.fromkeys(("--advisor", *var.BLOCKING, *var.OPT_INS), ("advisor",)),
    **dict.fromkeys(("--effort", var.EFFORT), ("model",)),
    **dict.fromkeys((*TOOL_OPTIONS, var.SUBAGENT_MODEL, var.FORCE_SUBAGENT_MODEL), ("subagent",)),
    **dict.fromkeys(("--safe-mode", var.SAFE_MODE), ("subagent",)),
}
"""Options and variables whose unknown value matters to some approaches only."""


def check(snapshot: Snapshot, approach: Checkable, *, client_answered: bool) -> Iterator[Finding]:
    reported = set()
    for doubt in _doubts(snapshot):
        # One line of each file is enough to start from.
        place = doubt.what, doubt.origin.path
        matters = approach in _ONLY_FOR.get(doubt.name, (approach,))
        is_told = doubt.client_knows and not (approach == "subagent" and _may_move_agents(doubt))
        if place in reported or not matters or (client_answered and is_told):
            continue
        reported.add(place)
        found = finding("launch-unclear", variant=doubt.what, name=doubt.name)
        yield found._replace(source=doubt.origin, certain=False)


def _may_move_agents(doubt: Doubt) -> bool:
    """The client tells us the main model that a wrapper leads to, but not what it does to a subagent."""
    return doubt.what == "wrapper" and not var.is_routing(doubt.name)


def is_decisive(layer: Layer) -> bool:
    """Whether a file holds anything that bears on which models run."""
    return any(key in layer.values for key in (*INERT_KEYS, "agent")) or any(map(var.is_decisive, layer.env))


def _doubts(snapshot: Snapshot) -> Iterator[Doubt]:
    yield from snapshot.launch.doubts
    subcommand = snapshot.launch.subcommand
    # With `--advisor` after it there is no doubt: the client exits.
    if subcommand and not any(word.typed == "--advisor" for word in snapshot.launch.subcommand_words):
        yield Doubt("subcommand", subcommand.value or "", subcommand.origin)
    if (option := snapshot.launch.word("--advisor")) and option.value == "" and _may_clear_advisor(snapshot):
        yield Doubt("empty-advisor", option.typed, option.origin)
    if helper := snapshot.policy("policyHelper"):
        yield Doubt("policy-helper", helper.key, helper.source, client_knows=True)
    agent = main_agent(snapshot)
    if agent and agent.setting.key == "--agent" and not agent.is_known:
        yield Doubt("agent", "--agent", agent.setting.source)
    if snapshot.is_newer:
        # It has keys whose types we do not know, and one wrong value drops a whole file.
        for layer in filter(is_decisive, snapshot.active):
            for key in layer.strange_keys:
                yield Doubt("key", key, layer.source((key,)), client_knows=not snapshot.distrusts(layer))


def _may_clear_advisor(snapshot: Snapshot) -> bool:
    """Whether we cannot know if `--advisor ''` turns a saved advisor off.

    It does through a gateway, and is ignored with an API key or a token. With a stored sign-in, it does on
    Pro and Max but not on Team or Enterprise, and the plan is in a file that we never open.
    """
    saved = snapshot.setting("advisorModel")
    is_known = snapshot.gateway or snapshot.credential in ("api-key", "oauth-token")
    return bool(saved and saved.value and not saved.is_managed and not is_known)
