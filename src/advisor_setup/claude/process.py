"""A program that we started: its output is bounded, and nothing of it outlives `stop`."""

import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

MAX_LINE_BYTES = 50_000_000

_POLL_SECONDS = 0.02
_CLEANUP_SECONDS = 0.2
# On a busy machine, the last lines of a program can reach us this long after it has ended.
_LAST_LINES_SECONDS = 0.5
_REMARK_BYTES = 2000
_MAX_OUTPUT_LINES = 10_000


class Child:
    def __init__(
        self,
        argv: Sequence[str | Path],
        env: Mapping[str, str],
        cwd: Path,
        keep: Callable[[str], object] = lambda line: False,
    ) -> None:
        """`keep` chooses among the lines of its standard error. Raises OSError if it cannot start."""
        self._process = subprocess.Popen(
            argv,
            env=env,
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        self.remarks: deque[str] = deque(maxlen=200)
        """The latest of the lines that `keep` chose."""
        self._lines: queue.Queue[bytes | None] = queue.Queue(maxsize=8)
        self._stopped = False

        def remark(line: bytes | None) -> None:
            if line and keep(text := line[:_REMARK_BYTES].decode(errors="replace")):
                self.remarks.append(text)

        self._listener = _in_background(_pump, self._process.stderr, remark)
        _in_background(_pump, self._process.stdout, self._put)

    def send(self, data: bytes, *, last: bool = False) -> None:
        """Write to its input, and close that after the `last`. A large message could block, so send none."""
        assert self._process.stdin
        with suppress(OSError, ValueError):
            self._process.stdin.write(data)
        if last:
            with suppress(OSError):
                self._process.stdin.close()

    def line(self, deadline: float) -> bytes | None:
        """The next line of its output, or None once it has ended. Raises TimeoutError."""
        ended = False
        while True:
            try:
                line = self._lines.get(timeout=_LAST_LINES_SECONDS if ended else _POLL_SECONDS)
            except queue.Empty:
                # A child of its own may hold the pipe open for ever.
                if ended:
                    return None
                ended = self._process.poll() is not None
                if not ended and time.monotonic() > deadline:
                    raise TimeoutError from None
            else:
                if line is None:
                    self._lines.put(None)
                return line

    def stop(self, grace: float = 0) -> int:
        """Its exit code. It gets `grace` seconds to end by itself, once its input is closed."""
        if not self._stopped:
            self._stopped = True
            self.send(b"", last=True)
            try:
                self._listener.join(grace)
                self._process.wait(_POLL_SECONDS if self._listener.is_alive() else grace)
            except subprocess.TimeoutExpired:
                pass
            finally:
                _kill_tree(self._process)
        return self._process.wait()

    def stop_gently(self) -> None:
        """Lets its jobs clean up first. One that is killed outright may leave a lock behind."""
        if sys.platform != "win32":
            deadline = time.monotonic() + _CLEANUP_SECONDS
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGTERM)
                while time.monotonic() < deadline:
                    self._process.poll()
                    os.killpg(self._process.pid, 0)  # This fails once the whole group has ended.
                    time.sleep(_POLL_SECONDS)
        self.stop()

    def _put(self, line: bytes | None) -> None:
        while not self._stopped:
            with suppress(queue.Full):
                self._lines.put(line, timeout=_POLL_SECONDS)
                return


def output_of(
    argv: Sequence[str | Path], env: Mapping[str, str], cwd: Path, seconds: float
) -> tuple[int, bytes]:
    """The exit code and the first lines of a short command. Raises OSError, or TimeoutError."""
    child = Child(argv, env, cwd)
    deadline = time.monotonic() + seconds
    lines: list[bytes] = []
    try:
        child.send(b"", last=True)
        while len(lines) < _MAX_OUTPUT_LINES and (line := child.line(deadline)) is not None:
            lines.append(line)
        return child.stop(_POLL_SECONDS * 10), b"\n".join(lines)
    finally:
        child.stop()


def kill_descendants(pid: int) -> None:
    import psutil

    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()


def _in_background(function: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def _pump(stream: IO[bytes], take: Callable[[bytes | None], None]) -> None:
    """Hands on each line, then None. A line past the limit counts as the end."""
    pending = bytearray()
    with stream, suppress(OSError):
        while len(pending) <= MAX_LINE_BYTES and (chunk := stream.read(1 << 16)):
            *ends, rest = chunk.split(b"\n")
            for end in ends:
                take(bytes(pending + end))
                pending.clear()
            pending += rest
        if 0 < len(pending) <= MAX_LINE_BYTES:
            take(bytes(pending))
    take(None)


def _kill_tree(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    elif process.poll() is None:
        # `claude.cmd` is cmd.exe, whose end would leave the client running.
        kill_descendants(process.pid)
        process.kill()
