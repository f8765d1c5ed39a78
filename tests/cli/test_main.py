import os
import subprocess
import sys

import pytest

from advisor_setup import __version__
from advisor_setup.cli.arguments import COMMANDS
from support.scripted import converse


@pytest.mark.parametrize(
    ("language", "usage", "examples"), [("en", "usage: ", "examples:"), ("fr", "utilisation", "exemples")]
)
@pytest.mark.parametrize("command", ["", *(name for name in COMMANDS if name != "hook")])
def test_every_help_has_examples(world, command, language, usage, examples):
    run = world.run("--lang", language, *command.split(), "--help")
    assert run.code == 0
    assert run.out.startswith(usage)
    assert f"\n{examples}" in run.out


def test_python_dash_m_and_version(world):
    done = subprocess.run(
        [sys.executable, "-m", "advisor_setup", "--version"], env=world.env, capture_output=True
    )
    assert done.stdout.decode().strip() == f"advisor-setup {__version__}"


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["docter"], "Did you mean `advisor-setup doctor`?"),
        (["zzz"], "There is no command `zzz`"),
        (["doctor", "--statc"], "unrecognized arguments: --statc See `advisor-setup doctor --help`."),
        (["--lang", "fr", "doctor", "--statc"], "arguments inconnus"),
        (["--shell", "xx", "--lang", "fr"], "choix invalide"),
        (["--lang", "xx"], "invalid choice"),
        (["--flows", "absent"], "absent is not a folder"),
        (["flows", "graph", "absent"], "Name one of these flows"),
    ],
)
def test_a_slip_is_a_usage_error(world, args, said):
    run = world.run(*args)
    assert (run.code, run.out) == (2, "")
    assert said in run.text


def test_an_error_is_json_too(world):
    assert world.run("--json").json["error"]["id"] == "no-answer"


def test_a_query_may_look_like_an_option(world):
    assert (
        world.run("docs", "--subagents", "--json", "haiku").json["results"][0]["id"] == "subagents-flag-myth"
    )


def test_the_locale_is_used_and_lang_beats_it(world):
    world.env["LANG"] = "fr_FR.UTF-8"
    assert "Vous n'avez pas de conseiller" in world.run("doctor").text
    assert "You have no advisor" in world.run("doctor", "--lang", "en").text


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp437"])
def test_a_console_that_is_not_utf8(world, encoding):
    world.env["PYTHONIOENCODING"] = encoding
    run = world.spawn("doctor", "--for", "advisor", "--lang", "fr", encoding=encoding)
    assert (run.code, run.err) == (1, "")
    assert "\nx Le conseiller est d" in run.out


@pytest.mark.parametrize("args", [["doctor"], ["docs", "turn-off"], ["flows", "graph"], ["doctor", "--json"]])
def test_a_closed_pipe_is_quiet(world, args):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        world.argv(*args), env=world.env, cwd=world.cwd, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("line", "completion"), [("advisor-setup trou", "troubleshoot"), ("advisor-setup docs turn", "turn-off")]
)
def test_completion(world, line, completion):
    output = world.root / "completions"
    world.env |= {"_ARGCOMPLETE": "1", "COMP_LINE": line, "COMP_POINT": str(len(line))}
    world.env["_ARGCOMPLETE_STDOUT_FILENAME"] = str(output)
    world.spawn()
    assert output.read_text().strip() == completion
    assert "complete" in world.run("completion", "--shell", "fish").out


def test_light_commands_load_no_heavy_library(world):
    world.env["PYTHONPROFILEIMPORTTIME"] = "1"
    for args in ["docs", "--json", "turn off"], ["doctor", "--json"]:
        loaded = {line.rpartition("| ")[2].strip() for line in world.spawn(*args).err.splitlines()}
        assert "advisor_setup.cli.main" in loaded
        assert not loaded & {"pydantic", "questionary", "rich", "httpx2"}


@pytest.mark.parametrize(
    "args", [["--static", "doctor", "--json"], ["--flows", "doctor", "--json", "doctor"]]
)
def test_options_may_precede_the_command(world, args, monkeypatch):
    monkeypatch.chdir(world.write("project/doctor/empty", "").parents[1])
    assert world.run(*args).json["verdict"] == "off"


def test_answers_before_and_after_the_command_add_up(world):
    run = world.run("--answer", "task=all-hard", "setup", "--answer", "scope=running", "--json")
    assert run.json["command"]["text"] == "/model opus"


@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_help_fits_one_screen(world, language):
    lines = world.run("--lang", language, "--help").out.splitlines()
    assert len(lines) < 24
    assert max(map(len, lines)) < 80
    assert "--json" in world.run("doctor", "--help").out


@pytest.mark.skipif(not os.path.exists("/dev/full") or os.name == "nt", reason="needs /dev/full")
@pytest.mark.parametrize(
    "args", [["doctor"], ["doctor", "--json"], ["--help"], ["completion"], ["flows", "graph"]]
)
def test_a_full_disk_is_one_message(world, args):
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            world.argv(*args), env=world.env, cwd=world.cwd, stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 1
    assert "The output could not be written" in done.stderr
    assert "Traceback" not in done.stderr and "Exception" not in done.stderr


@pytest.mark.parametrize("command", ["doctor", "cost", "off", "undo"])
def test_a_missing_team_folder_is_only_a_warning(world, command):
    usual = world.run(command, "--json")
    world.env["ADVISOR_SETUP_FLOWS"] = str(world.root / "absent")
    run = world.run(command, "--json")
    assert (run.code, run.json.keys()) == (usual.code, usual.json.keys())
    assert "Going on without" in run.text


@pytest.mark.parametrize(("answers", "mentions_undo"), [([], False), (["yes"], True)])
def test_ctrl_c_mentions_undo_only_after_a_write(world, answers, mentions_undo):
    class Impatient:
        def select(self, *_, **__):
            raise KeyboardInterrupt

        def consent(self, *_, **__):
            return answers.pop() if answers else self.select()

    given = "task=plan-first", "use=opusplan", "scope=user"
    run = converse(world, Impatient(), "setup", *(f"--answer={answer}" for answer in given))
    assert run.code == 130
    assert ("advisor-setup undo" in run.err.rpartition("Stopped")[2]) == mentions_undo


def test_hints_work_when_the_program_is_not_on_the_path(world, monkeypatch):
    monkeypatch.setattr(sys, "argv", [".venv/bin/advisor-setup"])
    assert "`.venv/bin/advisor-setup verify --for model`" in world.run("doctor").text
    assert ".venv" not in world.run("doctor", "--json").out
    world.write("bin/advisor-setup.exe" if os.name == "nt" else "bin/advisor-setup", "").chmod(0o755)
    assert "`advisor-setup verify --for model`" in world.run("doctor").text
