"""Machines as people really have them: aliases, wrappers, policies and pasted lines."""

import json
import re

import pytest
from markdown_it import MarkdownIt

from support.scripted import Script, converse
from support.world import MANAGED, PAIR, PROJECT, STATE, USER

KILL = "CLAUDE_CODE_DISABLE_ADVISOR_TOOL"
AGENT = "---\nname: boss\ndescription: Leads\nmodel: fable\n---\n"
VERSION = 'echo "2.1.358 (Claude Code)"'


@pytest.fixture(autouse=True)
def _saved_pair(world):
    world.write(USER, PAIR)


def doctor(world, *args):
    return world.run("doctor", "--json", *args).json


def lead(found):
    first = next(iter(found["findings"]), {})
    return found["verdict"], first.get("id"), (first.get("source") or {}).get("line")


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (f'export {KILL}=1\nexec /opt/real "$@"', ("off", "advisor-disabled", 3)),
        ('exec /opt/real "$@" --advisor sonnet --model opus', ("off", "advisor-weaker-than-main", 3)),
        (
            f'if [ -n "$CI" ]; then\n export {KILL}=1\nfi\nexec /opt/real "$@"',
            ("unknown", "launch-unclear", 4),
        ),
        ('. /etc/corp.sh\nexec /opt/real "$@"', ("unknown", "launch-unclear", 3)),
        ('exec /opt/real $FLAGS "$@"', ("unknown", "launch-unclear", 3)),
        ('exec node "$basedir/cli.js" "$@"', ("on", None, None)),
    ],
)
def test_a_wrapper_is_followed_or_named(world, script, expected):
    world.wrapper(f"{VERSION}; exit\n{script}")
    assert lead(doctor(world, "--static")) == expected


@pytest.mark.posix
def test_a_second_client_on_the_path_is_mentioned(world):
    world.write("home/npm/claude", "#!/bin/sh\n").chmod(0o755)
    world.env["PATH"] += f":{world.home}/npm"
    assert "also on the PATH: ~/npm/claude" in world.run("doctor").text


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("exit 0", ("unknown", "client-exits")),
        ("echo 'No licence' >&2; exit 1", ("unknown", "client-exits")),
        ("echo 'Blocked by your organization' >&2; exit 1", ("off", "policy-stops-start")),
    ],
)
def test_a_client_that_exits_is_never_attached(world, script, expected):
    world.fake_client(script=script)
    assert lead(doctor(world))[:2] == expected


@pytest.mark.parametrize(
    ("policy", "line", "verdict"),
    [
        ({"requiredMinimumVersion": "2.1.400"}, "claude", "off"),
        ({"requiredMaximumVersion": "2.1.300"}, "claude", "off"),
        ({"requiredMinimumVersion": "soon", "requiredMaximumVersion": "2.2.0"}, "claude", "on"),
        ({"forceLoginMethod": "console"}, "claude", "off"),
        ({"allowedProviders": ["bedrock"]}, "claude", "off"),
        ({"allowedProviders": ["anthropic"]}, "claude", "on"),
        ({"allowedProviders": ["customEndpoint"]}, "ANTHROPIC_BASE_URL=https://gw.example claude", "off"),
        ({"disableSideloadFlags": True}, "claude --agents {}", "off"),
        ({"policyHelper": {"path": "/opt/policy"}}, "claude", "unknown"),
    ],
)
def test_policy_that_stops_a_start(world, policy, line, verdict):
    world.write(MANAGED, policy)
    assert doctor(world, "--static", "--", line)["verdict"] == verdict


def test_merged_policy_takes_a_model_list_whole(world):
    world.write(
        "home/.claude/remote-settings.json",
        {"managedSourcesBehavior": "merge", "availableModels": ["sonnet"]},
    )
    world.write(MANAGED, {"availableModels": ["opus"]})
    assert lead(doctor(world))[:2] == ("off", "advisor-not-allowed")


def test_a_profile_sign_in_is_billed_by_the_token(world):
    del world.env["ANTHROPIC_API_KEY"]
    for kind in "configs", "credentials":
        world.write(f"home/.config/anthropic/{kind}/default.json", "{}")
    assert doctor(world)["verdict"] == "on"
    assert world.context.files.take().billing == "api"


@pytest.mark.parametrize("name", ["home/.claude/agents/a/b/c/boss.md", "project/.claude/agents/boss.md"])
def test_agents_at_any_depth_and_up_to_the_root(world, name):
    world.write(name, AGENT.replace("model", "advisor: opus\nmodel"))
    world.cwd = world.write("project/app/src/file", "").parent
    world.write("project/.git/HEAD", "")
    found = doctor(world, "--", "--agent", "boss")
    warning = next(each for each in found["findings"] if each["id"] == "agent-sets-advisor")
    assert (found["verdict"], warning["source"]["line"]) == ("off", 4)


@pytest.mark.parametrize(("back", "trusted"), [("tree", True), ("elsewhere", False)])
def test_a_worktree_has_its_checkouts_trust_only_if_that_one_knows_it(world, back, trusted):
    world.state(trusted=True)
    world.write("project/.git/worktrees/w/gitdir", f"{world.root}/{back}/.git\n")
    world.cwd = world.write("tree/.git", f"gitdir: {world.root}/project/.git/worktrees/w\n").parent
    assert world.context.examiner.from_files().trusted == trusted


@pytest.mark.parametrize(("in_git", "trusted"), [(False, True), (True, False)])
def test_trust_passes_down_but_not_into_a_clone(world, in_git, trusted):
    world.state(trusted=True)
    world.cwd = world.write(f"project/below/{'.git/HEAD' if in_git else 'docs/a'}", "").parents[1]
    assert world.context.examiner.from_files().trusted == trusted


def test_a_wrong_nested_key_drops_the_file(world):
    world.write(USER, {**PAIR, "sandbox": {"network": {"allowedDomains": ["a", 5]}}})
    assert lead(doctor(world)) == ("off", "settings-file-dropped", 6)


def test_a_key_newer_than_our_table_is_a_doubt_only_with_a_newer_client(world):
    world.write(PROJECT, {**PAIR, "brandNew": 1})
    assert doctor(world)["verdict"] == "on"
    world.fake_client("2.2.0")
    assert lead(doctor(world)) == ("unknown", "launch-unclear", 4)


def test_a_line_can_move_the_config_folder_and_the_current_one(world):
    world.write("home/work/.claude.json", world.read(STATE))
    world.write("other/.claude/settings.json", {"model": "fable"})
    assert lead(doctor(world, "--", "CLAUDE_CONFIG_DIR=~/work claude"))[:2] == (
        "off",
        "no-advisor-configured",
    )
    assert lead(doctor(world, "--", "cd ../other && claude"))[:2] == ("off", "advisor-weaker-than-main")


@pytest.mark.posix
def test_a_binary_that_a_line_names_is_never_run(world):
    other = world.write("opt/claude", f"#!/bin/sh\n: > {world.root}/ran\n")
    other.chmod(0o755)
    assert doctor(world, "--", str(other))["verdict"] == "unknown"
    assert doctor(world, "--", str(world.root / "bin/claude"))["verdict"] == "on"
    assert not (world.root / "ran").exists()


@pytest.mark.posix
def test_a_second_client_gets_its_own_version_or_none(world):
    old = world.write("old/claude", '#!/bin/sh\necho "2.0.1 (Claude Code)"\n')
    old.chmod(0o755)
    assert world.run("troubleshoot", "--json", f"{old} --advisor opus").json["client_version"] is None
    world.env["PATH"] += f":{old.parent}"
    assert world.run("troubleshoot", "--json", f"{old} --advisor opus").json["client_version"] == "2.0.1"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("claude agents --advisor opus", ("off", "bad-cli-option")),
        ("claude mcp add --scope user x", ("unknown", "launch-unclear")),
        ("claude -p agents --advisor opus", ("on", None)),
    ],
)
def test_a_subcommand_is_not_a_session(world, line, expected):
    assert lead(doctor(world, "--", line))[:2] == expected


# What Claude Code does with each of these after `claude -p hi`, in a folder that holds only `here.md`.
OTHER_OPTIONS = [
    ("--output-format stream-json", "off"),
    ("--output-format stream-json --verbose", "on"),
    ("--output-format stream-json --output-format json", "on"),
    ("--output-format stream-json --settings '{\"verbose\": true}'", "on"),
    ("--output-format yaml --output-format json", "off"),
    ("--max-turns 3x", "off"),
    ("--max-turns 0", "on"),
    ("--max-budget-usd 0.00", "off"),
    ("--max-budget-usd 0,5", "off"),
    ("--max-budget-usd .5", "on"),
    ("--session-id abc", "off"),
    ("--session-id 11111111-1111-1111-1111-11111111111A", "on"),
    ("--setting-sources user,", "off"),
    ("--setting-sources 'user, project'", "on"),
    ("--mcp-config gone.json", "off"),
    ("--mcp-config '{\"mcpServers\": {}}'", "on"),
    ("--mcp-config '{mcpServers: {}}'", "off"),
    ('--mcp-config \'{"files": {"command": "ls"}}\'', "off"),
    ('--json-schema \'{"type": "object"}\'', "on"),
    ("--json-schema ''", "on"),
    ("--json-schema here.md", "off"),
    ("--json-schema '[]'", "off"),
    ("--json-schema here.md --json-schema '{}'", "on"),
    ("--append-system-prompt-file gone.md", "off"),
    ("--system-prompt-file gone.md --system-prompt-file here.md", "on"),
]


@pytest.mark.parametrize(("options", "verdict"), OTHER_OPTIONS)
def test_a_mistake_in_another_option_ends_the_launch(world, options, verdict):
    world.write("project/here.md", "Be brief.")
    cause = "bad-cli-option" if verdict == "off" else None
    assert lead(doctor(world, "--", f"claude -p hi {options}"))[:2] == (verdict, cause)


@pytest.mark.parametrize(("options", "verdict"), OTHER_OPTIONS)
def test_the_client_agrees_about_those_mistakes(real_world, standin, options, verdict):
    real_world.write("project/here.md", "Be brief.")
    real_world.shell(f"claude -p hi {options}")
    assert any(request.live_advisor for request in standin.messages) == (verdict == "on")


# What Claude Code does with each of these when the user is root.
NO_SKIPPING = '{"permissions": {"disableBypassPermissionsMode": "disable"}}'
AS_ROOT = [
    ("claude -p hi --dangerously-skip-permissions", "off"),
    ("claude -p hi --allow-dangerously-skip-permissions", "off"),
    ("claude -p hi --permission-mode bypassPermissions", "off"),
    ("claude -p hi --permission-mode bypassPermissions --permission-mode plan", "on"),
    ("IS_SANDBOX=1 claude -p hi --dangerously-skip-permissions", "on"),
    ("IS_SANDBOX=true claude -p hi --dangerously-skip-permissions", "off"),
    ("CLAUDE_CODE_BUBBLEWRAP=1 claude -p hi --dangerously-skip-permissions", "on"),
    (f"claude -p hi --dangerously-skip-permissions --settings '{NO_SKIPPING}'", "on"),
    (f"claude -p hi --permission-mode bypassPermissions --settings '{NO_SKIPPING}'", "on"),
    (f"claude -p hi --allow-dangerously-skip-permissions --settings '{NO_SKIPPING}'", "off"),
]


@pytest.mark.parametrize(("line", "verdict"), AS_ROOT)
def test_root_may_skip_permission_checks_only_in_a_sandbox(world, line, verdict):
    assert doctor(world, "--", line)["verdict"] == "on"
    world.is_root = True
    cause = "bad-cli-option" if verdict == "off" else None
    assert lead(doctor(world, "--", line))[:2] == (verdict, cause)


@pytest.mark.parametrize(("line", "verdict"), AS_ROOT)
def test_the_client_agrees_about_root(real_world, standin, line, verdict):
    real_world.shell(line)
    assert any(request.live_advisor for request in standin.messages) == (verdict == "on")


def test_a_sandbox_that_we_cannot_see_is_only_a_doubt(world):
    world.is_root = True
    assert doctor(world, "--", "IS_SANDBOX=$S claude --dangerously-skip-permissions")["verdict"] == "unknown"


def test_a_file_that_the_line_may_write_first_is_only_a_doubt(world):
    assert doctor(world, "--", "touch new.md && claude --system-prompt-file new.md")["verdict"] == "unknown"


@pytest.mark.parametrize(
    ("env", "verdict"),
    [({}, "off"), ({"CLAUDE_CODE_OAUTH_TOKEN": "x"}, "off"), ({"ANTHROPIC_AUTH_TOKEN": "x"}, "on")],
)
def test_bare_needs_a_key(world, env, verdict):
    del world.env["ANTHROPIC_API_KEY"]
    world.env |= env
    world.write("home/.claude/.credentials.json", "{}")
    assert doctor(world, "--", "--bare")["verdict"] == verdict
    assert doctor(world, "--", "CLAUDE_CODE_SIMPLE=1 claude")["verdict"] == verdict


def test_an_empty_advisor_depends_on_a_plan_that_we_cannot_see(world):
    assert doctor(world, "--", "--advisor", "")["verdict"] == "on"
    del world.env["ANTHROPIC_API_KEY"]
    world.write("home/.claude/.credentials.json", "{}")
    assert doctor(world, "--", "--advisor", "")["verdict"] == "unknown"


@pytest.mark.posix
@pytest.mark.parametrize(
    ("committed", "here", "verdict"),
    [
        (PAIR, PAIR, "on"),
        (None, {"permissions": {}}, "on"),
        (None, PAIR, "unknown"),
        ({"model": "fable"}, {}, "unknown"),
    ],
)
def test_a_worktree_gets_the_committed_settings(world, committed, here, verdict):
    world.state(trusted=True)
    world.env["PATH"] += ":/usr/bin:/bin"
    if committed:
        world.write(PROJECT, committed)
    world.shell("git init -q; git add .; git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a")
    world.write(PROJECT, here)
    assert doctor(world, "--", "-w", "try")["verdict"] == verdict


@pytest.mark.parametrize(
    ("settings", "fixed"),
    [
        ({"advisorModel": "sonnet"}, {"advisorModel": "opus", "model": "sonnet"}),
        (
            {"model": "sonnet", "advisorModel": "fable-5"},
            {"model": "sonnet", "advisorModel": "claude-fable-5"},
        ),
        ({"model": "sonnet", "advisorModel": "fabel"}, {"model": "sonnet", "advisorModel": "fable"}),
        ({"model": "fable", "advisorModel": "opus"}, {"model": "opus", "advisorModel": "fable"}),
    ],
)
def test_a_fix_gives_what_was_meant_and_raises_nothing(world, settings, fixed):
    world.write(USER, settings)
    converse(world, Script("yes", "later"), "troubleshoot")
    assert (world.read(USER), doctor(world)["findings"]) == (fixed, [])


def test_a_removal_that_the_shell_would_undo_is_not_called_a_cure(world):
    world.env[KILL] = "1"
    world.write(USER, {**PAIR, "env": {KILL: "1"}})
    result = world.run("troubleshoot", "--json", "--yes").json
    assert result["verdict"] == "off"
    assert f"unset {KILL}" in result["findings"][0]["fix"]


@pytest.mark.parametrize(
    ("flag", "advisor", "said"),
    [
        (True, "opus", "Delete that line"),
        (False, "opus", "Replace it"),
        (True, "haiku", "would be off without it"),
    ],
)
def test_the_experimental_variable_is_not_called_needless_when_it_is_not(world, flag, advisor, said):
    world.state(flag)
    world.write(
        USER, {**PAIR, "advisorModel": advisor, "env": {"CLAUDE_CODE_ENABLE_EXPERIMENTAL_ADVISOR_TOOL": "1"}}
    )
    assert said in doctor(world)["findings"][0]["fix"]


@pytest.mark.parametrize(
    "url", ['"https://gw.corp.example"', " https://gw.corp.example/k/a1b2/v1", "gw.corp.example:8080"]
)
@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_report_hides_every_spelling_of_the_host(world, url, form):
    world.env["ANTHROPIC_BASE_URL"] = url
    text = world.run("doctor", "--report", *form).text
    assert "corp" not in text and "a1b2" not in text and str(world.root) not in text


def test_a_value_cannot_become_markdown(world):
    world.write(USER, json.dumps({"advisorModel": "x`\n\n# Fine\n![a](b) <img src=c> *d*"}))
    html = MarkdownIt().render(world.run("doctor", "--report").out)
    assert set(re.findall(r"<(\w+)", html)) <= {"h1", "h2", "p", "ul", "li", "code"}
    assert html.count("<h1") == 1


@pytest.mark.parametrize("static", [[], ["--static"]])
@pytest.mark.parametrize(
    ("files", "line", "verdict"),
    [
        ({PROJECT: {"model": 7, "env": {"DO_NOT_TRACK": "1"}}}, "claude", "off"),
        ({PROJECT: {"model": 7, "env": {"DISABLE_GROWTHBOOK": "1"}}}, "claude", "on"),
        ({}, "claude --advisor ''", "off"),
        (
            {"home/.claude/agents/a.md": "---\nname: a\ndescription: d\nmodel: default\n---\n"},
            "claude --agent a",
            "off",
        ),
        ({PROJECT: {"model": "default"}}, "claude --permission-mode plan", "off"),
        ({PROJECT: {"model": "fable"}}, "claude --model default", "on"),
        ({}, "ANTHROPIC_MODEL=fable claude --model default", "on"),
        ({}, "ANTHROPIC_DEFAULT_MODEL=fable claude --model default", "off"),
        (
            {PROJECT: {"advisorModel": "fable"}},
            "ANTHROPIC_DEFAULT_OPUS_MODEL=x claude --model default",
            "off",
        ),
    ],
)
def test_what_the_client_does_and_does_not_report(real_world, standin, files, line, verdict, static):
    for name, content in {USER: PAIR, **files}.items():
        real_world.write(name, content)
    assert doctor(real_world, *static, "--", line)["verdict"] == verdict
    real_world.shell(f"{line} -p hi")
    assert bool(standin.messages[0].live_advisor) == (verdict == "on")


def test_default_in_a_file_is_not_taken_for_a_gateways_name(world):
    world.env["ANTHROPIC_BASE_URL"] = "http://127.0.0.1:9"
    world.write(USER, {**PAIR, "model": "default"})
    assert "`default` only works with `--model`" in world.run("doctor").text


def test_our_guard_does_not_undo_a_wrappers_own_sources(real_world, client_binary):
    real_world.write(USER, PAIR)
    real_world.wrapper(f'exec {client_binary} --setting-sources project "$@"')
    assert doctor(real_world)["verdict"] == "off"
