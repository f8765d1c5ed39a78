"""Writes a synthetic Claude Code history and returns its true totals.

    python benchmarks/history.py FOLDER MEGABYTES [SEED [PLANNING]]

PLANNING is the percentage of sessions that begin in plan mode.

Lines are laid out as Claude Code 2.1.358 writes them. The proportions are assumed, not measured.
"""

import json
import random
import sys
import uuid
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

Line = dict[str, Any]

MAIN = "claude-sonnet-5-6"
ADVISOR = "claude-opus-5-6"
# USD per million tokens. Typed here on purpose: the totals must not come from the code that they check.
RATES = {
    MAIN: {
        "input_tokens": 2,
        "output_tokens": 10,
        "cache_read_input_tokens": 0.1,
        "cache_creation_input_tokens": 2.5,
    },
    ADVISOR: {"input_tokens": 4, "output_tokens": 20},
}
OUTCOME_WEIGHTS = {"reviewed": 88, "declined": 2, "unavailable": 7, "no_result": 3}
CONSULTING_REPLIES = 0.025
FORKED_SESSIONS = 0.05
PROJECTS = 15
FIRST_DAY = datetime.now(UTC) - timedelta(days=31)

_SOURCE = (
    'def total(cart):\n    """Prix TTC, en €."""\n    return sum(line["price"] for line in cart.lines)\n\n'
)
_TEXT = _SOURCE * 4000
_CLIENT = {"userType": "external", "entrypoint": "cli", "version": "2.1.358", "gitBranch": "main"}
_USAGE_DETAILS = {
    "output_tokens_details": {"thinking_tokens": 0},
    "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
    "service_tier": "standard",
    "inference_geo": "",
    "speed": "standard",
    "fallback_credit": None,
}


def write_history(folder: Path, megabytes: float, seed: int = 1, planning: int = 0) -> dict[str, Any]:
    """Fills `folder/projects`. Totals that `cost --json` also gives have the same keys."""
    writer = _Writer(Path(folder) / "projects", random.Random(seed), planning)
    while writer.totals["bytes"] < megabytes * 10**6:
        writer.write_session()
    totals = writer.totals
    return {
        "bytes": totals["bytes"],
        "files": totals["files"],
        "consultations": {outcome: totals[outcome] for outcome in OUTCOME_WEIGHTS},
        "advisor": {
            "input_tokens": totals[ADVISOR, "input_tokens"],
            "output_tokens": totals[ADVISOR, "output_tokens"],
            "cost_usd": writer.usd(ADVISOR),
        },
        "main": {"cost_usd": writer.usd(MAIN)},
    }


def write_session(folder: Path, megabytes: float, seed: int = 1) -> Path:
    """One long session."""
    writer = _Writer(folder, random.Random(seed))
    path = folder / f"{uuid.UUID(int=seed)}.jsonl"
    lines = []
    size = 0
    for line in writer.conversation(10**9):
        lines.append(line)
        size += len(json.dumps(line))
        if size > megabytes * 10**6:
            break
    writer.save(path, lines, sessionId=path.stem)
    return path


class _Writer:
    def __init__(self, projects: Path, chance: random.Random, planning: int = 0) -> None:
        self.planning = planning
        self.projects = projects
        self.chance = chance
        self.totals: Counter[Any] = Counter()
        self.clock = FIRST_DAY

    def usd(self, model: str) -> float:
        return round(sum(self.totals[model, kind] * rate for kind, rate in RATES[model].items()) / 10**6, 6)

    def write_session(self) -> None:
        self.clock = FIRST_DAY + timedelta(days=self.chance.uniform(0, 30))
        cwd = f"/home/dev/service{self.chance.randrange(PROJECTS)}"
        session = self._id()
        folder = self.projects / cwd.replace("/", "-")
        replies = 1 + int(self.chance.expovariate(1 / 70))
        plans = self.planning > 0 and self.chance.randrange(100) < self.planning
        lines = list(self.conversation(replies, planned=1 + replies // 4 if plans else 0))
        self.save(folder / f"{session}.jsonl", lines, cwd=cwd, sessionId=session)
        if self.chance.random() < FORKED_SESSIONS:
            fork = self._id()
            copies = [line for line in lines if "uuid" in line]
            self.save(folder / f"{fork}.jsonl", copies, cwd=cwd, sessionId=fork, requestSessionId=session)
        while self.chance.random() < 0.35:
            lines = list(self.conversation(self.chance.randint(2, 25)))
            path = folder / session / "subagents" / f"agent-{self._id()[:8]}.jsonl"
            self.save(path, lines, cwd=cwd, sessionId=session, sidechain=True)

    def conversation(self, replies: int, planned: int = 0) -> Iterator[Line]:
        """The first `planned` replies are in plan mode."""
        shape = self._id()
        tools = [{"name": "Read", "description": self._text(35_000)}, {"type": "advisor_20260301"}]
        prompt = {"role": "user", "content": 'Why is there no "advisor_tool_result"?'}
        yield self._entry(message=prompt, permissionMode="plan" if planned else "default")
        if planned:
            yield self._entry(attachment={"type": "plan_mode"})
        yield self._entry(attachment={"type": "advisor_tool", "available": True, "model": ADVISOR})
        yield {"type": "api-request-shape", "shapeHash": shape, "shape": {"tools": tools}}
        context = 18_000
        for index in range(replies):
            if planned and index == planned:
                yield self._entry(attachment={"type": "plan_mode_exit"})
            yield {"type": "api-request", "id": self._id(), "shapeHash": shape, "params": {"model": MAIN}}
            yield from self._reply(context)
            output = self._text(min(int(self.chance.lognormvariate(7.5, 1.3)), len(_TEXT)))
            result = {"tool_use_id": self._id(), "type": "tool_result", "content": output}
            yield self._entry(message={"role": "user", "content": [result]}, toolUseResult={"stdout": output})
            context = min(context + len(output) // 4, 900_000)

    def _reply(self, context: int) -> Iterator[Line]:
        own = self._count(
            MAIN,
            input_tokens=self.chance.randint(1, 9),
            output_tokens=self.chance.randint(30, 1200),
            cache_read_input_tokens=context,
            cache_creation_input_tokens=self.chance.randint(0, 2500),
        )
        written = own["cache_creation_input_tokens"]
        own["cache_creation"] = {"ephemeral_5m_input_tokens": written, "ephemeral_1h_input_tokens": 0}
        passes = [{**own, "type": "message"}]
        thinking = {"type": "thinking", "thinking": self._text(900)}
        blocks = [thinking] if self.chance.randint(0, 1) else []
        blocks.append({"type": "text", "text": self._text(self.chance.randint(20, 700))})
        if self.chance.random() < CONSULTING_REPLIES:
            blocks += self._consultation(context, passes)
        blocks.append(
            {"type": "tool_use", "id": self._id(), "name": "Read", "input": {"file_path": "cart.py"}}
        )
        head = {"model": MAIN, "id": f"msg_{self._id()}", "type": "message", "role": "assistant"}
        usage = {**own, **_USAGE_DETAILS, "iterations": passes}
        tail = {"stop_reason": "tool_use", "stop_sequence": None, "usage": usage, "stop_details": None}
        request = {"requestId": f"req_{self._id()}", "requestRef": self._id(), "advisorModel": ADVISOR}
        for index, block in enumerate(blocks):
            yield self._entry(message={**head, "content": [block], **tail}, apiBlockIndex=index, **request)

    def _consultation(self, context: int, passes: list[Line]) -> Iterator[Line]:
        (outcome,) = self.chance.choices(list(OUTCOME_WEIGHTS), list(OUTCOME_WEIGHTS.values()))
        self.totals[outcome] += 1
        call = f"srvtoolu_{self._id()}"
        yield {"type": "server_tool_use", "id": call, "name": "advisor", "input": {}}
        results = {
            "reviewed": {"type": "advisor_redacted_result", "encrypted_content": self._id() * 80},
            "declined": {"type": "advisor_result", "text": "", "stop_reason": "refusal"},
            "unavailable": {"type": "advisor_tool_result_error", "error_code": "too_many_requests"},
        }
        if outcome in results:
            yield {"type": "advisor_tool_result", "tool_use_id": call, "content": results[outcome]}
        if outcome in ("reviewed", "declined"):
            tokens = self._count(ADVISOR, input_tokens=context, output_tokens=self.chance.randint(400, 6000))
            passes.append({**tokens, "type": "advisor_message", "model": ADVISOR})

    def _count(self, model: str, **tokens: int) -> Line:
        self.totals.update({(model, kind): count for kind, count in tokens.items()})
        return tokens

    def _entry(self, **fields: Any) -> Line:
        self.clock += timedelta(seconds=self.chance.uniform(0.1, 8))
        kind = fields["message"]["role"] if "message" in fields else "attachment"
        stamp = self.clock.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        head = {"parentUuid": self._id(), "isSidechain": False}
        return {**head, **fields, "type": kind, "uuid": self._id(), "timestamp": stamp, **_CLIENT}

    def save(self, path: Path, lines: list[Line], sidechain: bool = False, **shared: str) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            for line in lines:
                whole = {**line, **shared, **({"isSidechain": sidechain} if "uuid" in line else {})}
                text = json.dumps(whole, separators=(",", ":"), ensure_ascii=False)
                self.totals["bytes"] += file.write(text.encode() + b"\n")
        self.totals["files"] += 1

    def _id(self) -> str:
        return str(uuid.UUID(int=self.chance.getrandbits(128), version=4))

    def _text(self, length: int) -> str:
        start = self.chance.randrange(len(_SOURCE))
        return _TEXT[start : start + length]


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4, 5):
        sys.exit(__doc__)
    print(json.dumps(write_history(Path(sys.argv[1]), float(sys.argv[2]), *map(int, sys.argv[3:])), indent=2))
