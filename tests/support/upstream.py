"""Scripts for the stand-in: an API that knows the advisor, and the faults of a route in front of it."""

import json
from itertools import count

from support.standin import Reply, error, message
from support.transcripts import advisor_pass, call_blocks

BETA = "advisor-tool-2026-03-01"
INPUT_TAG = "tools.0: Input tag 'advisor_20260301' found using 'type' does not match any of the expected tags"
CALL = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "advisor", "input": {}}
TEXT = {"type": "text", "text": "OK"}
ADVICE = {"type": "advisor_redacted_result", "encrypted_content": "c2VhbGVk"}


def betas(request):
    return [value.strip() for value in request.headers.get("anthropic-beta", "").split(",") if value]


def consultation(request, content=ADVICE, usage=True):
    """The advisor reads 2,000 tokens and writes 500. Without `content`, its blocks are left out."""
    result = {"type": "advisor_tool_result", "tool_use_id": CALL["id"], "content": content}
    advisor = {"type": "advisor_message", "model": request.advisor_tool["model"]}
    iterations = [{"type": "message", "input_tokens": 10, "output_tokens": 5}]
    if usage:
        iterations.append({**advisor, "input_tokens": 2000, "output_tokens": 500})
    return message(request, [CALL, result, TEXT] if content else [TEXT], iterations=iterations)


def api(request, knows_tool=True):
    if not request.path.startswith("/v1/messages"):
        return error(404, "Not found")
    if unknown := [value for value in betas(request) if value != BETA]:
        return error(400, f"Unexpected value(s) `{unknown[0]}` for the `anthropic-beta` header.")
    tool = request.advisor_tool
    if not tool:
        return message(request)
    if not knows_tool or BETA not in betas(request):
        return error(400, INPUT_TAG)
    if not tool["model"].startswith("claude-"):
        return error(400, f"tools.0.model: {tool['model']}")
    return consultation(request)


def with_tool(answer):
    """A route that treats only requests with the tool in its own way."""
    return lambda request: answer(request) if request.advisor_tool else api(request)


def when_live(answer):
    return lambda request: answer(request) if request.body.get("stream") else api(request)


def without_header(request):
    return request._replace(headers={**request.headers, "anthropic-beta": ""})


def without_tools(request):
    return request._replace(body={**request.body, "tools": []})


def page(status, text="Bad Request"):
    body = f"<html><head><style>p {{ margin: 0 }}</style></head><body><p>{text}</p></body></html>"
    return Reply(status, body.encode(), (("content-type", "text/html"),))


def openai_api(request):
    """A Responses API whose model calls the first function that it is offered."""
    tools, model = request.body.get("tools"), request.body["model"]
    if tools and "function_call_output" not in json.dumps(request.body["input"]):
        item = {"type": "function_call", "call_id": "call_1", "name": tools[0]["name"], "arguments": "{}"}
    else:
        content = [{"type": "output_text", "text": "OK", "annotations": []}]
        item = {"type": "message", "role": "assistant", "content": content}
    output = [{**item, "id": "item_1", "status": "completed"}]
    usage = {"input_tokens": 100, "output_tokens": 5, "total_tokens": 105}
    body = {"id": "resp_1", "object": "response", "created_at": 1, "status": "completed", "model": model}
    return Reply(200, json.dumps({**body, "output": output, "usage": usage}).encode())


def refusing(request):
    """A gateway that rejects the tool, which the client then silently drops."""
    return error(400, INPUT_TAG) if request.advisor_tool else message(request)


def working(steps, content=ADVICE):
    """A model that takes `steps` requests over a turn, and consults in each one that lets it, for $0.24."""
    numbers = count()

    def answer(request):
        if not request.body.get("tools"):
            return message(request)
        number = next(numbers)
        last = (number + 1) % steps == 0
        blocks = [
            TEXT
            if last
            else {"type": "tool_use", "id": f"toolu_{number}", "name": "Read", "input": {"file_path": "a"}}
        ]
        passes = []
        if request.live_advisor:
            blocks[:0] = call_blocks(number, content)
            passes = [] if "error_code" in content else [advisor_pass(model=request.live_advisor)]
        return message(request, blocks, "end_turn" if last else "tool_use", iterations=passes)

    return answer
