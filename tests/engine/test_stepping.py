import pytest

from advisor_setup.engine.schema import build_flow
from advisor_setup.engine.stepping import Move, back, replay
from advisor_setup.errors import Problem


def flow(**nodes):
    return build_flow({"nodes": nodes})


END = {"type": "end"}
FLOWS = {
    "main": flow(
        start={"type": "ask", "choices": ["a", "b", "c"], "go": {"c": "tail"}, "next": "table"},
        table={
            "type": "branch",
            "cases": [
                {"when": {"start": ["a", "b"], "given": "yes"}, "set": {"first": "yes"}, "go": "call"},
                {"when": {"start": "a"}, "go": "second"},
            ],
            "default": "last",
        },
        call={"type": "call", "flow": "inner", "next": "last"},
        tail={"type": "call", "flow": "inner"},
        second=END,
        last=END,
    ),
    "inner": flow(start=END),
}


@pytest.mark.parametrize(
    ("answer", "facts", "place", "finished"),
    [
        ("a", {"given": "yes"}, ("inner", "start"), False),
        ("b", {"given": "yes"}, ("inner", "start"), False),
        ("a", {}, ("main", "second"), True),
        ("b", {"given": "no"}, ("main", "last"), True),
        ("c", {}, ("inner", "start"), True),
    ],
)
def test_keys_are_anded_lists_are_ored_and_the_first_match_wins(answer, facts, place, finished):
    position = replay(FLOWS, "main", facts, [Move({"start": answer})])
    assert ((position.flow, position.name), position.finished) == (place, finished)


def test_a_call_returns_with_the_facts_that_were_set():
    position = replay(FLOWS, "main", {"given": "yes"}, [Move({"start": "a"}), Move({})])
    assert (position.name, position.facts["first"]) == ("last", "yes")


def test_back_skips_what_was_not_asked_and_stops_at_what_is_final():
    asked, silent, final = Move({}, asked=True), Move({}), Move({}, final=True)
    assert back([asked, silent, asked, silent]) == 2
    assert back([asked, final, silent]) is None
    assert back([final, asked]) == 1
    assert back([silent]) is None


def test_a_loop_of_branches_is_an_error_and_not_a_hang():
    flows = {"main": flow(start={"type": "branch", "cases": [], "default": "start"})}
    with pytest.raises(Problem, match="endless-loop"):
        replay(flows, "main", {}, [])
