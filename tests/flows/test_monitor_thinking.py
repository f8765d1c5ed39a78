"""A budget's stop changes the tools and the history, which the API checks earlier thinking against."""

import hashlib
import json
from itertools import count

from support.standin import error, message
from support.transcripts import advisor_pass, call_blocks
from support.world import PAIR, USER

# The start of the error as Anthropic documents it.
REFUSAL = (
    "messages.1.content.0: Invalid `signature` in `thinking` block. "
    "The block is bound to a different conversation."
)
STEPS = 4


def signature(request):
    """Stands for the API's check of all that came before a block. Here only the tools count."""
    names = [tool["name"] for tool in request.body["tools"]]
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()


def signatures_in(request):
    contents = [each["content"] for each in request.body["messages"] if isinstance(each["content"], list)]
    return [block["signature"] for content in contents for block in content if block["type"] == "thinking"]


def test_the_task_is_finished_without_the_thinking_that_came_before_the_stop(real_world, standin):
    numbers, seen = count(1), []

    def answer(request):
        if not request.body.get("tools"):
            return message(request)
        if any(each != signature(request) for each in signatures_in(request)):
            seen.append("refused")
            return error(400, REFUSAL)
        seen.append((bool(request.live_advisor), len(signatures_in(request))))
        number = next(numbers)
        blocks = [{"type": "thinking", "thinking": "Hmm.", "signature": signature(request)}]
        passes = []
        if request.live_advisor:
            blocks += call_blocks(number)
            passes = [advisor_pass(model=request.live_advisor)]
        if number == STEPS:
            return message(request, [*blocks, {"type": "text", "text": "Finished."}], iterations=passes)
        read = {"type": "tool_use", "id": f"toolu_{number}", "name": "Read", "input": {"file_path": "a"}}
        return message(request, [*blocks, read], "tool_use", iterations=passes)

    standin.answer = answer
    real_world.write(USER, PAIR)
    real_world.onboard()
    real_world.run("monitor", "--yes", "--answer=budget=0.40", "--answer=at-budget=stop")
    result = json.loads(real_world.session().splitlines()[-1])
    assert (result["is_error"], result["result"]) == (False, "Finished.")
    # For each request that was answered: whether it could consult, and how many thinking blocks it held.
    assert seen == [(True, 0), (True, 1), "refused", (False, 0), (False, 1)]
