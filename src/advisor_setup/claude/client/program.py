"""Finds the installed client and starts it without letting an untrusted folder steer it."""

import json
import os
import re
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from advisor_setup.claude.machine import Machine
from advisor_setup.rules.config.snapshot import Snapshot

VERSION_SECONDS = 5

# Settings that make the client run a command, or send the key somewhere, as it starts.
QUIET_START = {
    "apiKeyHelper": "",
    "awsAuthRefresh": "",
    "awsCredentialExport": "",
    "gcpAuthRefresh": "",
    "otelHeadersHelper": "",
    "env": {"CLAUDE_CODE_ENABLE_GATEWAY_MODEL_DISCOVERY": "0"},
}


class Client(NamedTuple):
    path: Path
    env: dict[str, str]
    """The user's environment, with a PATH that holds nothing of an untrusted project."""
    neutral_folder: Path
    """Where to start it when it should see no project."""

    def version(self) -> Version | None:
        try:
            done = subprocess.run(
                [self.path, "--version"],
                env=self.env,
                cwd=self.neutral_folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=VERSION_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired):
            return None
        match = re.search(rb"\b(\d{1,4}\.\d{1,4}\.\d{1,6})\b\S* \(Claude Code\)", done.stdout)
        return Version(match[1].decode()) if match else None


def find_client(machine: Machine, snapshot: Snapshot) -> Client | None:
    """The first `claude` on the PATH that the current folder does not provide."""
    root = snapshot.project_root
    # Home, or a folder above it, is not a project: the usual install is under it.
    guarded = not snapshot.trusted and not machine.home.is_relative_to(root)
    separator = ";" if machine.platform == "windows" else ":"
    folders = [
        folder
        for folder in map(Path, machine.env.get("PATH", "").split(separator))
        if folder.is_absolute() and not (guarded and Path(os.path.realpath(folder)).is_relative_to(root))
    ]
    env = {**machine.env, "PATH": separator.join(map(str, folders))}
    names = ("claude.exe", "claude.cmd") if machine.platform == "windows" else ("claude",)
    paths = (folder / name for folder in folders for name in names)
    path = next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)
    return Client(path, env, Path(machine.home.anchor)) if path else None


def run_interactively(client: Client, machine: Machine, words: Sequence[str]) -> bool:
    """Whether it could be started. It is an ordinary start, so the client shows its own trust prompt."""
    # cmd.exe, which runs a .cmd, would act on these.
    if client.path.suffix == ".cmd" and any(set(word) & set('"%&|<>^!\n') for word in words):
        return False
    # Ctrl-C belongs to the client now. A handler, unlike SIG_IGN, is not inherited.
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        subprocess.run([client.path, *words], env=machine.env, cwd=machine.cwd)
    finally:
        signal.signal(signal.SIGINT, previous)
    return True


def guard_arguments(snapshot: Snapshot) -> list[str]:
    """Every print-mode start takes these: in that mode the client shows no trust prompt."""
    sources = [] if snapshot.trusted else ["--setting-sources", "user"]
    return ["--safe-mode", "--strict-mcp-config", *sources]


def quiet_arguments() -> list[str]:
    """For a start that sends no model request, and so needs no credential."""
    return ["--no-session-persistence", "--settings", json.dumps(QUIET_START, separators=(",", ":"))]


def is_plain_model(name: str) -> bool:
    """Whether a name is safe to pass on, even through the cmd.exe that runs `claude.cmd`."""
    return bool(re.fullmatch(r"[A-Za-z0-9_.:@/\[\] -]{0,300}", name))
