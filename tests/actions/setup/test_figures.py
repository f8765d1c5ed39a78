"""What the result screen says about money."""

import time

import pytest

from advisor_setup.actions.setup.figures import Figures
from advisor_setup.rules.models.offers import AdvisedPair
from advisor_setup.rules.models.pairs import resolve
from advisor_setup.rules.plan import Setup
from advisor_setup.workbench.cost.history import read_history
from support.transcripts import append, consultation, offer, prompt, reply

OPUS = "claude-opus-5-6"


def sessions(world, name, count, *, mode="default", advised=False, model=OPUS, **usage):
    """Each costs $0.30 on Opus."""
    usage |= {"input_tokens": 0, "output_tokens": 500, "cache_read_input_tokens": 100_000}
    for session in (f"{name}{n}" for n in range(count)):
        replies = [
            line for n in range(10) for line in reply(f"{session}-{n}", at=time.time(), model=model, **usage)
        ]
        append(world, prompt(mode=mode), *([offer()] if advised else []), *replies, session=session)


class Screen:
    def __init__(self, world, subscriber=False):
        self.snapshot = world.context.files.take()
        pair = AdvisedPair(self.model("sonnet"), self.model("opus"))
        self.figures = Figures(self.snapshot, read_history(world.context, 0), pair, subscriber=subscriber)

    def model(self, name):
        return resolve(self.snapshot, name)

    def setup(self, main, advisor=None):
        return Setup(self.model(main), None, advisor and self.model(advisor))

    def cost(self, *models):
        figure = self.figures.cost_of(self.setup(*models))
        return figure and figure.text

    def notes(self, advisor="opus"):
        lines = self.figures.notes(self.setup("opus"), self.setup("sonnet", advisor), wants_to_save=True)
        return " ".join(line.text for line in lines)


def test_each_approach_has_its_cost(world):
    sessions(world, "build", 3)
    assert Screen(world).cost("opusplan") is None
    sessions(world, "plan", 1, mode="plan")
    screen = Screen(world)
    assert [screen.cost(main) for main in ("sonnet", "opusplan", "opus")] == ["$0.60", "$0.75", "$1.20"]
    assert screen.cost("sonnet", "opus") == "$0.60 to $7.64"
    assert screen.notes() == (
        "Your 4 sessions of the last 30 days cost $1.20. "
        "Each cost below assumes the same tokens, and the range is for 0 to 4 consultations a session."
    )


def test_sessions_with_no_price_are_repriced_and_their_real_cost_is_a_floor(world):
    sessions(world, "known", 1)
    sessions(world, "unknown", 9, model="glm-5")
    screen = Screen(world)
    assert screen.cost("opus") == "$3.00"
    assert "Your 10 sessions of the last 30 days cost at least $0.30." in screen.notes()


def test_a_reply_without_its_final_usage_makes_every_cost_a_floor(world):
    sessions(world, "work", 2)
    append(world, *reply("cut", at=time.time(), stop=None, input_tokens=0, output_tokens=1), session="work0")
    screen = Screen(world)
    assert screen.cost("opus") == "at least $0.60"
    assert screen.cost("sonnet", "opus").startswith("at least $0.30 to")


def test_fast_mode_is_explained_and_no_row_passes_for_the_present_cost(world):
    sessions(world, "work", 2, speed="fast")
    screen = Screen(world)
    assert "Fast mode added $0.60" in screen.notes()
    assert not screen.figures.is_as_spent(screen.figures.cost_of(screen.setup("opus")))


@pytest.mark.parametrize(("count", "never"), [(9, False), (10, True)])
def test_ten_sessions_without_a_consultation(world, count, never):
    append(world, *consultation("long-ago", at=time.time() - 86_400))
    sessions(world, "silent", count, advised=True)
    screen = Screen(world)
    assert screen.figures.never_consulted == ("never consulted it" in screen.notes()) == never


def test_a_subscriber_is_not_told_that_fable_uses_their_limits(world):
    screen = Screen(world, subscriber=True)
    figures, model = screen.figures, screen.model
    assert "limits" in figures.consultation(model("opus"))
    assert "limits" in figures.price_change(model("sonnet"), model("opus"))
    for text in (
        figures.consultation(model("fable")),
        figures.price_change(model("opus"), model("fable")),
        screen.notes("fable"),
    ):
        assert "credits" in text and "limits" not in text
