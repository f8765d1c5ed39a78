"""Claude Code rewords its messages. Each one that a page quotes is provoked in the real program."""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

import pytest

from advisor_setup.knowledge.pages import listed_id, load_page, page_ids
from advisor_setup.knowledge.search import search
from advisor_setup.knowledge.vocabulary import letters
from support.standin import Reply, error, message
from support.terminal import ENTER, Terminal
from support.upstream import ADVICE, consultation, refusing
from support.world import STATE, USER

SONNET_ONLY = {"availableModels": ["sonnet"], "model": "sonnet"}
PAIR = "--model sonnet --advisor opus"
FALLBACK = "--model opus --fallback-model sonnet"


class Case(NamedTuple):
    page: str
    start: str
    """How the quotation begins."""
    options: str = ""
    prompts: tuple = ("hi",)
    settings: dict | str | None = None
    answer: Callable = message
    agent: str | None = None
    """The `tools` line of an agent named `reviewer`."""
    flag: bool = True
    at_terminal: bool = False
    whole_screen: str | None = None
    """The page for the whole screen, when the screen holds other messages too."""


def calling(tool, **arguments):
    """A model that calls one tool, and then ends its turn."""

    def answer(request):
        if "toolu_1" in str(request.body["messages"]) or not request.body.get("tools"):
            return message(request)
        return message(
            request, [{"type": "tool_use", "id": "toolu_1", "name": tool, "input": arguments}], "tool_use"
        )

    return answer


def delegating(agent):
    return calling(
        "Agent", description="A review", prompt="Review it.", subagent_type=agent, run_in_background=False
    )


def consulting(result):
    return lambda request: consultation(request, result) if request.advisor_tool else message(request)


def failing(code):
    return consulting({"type": "advisor_tool_result_error", "error_code": code})


def lacking(model, kind="not_found_error"):
    refusal = Reply(
        404, json.dumps({"type": "error", "error": {"type": kind, "message": f"model: {model}"}}).encode()
    )
    return lambda request: refusal if model in request.body["model"] else message(request)


def flagging(request):
    """Fable's safety filter stops the reply, and says why."""
    if "fable" not in request.body["model"]:
        return message(request)
    reply = message(request, stop_reason="refusal")
    reason = b'"refusal", "stop_details": {"type": "refusal", "category": "cyber"}'
    return reply._replace(body=reply.body.replace(b'"refusal"', reason))


def refusing_vaguely(request):
    return error(400, "Bad request") if request.advisor_tool else message(request)


CASES = [
    Case("flag-not-in-help", "error: unknown option", "-advisor opus"),
    Case("subagents-flag-myth", "error: unknown option", "--subagents haiku"),
    Case("pair-refused", "opsu can't", prompts=("/advisor opsu",)),
    Case("pair-refused", "Error: The model", "--advisor opsu"),
    Case("pair-refused", "Note: Opus 4.8", "--model claude-sonnet-5-5", ("/advisor claude-opus-4-8",)),
    Case("pair-refused", '"sonnet" cannot advise', "--model opus --advisor sonnet"),
    Case("pair-refused", "The model", "--model claude-sonnet-4-5 --advisor opus"),
    Case("pair-refused", "Note: the current", "--model claude-sonnet-4-5", ("/advisor opus",)),
    Case("pair-refused", "Advisor will not", "--model opus --advisor sonnet", (), at_terminal=True),
    Case("org-allowlist", "Opus ... can't", prompts=("/advisor opus",), settings=SONNET_ONLY),
    Case("org-allowlist", "Error: The model", "--advisor opus", settings=SONNET_ONLY),
    Case("org-allowlist", "Model 'opus'", prompts=("/model opus",), settings=SONNET_ONLY),
    Case("org-allowlist", 'Model "..."', "--model haiku", settings=SONNET_ONLY),
    Case("fable-access", "Error: The model", "--advisor fable", settings=SONNET_ONLY),
    Case("advisor-retired", "Claude no longer", PAIR, (), flag=False, at_terminal=True),
    Case(
        "ide-desktop-sdk",
        "/advisor isn't",
        prompts=("/advisor",),
        settings={"env": {"DISABLE_TELEMETRY": "1"}},
    ),
    Case(
        "feature-switched-off",
        "/advisor isn't",
        prompts=("/advisor opus",),
        settings={"env": {"DISABLE_TELEMETRY": "1"}},
        at_terminal=True,
    ),
    Case(
        "feature-switched-off",
        "Unknown command",
        PAIR,
        ("hi", "/advisor opus"),
        answer=refusing,
        at_terminal=True,
    ),
    Case("change-not-applied", "The current", PAIR, ("hi", "/advisor fable"), at_terminal=True),
    Case("verify-consultation", "Advisor (experimental)", PAIR, (), at_terminal=True),
    Case(
        "advice-unreadable",
        "Advisor has reviewed",
        PAIR,
        answer=consulting(ADVICE),
        at_terminal=True,
        whole_screen="verify-consultation",
    ),
    Case(
        "advisor-declined",
        "Advisor declined",
        PAIR,
        answer=consulting({**ADVICE, "stop_reason": "refusal"}),
        at_terminal=True,
    ),
    Case(
        "advisor-unavailable",
        "Advisor unavailable (over",
        PAIR,
        answer=failing("overloaded"),
        at_terminal=True,
    ),
    Case(
        "advisor-unavailable",
        "Advisor unavailable (unav",
        PAIR,
        answer=failing("unavailable"),
        at_terminal=True,
    ),
    Case("gateway-connection", "There's an issue", answer=lacking("claude")),
    Case("gateway-rejects-tool", "Optional API", PAIR, answer=refusing_vaguely),
    Case("gateway-drops-tool", "Error: No such tool", PAIR, answer=calling("advisor")),
    Case("settings-invalid-json", "These settings", settings='{"model": "sonnet",}'),
    Case(
        "settings-invalid-json",
        "Settings Error",
        prompts=(),
        settings='{"model": "sonnet",}',
        at_terminal=True,
    ),
    Case("subagent-not-running", "Agent type '...' not", answer=delegating("nobody")),
    Case(
        "subagent-not-running",
        "Agent type '...' has",
        settings={"permissions": {"deny": ["Agent(Explore)"]}},
        answer=delegating("Explore"),
    ),
    Case("subagent-not-running", "Agent '...'", agent="Nothing", answer=delegating("reviewer")),
    Case("model-not-applied", "Switched to ... because ... is", FALLBACK, answer=lacking("opus")),
    Case(
        "model-not-applied",
        "Switched to ... because ... ret",
        FALLBACK,
        answer=lacking("opus", "other_error"),
    ),
    Case("model-not-applied", "... safeguards", "--model fable", answer=flagging),
    Case("model-not-listed", "Model 'opsu'", prompts=("/model opsu",), answer=lacking("opsu")),
    Case("model-not-listed", "Claude Code doesn't", prompts=("/model opsu",)),
    Case(
        "effort",
        "CLAUDE_CODE_EFFORT_LEVEL",
        prompts=("/effort high",),
        settings={"env": {"CLAUDE_CODE_EFFORT_LEVEL": "low"}},
    ),
    Case("effort", "Effort 'max'", prompts=("/effort max",), settings={"maxEffortLevel": "medium"}),
]

# Claude Code passes these on from elsewhere, or only an account, an older version or an editor shows them.
NOT_PROVOKED = {
    "advisor-unavailable": ["The advisor tool is", "The advisor model is"],
    "claude-not-found": ["claude: command", "'claude' is not"],
    "client-too-old": ["Claude Code ... does not"],
    "gateway-rejects-tool": ["Input tag", "unknown variant", "Unexpected value(s)"],
    "never-consulted": ["Never consult"],
    "orphaned-result-400": ["unexpected `tool_use_id`", "found without", "Advisor tool result"],
    "pair-refused": ["'claude-opus-4-8' cannot", "The configured advisor"],
    "slow-or-stalled": ["Waiting for API", "No response", "API Error"],
    "unsupported-content-type": ["Unsupported content type: server", "Unsupported content type: advisor"],
}


def quotations(page_id):
    blocks = re.findall(r"(?:^> .*\n)+", load_page(page_id).markdown, re.MULTILINE)
    return [" ".join(re.sub(r"(?m)^> ", "", block).split()) for block in blocks]


def quotation(page_id, start):
    (found,) = [each for each in quotations(page_id) if each.startswith(start)]
    return found


def holds(text, quoted):
    """In a quotation, `...` stands for any words."""
    return re.search(".*".join(map(letters, quoted.split("..."))), letters(text))


def printed(world, case):
    """What `claude -p` prints, then each string of its JSON stream, where notices and tool results are."""
    (prompt,) = case.prompts
    command = f"claude -p '{prompt}' {case.options}"
    run = world.shell(command)
    yield run.err + run.out
    stream = world.shell(f"{command} --output-format stream-json --verbose").out
    yield from map(json.loads, re.findall(r'"(?:[^"\\]|\\.)*"', stream))


def shown(world, case, quoted):
    """The screen, once it holds the message."""
    with Terminal(
        [world.root / "bin/claude", *case.options.split()], world.env, world.cwd, 200, 50
    ) as terminal:
        for number, prompt in enumerate(case.prompts):
            terminal.wait_for("done" if number else "auto mode on")
            terminal.child.send(prompt)
            terminal.answer(f"❯\xa0{prompt}", ENTER)
        while not holds(terminal.text, quoted):
            assert terminal.read(), terminal.text
        return terminal.text


def test_every_quotation_is_provoked_or_known_to_be_out_of_reach():
    starts = [(case.page, case.start) for case in CASES]
    starts += [(page_id, start) for page_id, listed in NOT_PROVOKED.items() for start in listed]
    everything = {(listed_id(page_id), each) for page_id in page_ids() for each in quotations(page_id)}
    assert {(page_id, quotation(page_id, start)) for page_id, start in starts} == everything


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.page}:{case.start}")
def test_claude_code_says_what_a_page_quotes_and_the_message_finds_the_page(real_world, standin, case):
    world, quoted = real_world, quotation(case.page, case.start)
    world.onboard()
    if not case.flag:
        world.write(STATE, json.dumps(world.read(STATE)).replace('"enabled": true', '"enabled": false'))
    world.write(USER, case.settings or {})
    if case.agent:
        definition = f"---\nname: reviewer\ndescription: Reviews.\ntools: {case.agent}\n---\nReview.\n"
        world.write("home/.claude/agents/reviewer.md", definition)
    standin.answer = case.answer

    texts = [shown(world, case, quoted)] if case.at_terminal else printed(world, case)
    said = next((text for text in texts if holds(text, quoted)), None)
    assert said, f"Claude Code no longer says {quoted!r}"
    assert (case.whole_screen or case.page) in map(listed_id, search(said).tied)
    assert case.page in map(listed_id, search(quoted).tied)
