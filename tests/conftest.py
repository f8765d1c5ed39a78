import os
import socket
from pathlib import Path

import pytest
from hypothesis import settings

from advisor_setup.knowledge import library
from support.standin import StandIn
from support.world import World

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _english():
    library.use(library.Library())


@pytest.fixture
def world(tmp_path):
    return World(tmp_path.resolve())


@pytest.fixture
def standin():
    with StandIn() as server:
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def client_binary():
    path = os.environ.get("ADVISOR_SETUP_TEST_CLIENT")
    if not path:
        pytest.skip("ADVISOR_SETUP_TEST_CLIENT does not name a Claude Code binary")
    # The real client reads the machine's own policy folder and calls home, whatever we pass it.
    if [name for _, name in socket.if_nameindex()] != ["lo"] or not os.path.ismount("/etc/claude-code"):
        pytest.fail("the real client runs only under .ci/sandbox")
    return Path(path)


@pytest.fixture
def real_world(world, standin, client_binary):
    """A world whose `claude` is the real client, routed to the stand-in."""
    world.remove_client()
    (world.root / "bin/claude").symlink_to(client_binary)
    (world.root / "tmp").mkdir()
    world.env |= {
        "PATH": f"{world.root / 'bin'}:/usr/bin:/bin",
        "TMPDIR": str(world.root / "tmp"),
        "ANTHROPIC_BASE_URL": standin.url,
        "HTTPS_PROXY": standin.url,
        "NO_PROXY": "127.0.0.1",
        "DISABLE_AUTOUPDATER": "1",
    }
    return world
