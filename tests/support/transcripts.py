"""Transcripts for tests: ones that the real client wrote, and lines to build others from."""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

from advisor_setup.claude.transcripts.locate import folder_name

RECORDED = Path(__file__).parent.parent / "data/transcripts"
EXPECTED = json.loads((RECORDED / "expected.json").read_text())

NOON = datetime(2026, 12, 15, 12, tzinfo=UTC).timestamp()
MAIN, ADVISOR = "claude-sonnet-5-5", "claude-opus-5-5"
ADVICE = {"type": "advisor_result", "text": "Keep it small."}
TEXT = {"type": "text", "text": "Done."}


def project_folder(world):
    return world.home / ".claude/projects" / folder_name(str(world.cwd))


def install(world, scenario):
    """Lays a recorded scenario in the world's project, and returns its first session."""
    shutil.copytree(RECORDED / scenario, project_folder(world), dirs_exist_ok=True)
    return project_folder(world) / min((RECORDED / scenario).glob("*.jsonl")).name


def encode(lines):
    return b"".join(
        line if isinstance(line, bytes) else json.dumps(line, separators=(",", ":")).encode() + b"\n"
        for line in lines
    )


def append(world, *lines, session="session", folder=None):
    path = (folder or project_folder(world)) / f"{session}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(encode(lines))
    return path


def entry(kind, at=NOON, **fields):
    stamp = datetime.fromtimestamp(at, UTC).isoformat()
    return {"parentUuid": None, "isSidechain": False, **fields, "type": kind, "timestamp": stamp}


def offer(at=NOON):
    return entry("attachment", at, attachment={"type": "advisor_tool", "available": True, "model": ADVISOR})


def withdrawal(at=NOON, **fields):
    return entry("attachment", at, attachment={"type": "advisor_tool", "available": False, **fields})


def reply(name, blocks=(TEXT,), at=NOON, stop="end_turn", model=MAIN, **usage):
    """One line for each block. Unless told otherwise, it costs $0.003."""
    head = {"model": model, "id": f"msg_{name}", "type": "message", "role": "assistant"}
    tail = {"stop_reason": stop, "usage": {"input_tokens": 1000, "output_tokens": 100, **usage}}
    return [entry("assistant", at, message={**head, "content": [block], **tail}) for block in blocks]


def call_blocks(name, content=ADVICE):
    return [
        {"type": "server_tool_use", "id": f"srvtoolu_{name}", "name": "advisor", "input": {}},
        {"type": "advisor_tool_result", "tool_use_id": f"srvtoolu_{name}", "content": content},
    ]


def failed(code):
    return {"type": "advisor_tool_result_error", "error_code": code}


def advisor_pass(**fields):
    """Unless told otherwise, it costs $0.24."""
    return {
        "type": "advisor_message",
        "model": ADVISOR,
        "input_tokens": 50_000,
        "output_tokens": 2000,
        **fields,
    }


def consultation(name, content=ADVICE, **options):
    passes = [] if "error_code" in content else [advisor_pass()]
    return reply(name, [TEXT, *call_blocks(name, content), TEXT], **{"iterations": passes, **options})


def prompt(text="Go on.", at=NOON, mode="default"):
    return entry("user", at, message={"role": "user", "content": text}, permissionMode=mode)


def notice(kind, at=NOON):
    return entry("attachment", at, attachment={"type": kind})
