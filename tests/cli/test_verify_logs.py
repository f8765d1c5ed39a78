"""The CI gate, and the logs of `claude -p`."""

import itertools
import json
import os
import random
import shutil
import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from advisor_setup.claude.transcripts import logs
from support.standin import message
from support.transcripts import (
    ADVISOR,
    MAIN,
    NOON,
    TEXT,
    advisor_pass,
    append,
    call_blocks,
    consultation,
    encode,
    entry,
    offer,
    project_folder,
    reply,
    withdrawal,
)
from support.upstream import refusing, working
from support.world import PAIR, USER


def gate(world, *options, stdin=""):
    return [
        world.run("verify", "--json", "--require", claim, *options, stdin=stdin).code
        for claim in ("attached", "consulted")
    ]


@pytest.mark.parametrize(
    ("lines", "codes"),
    [
        ([], [1, 1]),
        (reply("a"), [1, 1]),
        ([offer(), *reply("a")], [0, 1]),
        ([offer(), *consultation("a")], [0, 0]),
        ([offer(), *consultation("a"), withdrawal(), *reply("b")], [1, 0]),
        ([{**reply("a")[0], "version": "2.1.260"}], [3, 1]),
        ([entry("assistant", parts=[])], [3, 3]),
    ],
)
def test_the_gate(world, lines, codes):
    append(world, *lines)
    assert gate(world) == codes


def test_a_reused_runner_cannot_pass_on_an_old_session(world):
    append(world, offer(), *consultation("a"))
    assert gate(world, "--since", "10m") == [1, 1]
    append(world, *reply("b", at=time.time()))
    assert gate(world, "--since", "10m") == [0, 1]


def test_sessions_started_in_a_subfolder_belong_to_the_project(world):
    (world.cwd / ".git").mkdir()
    for name, cwd, lines in (
        ("api", world.cwd / "api", consultation("a")),
        ("old", f"{world.cwd}-old", reply("b", at=NOON + 9)),
    ):
        append(
            world,
            *({**line, "cwd": str(cwd)} for line in lines),
            session=name,
            folder=project_folder(world).with_name(f"{project_folder(world).name}-{name}"),
        )
    assert world.run("verify", "--json").json["session"]["id"] == "api"


@pytest.mark.parametrize(
    ("answer", "kept", "lost"),
    [(working(2), [0, 0], [0, 0]), (message, [0, 1], [3, 1]), (refusing, [1, 1], [3, 1])],
)
def test_a_real_log_with_and_without_its_transcript(real_world, standin, answer, kept, lost):
    real_world.write(USER, PAIR)
    standin.answer = answer
    assert gate(real_world, "--session", "-", stdin=real_world.session()) == kept
    log = real_world.session("--no-session-persistence")
    for text in (
        log,
        f"+ a job's own line\r\n{log}".encode("utf-16"),
        json.dumps([*map(json.loads, log.splitlines())], indent=2),
    ):
        assert gate(real_world, "--session", real_world.write("run.log", text)) == lost
    total = real_world.run("cost", "--json", "--session", "-", stdin=log).json["total_usd"]
    assert total == pytest.approx(json.loads(log.splitlines()[-1])["total_cost_usd"])


def test_a_real_json_log(real_world, standin):
    real_world.write(USER, PAIR)
    standin.answer = working(1)
    log = real_world.shell("claude -p hi --output-format json --no-session-persistence").out
    assert gate(real_world, "--session", "-", stdin=log) == [0, 0]
    assert real_world.run("cost", "--json", "--session", "-", stdin=log).json["advisor"]["cost_usd"] == 0.24


def test_real_runs_that_resume_and_fork_count_once_each(real_world, standin):
    real_world.write(USER, PAIR)
    standin.answer = working(1)
    log = "".join(real_world.session(options) for options in ("", "-c", "-c --fork-session"))
    theirs = json.loads(log.splitlines()[-1])["total_cost_usd"]
    for transcript in project_folder(real_world).glob("*.jsonl"):
        transcript.unlink()
    for text in log, log.replace("model_usage_since_last_result", "left_out_by_older_versions"):
        ours = real_world.run("cost", "--json", "--session", "-", stdin=text).json["total_usd"]
        assert ours == pytest.approx(theirs)


def random_answers(chance):
    """For the stand-in: a few tool calls and then an answer, with every kind of usage that has a price."""
    numbers = itertools.count()
    rates = {"inference_geo": chance.choice(["us", "global"]), "speed": chance.choice(["standard", "fast"])}

    def answer(request):
        number = next(numbers)
        for_an_hour, for_five_minutes = chance.choice([(0, 0), (3000, 0), (0, 3000), (1000, 2000)])
        own = {
            "input_tokens": chance.randrange(1, 5000),
            "output_tokens": chance.randrange(1, 2000),
            "cache_read_input_tokens": chance.randrange(120_000),
            "cache_creation_input_tokens": for_an_hour + for_five_minutes,
            "cache_creation": {
                "ephemeral_1h_input_tokens": for_an_hour,
                "ephemeral_5m_input_tokens": for_five_minutes,
            },
        }
        blocks, passes = [TEXT], [{"type": "message", **own}]
        if request.live_advisor and chance.random() < 0.4:
            blocks += call_blocks(number)
            passes.append(advisor_pass(model=request.live_advisor, input_tokens=chance.randrange(90_000)))
        goes_on = number < 4 and chance.random() < 0.8
        tool = {"type": "tool_use", "id": f"toolu_{number}", "name": "Read", "input": {"file_path": "none"}}
        blocks.append(tool if goes_on else TEXT)
        usage = {**own, "iterations": passes, "server_tool_use": {"web_search_requests": chance.randrange(2)}}
        if "opus" in request.body["model"]:
            usage |= rates
        return message(request, blocks, "tool_use" if goes_on else "end_turn", **usage)

    return answer


@pytest.mark.parametrize("seed", range(6))
def test_a_log_and_its_transcript_give_the_same_total(real_world, standin, seed):
    standin.answer = random_answers(random.Random(seed))
    main = ["haiku", "sonnet", "opus"][seed % 3]
    log = real_world.write("job.log", real_world.session(f"--model {main} --advisor opus"))
    theirs = json.loads(log.read_text().splitlines()[-1])["total_cost_usd"]
    from_transcript = real_world.run("cost", "--json").json["total_usd"]
    shutil.rmtree(project_folder(real_world))
    from_log = real_world.run("cost", "--json", "--session", log).json["total_usd"]
    assert from_log == pytest.approx(from_transcript, abs=1e-4)
    assert from_log == pytest.approx(theirs, abs=1e-4)


def run_events(name, *, consults=True, session=None, after=0):
    """A run that costs $0.003, and $0.24 more if it consults. Its totals include `after` earlier ones."""
    times = after + 1
    totals = {MAIN: {"inputTokens": 1000 * times, "outputTokens": 100 * times}}
    usage = {"input_tokens": 1000, "output_tokens": 100}
    blocks = [{"type": "text", "text": "Done."}]
    if consults:
        totals[ADVISOR] = {"inputTokens": 50_000 * times, "outputTokens": 2000 * times}
        usage["iterations"] = [advisor_pass()]
        blocks = call_blocks(name) + blocks
    events = [
        {"type": "system", "subtype": "init"},
        *({"type": "assistant", "message": {"model": MAIN, "content": [block]}} for block in blocks),
        {"type": "result", "subtype": "success", "usage": usage, "modelUsage": totals},
    ]
    return [
        {**event, "session_id": session or name, "uuid": f"{name}-{index}"}
        for index, event in enumerate(events)
    ]


def stream(events, indent=None):
    return "".join(json.dumps(event, indent=indent) + "\n" for event in events)


def prefixed(prefix, text):
    return "".join(f"{prefix}{line}\n" for line in text.splitlines())


ONE, TWO, IDLE = run_events("one"), run_events("two"), run_events("idle", consults=False)
STAMP = "2027-01-02T10:00:00.1234567Z "
JOBS = {
    "two runs": (stream(ONE + TWO), 2),
    "then an idle run": (stream(ONE + IDLE), 1),
    "in parallel": (stream(event for pair in zip(ONE, TWO, strict=True) for event in pair), 2),
    "printed twice": (stream(ONE) + json.dumps(ONE, indent=2), 1),
    "resumed": (stream(ONE + run_events("two", session="one", after=1)), 2),
    "forked": (stream(ONE + run_events("two", after=1)), 2),
    "one id used twice": (stream(ONE + run_events("two", session="one")), 2),
    "long output first": ("npm http fetch GET 200 /p\n" * 12_000 + stream(ONE), 1),
    "the job's own JSON": ('{"type":"http","sessionId":"a"}\n{"session_id":7}\nif (x) {\n' + stream(ONE), 1),
    "timestamps": (prefixed(STAMP, stream(ONE)), 1),
    "bracketed timestamps": (prefixed("[10:00:00] \x1b[0m", stream(ONE)), 1),
    "indented, with timestamps": (prefixed(f"job\tstep\t{STAMP}", stream(ONE + TWO, indent=2)), 2),
    "an indented array, with CRLF": (json.dumps(ONE, indent=2).replace("\n", "\r\n"), 1),
    "arrays with no line end": (json.dumps(ONE) + json.dumps(TWO), 2),
    "UTF-16": (stream(ONE).encode("utf-16"), 1),
    "BOM": (stream(ONE).encode("utf-8-sig"), 1),
}


@pytest.mark.parametrize("job", JOBS)
def test_logs_as_jobs_leave_them(world, job):
    text, calls = JOBS[job]
    log = world.write("job.log", text)
    verified = world.run("verify", "--json", "--session", log).json
    assert [call["cost_usd"] for call in verified["consultations"]] == [0.24] * calls
    assert (verified["verdict"], verified["skipped"]) == ("reviewed", {})
    assert world.run("cost", "--json", "--session", log).json["advisor"]["cost_usd"] == 0.24 * calls


def test_json_logs_of_two_runs_both_count(world):
    verified = world.run("verify", "--json", "--session", "-", stdin=stream([ONE[-1], TWO[-1]])).json
    assert [call["cost_usd"] for call in verified["consultations"]] == [0.24, 0.24]


def test_a_json_log_cannot_show_who_answered(world):
    run = world.run("verify", "--json", "--for", "model", "--session", "-", stdin=stream([IDLE[-1]]))
    assert (run.code, run.json["reason"]) == (3, "only-totals")


def test_every_session_of_a_log_must_have_kept_its_advisor(world):
    log = stream(IDLE + ONE)
    assert gate(world, "--session", "-", stdin=log) == [3, 0]
    append(world, offer(), *reply("a"), session="idle")
    assert gate(world, "--session", "-", stdin=log) == [0, 0]
    append(world, withdrawal(), *reply("b"), session="idle")
    assert gate(world, "--session", "-", stdin=log) == [1, 0]
    sessions = world.run("verify", "--json", "--session", "-", stdin=log).json["sessions"]
    assert [session["verdict"] for session in sessions] == ["dropped", "reviewed"]
    assert "1 lost its advisor" in world.run("verify", "--session", "-", stdin=log).text


def test_a_damaged_result_is_counted_and_its_consultation_is_unpriced(world):
    log = stream(ONE).replace("50000", "***")
    found = world.run("cost", "--json", "--session", "-", stdin=log).json
    assert (found["advisor"]["unpriced"], found["skipped"]) == (1, {"damaged": 1})


@pytest.mark.parametrize("command", ["verify", "cost"])
@pytest.mark.parametrize("text", [b"", b" \r\n", "\r\n".encode("utf-16")])
def test_empty_input_is_an_error(world, command, text):
    for name in "-", world.write("job.log", text):
        run = world.run(command, "--json", "--session", name, stdin=text)
        assert (run.code, run.json["error"]["id"]) == (2, "empty-log")


def test_a_log_past_the_limit_is_refused(world, monkeypatch):
    monkeypatch.setattr(logs, "MAX_LOG_BYTES", 100)
    for name in "-", world.write("job.log", stream(ONE)):
        run = world.run("verify", "--json", "--session", name, stdin=stream(ONE))
        assert run.json["error"]["id"] == "file-too-large"


@pytest.mark.parametrize("command", ["verify", "cost"])
@pytest.mark.parametrize("long", ["x" * 5001, json.dumps({"lines": ["x" * 100] * 60}, indent=2)])
def test_a_line_or_an_object_past_the_limit_is_refused(world, monkeypatch, command, long):
    monkeypatch.setattr(logs, "MAX_EVENT_LENGTH", 5000)
    run = world.run(command, "--json", "--session", world.write("job.log", f"{stream(ONE)}{long}\n"))
    assert (run.code, run.json["error"]["id"]) == (2, "line-too-long")


QUOTED = encode([offer(), *consultation("quoted")]).decode()


@pytest.mark.parametrize(
    "log",
    [
        QUOTED + stream(IDLE),
        stream(IDLE) + QUOTED,
        prefixed(STAMP, QUOTED + stream(IDLE)),
        "npm test\n" * 20 + QUOTED,
    ],
    ids=["first", "last", "with timestamps", "no run"],
)
def test_a_log_that_quotes_a_transcript_is_not_one(world, log):
    run = world.run("verify", "--json", "--session", "-", stdin=log)
    assert (run.code, run.json["consultations"]) == (3, [])


def test_a_transcript_that_quotes_a_log_is_not_one(world):
    said = entry("user", message={"role": "user", "content": stream(ONE)}, toolUseResult=ONE[-1])
    path = append(world, offer(), said, *reply("a"))
    assert world.run("verify", "--json", "--session", path).json["verdict"] == "not-called"


@pytest.mark.posix
def test_a_named_pipe(world):
    pipe = world.root / "pipe"
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_text, args=[stream(ONE), "utf-8"], daemon=True).start()
    assert world.run("verify", "--session", pipe, "--require", "consulted").code == 0


JUNK = st.lists(st.text(' \t{}[]",:x', max_size=12), max_size=4)


@given(
    st.lists(JUNK, min_size=len(ONE), max_size=len(ONE)),
    st.sampled_from(["", STAMP]),
    st.sampled_from([None, 2]),
)
def test_no_output_between_events_hides_one(tmp_path_factory, junk, prefix, indent):
    parts = (
        "".join(f"{line}\n" for line in lines) + stream([event], indent)
        for lines, event in zip(junk, ONE, strict=True)
    )
    path = tmp_path_factory.getbasetemp() / "junk.log"
    path.write_text(prefixed(prefix, "".join(parts)), "utf-8")
    (run,) = logs.read_log(path, "junk.log").runs
    assert (len(run.blocks), run.result.uuid) == (2, ONE[-1]["uuid"])


def test_a_job_in_which_claude_code_never_ran(world):
    run = world.run("verify", "--session", "-", stdin="npm ERR! missing script\n")
    assert (run.code, "nothing in there that Claude Code wrote" in run.text) == (3, True)
