import json
import plistlib
import shlex
from pathlib import Path

import pytest

from advisor_setup.claude.client import conversation
from support.world import KEY, LOCAL, MANAGED, PAIR, PROJECT, STATE, USER

KILL = "CLAUDE_CODE_DISABLE_ADVISOR_TOOL"


def doctor(world, *args):
    return world.run("doctor", "--json", *args).json


def only(world, *args):
    (finding,) = doctor(world, *args)["findings"]
    return finding


def answering(world, advisor, version="2.1.358"):
    """A fake client that answers the control probe, and notes how it was started."""
    applied = {
        "applied": {"model": "claude-sonnet-5-6", "advisor": advisor},
        "effective": {"env": {"A": KEY}},
    }
    reply = {"type": "control_response", "response": {"request_id": "get_settings", "response": applied}}
    note = (
        f'echo "$PWD $*" > {world.root}/started; for word; do [ -f "$word" ] && read -r told < "$word"; done'
    )
    note += f'; echo "$told" > {world.root}/told'
    world.fake_client(version, f"{note}; echo {shlex.quote(json.dumps(reply))}")


def test_a_healthy_setup_raises_nothing(world):
    world.write(USER, PAIR)
    answering(world, "claude-opus-5-6")
    found = doctor(world)
    assert (found["verdict"], found["basis"], found["findings"]) == ("on", "client", [])


def test_every_blocker_is_reported_with_what_it_overrides(world):
    world.env[KILL] = "0"
    world.write(USER, {**PAIR, "env": {KILL: "1", "DO_NOT_TRACK": "1"}})
    world.write(LOCAL, {"advisorModel": "haiku"})
    findings = doctor(world)["findings"]
    assert [(each["id"], each["source"]["line"], each["reset"]) for each in findings] == [
        ("advisor-disabled", 5, "restart"),
        ("feature-flags-disabled", 6, "restart"),
        ("advisor-weaker-than-main", 2, "clear"),
    ]
    assert [(each["value"], each["source"]["scope"]) for each in findings[2]["overrides"]] == [
        ("opus", "user")
    ]
    assert 'Overrides "0" (your shell)' in world.run("doctor").text


@pytest.mark.parametrize(
    ("shell", "profile", "line", "unset"),
    [
        ("/opt/zsh", ".zshrc", f"export {KILL}=1", f"unset {KILL}"),
        ("/opt/fish", ".config/fish/conf.d/a.fish", f"set -gx {KILL} 1", f"set -e {KILL}"),
        ("/opt/pwsh", ".config/powershell/profile.ps1", f"$env:{KILL} = '1'", f"Env:{KILL}"),
    ],
)
def test_a_shell_variable_is_traced_to_its_profile_line(world, shell, profile, line, unset):
    world.env |= {"SHELL": shell, KILL: "1"}
    world.write(USER, PAIR)
    path = world.write(f"home/{profile}", f"# {line}\r\n{line} # {KEY}\r\n# {line}\r\n")
    finding = only(world)
    assert finding["source"] == {"scope": "shell", "path": str(path), "line": 2}
    assert unset in finding["fix"]


@pytest.mark.parametrize(
    ("files", "env", "args", "warning"),
    [
        ({USER: {"advisorModel": "opus"}}, {}, [], "same-model-advisor"),
        ({USER: {"model": "haiku", "advisorModel": "claude-opus-4-8"}}, {}, [], "pair-breaks-in-plan-mode"),
        (
            {PROJECT: {"env": {"CLAUDE_CODE_ENABLE_DEPRECATED_ADVISOR": "1"}}},
            {},
            [],
            "opt-in-ignored-in-project",
        ),
        ({}, {"CLAUDE_CODE_ENABLE_EXPERIMENTAL_ADVISOR_TOOL": "1"}, [], "experimental-opt-in"),
        ({}, {"ANTHROPIC_BASE_URL": "https://gw.example/v1/"}, [], "base-url-ends-in-v1"),
        ({MANAGED: {"advisorModel": "fable"}}, {}, ["--advisor", "opus"], "choice-overridden"),
        ({LOCAL: "{,}"}, {}, [], "settings-file-dropped"),
        (
            {"home/.claude/agents/a.md": "---\nname: a\ndescription: d\n---\n"},
            {},
            [],
            "subagents-inherit-advisor",
        ),
        ({USER: {**PAIR, "apiKeyHelper": "x"}}, {"ANTHROPIC_API_KEY": ""}, [], "flag-never-fetched"),
    ],
)
def test_what_works_but_not_as_expected(world, files, env, args, warning):
    world.env |= env
    for name, content in {USER: PAIR, **files}.items():
        world.write(name, content)
    assert doctor(world, "--", *args)["verdict"] == "on"
    assert only(world, "--", *args)["id"] == warning


def test_a_client_with_a_known_bug(world):
    world.write(USER, PAIR)
    world.fake_client("2.1.270")
    assert "2.1.273 fixes it" in only(world)["fix"]


@pytest.mark.parametrize("name", ["home/.claude/settings.local.json", STATE])
def test_a_setting_in_a_file_that_is_not_read(world, name):
    world.write(name, {**world.read(STATE), "advisorModel": "opus"})
    finding = doctor(world)["findings"][1]
    assert (finding["id"], finding["source"]["path"]) == ("misplaced-setting", str(world.root / name))


@pytest.mark.parametrize(
    ("content", "line", "said"),
    [
        ('{\n "a": 1,\n\n}', 2, "comma before a closing bracket"),
        ('{\r\n // mine\r\n "a": 1}', 2, "comment"),
        ('{"a": “b”}', 1, "curly quotes"),
        ('{\n\xa0"a": 1}', 2, "no-break space"),
        ('{"a": NaN}', 1, "not valid JSON"),
        ('{\n"cleanupPeriodDays": "ten"}', 2, "`cleanupPeriodDays` must be a whole number"),
        ('{"permissions": {\n"defaultMode": "yolo"}}', 2, "must be one of: acceptEdits"),
        ("{}".encode("utf-16-be"), None, "not saved as UTF-8"),
    ],
)
def test_a_dropped_file_is_explained(world, content, line, said):
    world.write(USER, content)
    finding = doctor(world)["findings"][0]
    assert (finding["id"], finding["source"]["line"]) == ("settings-file-dropped", line)
    assert said in finding["message"]


@pytest.mark.parametrize(
    "content", ['{"a":' + "[" * 5000 + "]" * 5000 + "}", " " * 10_000_001], ids=["deep", "large"]
)
def test_a_file_past_our_limits_makes_the_verdict_unknown(world, content):
    world.write(USER, content)
    assert doctor(world, "--static")["verdict"] == "unknown"


@pytest.mark.parametrize(
    ("line", "corrected"),
    [
        ("claude --model sonnet —advisor opus", "claude --model sonnet --advisor opus"),
        ("–model=sonnet -advisor opus 'fix it'", "claude --model sonnet --advisor opus '[hidden]'"),
        ("--advisor-model opus --zzz hunter2", "claude --advisor opus"),
        ("--advisor", "claude --advisor opus"),
        (
            """—advisor opus --settings '{"env":{"A":"hunter2"}}'""",
            "claude --advisor opus --settings '[hidden]'",
        ),
    ],
)
def test_a_copied_line_is_corrected(world, line, corrected):
    run = world.run("doctor", "--", *shlex.split(line))
    assert run.code == 1
    assert run.out.count(f"\n{corrected}\n") == 1
    assert "hunter2" not in run.text


def test_a_file_that_a_pasted_line_names_is_never_shown(world):
    world.write("project/private.json", {"account": {"token": "hunter2"}})
    run = world.run("doctor", "--", "--agents", "private.json")
    assert run.code == 1
    assert "hunter2" not in run.text


def test_a_state_file_nested_past_pythons_limit_is_no_traceback(world):
    world.write(STATE, '{"a":' * 500_000 + "1" + "}" * 500_000)
    assert "source-unreadable" in [finding["id"] for finding in doctor(world, "--static")["findings"]]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize(
    "tail", ["}", ",}", ', "projects": 5}', ', "cut": "\\ud83d"}', ', "advisorModel": "opus"}']
)
def test_a_large_state_file_reads_like_a_small_one(world, mark, tail):
    del world.env["ANTHROPIC_API_KEY"]
    world.write(PROJECT, {"model": "sonnet"})
    world.state(trusted=True, env={"DO_NOT_TRACK": 1}, oauthAccount={})
    state = (world.root / STATE).read_text().rstrip()[:-1]
    answering(world, None)
    reports = []
    for size in 1, 3_000_000:
        world.write(STATE, f'{mark}{state}, "padding": "{"x" * size}"\n{tail}')
        reports.append(doctor(world) | {"time": None})
    assert reports[0] == reports[1]
    assert reports[0]["findings"][0]["source"]["scope"] == "state"


def test_the_client_wins_when_it_saw_everything(world):
    world.write(USER, {"model": "sonnet", "advisorModel": "claude-opus-9"})
    world.fake_client("2.2.0")
    assert doctor(world)["verdict"] == "unknown"
    answering(world, "claude-opus-9", "2.2.0")
    assert (doctor(world)["verdict"], doctor(world)["findings"]) == ("on", [])
    world.write(USER, PAIR)
    answering(world, None)
    assert (doctor(world)["verdict"], only(world)["id"]) == ("off", "cause-not-known")


@pytest.mark.parametrize("trusted", [False, True])
def test_the_client_is_told_only_the_inert_values_of_an_untrusted_project(world, trusted):
    world.state(trusted=trusted)
    world.write(
        PROJECT,
        {
            **PAIR,
            "env": {KILL: "1", "NODE_OPTIONS": "mine"},
            "statusLine": {"type": "command", "command": "mine"},
        },
    )
    answering(world, None)
    found, started = doctor(world), (world.root / "started").read_text()
    assert (found["verdict"], found["basis"]) == ("off", "client")
    assert ("--setting-sources user" in started, started.startswith(str(world.cwd))) == (not trusted, trusted)
    told = world.read("told")
    assert (told.get("model"), told["env"].get(KILL)) == ((None, None) if trusted else ("sonnet", "1"))
    assert "mine" not in json.dumps(told)


def test_nothing_of_a_pasted_line_but_inert_values_reaches_the_client(world):
    answering(world, "claude-opus-5-6")
    settings = json.dumps({"advisorModel": "opus", "hooks": "mine"})
    doctor(
        world, "--", "MINE=mine", "claude", "--settings", settings, "--agents", "mine", "--mcp-config", "mine"
    )
    assert "mine" not in (world.root / "started").read_text() + (world.root / "told").read_text()
    assert world.read("told")["advisorModel"] == "opus"


def test_static_starts_nothing(world):
    answering(world, None)
    assert doctor(world, "--static")["basis"] == "rules"
    assert not (world.root / "started").exists()


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("exec /bin/sleep 30", "did not answer in time"),
        ('echo \'{"type": "control_response", "response": 5}\'', "could not understand"),
        ("echo 'error: unknown option' >&2; exit 1", "could not understand"),
    ],
)
def test_a_client_that_cannot_answer_leaves_it_to_the_rules(world, monkeypatch, script, said):
    if "sleep" in script:  # The others end by themselves, however slow the machine is.
        monkeypatch.setattr(conversation, "OPENING_SECONDS", 0.5)
    world.write(USER, PAIR)
    world.fake_client(script=script)
    run = world.run("doctor")
    assert run.code == 0
    assert said in run.text


@pytest.mark.parametrize("entry", [".", "", "node_modules/.bin", "{cwd}", "{cwd}/node_modules/.bin"])
@pytest.mark.posix
def test_a_claude_from_the_current_folder_is_never_run(world, entry):
    for name in "project/claude", "project/node_modules/.bin/claude":
        world.write(name, f"#!/bin/sh\n: > {world.root}/ran\n").chmod(0o755)
    world.env["PATH"] = f"{entry.format(cwd=world.cwd)}:{world.env['PATH']}"
    assert json.loads(world.spawn("doctor", "--json").out)["client_version"] == "2.1.358"
    assert not (world.root / "ran").exists()


@pytest.mark.parametrize("args", [[], ["--json"], ["--report"]])
@pytest.mark.parametrize("tail", ["}", ",}"])
def test_no_secret_and_no_escape_is_printed(world, args, tail):
    env = {"ANTHROPIC_BASE_URL": "http://me:hunter2@gw.example/v1?key=hunter2", "PASSWORD": "hunter2"}
    world.write(USER, json.dumps({"env": env, "advisorModel": "\x1b]0;x\x07[/bold]"})[:-1] + tail)
    text = world.run("doctor", *args).text
    assert not {"\x1b", "\x07"} & set(text)
    assert "hunter2" not in text
    assert ("[/bold]" in text) == (tail == "}")


def test_the_report_names_no_host_or_folder(world):
    world.write(PROJECT, {**PAIR, "env": {"ANTHROPIC_BASE_URL": "https://llm.corp.example/v1"}})
    report = world.run("doctor", "--report").out
    assert "## base-url-ends-in-v1 (warning)" in report
    assert "https://[host]/v1 ([project]/.claude/settings.json:5)" in report.replace("\\\\", "/")
    assert "corp" not in report
    assert str(world.root) not in report


@pytest.mark.parametrize(
    ("platform", "name"),
    [
        ("wsl", "system/etc/claude-code/managed-settings.json"),
        ("macos", "system/Library/Application Support/ClaudeCode/managed-settings.json"),
        ("macos", "system/Library/Managed Preferences/com.anthropic.claudecode.plist"),
        ("windows", "system/Program Files/ClaudeCode/managed-settings.d/10-team.json"),
        ("windows", "HKEY_LOCAL_MACHINE"),
        ("windows", "HKEY_CURRENT_USER"),
    ],
)
def test_managed_policy_on_each_platform(world, platform, name):
    world.platform, policy = platform, {**PAIR, "env": {KILL: "1"}}
    (client,) = world.root.glob("bin/claude*")
    if name.startswith("HKEY"):
        world.registry[name] = json.dumps(policy)
    else:
        world.write(
            name, plistlib.dumps(policy, fmt=plistlib.FMT_BINARY) if name.endswith("plist") else policy
        )
    finding = doctor(world, "--client", client)["findings"][0]
    assert (finding["id"], finding["source"]["scope"]) == ("advisor-disabled", "managed")
    assert name.removeprefix("system/") in Path(finding["source"]["path"]).as_posix()


def test_the_servers_policy_wins_whole_but_for_env_and_only_on_the_direct_route(world):
    world.write("home/.claude/remote-settings.json", {"advisorModel": "fable"})
    world.write(MANAGED, {"model": "haiku", "env": {"ANTHROPIC_DEFAULT_FABLE_MODEL": "claude-fable-5"}})
    found = doctor(world)
    assert (found["main_model"], found["advisor_model"]) == ("claude-opus-5-6", "claude-fable-5")
    world.env["ANTHROPIC_BASE_URL"] = "https://gw.example"
    found = doctor(world)
    assert (found["main_model"], found["advisor_model"]) == ("claude-haiku-5-5", None)


def test_policy_that_cannot_be_read_is_not_taken_for_none(world):
    world.write(USER, PAIR)
    (world.root / MANAGED).mkdir(parents=True)
    assert (doctor(world)["verdict"], only(world)["id"]) == ("unknown", "source-unreadable")


def test_a_repository_that_holds_home_is_not_the_project(world):
    world.write(".git/HEAD", "")
    world.write(".claude/settings.local.json", PAIR)
    assert only(world)["id"] == "no-advisor-configured"


@pytest.mark.posix
def test_a_worktree_reads_the_main_checkouts_local_settings(world):
    world.write("main/.claude/settings.local.json", PAIR)
    world.write("main/.git/worktrees/project/gitdir", f"{world.cwd}/.git\n")
    world.write("project/.git", f"gitdir: {world.root}/main/.git/worktrees/project\n")
    assert doctor(world)["verdict"] == "on"


def test_user_settings_can_move_the_config_folder(world):
    world.write(USER, {"advisorModel": "fable", "env": {"CLAUDE_CONFIG_DIR": str(world.home / "work")}})
    world.write("home/work/settings.json", PAIR)
    assert (doctor(world)["verdict"], doctor(world)["advisor_model"]) == ("on", "claude-opus-5-6")
