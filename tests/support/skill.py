"""The repository as a plugin: served by git on loopback, and used by a scripted model in the real client."""

import json
import shlex
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

from support.standin import message

ROOT = Path(__file__).parents[2]
LAUNCHER = ROOT / "content/skills/help/launcher.sh"
_SHIPPED = (".claude-plugin", "content", "flows", "src")


class _GitHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        path, _, query = self.path.partition("?")
        env = self.server.env | {
            "GIT_PROJECT_ROOT": str(self.server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("content-type", ""),
        }
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        reply = subprocess.run(["git", "http-backend"], input=sent, env=env, capture_output=True, check=True)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply.stdout)

    do_GET = do_POST

    def log_message(self, *args):
        pass


class GitServer(ThreadingHTTPServer):
    """Serves the working tree as one commit. Claude Code refuses a `file://` marketplace."""

    def __init__(self, world):
        super().__init__(("127.0.0.1", 0), _GitHandler)
        self.folder, self.env = world.root / "served", world.env
        self.url = f"http://127.0.0.1:{self.server_port}/advisor-setup.git"
        repository = self.folder / "advisor-setup.git"
        for name in _SHIPPED:
            shutil.copytree(ROOT / name, repository / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in "pyproject.toml", "README.md":
            shutil.copy(ROOT / name, repository)
        author = "-c user.name=Test -c user.email=test@example.com"
        commit = f"git init -q && git add . && git {author} commit -qm Plugin"
        done = world.shell(f"cd {shlex.quote(str(repository))} && {commit}")
        assert done.code == 0, done
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()


def _text_of(content):
    if isinstance(content, str):
        return content
    return "\n".join(_text_of(block.get("text") or block.get("content") or "") for block in content)


def play(world, standin, prompt, model, user=lambda tool, request: request):
    """One turn. Returns the tools that needed the user, each with its input.

    `model` is a generator. It yields a tool's name and input, and is sent the text that comes back.
    `user` returns the input to allow, or None to refuse.
    """
    numbers, failures = count(), []

    def answer(request):
        if not request.body.get("tools"):
            return message(request)
        number = next(numbers)
        last = next(each for each in reversed(request.body["messages"]) if each["role"] == "user")
        try:
            name, arguments = model.send(_text_of(last["content"]) if number else None)
        except StopIteration:
            return message(request)
        except Exception as failure:  # It would be lost in the server's thread.
            failures.append(failure)
            return message(request)
        call = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": arguments}
        return message(request, [call], "tool_use")

    standin.answer = answer
    asked = _turn(world, prompt, user)
    if failures:
        raise failures[0]
    assert model.gi_frame is None, "the turn ended before the script did"
    return asked


def _turn(world, prompt, user):
    asked = []
    command = (
        "claude -p --input-format stream-json --output-format stream-json --verbose "
        "--permission-mode default --permission-prompt-tool stdio"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command.split(), env=world.env, cwd=world.cwd, **pipes) as client:

        def send(event):
            print(json.dumps(event), file=client.stdin, flush=True)

        send({"type": "user", "message": {"role": "user", "content": prompt}})
        for event in map(json.loads, client.stdout):
            if event["type"] == "result":
                break
            if event["type"] == "control_request":
                asked.append((event["request"]["tool_name"], event["request"]["input"]))
                allowed = user(*asked[-1])
                decision = {"behavior": "allow", "updatedInput": allowed}
                if allowed is None:
                    decision = {"behavior": "deny", "message": "No."}
                response = {"subtype": "success", "request_id": event["request_id"], "response": decision}
                send({"type": "control_response", "response": response})
        client.communicate()
    return asked
