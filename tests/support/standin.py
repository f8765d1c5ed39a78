"""A loopback stand-in for the Messages API. It forwards nothing."""

import json
import threading
from collections.abc import Iterable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    path: str
    headers: dict
    """With lower-case names."""
    body: dict

    @property
    def is_message(self):
        return "messages" in self.body and "count_tokens" not in self.path

    @property
    def advisor_tool(self):
        return next(
            (tool for tool in self.body.get("tools", []) if tool.get("type") == "advisor_20260301"), None
        )

    @property
    def live_advisor(self):
        """The advisor's model, unless its entry is absent or dormant."""
        tool = self.advisor_tool
        woken = '"tool_reference", "name": "advisor"' in json.dumps(self.body["messages"])
        return tool["model"] if tool and (woken or not tool.get("defer_loading")) else None


class Reply(NamedTuple):
    status: int
    body: bytes | Iterable[bytes] = b""
    headers: tuple = (("content-type", "application/json"),)


def error(status, text):
    body = {"type": "error", "error": {"type": "invalid_request_error", "message": text}}
    return Reply(status, json.dumps(body).encode())


def message(request, blocks=({"type": "text", "text": "ok"},), stop_reason="end_turn", **usage):
    """One assistant turn, streamed if the request asks for that."""
    usage = {"input_tokens": 10, "output_tokens": 5, **usage}
    turn = {
        "id": f"msg_{id(request)}",
        "type": "message",
        "role": "assistant",
        "model": request.body["model"],
    }
    if not request.body.get("stream"):
        whole = {**turn, "content": list(blocks), "stop_reason": stop_reason, "usage": usage}
        return Reply(200, json.dumps(whole).encode())
    opening = {"input_tokens": usage["input_tokens"], "output_tokens": 1}
    events = [
        {"type": "message_start", "message": {**turn, "content": [], "stop_reason": None, "usage": opening}}
    ]
    for index, block in enumerate(blocks):
        is_text = block["type"] == "text"
        start = {**block, "text": ""} if is_text else block
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        if is_text:
            events.append(
                {"type": "content_block_delta", "index": index, "delta": {**block, "type": "text_delta"}}
            )
        if block["type"] == "thinking":
            delta = {"type": "signature_delta", "signature": block["signature"]}
            events.append({"type": "content_block_delta", "index": index, "delta": delta})
        if block["type"] == "tool_use":
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            events.append({"type": "content_block_delta", "index": index, "delta": delta})
        events.append({"type": "content_block_stop", "index": index})
    events += [
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
        {"type": "message_stop"},
    ]
    stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Reply(200, stream.encode(), (("content-type", "text/event-stream"),))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, json.loads(raw) if raw.startswith(b"{") else {})
        self.server.requests.append(request)
        reply = self.server.answer(request) if request.is_message else Reply(404)
        self.send_response(reply.status)
        for header in reply.headers:
            self.send_header(*header)
        if isinstance(reply.body, bytes):
            self.send_header("content-length", str(len(reply.body)))
        self.end_headers()
        for chunk in [reply.body] if isinstance(reply.body, bytes) else reply.body:
            self.wfile.write(chunk)

    do_GET = do_HEAD = do_POST

    def log_message(self, *args):
        pass


class StandIn(ThreadingHTTPServer):
    """Set `answer` to script the replies. As a proxy it refuses every tunnel, so nothing leaves."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.answer = message
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def messages(self):
        return [request for request in self.requests if request.is_message]

    def handle_error(self, *args):
        """Clients hang up early on purpose."""
