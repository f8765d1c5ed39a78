import codecs
import json
import os
import shutil
import stat
import subprocess

import pytest

from advisor_setup.blocks import Diff
from advisor_setup.claude.config.layers import MAX_SETTINGS_BYTES
from advisor_setup.errors import Problem
from advisor_setup.workbench.flow.work import Step
from support.editing import AGENT, BUNDLE, RECORDS, Editor, message_of
from support.world import LOCAL, MANAGED, PAIR, PROJECT, USER

SECRET = "hunter2"
GIT = shutil.which("git")


@pytest.fixture
def editor(world):
    with Editor(world) as editor:
        yield editor


def shown(result):
    return "\n".join(getattr(block, "text", "") for block in result.blocks).replace(os.sep, "/")


def diff(proposal):
    return [
        line
        for block in proposal.preview.blocks
        if isinstance(block, Diff)
        for line in block.text.split("\n")
    ]


def refusal(editor, *changes):
    before = editor.tree()
    with pytest.raises(Problem) as caught:
        editor.propose(*changes)
    assert editor.tree() == before
    return caught.value.error.id, message_of(caught.value)


def test_nothing_is_written_until_the_proposal_is_performed(world, editor):
    path = world.write(USER, {"theme": "dark", "model": "opus"})
    before = editor.tree()
    proposal = editor.propose(*editor.changes(USER, PAIR), in_person=True)

    assert proposal.in_person
    assert "~/.claude/settings.json" in shown(proposal.preview)
    assert diff(proposal) == [
        '- line 3: model = "opus"',
        '+ line 3: model = "sonnet"',
        '+ line 4: advisorModel = "opus"',
    ]
    assert editor.tree() == before
    assert not (world.root / RECORDS).exists()

    result = proposal.perform()
    assert (result.facts, result.data) == ({"saved": "yes"}, {"written": [str(path)]})
    assert "`advisor-setup undo`" in shown(result)
    assert world.read(USER) == {"theme": "dark", **PAIR}


def test_an_edit_that_changes_nothing_is_not_proposed(world, editor):
    world.write(USER, '{"model": "\\u0073onnet"}').chmod(0o444)
    world.write(AGENT, editor.agent().text)
    result = editor.propose(
        *editor.changes(USER, {"model": "sonnet", "env.DO_NOT_TRACK": None}),
        *editor.changes(LOCAL, {"advisorModel": None}),
        editor.agent(),
    )
    assert isinstance(result, Step)
    assert result.facts == {"saved": "unchanged"}


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.encode("utf-8-sig"),
        lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
        lambda text: text.encode("latin-1"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("  ", "\t").encode(),
        lambda text: text.rstrip().encode(),
    ],
    ids=["plain", "bom", "utf-16", "latin-1", "crlf", "tabs", "no-final-newline"],
)
def test_a_file_stays_as_its_owner_saved_it(world, editor, save):
    before = save('{\n  "note": "café"\n}\n')
    path = world.write(USER, before)
    editor.save({"env.ANTHROPIC_MODEL": "opus"})
    assert path.read_bytes() == save(
        '{\n  "note": "café",\n  "env": {\n    "ANTHROPIC_MODEL": "opus"\n  }\n}\n'
    )
    assert world.run("undo", "--yes").code == 0
    assert path.read_bytes() == before


@pytest.mark.parametrize("mode", [0o600, 0o644, 0o664])
def test_a_chain_of_links_and_the_mode_survive(world, editor, mode):
    target = world.write("home/dotfiles/claude.json", {})
    target.chmod(mode)
    (world.home / "current.json").symlink_to("dotfiles/claude.json")
    (world.home / ".claude").mkdir()
    (world.root / USER).symlink_to("../current.json")

    proposal = editor.propose(*editor.changes(USER, PAIR))
    assert "~/dotfiles/claude.json" in shown(proposal.preview)
    proposal.perform()

    assert json.loads(target.read_text()) == PAIR
    assert os.readlink(world.root / USER) == "../current.json"
    assert (world.home / "current.json").is_symlink()
    assert stat.S_IMODE(target.stat().st_mode) == mode


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="only root can give a file to another user")
def test_the_owner_survives_and_the_time_moves_on(world, editor):
    path = world.write(USER, {})
    os.chown(path, 1234, 5678)
    os.utime(path, (0, 0))
    editor.save(PAIR)
    status = path.stat()
    assert (status.st_uid, status.st_gid) == (1234, 5678)
    assert status.st_mtime > 0


def test_two_scopes_that_are_one_file_get_both_changes(world, editor):
    world.state(trusted=True)
    world.write(USER, {})
    (world.cwd / ".claude").symlink_to(world.home / ".claude")
    changes = *editor.changes(USER, {"model": "sonnet"}), *editor.changes(PROJECT, {"advisorModel": "opus"})
    editor.propose(*changes).perform()
    assert world.read(USER) == PAIR


def test_every_duplicate_that_goes_is_shown(world, editor):
    world.write(USER, '{\n"advisorModel": "fable",\n"model": "a",\n"advisorModel": "opus",\n"model": "b"\n}')
    assert diff(editor.propose(*editor.changes(USER, {"advisorModel": None, "model": "c"}))) == [
        '- line 2: advisorModel = "fable"',
        '- line 4: advisorModel = "opus"',
        '- line 5: model = "b"',
        '+ line 3: model = "c"',
    ]


def test_a_bundle_is_listed_by_name_and_its_folder_goes_with_its_files(world, editor):
    proposal = editor.propose(*editor.bundle())
    assert diff(proposal) == ["+ plugin.json", "+ hooks/run.sh"]
    assert "Saved ~/.claude/skills/some-plugin." in shown(proposal.perform())
    assert diff(editor.propose(*editor.bundle("ours, newer"))) == ["~ plugin.json", "~ hooks/run.sh"]

    removal = editor.propose(*editor.bundle(None))
    assert diff(removal) == ["- plugin.json", "- hooks/run.sh"]
    removal.perform()
    assert list((world.root / BUNDLE).parent.iterdir()) == []


def test_an_effort_is_shown_and_a_value_with_a_stand_in_is_not(world, editor):
    world.write(USER, {"effortLevel": "xhigh", "apiKeyHelper": SECRET})
    [helper] = editor.changes(USER, {"apiKeyHelper": f"wrap {SECRET}"})
    efforts = editor.changes(USER, {"effortLevel": None, "modelSettings.claude-opus-5-6.effortLevel": "low"})
    assert [
        line.partition(": ")[2] for line in diff(editor.propose(*efforts, helper._replace(shown="wrap")))
    ] == [
        'effortLevel = "xhigh"',
        'modelSettings.claude-opus-5-6.effortLevel = "low"',
        "apiKeyHelper = [hidden]",
        "apiKeyHelper = wrap",
    ]


def test_no_edit_makes_the_client_drop_a_file(world, editor):
    key, message = refusal(editor, *editor.changes(USER, {"statusLine.command": "date"}))
    assert key == "would-break"
    assert "`statusLine`" in message


def test_neither_preview_shows_a_secret(world, editor):
    env = {
        "PASSWORD": SECRET,
        "DO_NOT_TRACK": "1",
        "ANTHROPIC_BASE_URL": f"https://{SECRET}.example",
        "X": SECRET,
    }
    world.write(USER, json.dumps({"env": env, "apiKeyHelper": f"echo {SECRET}", "model": [SECRET]}))
    changes = {
        "env.DO_NOT_TRACK": None,
        "env.PASSWORD": None,
        "env.ANTHROPIC_BASE_URL": f"https://me:{SECRET}@gateway.example/?key={SECRET}",
        "apiKeyHelper": None,
        "model": "sonnet",
    }
    proposal = editor.propose(*editor.changes(USER, changes))
    assert '- line 1: env.DO_NOT_TRACK = "1"' in diff(proposal)
    assert "- line 1: env.PASSWORD = [hidden]" in diff(proposal)
    assert '+ line 1: env.ANTHROPIC_BASE_URL = "https://gateway.example/"' in diff(proposal)
    assert SECRET not in repr((proposal.preview, proposal.perform()))

    undone = world.run("undo", "--yes", "--json")
    assert "+ line 1: env.PASSWORD = [hidden]" in undone.text
    assert SECRET not in undone.text


@pytest.mark.parametrize("name", ["CLAUDE_CODE_EFFORT_LEVEL", "CLAUDE_CODE_SUBAGENT_MODEL_FORCE"])
def test_a_variable_that_chooses_a_model_or_an_effort_is_shown(world, editor, name):
    world.write(USER, json.dumps({"env": {name: "1"}}))
    proposal = editor.propose(*editor.changes(USER, {f"env.{name}": None}))
    assert diff(proposal) == [f'- line 1: env.{name} = "1"']


@pytest.mark.parametrize(
    ("content", "place"),
    [
        (f'{{"env": {{"A": "{SECRET}"}},\n // mine\n "model": "opus"}}', ":2"),
        (f'{{\n\n"a": "{SECRET}",\n}}', ":3"),
        ("[]", ":1"),
        ('{\n"env": ["A=1"]}', ":2"),
        (codecs.BOM_UTF16_BE + "{}".encode("utf-16-be"), ""),
        ("{}".encode("utf-16-le"), ""),
        (codecs.BOM_UTF16_LE + '{"a": "\udc80"}'.encode("utf-16-le", "surrogatepass"), ""),
    ],
)
def test_a_faulty_file_is_named_and_never_taken_for_empty(world, editor, content, place):
    world.write(USER, content)
    key, message = refusal(editor, *editor.changes(USER, {"env.ANTHROPIC_MODEL": "opus"}))
    assert key == "faulty"
    assert message.startswith(f"~/.claude/settings.json{place}: ")
    assert SECRET not in message


@pytest.mark.parametrize(
    "make",
    [
        os.mkdir,
        getattr(os, "mkfifo", os.mkdir),
        lambda path: path.write_bytes(b" " * (MAX_SETTINGS_BYTES + 1)),
    ],
)
def test_only_an_ordinary_file_within_the_limit_is_edited(world, editor, make):
    (world.home / ".claude").mkdir()
    make(world.root / USER)
    assert refusal(editor, *editor.changes(USER, PAIR))[0] == "faulty"


def test_a_wrongly_typed_key_can_be_mended_and_is_otherwise_pointed_out(world, editor):
    world.write(USER, {"advisorModel": None})
    assert "will ignore" in shown(editor.propose(*editor.changes(USER, {"model": "sonnet"})).preview)
    assert "will ignore" not in shown(editor.propose(*editor.changes(USER, PAIR)).preview)


@pytest.mark.parametrize(
    ("name", "mode"), [(USER, 0o444), pytest.param("home/.claude", 0o555, marks=pytest.mark.posix)]
)
def test_read_only_is_respected_even_by_root(world, editor, name, mode):
    world.write(USER, {})
    (world.root / name).chmod(mode)
    key, message = refusal(editor, *editor.changes(USER, PAIR))
    assert key == "read-only"
    assert message.startswith(name.replace("home", "~") + " ")


def test_a_hard_link_is_not_detached(world, editor):
    os.link(world.write(USER, {}), world.home / "twin.json")
    assert refusal(editor, *editor.changes(USER, PAIR))[0] == "hard-link"


@pytest.mark.parametrize(
    ("link", "target"),
    [
        (USER, "missing.json"),
        (USER, "settings.json"),
        ("home/.claude", "missing"),
        ("home/.claude", ".claude"),
    ],
)
def test_a_dangling_or_looping_link_is_refused(world, editor, link, target):
    (world.root / link).parent.mkdir(exist_ok=True)
    (world.root / link).symlink_to(target)
    assert refusal(editor, *editor.changes(USER, PAIR))[0] == "broken-link"


def test_a_file_in_the_place_of_the_folder_is_refused(world, editor):
    world.write("home/.claude", "")
    assert refusal(editor, *editor.changes(USER, PAIR))[0] == "failed"


def test_managed_policy_is_never_edited_even_through_a_link(world, editor):
    policy = world.write(MANAGED, {})
    assert refusal(editor, *editor.changes(MANAGED, PAIR))[0] == "not-editable"
    (world.home / ".claude").mkdir()
    (world.root / USER).symlink_to(policy)
    assert refusal(editor, *editor.changes(USER, PAIR))[0] == "not-editable"


@pytest.mark.parametrize(
    ("name", "link", "target"),
    [
        (PROJECT, PROJECT, "home/other/file.json"),
        (LOCAL, LOCAL, "home/other/file.json"),
        (PROJECT, "project/.claude", "home/other"),
        (AGENT, "project/.claude/agents", "home/other"),
    ],
)
def test_only_a_trusted_project_may_link_outside_itself(world, editor, name, link, target):
    world.write("home/other/file.json", {})
    (world.root / link).parent.mkdir(exist_ok=True)
    (world.root / link).symlink_to(world.root / target)
    changes = [editor.agent()] if name == AGENT else editor.changes(name, PAIR)
    assert refusal(editor, *changes)[0] == "leaves-project"
    world.state(trusted=True)
    assert editor.propose(*changes).perform().data == {"written": [str(world.root / name)]}


def test_dots_do_not_lead_out_of_an_untrusted_project(world, editor):
    agent = editor.agent()._replace(path=world.cwd / "missing/../../home/agent.md")
    assert refusal(editor, agent)[0] == "leaves-project"


def test_an_untrusted_project_may_link_within_itself(world, editor):
    world.write("project/config/settings.json", {})
    (world.cwd / ".claude").symlink_to("config")
    editor.save(PAIR, PROJECT)
    assert world.read("project/config/settings.json") == PAIR


def test_a_link_planted_after_the_preview_is_not_followed(world, editor):
    proposal = editor.propose(*editor.changes(PROJECT, PAIR))
    (world.cwd / ".claude").symlink_to(world.home)
    with pytest.raises(Problem, match="changed"):
        proposal.perform()
    assert not (world.home / "settings.json").exists()


def test_a_new_file_never_replaces_a_different_one(world, editor):
    world.write(AGENT, "mine")
    assert refusal(editor, *editor.changes(USER, PAIR), editor.agent())[0] == "exists"


@pytest.mark.parametrize("name", [USER, LOCAL, AGENT])
def test_a_change_to_any_file_since_the_preview_stops_the_whole_edit(world, editor, name):
    world.write(USER, {})
    proposal = editor.propose(*editor.changes(USER, PAIR), *editor.changes(LOCAL, PAIR), editor.agent())
    world.write(name, {"theme": "dark"})
    before = editor.tree()
    with pytest.raises(Problem, match="changed") as caught:
        proposal.perform()
    assert f"{name.rpartition('/')[2]} has changed" in message_of(caught.value)
    assert editor.tree() == before
    assert editor.records() == []


@pytest.mark.parametrize(
    "content",
    [b" \r\n", codecs.BOM_UTF16_LE + '{"a": "é"}'.encode("utf-16-le"), b'{"a": "\xe9", "model": null}'],
)
def test_the_real_client_obeys_an_edited_file(real_world, standin, editor, content):
    real_world.write(USER, content)
    editor.save(PAIR)
    options = {"env": real_world.env, "cwd": real_world.cwd, "stdin": subprocess.DEVNULL, "timeout": 90}
    subprocess.run(["claude", "-p", "hello"], capture_output=True, check=True, **options)
    request = standin.messages[-1]
    assert "sonnet" in request.body["model"]
    assert "opus" in request.live_advisor


@pytest.mark.skipif(not GIT, reason="needs git")
@pytest.mark.posix
def test_only_a_new_local_file_that_git_would_track_gets_a_warning(world, editor):
    def warns(name=LOCAL):
        return ".gitignore" in shown(editor.propose(*editor.changes(name, PAIR)).preview)

    assert not warns()
    (world.root / "bin/git").symlink_to(GIT)
    assert not warns()
    world.shell("git init -q")
    assert warns()
    assert not warns(PROJECT)
    world.write("project/.gitignore", "*.local.json\n")
    assert not warns()
