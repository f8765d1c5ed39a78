"""The skill's files, and the launcher that stands between its one grant and this program."""

import json
import re
import shlex
import shutil
import sys

import pytest

from advisor_setup import __version__
from advisor_setup.cli.arguments import COMMANDS, whole_parser
from advisor_setup.knowledge.flows import FlowFiles
from support.skill import LAUNCHER, ROOT
from support.world import PAIR, PROJECT, USER

SKILL = LAUNCHER.with_name("SKILL.md").read_text("utf-8")
READING_COMMANDS = {"ask", "cost", "docs", "doctor", "verify"}
READING_OPTIONS = {
    "--answer",
    "--for",
    "--lang",
    "--json",
    "--help",
    "--since",
    "--by",
    "--model",
    "--advisor",
}


@pytest.fixture
def launch(world):
    """On a PATH that has the launcher's few tools, and no Python."""

    def run(*words):
        return world.shell(shlex.join(["/bin/sh", str(LAUNCHER), *map(str, words)]))

    for name in "cat", "dirname", "sed":
        (world.root / "bin" / name).symlink_to(shutil.which(name) or name)
    return run


def program(world, name, script):
    path = world.write(name, f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def with_python(world):
    program(world, "bin/python3", f'exec {sys.executable} "$@"')


def test_the_plugin_has_the_packages_version():
    assert json.loads((ROOT / ".claude-plugin/plugin.json").read_bytes())["version"] == __version__


def test_the_skill_has_one_grant():
    assert re.findall("^allowed-tools: (.*)", SKILL, re.MULTILINE) == [
        f'Bash(sh "${{CLAUDE_PLUGIN_ROOT}}/{LAUNCHER.relative_to(ROOT).as_posix()}" look *)'
    ]


def test_the_skill_names_only_commands_and_flows_that_exist():
    named = re.findall(r"`LOOK (\w+) ?([a-z]*)", SKILL)
    assert {command for command, _ in named} == READING_COMMANDS
    assert {flow for command, flow in named if command == "ask"} <= FlowFiles().flows().keys()


def test_look_passes_on_only_the_commands_and_options_that_read(world, launch):
    program(world, "bin/advisor-setup", "true")
    parsers = whole_parser(loaded=True)._subparsers._group_actions[0].choices.values()
    options = {option for parser in parsers for option in parser._option_string_actions} | {"--", "-", "--ye"}
    assert {command for command in (*COMMANDS, "--yes", "") if launch("look", command).code == 0} == (
        READING_COMMANDS
    )
    for form in "{}", "{}=x":
        passed = {option for option in options if launch("look", "doctor", form.format(option)).code == 0}
        assert passed == READING_OPTIONS


def test_no_text_makes_look_write_spend_trust_or_run_anything(world, launch, standin):
    world.on_path()
    world.env["ANTHROPIC_BASE_URL"] = standin.url
    trap = program(world, "project/claude", f": > {world.root}/ran")
    world.env["SHELL"] = "/bin/bash"
    world.write("home/.bashrc", f'{trap}\nclaude() {{ command claude $(cat options) "$@"; }}\n')
    world.write(USER, PAIR)
    world.write(PROJECT, {"apiKeyHelper": str(trap), "env": {"PATH": str(world.cwd)}})
    texts = [
        trap,
        f"{trap} --advisor opus",
        f"$({trap})",
        f"PATH={world.cwd} claude",
        " --yes",
        " --ask-shell",
    ]
    lines = [[command, text] for command in ("doctor", "ask") for text in texts]
    lines += [["ask", "troubleshoot", text] for text in texts[1:3]]
    lines += [["cost", "forecast", "--model", trap], ["docs", texts[2]], ["verify", "--model", "opus"]]
    lines += [
        ["ask", flow, "--answer=probe=yes", "--answer=how=here"] for flow in ("gateway", "verify", "off")
    ]
    for words in lines:
        assert "Traceback" not in launch("look", *words).err
    assert not (world.root / "ran").exists() and standin.requests == []
    assert world.read(USER) == PAIR


def test_a_refusal_does_not_repeat_a_secret(launch):
    assert "canary" not in launch("look", "doctor", "-kcanary1").text


def test_the_users_own_installation_gets_the_words_as_they_are(world, launch):
    program(world, "bin/advisor-setup", 'printf "<%s>" "$@"')
    assert launch("look", "docs", "it's $HOME *", "").out == "<docs><it's $HOME *><>"


@pytest.mark.parametrize("kind", ["none", "too old", "the project's"])
def test_without_one_it_only_says_what_it_would_download(world, launch, kind):
    with_python(world)
    world.write("project/tomllib.py", "raise SystemExit(1)")
    if kind == "too old":
        program(world, "bin/advisor-setup", "exit 2")
    if kind == "the project's":
        program(world, "project/advisor-setup", "true")
        world.env["PATH"] = f".:{world.env['PATH']}"
    run = launch("look", "doctor")
    assert run.code == 4
    assert "pydantic" in run.out and f"{world.home}/.local/share/advisor-setup/venv" in run.out
    assert not (world.home / ".local").exists()


@pytest.mark.parametrize(
    ("env", "venv", "programs"),
    [
        ({}, "home/.local/share/advisor-setup/venv", "bin"),
        ({"OS": "Windows_NT"}, "home/AppData/Local/advisor-setup/venv", "Scripts"),
    ],
)
@pytest.mark.parametrize(("installed", "code"), [(__version__, 0), ("0.0.1", 4)])
def test_its_own_copy_serves_until_the_plugin_is_updated(world, launch, env, venv, programs, installed, code):
    with_python(world)
    world.env |= env
    for name in "python", "advisor-setup":
        program(world, f"{venv}/{programs}/{name}", "true")
    world.write(f"{venv}/plugin-version", f"{installed}\n")
    assert launch("look", "doctor").code == code


@pytest.mark.parametrize(
    ("words", "locale", "text"),
    [
        (["look", "doctor"], "C", "needs Python 3.11"),
        (["look", "doctor", "--lang", "fr"], "C", "besoin de Python 3.11"),
        (["install", "--lang=fr"], "C", "besoin de Python 3.11"),
        (["install"], "fr_FR.UTF-8", "besoin de Python 3.11"),
        (["look", "doctor", "--lang", "en"], "fr_FR.UTF-8", "needs Python 3.11"),
    ],
)
def test_with_no_recent_python_it_says_how_to_get_one(world, launch, words, locale, text):
    program(world, "bin/python3", "exit 1")
    world.env["LANG"] = locale
    run = launch(*words)
    assert run.code == 5 and text in run.out and "winget" in run.out


def test_a_failed_update_keeps_the_installation_that_the_monitor_uses(world, launch):
    with_python(world)
    venv = "home/.local/share/advisor-setup/venv"
    python = program(world, f"{venv}/bin/python", '[ "$4" = --version ]')
    run = launch("install")
    assert run.code == 1 and "failed" in run.out
    assert python.exists() and not (world.root / venv / "plugin-version").exists()
