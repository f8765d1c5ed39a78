"""Two options that must never give more than they say."""

import pytest

from advisor_setup.claude.config.settings import Snapshots
from support.transcripts import append, offer, reply


def test_a_session_whose_advisor_was_refused_with_a_400_is_not_attached(world):
    text = "API Error: 400 Input tag 'advisor_20260301' found"
    [line, *_] = reply("refused", [{"type": "text", "text": text}], model="<synthetic>")
    append(world, offer(), {**line, "isApiErrorMessage": True, "apiErrorStatus": 400})
    run = world.run("verify", "--json", "--require", "attached")
    assert (run.code, run.json["required"]["holds"]) == (1, False)


@pytest.mark.parametrize(("folder", "is_trusted"), [("project/part", True), ("other", False)])
def test_trust_project_does_not_follow_a_pasted_cd_out_of_the_project(world, folder, is_trusted):
    world.write(f"{folder}/.claude/settings.json", {})
    line = f"cd '{(world.root / folder).as_posix()}' && claude"
    files = Snapshots(world.machine._replace(trusts_project=True))
    snapshot = files.take([line])
    assert (snapshot.cwd, snapshot.trusted) == (world.root / folder, is_trusted)
