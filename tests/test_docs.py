"""The manual's commands run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from advisor_setup.rules.diagnosis.findings import KINDS
from support.world import USER

ROOT = Path(__file__).parent.parent
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def commands(path):
    blocks = re.findall(r"```sh\n(.*?)```", path.read_text("utf-8"), re.DOTALL)
    lines = [line for block in blocks for line in block.splitlines() if line.startswith("advisor-setup ")]
    # These wait for a session, or name one. Their own tests give them one.
    return [line for line in lines if not re.search("--watch|--session|--baseline", line)]


@pytest.mark.parametrize("path", [path for path in MANUAL if commands(path)], ids=lambda path: path.name)
def test_the_commands_shown_run(world, path):
    world.write(USER, {"model": "sonnet", "advisorModel": "opus"})
    shutil.copytree(ROOT / "docs/team-example", world.cwd / "docs/team-example")
    for line in commands(path):
        command, _, _ = line.partition(" > ")
        words = shlex.split(command, comments=True)[1:]
        run = world.spawn(*words) if words[0] == "ask" else world.spawn("--yes", *words)
        assert run.code in (0, 1, 3), (line, run)
        assert run.out and "Traceback" not in run.err, (line, run)


@pytest.mark.parametrize("path", MANUAL, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    prose = re.sub(r"`[^`\n]+`", "", path.read_text("utf-8"))
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
        assert (path.parent / target).exists(), target


def test_the_readme_lists_every_page():
    readme = MANUAL[0].read_text("utf-8")
    assert [path.name for path in MANUAL[1:] if f"(docs/{path.name})" not in readme] == []


def test_every_cause_of_an_off_verdict_is_documented():
    text = (ROOT / "docs/diagnosis.md").read_text("utf-8")
    blockers = [name for name, kind in KINDS.items() if kind.severity == "blocker"]
    assert [name for name in blockers if f"`{name}`" not in text] == []
