import os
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
    return Path(path)


@pytest.fixture
def real_world(world, standin, client_binary):
    """A world whose `claude` is the real client, routed to the stand-in."""
    world.real_client(client_binary, standin)
    return world
