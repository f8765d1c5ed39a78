import codecs
import json
import re
import shutil
from importlib.metadata import version
from pathlib import Path

import pytest
from packaging.version import Version
from write_schemas import schemas

from advisor_setup.actions.setup import opening
from advisor_setup.knowledge import library
from support.standin import error
from support.world import MANAGED, PAIR, PROJECT, USER

DOCS = Path(__file__).parents[2] / "docs"
END = '[nodes.done]\ntype = "end"\nquiet = true\n'


def team(world, text, name="mine.toml"):
    return world.write(f"team/{name}", text).parent


def test_our_flows_are_sound(world):
    assert world.run("flows", "check", "--json").json == {"problems": []}


@pytest.mark.parametrize(
    ("start", "kind"),
    [
        ('type = "action"\nrun = "inspect"\nnext = "nowhere"', "dangling"),
        ('type = "end"\nquiet = true', "unreachable"),
        ('type = "action"\nrun = "inspect"\nnext = "start"', "dead-end"),
        ('type = "action"\nrun = "os-system"\nnext = "done"', "unknown-action"),
        ('type = "call"\nflow = "absent"\nnext = "done"', "unknown-flow"),
        ('type = "show"\nnext = "done"', "missing-text"),
        ('type = "show"\npage = "absent"\nnext = "done"', "unknown-page"),
        ('type = "ask"\nchoices = ["a"]\ndefault = "b"\nnext = "done"', "unknown-choice"),
        (
            'type = "branch"\ncases = [{ when = { tsak = "a" }, go = "done" }]\ndefault = "done"',
            "unknown-fact",
        ),
        (
            'type = "branch"\ncases = [{ when = { task = "shrot" }, go = "done" }]\ndefault = "done"',
            "unknown-value",
        ),
    ],
)
def test_check_names_the_file_and_node_of_each_flaw(world, start, kind):
    run = world.run("flows", "check", team(world, f"[nodes.start]\n{start}\n{END}"), "--json")
    problem = next(problem for problem in run.json["problems"] if problem["id"] == kind)
    assert run.code == 1
    assert problem["file"].endswith("mine.toml")
    assert problem["node"] == ("done" if kind == "unreachable" else "start")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("[nodes.start\n", "line 1"),
        ('[nodes.start]\ntype = "shell"\n', "nodes.start: `type` must be"),
        ('[nodes.start]\ntype = "action"\nnext = "a"\n', "nodes.start.run: this key is required"),
        ('[nodes.start]\ntype = "end"\ncolour = 1\n', "nodes.start.colour: there is no such key"),
        (END.encode("utf-16"), "not UTF-8"),
        ("#" * 1_000_001, "limit of 1 MB"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ('[nodes.start]\ntype = "action"\nrun = "eval"\nnext = "start"\n', "no action `eval`"),
    ],
    ids=range(8),
)
def test_a_bad_flow_file_stops_the_wizard_with_its_place(world, content, said):
    run = world.setup("--flows", team(world, content))
    assert (run.code, run.out) == (2, "")
    assert "mine.toml" in run.text
    assert said in run.text


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('next = "arrival"', 'next = "tsak"', "node `start`: it leads to `tsak`"),
        ('next = "arrival"', 'nxt = "task"', "nodes.start.next: this key is required"),
        ("step = 1", 'step = "one"', "nodes.task.step: this value has the wrong type"),
        ('["review", "search"]', "5", "nodes.job.choices: this value has the wrong type"),
        ("exit = 1", "exit = 9", "nodes.blocked.exit: this is not one of"),
        ("exit = 1", "exit = 2027-01-02", "wrong type"),
    ],
)
def test_a_slip_in_our_own_flows_fails_the_check(world, monkeypatch, old, new, said):
    folder = shutil.copytree(library.FLOWS, world.root / "flows")
    (folder / "setup.toml").write_text((folder / "setup.toml").read_text().replace(old, new))
    monkeypatch.setattr(library, "FLOWS", folder)
    run = world.run("flows", "check")
    assert run.code
    assert said in run.text


def test_a_flow_saved_by_windows_is_the_same_flow(world):
    text = f'start = "done"\t# été\n{END}'.replace("\n", "\r\n")
    assert world.run("flows", "check", team(world, codecs.BOM_UTF8 + text.encode())).code == 0


def actions(*names):
    """A flow that runs these actions in turn, or calls the flows whose names start with `>`."""
    nodes = []
    for number, name in enumerate(names):
        does = f'type = "call"\nflow = "{name[1:]}"' if name[0] == ">" else f'type = "action"\nrun = "{name}"'
        following = f"n{number + 1}" if names[number + 1 :] else "done"
        nodes.append(f'[nodes.n{number}]\n{does}\nnext = "{following}"\n')
    return f'start = "n0"\n{"".join(nodes)}{END}'


@pytest.mark.parametrize(
    ("names", "flaws"),
    [
        (["plan"], [("mine", "n0", "approach")]),
        (["repair", "diagnose"], [("mine", "n0", "diagnosis")]),
        (["diagnose", "repair"], []),
        (["inspect", "apply", "copy"], [("mine", "n1", "plan")]),
        ([">repair"], [("repair", "start", "diagnosis")]),
        (["diagnose", ">repair", "recheck"], []),
        ([">verify", "copy"], []),
    ],
)
def test_check_sees_what_actions_need(world, names, flaws):
    problems = world.run("flows", "check", team(world, actions(*names)), "--json").json["problems"]
    assert [problem["id"] for problem in problems] == ["too-early"] * len(flaws)
    for problem, (flow, node, fact) in zip(problems, flaws, strict=True):
        assert (Path(problem["file"]).stem, problem["node"]) == (flow, node)
        assert f"`{fact}`" in problem["message"]


def test_an_action_before_its_facts_is_a_message(world):
    folder = team(world, f'[nodes.start]\ntype = "action"\nrun = "apply"\nnext = "done"\n{END}')
    run = world.run("flows", "run", "mine", "--flows", folder)
    assert run.code == 2
    assert "needs the fact `plan`" in run.text


def test_an_answer_that_an_action_cannot_use_is_a_message(world):
    folder = team(world, '[nodes.scope]\ntype = "ask"\ndefault = "cloud"\nnext = "plan"', "setup.toml")
    run = world.setup("--flows", folder)
    assert run.code == 2
    assert "node `plan` cannot use `scope` = `cloud`" in run.text


def test_a_teams_flow_cannot_write_without_a_yes(world):
    path = world.write("home/.claude/settings.json", '{"advisorModel": "opus"}')
    folder = team(world, f'[nodes.start]\ntype = "action"\nrun = "turn-off"\nnext = "done"\n{END}')
    assert world.run("flows", "run", "mine", "--flows", folder, "--json").json["consent"] == "missing"
    assert path.read_text() == '{"advisorModel": "opus"}'


def test_a_teams_text_reaches_no_object(world):
    folder = team(
        world, '[nodes.start]\ntype = "action"\nrun = "inspect"\nnext = "done"\n[nodes.done]\ntype = "end"'
    )
    text = "{examiner} {examiner.client.env} {detected-route}"
    world.write("team/en/strings/flow-mine.toml", f'done.text = "{text}"')
    assert (
        "{examiner} {examiner.client.env} direct" in world.run("flows", "run", "mine", "--flows", folder).text
    )


def test_the_current_folder_is_never_searched_for_flows(world):
    for name in "project/setup.toml", "project/flows/setup.toml":
        world.write(name, "broken [")
    assert world.setup().code == 0


def test_the_documented_team_example(world, standin):
    example = DOCS / "team-example"
    standin.answer = lambda request: error(
        400, "Unexpected value(s) `advisor-tool-2026-03-01` for the header"
    )
    world.env["ANTHROPIC_BASE_URL"] = standin.url
    assert world.run("flows", "check", example).code == 0
    run = world.setup("--flows", example, "--yes", probe="yes")
    assert "to the platform team, and quote `rejects-header`" in run.text
    assert "Recommended: Opus 5.6 alone" in run.text
    found = world.run("docs", "--json", "--flows", example, "whom to ask about the VPN gateway").json[
        "results"
    ]
    assert found[0]["id"] == "example-gateway"


@pytest.mark.skipif(Version(version("pydantic")) < Version("2.13"), reason="it leaves out the descriptions")
def test_the_published_schemas_are_current(world):
    assert world.run("flows", "schema").json == json.loads((DOCS / "flow.schema.json").read_text())
    published = {path: json.loads(path.read_text()) for path in schemas()}
    assert published == schemas(), "run tools/write_schemas.py"


def test_a_flow_can_be_drawn(world):
    assert 'verify__how -->|"watch"| verify__watch' in world.run("flows", "graph", "verify").out


@pytest.mark.parametrize(
    "fact", ["verdict", "history", "gateway-verdict", "topic", "detected-billing", "detected-provider"]
)
def test_a_misspelt_value_of_any_closed_set_is_a_flaw(world, fact):
    start = f'type = "branch"\ncases = [{{ when = {{ {fact} = "reviewe" }}, go = "done" }}]\ndefault = "done"'
    run = world.run("flows", "check", team(world, f"[nodes.start]\n{start}\n{END}"), "--json")
    assert [problem["id"] for problem in run.json["problems"]] == ["unknown-value"]


def test_our_own_bug_is_not_blamed_on_a_teams_flows(world, monkeypatch):
    monkeypatch.setattr(opening, "inspect", lambda context, work: {}["ours"])
    with pytest.raises(KeyError):
        world.setup("--flows", DOCS / "team-example")


def test_who_can_name_a_teams_folder(world):
    folder = world.write("team/en/pages/corp-help.md", "# Company help\n\nAsk us.\n").parents[2]
    setting = {"env": {"ADVISOR_SETUP_FLOWS": str(folder)}}

    def is_used():
        return "corp-help" in world.run("docs", "--json").out

    world.write(PROJECT, setting)
    world.env |= setting["env"]  # As a session in that project would pass it on.
    assert not is_used()
    world.write(PROJECT, {})
    assert is_used()
    world.env["ADVISOR_SETUP_FLOWS"] = "team"
    run = world.run("docs", "--json")
    assert (run.code, is_used()) == (0, False)
    assert "ADVISOR_SETUP_FLOWS" in run.err
    world.write(MANAGED, setting)
    assert is_used()


def test_a_teams_pair_comes_first_if_it_works(world):
    path = world.write("team/pair.json", {"model": "haiku", "advisorModel": "claude-opus-5-5"})
    command = world.setup("--json", "--flows", path.parent).json["command"]["text"]
    assert command == "claude --model haiku --advisor claude-opus-5-5"
    world.write(MANAGED, {"availableModels": ["sonnet"]})  # The author's own machine does not count.
    assert "bad-pair" not in world.run("flows", "check", "--json", path.parent).out
    world.write(MANAGED, {})
    world.write("team/pair.json", {"model": "opus", "advisorModel": "haiku"})
    assert "does not work on this machine" in world.setup("--flows", path.parent).text
    problems = world.run("flows", "check", "--json", path.parent).json["problems"]
    assert [problem["id"] for problem in problems] == ["bad-pair"]
    world.write("team/pair.json", {"advisor": "opus"})
    assert world.run("flows", "check", "--json", path.parent).json["error"]["id"] == "bad-pair"


PAIR_NODE = '[nodes.pair]\ntype = "ask"\nchoices_from = "pairs"\nnext = "scope"\n'


@pytest.mark.parametrize(
    ("name", "text", "flaws"),
    [
        ("pages/help.md", "# Help", ["unread"]),
        ("flows/setup.toml", "", ["unread"]),
        ("en/flow-setup.toml", "", ["unread"]),
        ("en/strings/flow-stup.toml", "", ["unknown-area"]),
        ("README.md", "# Ours", []),
        ("setup.toml", PAIR_NODE + 'default = "haiku-opus"', []),
        ("setup.toml", PAIR_NODE + 'default = "haiku+opus"', ["unknown-choice"]),
        ("setup.toml", PAIR_NODE + 'default = "haiku-opus"\ndetected = "first-pair"', ["idle-default"]),
    ],
)
def test_misplaced_files_and_useless_defaults(world, name, text, flaws):
    world.write(f"team/{name}", text)
    assert [
        each["id"] for each in world.run("flows", "check", "--json", world.root / "team").json["problems"]
    ] == flaws


def test_a_built_in_flow_is_a_sound_start(world):
    world.write("team/setup.toml", world.run("flows", "show", "setup").out)
    world.write("team/en/strings/flow-setup.toml", world.run("flows", "show", "flow-setup").out)
    assert world.run("flows", "check", world.root / "team").code == 0


def test_a_teams_copy_of_an_earlier_release_works_but_for_its_own_table(world):
    folder = shutil.copytree(Path(__file__).parents[1] / "data/team-0.2.0", world.root / "team")
    [problem] = world.run("flows", "check", "--json", folder).json["problems"]
    assert (problem["id"], problem["node"]) == ("rival-decision", "choose")

    for name in "setup.toml", "en/strings/flow-setup.toml":
        (folder / name).unlink()
    assert world.run("flows", "check", "--json", folder).json == {"problems": []}
    world.write(USER, {**PAIR, "advisorModel": "opsu"})
    assert world.run("troubleshoot", "--flows", folder, "--yes").code == 0
    assert world.read(USER) == PAIR


def test_the_manuals_example_runs(world):
    for name, text in re.findall(
        r"```toml\n# (\S+)\n(.*?)```", (DOCS / "flows.md").read_text("utf-8"), re.DOTALL
    ):
        world.write(f"team/{name}", text)
    assert world.run("flows", "check", world.root / "team").code == 0
    run = world.run("flows", "run", "onboarding", "--flows", world.root / "team", "--answer=start=no")
    assert run.text == "Come back when you do."
