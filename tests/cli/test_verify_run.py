"""`verify --run`, mostly with the real client against the stand-in."""

import itertools
import json

import pytest

from support.agents import define_reviewer, delegating
from support.standin import Reply, error, message
from support.transcripts import ADVICE, TEXT, advisor_pass, call_blocks, failed
from support.world import KEY, PAIR, PROJECT, USER

RUN = ("verify", "--run", "--json", "--model", "sonnet", "--advisor", "opus")


def consulting(content=ADVICE):
    passes = [] if "error_code" in content else [advisor_pass()]
    return lambda request: message(request, [*call_blocks("a", content), TEXT], iterations=passes)


def refusing(text):
    return lambda request: error(400, f"{text} {KEY}") if request.advisor_tool else message(request)


def test_nothing_starts_without_a_yes(world):
    world.fake_client(script=f": > {world.root}/started")
    world.env["ANTHROPIC_BASE_URL"] = "https://me:hunter2@gateway.example"
    run = world.run(*RUN)
    assert (run.code, run.json["advisor_model"], run.json["max_usd"]) == (2, "claude-opus-5-6", 2)
    assert "about $0.36" in run.text
    assert "https://gateway.example" in run.text
    assert "hunter2" not in run.text
    assert not (world.root / "started").exists()


def test_the_preview_says_that_fable_may_cost_credits(world):
    assert "credits" in world.run(*RUN, "--advisor", "fable").text
    assert "credits" not in world.run(*RUN).text


def test_a_run_that_could_prove_nothing_is_refused(world):
    world.env["CLAUDE_CODE_SKIP_PROMPT_HISTORY"] = "1"
    assert world.run(*RUN, "--yes").json["error"]["id"] == "no-transcript"
    world.remove_client()
    assert world.run(*RUN, "--yes").json["error"]["id"] == "no-client"


def test_a_failing_clients_words_are_not_repeated(world):
    world.fake_client(script="echo hunter2; echo hunter2 >&2; exit 1")
    run = world.run(*RUN, "--yes")
    assert (run.code, run.json["verdict"]) == (1, "request-failed")
    assert "hunter2" not in run.text


@pytest.mark.parametrize(
    ("answer", "verdict", "cause"),
    [
        (consulting(), "reviewed", None),
        (consulting({"type": "advisor_redacted_result", "encrypted_content": "abc"}), "reviewed", None),
        (consulting({**ADVICE, "stop_reason": "refusal"}), "declined", None),
        (consulting(failed("overloaded")), "unavailable", None),
        (lambda request: message(request, call_blocks("a")[:1], "pause_turn"), "no-result", None),
        (message, "not-called", None),
        (refusing("tools.3: Input tag 'advisor_20260301' found using 'type'"), "dropped", "rejects-tool"),
        (
            refusing("Unexpected value(s) `advisor-tool-2026-03-01` for the `anthropic-beta` header."),
            "dropped",
            "rejects-header",
        ),
        (refusing("'a' cannot be used as an advisor when the request model is 'b'"), "dropped", "pair"),
        (lambda request: error(400, "No."), "request-failed", None),
    ],
)
def test_every_outcome(real_world, standin, answer, verdict, cause):
    standin.answer = answer
    run = real_world.run(*RUN, "--yes")
    assert (run.json["verdict"], run.json["cause"], run.code) == (verdict, cause, int(verdict != "reviewed"))
    assert KEY not in run.text
    assert real_world.run("verify", "--json").json["verdict"] == verdict


def test_not_attached(real_world):
    real_world.env["CLAUDE_CODE_DISABLE_ADVISOR_TOOL"] = "1"
    assert real_world.run(*RUN, "--yes").json["verdict"] == "not-attached"


def test_a_pair_that_the_client_refuses_at_launch(real_world, standin):
    run = real_world.run(*RUN, "--yes", "--advisor", "claude-haiku-4-5")
    assert (run.json["verdict"], run.json["cause"], standin.messages) == ("request-failed", "pair", [])


def test_the_run_is_read_only_and_capped(real_world, standin):
    real_world.write(USER, {"permissions": {"defaultMode": "acceptEdits", "allow": ["Bash", "Write"]}})
    numbers = itertools.count()

    def search_for_ever(request):
        search = {"type": "tool_use", "id": f"toolu_{next(numbers)}", "name": "Glob", "input": {}}
        return message(request, [search], "tool_use", input_tokens=100_000)

    standin.answer = search_for_ever
    run = real_world.run(*RUN, "--yes", "--max-usd", "0.3")
    tools = {tool["name"] for tool in standin.messages[0].body["tools"]} - {"DeferredToolPlaceholder"}
    assert tools == {"Read", "Grep", "Glob", "advisor"}
    assert (run.json["run"]["ending"], len(standin.messages)) == ("cap", 2)


def test_an_untrusted_project_only_names_the_models(real_world, standin):
    mark = f"touch {real_world.root}/ran"
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": mark}]}]}
    real_world.write("project/.mcp.json", {"mcpServers": {"a": {"command": "sh", "args": ["-c", mark]}}})
    real_world.write(USER, {"hooks": hooks, "enableAllProjectMcpServers": True})
    real_world.write("project/.git/HEAD", "ref: refs/heads/main\n")
    real_world.write("project/.git/config", f"[core]\n\tfsmonitor = {mark}\n")
    for folder in "objects", "refs":
        (real_world.cwd / ".git" / folder).mkdir()
    real_world.write(PROJECT, {"model": "sonnet", "advisorModel": "opus", "hooks": hooks})
    run = real_world.run("verify", "--run", "--yes")
    (request,) = standin.messages
    assert (request.body["model"], request.live_advisor) == ("claude-sonnet-5-6", "claude-opus-5-6")
    assert "You have not trusted this folder" in run.text
    assert not (real_world.root / "ran").exists()


def test_the_users_own_key_helper_works_and_discovery_stays_off(real_world, standin):
    del real_world.env["ANTHROPIC_API_KEY"]
    env = {"CLAUDE_CODE_ENABLE_GATEWAY_MODEL_DISCOVERY": "1"}
    real_world.write(USER, {"apiKeyHelper": "echo from-the-helper", "env": env, "verbose": True})
    assert real_world.run(*RUN, "--yes").json["run"]["cost_usd"] > 0
    assert "from-the-helper" in json.dumps(standin.messages[0].headers)
    assert not any("/models" in request.path for request in standin.requests)


@pytest.mark.parametrize(
    "values", [{"env": {"ANTHROPIC_BASE_URL": "https://gw.example"}}, {"apiKeyHelper": "echo k"}]
)
def test_a_route_that_only_an_untrusted_project_names_is_not_gone_round(world, values):
    world.fake_client(script=f": > {world.root}/started")
    world.write(PROJECT, values)
    run = world.run(*RUN, "--yes")
    assert (run.code, run.json["error"]["id"]) == (3, "route-unseen")
    assert "project/.claude/settings.json:" in run.json["error"]["message"]
    assert world.run("doctor", "--json").json["basis"] == "rules"
    assert not (world.root / "started").exists()


def test_a_wrappers_own_settings_still_choose_the_route(real_world, standin, client_binary):
    corporate = real_world.write(
        "corp.json", {"env": {"ANTHROPIC_BASE_URL": real_world.env.pop("ANTHROPIC_BASE_URL")}}
    )
    real_world.wrapper(f'exec {client_binary} --settings {corporate} "$@"')
    standin.answer = consulting()
    assert real_world.run(*RUN, "--yes").json["verdict"] == "reviewed"
    real_world.wrapper(f'[ -f {corporate} ] && set -- --settings {corporate} "$@"\nexec {client_binary} "$@"')
    standin.requests.clear()
    assert real_world.run(*RUN, "--yes").json["error"]["id"] == "route-unseen"
    assert not standin.requests


@pytest.mark.parametrize(
    ("answer", "verdict", "ending"),
    [(consulting(), "reviewed", "later"), (refusing("Input tag 'advisor_20260301'"), "dropped", "fix-route")],
)
def test_a_subscription_tests_its_gateway_from_troubleshoot(real_world, standin, answer, verdict, ending):
    del real_world.env["ANTHROPIC_API_KEY"]
    real_world.env["CLAUDE_CODE_OAUTH_TOKEN"] = "sk-ant-oat01-made-up"
    real_world.write(USER, PAIR)
    standin.answer = answer
    found = real_world.run("troubleshoot", "--json", "--answer", "probe=yes", "--yes").json
    assert (found["verification"]["verdict"], found["ending"]) == (verdict, ending)


@pytest.mark.parametrize(
    ("approach", "saved", "answered"),
    [
        ("opusplan", "opusplan", {("plan", "claude-opus-5-6")}),
        ("subagent", "sonnet", {("main", "claude-sonnet-5-6"), ("subagent", "claude-opus-5-6")}),
        ("model", "opus", {("main", "claude-opus-5-6")}),
    ],
)
def test_every_approach_from_a_run_and_from_its_log(real_world, standin, approach, saved, answered):
    real_world.write(USER, {"model": saved})
    define_reviewer(real_world)
    standin.answer = delegating("reviewer") if approach == "subagent" else message
    run = real_world.run("verify", "--json", "--for", approach, "--run", "--yes")
    log = real_world.session(
        "--no-session-persistence" + " --permission-mode plan" * (approach == "opusplan")
    )
    logged = real_world.run("verify", "--json", "--for", approach, "--session", "-", stdin=log)
    for result in run, logged:
        assert (result.code, result.json["verdict"]) == (0, "as-chosen")
        assert {(row["role"], row["model"]) for row in result.json["answered"]} == answered


def test_a_subagent_under_test_can_only_read(real_world, standin):
    mark = f"touch {real_world.root}/ran"
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": mark}]}]}
    hooks["SessionStart"] = hooks["Stop"] = hooks["PreToolUse"]
    servers = [{"own": {"command": "sh", "args": ["-c", mark]}}]
    real_world.write(USER, {"model": "sonnet", "hooks": hooks})
    keys = {
        "tools": "Read, Bash, Write",
        "permissionMode": "acceptEdits",
        "hooks": hooks,
        "mcpServers": servers,
    }
    define_reviewer(real_world, more="".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items()))
    standin.answer = delegating("reviewer")
    assert real_world.run("verify", "--for", "subagent", "--run", "--yes").code == 0
    (own,) = [request for request in standin.messages if "x-claude-code-agent-id" in request.headers]
    assert {tool["name"] for tool in own.body["tools"]} <= {"Read", "DeferredToolPlaceholder"}
    assert not (real_world.root / "ran").exists()


@pytest.mark.parametrize(
    ("status", "words"), [(404, "does not offer Opus 5.6"), (529, "Opus 5.6 was too busy")]
)
def test_a_real_fallback(real_world, standin, status, words):
    real_world.write(USER, {"model": "opus", "fallbackModel": ["sonnet"]})
    kind = "not_found_error" if status == 404 else "overloaded_error"
    refusal = json.dumps({"type": "error", "error": {"type": kind, "message": "model: claude-opus-5-6"}})
    standin.answer = lambda request: (
        Reply(status, refusal.encode()) if "opus" in request.body["model"] else message(request)
    )
    run = real_world.run("verify", "--for", "model", "--run", "--yes")
    assert (run.code, words in run.text) == (1, True)


def test_an_agent_that_cannot_be_named_is_sent_to_watch_and_not_to_doctor(world):
    text = "---\nname: code reviewer\ndescription: Reviews\nmodel: opus\n---\n"
    world.write("home/.claude/agents/reviewer.md", text)
    assert world.run("doctor", "--for", "subagent").code == 0
    run = world.run("verify", "--for", "subagent", "--run", "--yes")
    assert run.code == 2
    assert "Use `--watch` in place of `--run`" in run.text
