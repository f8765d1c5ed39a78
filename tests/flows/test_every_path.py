"""Every node of every flow is reached, and every screen is kept in __snapshots__/, one file a language.

After a change of wording, run this file with `pytest -n0 --snapshot-update`, and read the diff.
"""

import re
import time
from itertools import count
from typing import NamedTuple

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from advisor_setup.actions.registry import ACTIONS
from advisor_setup.engine.lint import settings_by
from advisor_setup.engine.schema import Ask, Branch, End, Run, Show, accepted
from advisor_setup.engine.stepping import matches
from advisor_setup.knowledge import library
from advisor_setup.workbench.diagnosis.view import finding_blocks
from support.explorer import FLOWS, Walk, drawing, take_text
from support.findings import every_finding
from support.transcripts import append, consultation, entry, failed, offer, prompt, reply
from support.world import LOCAL, MANAGED, PAIR, PROJECT, USER, WINDOWS, World

GATEWAY = {"ANTHROPIC_BASE_URL": "http://127.0.0.1:9"}
TOKEN_ONLY = {**GATEWAY, "ANTHROPIC_API_KEY": "", "ANTHROPIC_AUTH_TOKEN": "token"}
LOGIN = {**GATEWAY, "ANTHROPIC_API_KEY": "", "CLAUDE_CODE_OAUTH_TOKEN": "token"}
OWN_NAMES = {**GATEWAY, "ANTHROPIC_DEFAULT_SONNET_MODEL": "main", "ANTHROPIC_DEFAULT_OPUS_MODEL": "strong"}
NO_TELEMETRY = {"env": {"DO_NOT_TRACK": "1"}}
SAVED = {USER: PAIR}
ONE_MODEL = {"model": "opusplan", "env": {"ANTHROPIC_DEFAULT_SONNET_MODEL": "claude-opus-5-6"}}
IN_SESSION = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "session"}
HOUR_AGO = time.time() - 3600


def session(*lines):
    return lambda world: append(world, offer(HOUR_AGO), *lines)


def costly_history(world):
    for number in range(6):
        calls = [line for call in range(5) for line in consultation(f"{number}-{call}", at=HOUR_AGO)]
        append(world, offer(HOUR_AGO), *calls, session=f"session-{number}")


def slightly_costly_history(world):
    for number in range(6):
        replies = [line for index in range(40) for line in reply(f"{number}-{index}", at=HOUR_AGO)]
        call = consultation(f"{number}-call", at=HOUR_AGO)
        append(world, offer(HOUR_AGO), *call, *replies, session=f"session-{number}")


def silent_history(world):
    for number in range(10):
        replies = [line for index in range(3) for line in reply(f"{number}-{index}", at=HOUR_AGO)]
        append(world, offer(HOUR_AGO), *replies, session=f"session-{number}")


def refusal(status, text):
    lines = reply("refused", [{"type": "text", "text": text}], HOUR_AGO, model="<synthetic>")
    return session({**lines[0], "isApiErrorMessage": True, "apiErrorStatus": status})


def with_monitor(world):
    world.run("monitor", "--yes", "--static", "--answer=alerts=yes")


def with_blocked_reviewer(world):
    world.setup("--yes", task="side-job", scope="user")
    world.write(USER, {"permissions": {"deny": ["Agent"]}})


def wrapped_with_advisor(world):
    real = (world.root / "bin/claude").rename(world.root / "claude")
    world.wrapper(f'exec {real} --advisor opus "$@"')


def in_an_editor(world):
    append(world, {**reply("a", at=time.time() + 60)[0], "entrypoint": "claude-vscode", "version": "2.1.358"})


def without_advisor(world):
    append(world, *reply("a", at=HOUR_AGO))


def planned_on_sonnet(world):
    long = reply("a", at=HOUR_AGO, cache_read_input_tokens=250_000)
    append(world, *long, prompt(at=HOUR_AGO, mode="plan"), *reply("b", at=HOUR_AGO))


never_consulted = session(*reply("a", at=HOUR_AGO))
ignored_a_request = session(
    entry("user", HOUR_AGO, message={"role": "user", "content": "Consult the advisor."}),
    *reply("a", at=HOUR_AGO),
)
overloaded = session(
    *(line for name in "ab" for line in consultation(name, failed("overloaded"), at=HOUR_AGO))
)
refused_tool = refusal(400, "API Error: 400 Input tag 'advisor_20260301' found")


class Setup(NamedTuple):
    command: str
    """Its `key=value` words are answers. A text for `troubleshoot` follows a colon."""
    files: dict = {}  # noqa: RUF012
    variables: dict = {}  # noqa: RUF012
    flag: bool | None = True
    prepare: object = None

    def world(self, folder):
        world = World(folder)
        world.env |= self.variables
        world.state(self.flag)
        for name, content in self.files.items():
            world.write(name, content)
        if self.prepare:
            self.prepare(world)
        return world

    @property
    def argv(self):
        words, _, text = self.command.partition(": ")
        argv = [f"--answer={word}" if "=" in word else word for word in words.split()]
        return [*argv, text] if text else argv


SETUPS = [
    Setup("setup"),
    Setup("setup", SAVED, GATEWAY),
    Setup("setup use=model", SAVED),
    Setup("setup", {USER: NO_TELEMETRY}),
    Setup("setup", {USER: {"env": {"CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1"}}}),
    Setup("setup", flag=False),
    Setup("setup", variables=TOKEN_ONLY, flag=None),
    Setup("setup", variables=LOGIN),
    Setup("setup", SAVED, GATEWAY, prepare=refused_tool),
    Setup("setup probe=no", variables=OWN_NAMES),
    Setup("setup", prepare=World.remove_client),
    Setup("setup", SAVED, prepare=costly_history),
    Setup("setup goal=save", SAVED, prepare=costly_history),
    Setup("setup", {MANAGED: {"availableModels": ["haiku"]}}),
    Setup("setup", {MANAGED: {"env": {"CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1"}}}),
    Setup("setup goal=quality"),
    Setup("setup", {USER: {"availableModels": ["claude-haiku-4-5"]}}),
    Setup("setup", prepare=lambda world: world.fake_client("2.1.90")),
    Setup("setup task=plan-first", {MANAGED: {"availableModels": ["sonnet"]}}),
    Setup("setup task=all-hard", {MANAGED: {"availableModels": []}}),
    Setup("setup goal=save", {USER: {"model": "opus", "modelSettings": {"opus": {"effortLevel": "high"}}}}),
    Setup("setup goal=save", SAVED, prepare=slightly_costly_history),
    Setup("setup goal=save", SAVED, prepare=silent_history),
    Setup("setup", SAVED, prepare=silent_history),
    Setup("setup", prepare=in_an_editor),
    Setup("setup task=plan-first scope=user", {PROJECT: {"model": "haiku"}}),
    Setup(
        "setup task=plan-first scope=launch", variables={"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-sonnet-5-6"}
    ),
    Setup("setup task=side-job scope=launch", {USER: {"permissions": {"deny": ["Agent"]}}}),
    Setup("on"),
    Setup("on --no-input"),
    Setup("on", variables={"CLAUDE_CODE_USE_BEDROCK": "1"}),
    Setup("setup --no-input task=short"),
    Setup("setup --no-input task=short next=verify"),
    Setup("setup --no-input task=hard-decisions billing=cloud use=advisor"),
    Setup("setup scope=ci", variables={"DO_NOT_TRACK": "1"}),
    Setup("", prepare=with_blocked_reviewer),
    Setup("troubleshoot"),
    Setup("troubleshoot", SAVED),
    Setup("troubleshoot", SAVED, flag=False),
    Setup("troubleshoot", SAVED, GATEWAY),
    Setup("troubleshoot", SAVED, {"DISABLE_TELEMETRY": "1"}),
    Setup("troubleshoot", {USER: PAIR, LOCAL: {"advisorModel": "", **NO_TELEMETRY}}),
    Setup("troubleshoot --yes", {USER: {**PAIR, "advisorModel": "opsu"}}),
    Setup("troubleshoot", SAVED, {"CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1"}),
    Setup("troubleshoot", SAVED, prepare=never_consulted),
    Setup("troubleshoot", SAVED, prepare=ignored_a_request),
    Setup("troubleshoot", SAVED, prepare=overloaded),
    Setup("troubleshoot", SAVED, prepare=in_an_editor),
    Setup("troubleshoot", SAVED, GATEWAY, prepare=refused_tool),
    Setup("troubleshoot screen=gateway-error probe=no", SAVED, GATEWAY),
    Setup("troubleshoot: how much does the advisor cost"),
    Setup("troubleshoot: Unknown command: /advisor", SAVED),
    Setup("troubleshoot: result-not-processed-400", SAVED),
    Setup("troubleshoot: force-or-cap-calls"),
    Setup("troubleshoot: prompt-cache", {USER: {**PAIR, **NO_TELEMETRY}}),
    Setup("troubleshoot: the advisor costs too much", SAVED, prepare=costly_history),
    Setup("troubleshoot: advisor-cost", SAVED, prepare=overloaded),
    Setup("troubleshoot: same-model-advisor", {USER: {**PAIR, "model": "opus"}}),
    Setup("troubleshoot: opusplan never changes model", {USER: ONE_MODEL}),
    Setup("troubleshoot --for opusplan", {USER: {"model": "opusplan"}}, prepare=planned_on_sonnet),
    Setup("troubleshoot --for model", prepare=refusal(500, "API Error: 500")),
    Setup("troubleshoot --for model", prepare=World.remove_client),
    Setup("troubleshoot --no-input --for model"),
    Setup("troubleshoot --no-input: opusplan never changes model", {USER: {**PAIR, **ONE_MODEL}}),
    Setup("troubleshoot --no-input: which-model-answered"),
    Setup("troubleshoot --no-input --for model", {USER: {"model": "opus", "effortLevel": "low"}}),
    Setup("troubleshoot --yes --for model", {USER: {"model": "opus", "effortLevel": "low"}}, IN_SESSION),
    Setup("troubleshoot --yes", {USER: {**PAIR, "advisorModel": "opsu"}}, IN_SESSION),
    Setup("troubleshoot", SAVED, IN_SESSION, prepare=without_advisor),
    Setup("troubleshoot", SAVED, prepare=without_advisor),
    Setup("troubleshoot --no-input"),
    Setup("troubleshoot --no-input", SAVED, flag=None),
    Setup("troubleshoot --no-input", SAVED, flag=False),
    Setup("troubleshoot --no-input", {USER: {**PAIR, "advisorModel": "opsu"}}),
    Setup("troubleshoot --no-input screen=pair-refused", SAVED),
    Setup("troubleshoot --no-input ignored=switch", SAVED),
    Setup("", SAVED),
    Setup("", SAVED, prepare=silent_history),
    Setup("", prepare=never_consulted),
    Setup("", {USER: {"model": "opusplan"}}),
    Setup("", {USER: {**PAIR, "model": "opusplan", **NO_TELEMETRY}}),
    Setup("tune --no-input wish=less"),
    Setup("monitor --no-input"),
    Setup("monitor", prepare=with_monitor),
    Setup("off", SAVED),
    Setup("off --yes", SAVED, prepare=with_monitor),
    Setup("off", {USER: "{,}"}),
    Setup("off --no-input", SAVED),
]
# They follow a file that changes between the plan and its save, which test_recommendation.py brings about.
REACHED_ELSEWHERE = {("setup", "saved-in-vain"), ("setup", "undo")}
# Only a team's row rules out, for other machines, something else than the advisor. See test_decision.py.
REACHED_ELSEWHERE |= {("rollout", "ruled-out")}
# They follow a yes to running the user's profile, which test_troubleshoot_offer.py gives.
REACHED_ELSEWHERE |= {("troubleshoot", "diagnose-with-shell"), ("troubleshoot", "shell-is-sound")}
# The wrapper is a POSIX shell script.
if WINDOWS:
    REACHED_ELSEWHERE |= {("off", "on-by-command")}
else:
    SETUPS.append(Setup("off", prepare=wrapped_with_advisor))


class TextFile(SingleFileSnapshotExtension):
    file_extension = "txt"
    _write_mode = WriteMode.TEXT


def explore(folders):
    """Every setup, with each walk that it took to try the answers that no earlier one had."""
    explored = set()
    for setup in SETUPS:
        paths = [[]]
        while paths:
            walk = Walk(paths.pop(0), explored).run(setup.world(next(folders)), setup.argv, "en")
            paths += walk.other_paths
            yield setup, walk


def new_screens(walks):
    """Each walk that showed a node or a recommendation first, with the numbers of those screens."""
    shown = set()
    for setup, walk in walks:
        numbers = []
        for number, shot in enumerate(walk.shots):
            if not shown.issuperset(shot.subjects):
                shown.update(shot.subjects)
                numbers.append(number)
        if numbers:
            yield setup, walk, numbers


def finding_screens(world, language):
    library.use(library.Library(language))
    with drawing(world.root) as painter:
        for name, found in every_finding(world.home).items():
            painter.paint(finding_blocks(world.context, [found]))
            yield f"=== finding {name}\n\n{take_text(painter)}\n"


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("walks").resolve()
    return (root / str(number) for number in count())


@pytest.fixture(scope="module")
def walks(folders):
    return list(explore(folders))


@pytest.mark.posix  # Paths and quoting differ on Windows.
def test_screens(walks, folders, snapshot):
    """Every screen is as it was reviewed."""
    for language in library.languages():
        screens = []
        for setup, walk, numbers in new_screens(walks):
            if language != "en":
                walk = Walk(walk.taken, Everything()).run(setup.world(next(folders)), setup.argv, language)
            for shot in (walk.shots[number] for number in numbers):
                assert not re.search(r"\{[a-z_-]+\}|\bNone\b(?! of)", shot.text), shot.text
                screens.append(f"=== {setup.command or 'no command'} … {shot.subjects[-1]}\n\n{shot.text}\n")
        screens += finding_screens(World(next(folders)), language)
        assert "\n".join(screens) == snapshot(name=language, extension_class=TextFile)


def test_every_node_and_every_reason_for_a_recommendation_is_reached(walks):
    visited = REACHED_ELSEWHERE.union(*(walk.visited for _, walk in walks))
    nodes = {
        (name, key)
        for name, flow in FLOWS.items()
        for key, node in flow.nodes.items()
        if isinstance(node, Ask | Show | Run | End)
    }
    assert not nodes - visited, f"never reached: {sorted(nodes - visited)}"

    given = {pair for _, walk in walks for pair in walk.facts_given}
    assert [(action, fact) for action, fact in given if fact not in ACTIONS[action].gives] == []

    subjects = " ".join(subject for _, walk in walks for shot in walk.shots for subject in shot.subjects)
    reasons = {value for _, _, fact, value in settings_by(FLOWS) if fact == "why"}
    assert reasons == set(re.findall(r"because (\S+)", subjects))


class Everything:
    """Stands for the questions that were explored, so that a walk stops after its prefix."""

    def __contains__(self, state):
        return True


def test_no_case_of_a_branch_is_hidden_by_an_earlier_one():
    for flow in FLOWS.values():
        for node in flow.nodes.values():
            for case in node.cases if isinstance(node, Branch) else []:
                facts = {fact: accepted(values)[-1] for fact, values in case.when.items()}
                assert next(row for row in node.cases if matches(row, facts)) is case


def test_every_ending_links_to_a_page():
    endings = [
        (name, node) for flow in FLOWS.values() for name, node in flow.nodes.items() if isinstance(node, End)
    ]
    # That one follows a page's summary, which has linked to it.
    assert [name for name, node in endings if not node.page and not node.quiet] == ["answered"]
