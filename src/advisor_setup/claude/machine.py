"""The computer that we run on. It is passed in everywhere, so that tests can play any platform."""

import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple


def read_registry(hive: str, key: str, name: str) -> str | None:
    if sys.platform == "win32":
        import winreg

        try:
            with winreg.OpenKey(getattr(winreg, hive), key) as handle:
                return str(winreg.QueryValueEx(handle, name)[0])
        except FileNotFoundError:
            return None
    return None


class Machine(NamedTuple):
    env: Mapping[str, str]
    home: Path
    cwd: Path
    platform: str
    """`linux`, `wsl`, `macos` or `windows`."""
    system_root: Path
    """The folder under which managed policy is looked for."""
    registry: Callable[[str, str, str], str | None] = read_registry

    @classmethod
    def current(cls) -> "Machine":
        unix = "wsl" if "WSL_DISTRO_NAME" in os.environ else "linux"
        platform = {"win32": "windows", "darwin": "macos"}.get(sys.platform, unix)
        root = Path("C:\\" if platform == "windows" else "/")
        return cls(dict(os.environ), Path.home(), Path.cwd(), platform, root)

    def short(self, path: Path, line: int | None = None) -> str:
        """A place for people: home is `~`, and a line follows a colon."""
        shown = "~" / path.relative_to(self.home) if path.is_relative_to(self.home) else path
        return f"{shown}:{line}" if line else str(shown)
