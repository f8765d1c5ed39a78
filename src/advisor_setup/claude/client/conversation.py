"""Asks the installed client whether the advisor is attached. No prompt is sent and no token is spent.

Its reply holds `env` values in clear, so only the fields below ever leave this module.
"""

import json
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from advisor_setup.claude.client.program import Client, guard_arguments, is_plain_model, quiet_arguments
from advisor_setup.claude.machine import Machine
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.verdict import Answer, Silence
from advisor_setup.rules.usage.outcomes import refusal_in

ANSWER_SECONDS = 8.0
REFRESH_SECONDS = 2.0

_STREAMS = ["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]


def ask_client(
    client: Client, machine: Machine, snapshot: Snapshot, *, refresh: bool = False
) -> Answer | Silence:
    """The answer, or why there is none. `refresh` leaves the client time to fetch its flags first."""
    models = snapshot.launch.models
    if not all(map(is_plain_model, models.values())):
        return Silence.LAUNCH_LINE
    # A relative config folder is one that the current folder provides.
    if not Path(machine.env.get(var.CONFIG_DIR) or machine.home).is_absolute():
        return Silence.UNTRUSTED
    options = [
        *guard_arguments(snapshot),
        *quiet_arguments(),
        *(f"{name}={value}" for name, value in models.items()),
    ]
    try:
        process = subprocess.Popen(
            [client.path, *_STREAMS, *options],
            env=client.env,
            cwd=machine.cwd if snapshot.trusted else client.neutral_folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except OSError:
        return Silence.NO_ANSWER
    with process:
        try:
            output, errors = _converse(process, refresh)
        except subprocess.TimeoutExpired:
            return Silence.TIMEOUT
        finally:
            process.kill()
    if refusal_in(errors.decode(errors="replace")) and process.returncode:
        return Answer(None, None)
    try:
        return _read(output)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return Silence.NO_ANSWER


def _converse(process: "subprocess.Popen[bytes]", refresh: bool) -> tuple[bytes, bytes]:
    requests = [
        json.dumps({"type": "control_request", "request_id": name, "request": {"subtype": name}}).encode()
        + b"\n"
        for name in ("initialize", "get_settings")
    ]
    if refresh:
        with suppress(subprocess.TimeoutExpired):
            process.wait(REFRESH_SECONDS)
    return process.communicate(b"".join(requests), timeout=ANSWER_SECONDS)


def _read(output: bytes) -> Answer:
    events = [json.loads(line) for line in output.splitlines() if line.startswith(b"{")]
    responses = [event["response"] for event in events if event.get("type") == "control_response"]
    replies: dict[str, Any] = {each["request_id"]: each.get("response", {}) for each in responses}
    settings, account = replies["get_settings"], replies.get("initialize", {}).get("account")
    main, advisor = settings["applied"]["model"], settings["applied"]["advisor"]
    if not isinstance(main, str) or not isinstance(advisor, str | None):
        raise TypeError("applied")
    signed_in = account is None or any(value not in ("none", "firstParty") for value in account.values())
    rejected = [
        (Path(each["file"]), str(each["path"])) for each in settings.get("errors", []) if each.get("file")
    ]
    return Answer(main, advisor, signed_in, rejected)
