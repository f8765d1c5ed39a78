"""The computer that we run on. It is passed in everywhere, so that tests can play any platform."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from advisor_setup.errors import Error, Problem
from advisor_setup.rules.config.variables import CONFIG_DIR

ASKING = "ADVISOR_SETUP_ASKING"
"""Set for the client and the shell that we start, whose hooks and profiles may run us in turn."""
SESSION_VARIABLES = ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PID", "CLAUDE_CODE_ENTRYPOINT")
"""What Claude Code sets for the programs that it runs."""
RUNTIMES = ("node", "bun")
"""What runs a Claude Code that was installed as a script."""


def session_id(env: Mapping[str, str]) -> str | None:
    return env.get("CLAUDE_CODE_SESSION_ID") if env.get("CLAUDECODE") else None


def session_program(env: Mapping[str, str]) -> Path | None:
    """The program of the session that is running us. None if it is a script, since Node's path is given."""
    program = Path(env.get("CLAUDE_CODE_EXECPATH", ""))
    is_client = program.is_absolute() and program.is_file() and program.stem not in RUNTIMES
    return program if session_id(env) and is_client else None


def child_env(env: Mapping[str, str]) -> dict[str, str]:
    """The environment for a client or a shell that we start, without what ties it to a running session."""
    kept = {name: value for name, value in env.items() if name not in SESSION_VARIABLES}
    return {**kept, ASKING: "1"}


def read_registry(hive: str, key: str, name: str) -> str | None:
    """A value of the Windows registry, or None where there is none."""
    if sys.platform == "win32":
        import winreg

        try:
            with winreg.OpenKey(getattr(winreg, hive), key) as handle:
                return str(winreg.QueryValueEx(handle, name)[0])
        except FileNotFoundError:
            return None
    return None


def file_version(path: str | Path) -> tuple[int, int, int] | None:
    """A value that changes whenever the file is written or replaced. None if there is no such file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    # On Windows, `st_ctime` is the time of creation.
    return status.st_ino, status.st_size, max(status.st_ctime_ns, status.st_mtime_ns)


class Machine(NamedTuple):
    env: Mapping[str, str]
    home: Path
    cwd: Path
    platform: str
    """`linux`, `wsl`, `macos` or `windows`."""
    system_root: Path
    """The folder under which managed policy is looked for."""
    registry: Callable[[str, str, str], str | None] = read_registry
    shell: str = "bash"
    client: Path | None = None
    """The `claude` that the user named."""
    trusts_project: bool = False
    """The user vouches for the current folder, as in the client's trust dialog."""
    policy: Path | None = None
    """A candidate, to judge in place of the machine's own managed policy."""
    launch: Sequence[str] = ()
    """The words that started the session that we are running in."""
    pid: int | None = None
    """Our own process, whose parents show which shell started us."""
    is_root: bool = False

    @classmethod
    def current(cls) -> "Machine":
        unix = "wsl" if "WSL_DISTRO_NAME" in os.environ else "linux"
        platform = {"win32": "windows", "darwin": "macos"}.get(sys.platform, unix)
        root = Path("C:\\" if platform == "windows" else "/")
        try:
            home = Path.home()
            cwd = Path.cwd()
        except RuntimeError:
            raise Problem(Error.NO_HOME) from None
        except FileNotFoundError:
            raise Problem(Error.FOLDER_GONE) from None
        is_root = sys.platform != "win32" and os.getuid() == 0
        return cls(dict(os.environ), home, cwd, platform, root, pid=os.getpid(), is_root=is_root)

    @property
    def policy_folder(self) -> Path:
        folders = {"macos": "Library/Application Support/ClaudeCode", "windows": "Program Files/ClaudeCode"}
        return self.system_root / folders.get(self.platform, "etc/claude-code")

    @property
    def is_sandboxed(self) -> bool:
        """Whether Claude Code runs us in its sandbox, which hides its process and protects its settings."""
        return self.env.get("SANDBOX_RUNTIME") == "1"

    @property
    def apps(self) -> Path:
        """Where desktop applications keep their settings."""
        if self.platform == "windows":
            return Path(self.env.get("APPDATA") or self.home / "AppData/Roaming")
        if self.platform == "macos":
            return self.home / "Library/Application Support"
        return Path(self.env.get("XDG_CONFIG_HOME") or self.home / ".config")

    @property
    def first_config_dir(self) -> Path:
        """Where the client looks before user settings can send it elsewhere."""
        return self.cwd / (self.env.get(CONFIG_DIR) or self.home / ".claude")

    def expanded(self, name: str) -> Path:
        """A path that the user wrote, where a leading `~/` means home."""
        return self.home / name[2:] if name.startswith(("~/", "~\\")) else Path(name)

    def short(self, path: Path, line: int | None = None) -> str:
        """A place for people: home is `~`, and a line follows a colon."""
        shown = "~" / path.relative_to(self.home) if path.is_relative_to(self.home) else path
        return f"{shown}:{line}" if line else str(shown)
