"""`doctor` on custom agents."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from advisor_setup.rules.config import agent_definition
from advisor_setup.rules.config.front_matter import FrontMatter, read_front_matter
from advisor_setup.rules.config.sources import Fault
from support.world import MANAGED, PROJECT, USER, needs_posix

MINE = "home/.claude/agents/reviewer.md"
THEIRS = "project/.claude/agents/reviewer.md"
AGENT = "---\nname: reviewer\ndescription: Reviews a change\nmodel: opus\n---\nReport.\n"


@pytest.fixture(autouse=True)
def on_sonnet(world):
    world.write(USER, {"model": "sonnet"})


def doctor(world, *more):
    return world.run("doctor", "--json", "--for", "subagent", *more)


@pytest.mark.parametrize(
    "text",
    [
        AGENT,
        "\ufeff" + AGENT.replace("\n", "\r\n"),
        AGENT.replace("a change", "café: a change"),
        AGENT.replace("Reviews a change", ">\n  Reviews\n  when: asked"),
        AGENT.replace("opus", "'Opus'  # the strong one"),
        AGENT.encode().replace(b"Report", b"Caf\xe9"),
    ],
)
def test_an_agent_as_people_save_it_works(world, text):
    path = world.write(MINE, text)
    run = doctor(world)
    source = {"scope": "user", "path": str(path), "line": 2}
    assert run.json["agents"] == [
        {"name": "reviewer", "model": "claude-opus-5-6", "works": True, "source": source}
    ]
    assert run.code == 0
    assert "with Opus 5.6 for the agent `reviewer`" in world.run("doctor").text


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        ("\n" + AGENT, "agent-not-loaded", 1),
        (AGENT.replace("model: ", "model:"), "agent-not-loaded", 4),
        (AGENT.replace("model", "  model"), "agent-not-loaded", 4),
        (AGENT.replace("description", "summary"), "agent-not-loaded", 1),
        (AGENT.replace("opus\n---", "opus"), "agent-not-loaded", 1),
        (AGENT.encode("utf-16"), "agent-not-loaded", 1),
        (bytes(range(1, 256)), "agent-not-loaded", 1),
        (AGENT.replace("model", "Model"), "agent-key-ignored", 4),
        (AGENT.replace("opus", "opsu"), "model-unknown", 4),
        (AGENT.replace("opus", "opus\ntools: read_file"), "agent-has-no-tools", 5),
    ],
)
def test_a_mistake_in_the_file_is_named_with_its_line(world, text, cause, line):
    path = world.write(MINE, text)
    run = doctor(world)
    (found,) = run.json["findings"]
    assert (run.code, found["id"], found["source"]["path"], found["source"]["line"]) == (
        1,
        cause,
        str(path),
        line,
    )
    assert run.json["agents"][0]["works"] is False


@pytest.mark.parametrize(
    ("description", "loads_with_crlf"),
    [
        ("Use when: fixing issue #123", False),
        ("[Review] a change", False),
        ("> reviews: a change", False),
        ('"Use when: fixing issue #123"', True),
        ("Use for C# code: tests", True),
        ("Reviews a change # when: asked", True),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_rules_know_what_needs_quotes_only_under_crlf(
    real_world, standin, description, loads_with_crlf, line_end
):
    real_world.write(MINE, AGENT.replace("Reviews a change", description).replace("\n", line_end).encode())
    expected = [] if loads_with_crlf or line_end == "\n" else [3]
    for options in [], ["--static"]:
        findings = doctor(real_world, *options).json["findings"]
        assert [
            found["source"]["line"] for found in findings if "needs quotes" in found["message"]
        ] == expected
        assert len(findings) == len(expected)


def test_a_broken_link_and_a_loop_of_links_give_a_finding(world):
    needs_posix()
    folder = world.write(MINE, AGENT).parent
    (folder / "gone.md").symlink_to("nowhere")
    (folder / "again").symlink_to(folder)
    result = doctor(world).json
    assert {agent["name"]: agent["works"] for agent in result["agents"]} == {"reviewer": True, "gone": False}
    assert "link to a file that does not exist" in result["findings"][0]["message"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (THEIRS, AGENT.replace("opus", "haiku"), "agent-hidden"),
        (PROJECT, {"permissions": {"deny": ["Agent(reviewer)"]}}, "agent-denied"),
        (PROJECT, {"permissions": {"deny": ["Task"]}}, "agent-denied"),
        (PROJECT, {"permissions": {"deny": ["*"]}}, "agent-denied"),
        (PROJECT, {"env": {"CLAUDE_CODE_SUBAGENT_MODEL_FORCE": "1"}}, "choice-overridden"),
        (MANAGED, {"availableModels": ["sonnet"]}, "agent-model-replaced"),
        (MANAGED, {"strictPluginOnlyCustomization": ["agents"]}, "agent-not-loaded"),
    ],
)
def test_another_file_that_defeats_it_is_named(world, name, content, cause):
    world.write(MINE, AGENT)
    path = world.write(name, content)
    run = doctor(world)
    (found,) = run.json["findings"]
    assert (run.code, found["id"], found["source"]["path"]) == (1, cause, str(path))


def test_one_cause_is_one_finding_however_many_agents_it_stops(world):
    for number in range(200):
        world.write(f"home/.claude/agents/{number}.md", AGENT.replace("reviewer", f"a{number}"))
    world.write(PROJECT, {"permissions": {"deny": ["Agent"]}})
    result = doctor(world).json
    assert (len(result["agents"]), len(result["findings"])) == (200, 1)
    assert len(world.run("doctor").out.splitlines()) < 30


def test_an_agent_whose_every_tool_is_denied_does_not_work(world):
    world.write(MINE, AGENT.replace("opus", "opus\ntools: WebFetch"))
    world.write(PROJECT, {"permissions": {"deny": ["WebFetch(domain:example.com)"]}})
    assert doctor(world).code == 0
    world.write(PROJECT, {"permissions": {"deny": ["WebFetch"]}})
    assert [found["id"] for found in doctor(world).json["findings"]] == ["agent-has-no-tools"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("project/.git/HEAD", "ref: refs/heads/main\n"),
        (PROJECT, {"hooks": {"WorktreeCreate": [{"hooks": [{"type": "command", "command": "true"}]}]}}),
    ],
)
def test_an_agent_in_a_worktree_of_its_own_needs_git_or_a_hook(world, name, content):
    world.write(MINE, AGENT.replace("opus", "opus\nisolation: worktree"))
    (found,) = doctor(world).json["findings"]
    assert (found["id"], found["source"]["line"], doctor(world).code) == ("agent-denied", 5, 1)
    world.write(name, content)
    assert doctor(world).code == 0


def test_agents_come_from_the_command_and_from_added_folders_too(world):
    world.write("shared/.claude/agents/reviewer.md", AGENT)
    given = json.dumps({"scout": {"description": "d", "prompt": "p", "model": "haiku"}})
    run = doctor(world, "--", "claude", "--add-dir", "../docs", "../shared", "--agents", given)
    assert (run.code, [agent["name"] for agent in run.json["agents"]]) == (0, ["reviewer", "scout"])


def test_an_older_model_of_the_family_that_it_names_is_only_a_warning(world):
    world.write(MINE, AGENT)
    world.write(MANAGED, {"availableModels": ["sonnet", "claude-opus-4-8"]})
    result = doctor(world).json
    assert (result["verdict"], result["agents"][0]["model"]) == ("on", "claude-opus-4-8")
    assert [found["id"] for found in result["findings"]] == ["agent-model-replaced"]


@pytest.mark.parametrize(("mine", "theirs"), [("inherit", "opus"), ("opus", "inherit")])
def test_definitions_that_agree_only_in_plan_mode_still_differ(world, mine, theirs):
    world.write(USER, {"model": "opusplan", "permissions": {"defaultMode": "plan"}})
    world.write(MINE, AGENT.replace("opus", mine))
    world.write(THEIRS, AGENT.replace("opus", theirs))
    assert doctor(world).code == 1


def test_a_readme_beside_the_agents_is_no_agent(world):
    world.write("home/.claude/agents/README.md", "# Our agents\n")
    assert [found["id"] for found in doctor(world).json["findings"]] == ["no-custom-agent"]
    world.write("home/.claude/agents/coder/AGENT.md", "# You write code\n")
    assert [found["id"] for found in doctor(world).json["findings"]] == ["agent-not-loaded"]


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.sampled_from([*"-:#'\"[]>| \t\n\\é", "---", "name", "model: ", "\r\n"]), max_size=40))
def test_any_header_is_read_and_a_fault_has_a_real_line(pieces):
    text = "---\n" + "".join(pieces)
    header = read_front_matter(text)
    lines = [*header.lines.values(), *([header.fault.line] if header.fault else [])]
    assert all(1 <= line <= text.count("\n") + 1 for line in lines)


def test_claude_code_decides_which_files_load_and_nothing_of_theirs_runs(real_world, standin, monkeypatch):
    ran = real_world.root / "ran"
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {ran}"}]}]}
    server = {"mcpServers": {"x": {"command": "touch", "args": [str(ran)]}}}
    real_world.write(USER, {"model": "sonnet", "hooks": hooks})
    real_world.write(PROJECT, {"hooks": hooks, "agent": "reviewer"})
    real_world.write("project/.mcp.json", server)
    real_world.write(THEIRS, AGENT.replace("opus", f"opus\nhooks: {json.dumps(hooks)}"))
    real_world.write(
        "project/.claude/agents/lost.md", AGENT.replace("reviewer", "lost").replace(": opus", ":opus")
    )
    # Rules that are wrong about both files.
    wrong = {
        "reviewer": FrontMatter({}, {}, Fault("not-a-key", 2)),
        "lost": FrontMatter({"name": "lost", "description": "d"}, {}),
    }
    monkeypatch.setattr(agent_definition, "read_front_matter", lambda text: wrong[text.split()[2]])
    agents = doctor(real_world).json["agents"]
    assert {agent["name"]: agent["model"] for agent in agents} == {
        "reviewer": "claude-opus-5-6",
        "lost": None,
    }
    assert not ran.exists()
    assert standin.messages == []


def test_claude_code_is_asked_about_a_file_only_once(real_world, client_binary):
    log = real_world.root / "starts"
    real_world.wrapper(f'echo "$3" >> {log}\nexec {client_binary} "$@"')
    real_world.write(MINE, AGENT)
    for _ in range(2):
        assert doctor(real_world).code == 0
    assert log.read_text().split().count("stream-json") == 1
