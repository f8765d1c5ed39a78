"""`troubleshoot` offers to ask the shell where reading the profile cannot settle things."""

import pytest

from support.scripted import Script, converse
from support.shells import KILL
from support.transcripts import append, reply

pytestmark = pytest.mark.posix

QUESTION = "Run your profile and ask your shell?"
# No reading of the text finds this definition.
HIDDEN = f"touch ~/ran\nname=clau; eval \"alias ${{name}}de='{KILL}=1 ${{name}}de'\""


class Answering(Script):
    """Stops at the first question that it has no answer for."""

    def select(self, question, choices, default, **options):
        if not self.answers:
            raise KeyboardInterrupt
        return super().select(question, choices, default, **options)


@pytest.mark.parametrize("way_in", [["troubleshoot"], []])
@pytest.mark.parametrize("answer", ["yes", "no"])
def test_when_all_looks_right_and_the_last_session_had_no_advisor(world, use, way_in, answer):
    use("bash", HIDDEN)
    append(world, *reply("a"))
    script = Answering(*([] if way_in else ["fix"]), answer)
    run = converse(world, script, *way_in)
    assert script.asked[-1][0] == QUESTION
    assert ((world.home / "ran").exists(), KILL in run.text) == (answer == "yes", answer == "yes")


def test_a_shell_with_nothing_to_add_is_asked_once(world, use):
    use("bash", "true")
    append(world, *reply("a"))
    script = Answering("yes")
    assert "Your shell changes nothing" in converse(world, script, "troubleshoot").text
    assert len(script.asked) == 1


def test_a_scripts_yes_does_not_run_the_profile(world, use):
    use("bash", HIDDEN)
    append(world, *reply("a"))
    world.run("troubleshoot", "--no-input", "--yes")
    assert not (world.home / "ran").exists()


def test_when_a_definition_leaves_the_verdict_unknown(world, use):
    use("bash", f"alias claude='{KILL}=1 claude'")
    script = Answering("yes")
    run = converse(world, script, "troubleshoot")
    assert (script.asked[0][0], "The advisor is off" in run.text) == (QUESTION, True)
