import os
import shutil

import pytest

from support.shells import PROFILES
from support.world import PAIR, USER


@pytest.fixture
def use(world):
    """Gives the user that shell, with that profile."""
    world.write(USER, PAIR)
    world.env["PATH"] += ":/usr/bin:/bin"

    def use(shell, profile):
        program = os.environ.get(f"ADVISOR_SETUP_TEST_{shell.upper()}") or shutil.which(shell)
        world.env["SHELL"] = program or pytest.skip(f"{shell} is not installed")
        return world.write(PROFILES[shell], profile + "\n")

    return use
