"""Someone whose only Claude Code is the one inside an editor's extension."""

import shutil

import pytest

from support.world import PAIR, USER

pytestmark = pytest.mark.posix


def install(world, editor, version):
    world.fake_client(version)
    folder = f"home/{editor}/extensions/anthropic.claude-code-{version}-linux-x64"
    program = shutil.copy(
        world.root / "bin/claude", world.write(f"{folder}/resources/native-binary/claude", "")
    )
    world.remove_client()
    world.write(USER, PAIR)
    return str(program)


@pytest.mark.parametrize("editor", [".vscode", ".cursor", ".vscode-server"])
@pytest.mark.parametrize("command", ["doctor", "status"])
def test_the_extensions_newest_copy_is_used(world, editor, command):
    install(world, editor, "2.1.99")
    newest = install(world, editor, "2.1.358")
    result = world.run(command, "--json").json
    assert (result["verdict"], result["client_path"]) == ("on", newest)


def test_the_editors_own_variables_count_for_its_copy_alone(world):
    install(world, ".vscode", "2.1.358")
    variables = [{"name": "DISABLE_TELEMETRY", "value": "1"}]
    path = world.write("home/.config/Code/User/settings.json", {"claudeCode.environmentVariables": variables})
    result = world.run("doctor", "--json").json
    assert (result["verdict"], result["findings"][0]["source"]["path"]) == ("off", str(path))
    world.fake_client()
    assert world.run("doctor", "--json").json["verdict"] == "on"


def test_a_missing_program_is_not_called_too_old(world):
    world.remove_client()
    pages = {found["id"]: found["page"] for found in world.run("doctor", "--json").json["findings"]}
    assert pages["client-missing"] == "claude-not-found"
