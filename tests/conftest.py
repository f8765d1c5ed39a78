import os
import re
import shutil
import ssl
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings

from advisor_setup.knowledge import library
from advisor_setup.knowledge.catalog import load_catalog
from advisor_setup.knowledge.corpus import load_corpus
from advisor_setup.workbench import examiner
from support.standin import StandIn
from support.world import WINDOWS, World, needs_posix

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _in_english_and_without_waiting(monkeypatch):
    monkeypatch.setattr(examiner, "REFRESH_SECONDS", 0)
    library.use(library.Library())


@pytest.fixture(autouse=True)
def _with_a_scratch_home(tmp_path, monkeypatch):
    """For libraries that read the process's own environment, such as platformdirs."""
    home = tmp_path / "process-home"
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "CLAUDE", "XDG_")):
            monkeypatch.delenv(name)
    for name in "HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA":
        monkeypatch.setenv(name, str(home))


if WINDOWS:
    ssl.create_default_context()  # OpenSSL finds its libraries on the PATH, which tests replace.


def pytest_runtest_setup(item):
    if item.get_closest_marker("posix"):
        needs_posix()


@pytest.fixture
def world(tmp_path, monkeypatch):
    if WINDOWS:
        monkeypatch.setattr(Path, "symlink_to", lambda *_: pytest.skip("links need a privilege on Windows"))
    return World(tmp_path.resolve())


@pytest.fixture
def standin():
    with StandIn() as server:
        yield server
        server.shutdown()


def component(name):
    """A real program that .ci/run installs."""
    path = os.environ.get(f"ADVISOR_SETUP_TEST_{name}")
    return Path(path) if path else pytest.skip(f"ADVISOR_SETUP_TEST_{name} does not name the real component")


@pytest.fixture(scope="session")
def client_binary():
    return component("CLIENT")


@pytest.fixture(scope="session")
def old_client_binary():
    return component("OLD_CLIENT")


@pytest.fixture
def real_component():
    return component


@pytest.fixture
def real_world(world, standin, client_binary):
    """A world whose `claude` is the real client, routed to the stand-in."""
    world.real_client(client_binary, standin)
    return world


@pytest.fixture
def sandbox(world):
    """The value of the setting that turns on Claude Code's Bash sandbox. Ask for it after the real client."""
    if not (shutil.which("bwrap") and shutil.which("socat")):
        pytest.skip("Claude Code's sandbox needs bubblewrap and socat")
    # The sandbox keeps sockets in this folder, and under pytest's own their paths would be too long.
    with TemporaryDirectory() as folder:
        world.env["TMPDIR"] = folder
        yield {"enabled": True, "enableWeakerNestedSandbox": True, "failIfUnavailable": True}


@pytest.fixture
def content(tmp_path, monkeypatch):
    """A copy of content/ to change."""

    def forget():
        for cached in load_catalog, load_corpus:
            cached.cache_clear()

    monkeypatch.setattr(library, "CONTENT", shutil.copytree(library.CONTENT, tmp_path / "content"))
    forget()
    yield library.CONTENT
    forget()


@pytest.fixture
def edit_catalog(content):
    def edit(pattern, new):
        path = content / "catalog.toml"
        path.write_text(re.sub(re.escape(pattern), new, path.read_text("utf-8")), "utf-8")

    return edit
