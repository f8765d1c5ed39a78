"""Whatever the files and the launch line hold, there is an answer or a message, and never a traceback."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from advisor_setup.knowledge.catalog import load_catalog
from advisor_setup.rules.config import variables as var
from support.world import LOCAL, MANAGED, STATE, USER, World

ODD = ["", " ", "\0", "\ud83d", "[1m]", "[/x]", "{key}", "-x", "://", "a" * 300, "..", "é"]
MODELS = [
    "opus",
    "sonnet",
    "best",
    "default",
    "opusplan",
    "claude-opus-4-1",
    "claude-haiku-4-5",
    "opus-5",
    "1",
]
TEXT = st.sampled_from(ODD + MODELS)
VARIABLES = [
    *var.PINS.values(),
    *var.OPT_INS,
    var.BASE_URL,
    var.CONFIG_DIR,
    var.MODEL,
    var.DEFAULT_MODEL,
    "DO_NOT_TRACK",
]
ANYTHING = st.recursive(
    TEXT | st.none() | st.booleans() | st.integers(),
    lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner),
    max_leaves=3,
)
SHAPES = {
    "model": TEXT,
    "advisorModel": TEXT,
    "agent": TEXT,
    "apiKeyHelper": TEXT,
    "availableModels": st.lists(TEXT),
    "deniedModels": st.lists(TEXT),
    "enforceAvailableModels": st.booleans(),
    "modelOverrides": st.dictionaries(TEXT, TEXT),
    "permissions": st.fixed_dictionaries({"defaultMode": st.just("plan")}),
    "env": st.dictionaries(st.sampled_from(VARIABLES), TEXT | ANYTHING),
}
SOUND = st.fixed_dictionaries({}, optional=SHAPES)
WILD = st.dictionaries(
    st.sampled_from([*SHAPES, "projects", "cachedGrowthBookFeatures"]), ANYTHING, max_size=2
)
FILES = st.dictionaries(st.sampled_from([USER, LOCAL, MANAGED, STATE]), SOUND | WILD)
OPTIONS = st.sampled_from(
    ["--model", "--advisor", "--agent", "--agents", "--settings", "—advisor", *load_catalog().options]
)
LINE = st.lists(st.tuples(OPTIONS, TEXT | ANYTHING.map(json.dumps)), max_size=3)


@settings(max_examples=150)
@example({USER: {"env": {var.CONFIG_DIR: "\0"}}}, [], "all-hard")
@given(FILES, LINE, st.sampled_from(["short", "hard-decisions", "plan-first", "side-job", "all-hard"]))
def test_odd_settings_and_lines(files, line, task):
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder))
        for name, content in files.items():
            world.write(name, content)
        run = world.run("doctor", "--json", "--", *(word for pair in line for word in pair))
        assert run.json["verdict"] in ("on", "off", "unknown")
        for run in world.run("troubleshoot", "--yes"), world.setup(task=task, scope="user"), world.run("off"):
            assert run.code in (0, 1, 2, 3)
            assert run.text.encode()


@pytest.mark.parametrize(
    ("name", "args", "said"),
    [
        (USER, ["doctor"], "limit of 10 MB"),
        (USER, ["setup", "--answer=task=all-hard", "--answer=scope=user", "--yes"], "limit of 10 MB"),
        (STATE, ["doctor"], "limit of 200 MB"),
        ("project/team/mine.toml", ["flows", "check", "team"], "limit of 1 MB"),
    ],
)
def test_a_huge_file_is_refused_without_being_read(world, name, args, said):
    resource = pytest.importorskip("resource")
    with world.write(name, "{}").open("r+b") as file:
        file.truncate(4 * 10**9)
    run = world.spawn(*args, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**8,) * 2))
    assert run.code != 0
    assert said in run.text
