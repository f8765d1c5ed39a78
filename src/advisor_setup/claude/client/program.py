"""Starts the installed client without letting an untrusted folder steer it."""

import json
import re
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from packaging.version import Version

from advisor_setup.claude.machine import child_env
from advisor_setup.claude.process import output_of
from advisor_setup.rules.config.briefing import Briefing, Silence, laid_over
from advisor_setup.rules.config.launch import DECISIVE_OPTIONS
from advisor_setup.rules.config.snapshot import Snapshot

VERSION_SECONDS = 5
NO_DISCOVERY = {"env": {"CLAUDE_CODE_ENABLE_GATEWAY_MODEL_DISCOVERY": "0"}}


def folder_for(snapshot: Snapshot) -> Path:
    """Where to start the client. A shim may go by the folder's files, so we leave an untrusted one."""
    return snapshot.cwd if snapshot.trusted and not snapshot.launch.folder else Path(snapshot.cwd.anchor)


def read_version(snapshot: Snapshot) -> Version | Silence:
    if not snapshot.programs:
        return Silence.LAUNCH_LINE if snapshot.launch.names_other_program else Silence.NO_CLIENT
    try:
        argv = snapshot.programs[0], "--version"
        _, output = output_of(argv, child_env(snapshot.env), folder_for(snapshot), VERSION_SECONDS)
    except TimeoutError:
        return Silence.TIMEOUT
    except OSError:
        return Silence.EXITED
    match = re.search(rb"\b(\d{1,4}\.\d{1,4}\.\d{1,6})\b\S* \(Claude Code\)", output)
    return Version(match[1].decode()) if match else Silence.EXITED


@contextmanager
def guarded(
    program: Path, briefing: Briefing, ours: Mapping[str, Any], *, with_agents: bool = False
) -> Iterator[list[str]]:
    """The start of every command in print mode, where the client shows no trust prompt.

    `with_agents` leaves out safe mode, which hides custom agents. `ours` must then turn the hooks off.
    """
    from tempfile import TemporaryDirectory

    # In a private file: a wrapper's settings may hold a key, and cmd.exe would mangle JSON.
    with TemporaryDirectory(prefix="advisor-setup-", ignore_cleanup_errors=True) as scratch:
        settings = Path(scratch, "settings.json")
        settings.write_text(json.dumps(laid_over(json.loads(briefing.settings), dict(ours))), "utf-8")
        argv = [str(program), "-p", "--strict-mcp-config"]
        if not with_agents:
            argv.append("--safe-mode")
        if not briefing.trusted:
            argv += ["--setting-sources", "user"]
        yield [*argv, "--settings", str(settings)]


def run_interactively(snapshot: Snapshot, env: Mapping[str, str], words: Sequence[str]) -> bool:
    """Whether it could be started. It is an ordinary start, so the client shows its own trust prompt."""
    program = snapshot.programs[0]
    launch = snapshot.launch
    # We do not go through the shell's alias, so we would lose its options, which may choose the route.
    aliased = [word for word in launch.words if not word.wrapped]
    aliased += [word for each in launch.unconfirmed for word in each.adds.words]
    needs_alias = any(word.typed in DECISIVE_OPTIONS for word in aliased)
    if needs_alias or launch.hides_something or launch.unseen_routes:
        return False
    # cmd.exe, which runs a .cmd, would act on these.
    if program.suffix == ".cmd" and any(set(word) & set('"%&|<>^!\n') for word in words):
        return False
    # Ctrl-C belongs to the client now. A handler, unlike SIG_IGN, is not inherited.
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        subprocess.run([program, *words], env={**snapshot.env, "PATH": env.get("PATH", "")}, cwd=snapshot.cwd)
    finally:
        signal.signal(signal.SIGINT, previous)
    return True


def is_plain_model(name: str) -> bool:
    """Whether a name is safe to pass on, even through the cmd.exe that runs `claude.cmd`."""
    return bool(re.fullmatch(r"[A-Za-z0-9_.:@/\[\] -]{0,300}", name))
