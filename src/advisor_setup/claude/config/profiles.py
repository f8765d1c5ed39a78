"""Finds the profile line that probably sets a shell variable. Profiles are never edited or quoted."""

import re
from collections.abc import Iterator
from pathlib import Path

from advisor_setup.claude.config import jsontext
from advisor_setup.claude.config.layers import read_bytes
from advisor_setup.claude.machine import Machine
from advisor_setup.rules.config.snapshot import Source
from advisor_setup.rules.shells import detect_shell

_PROFILES = {
    "bash": [".bashrc", ".bash_profile", ".bash_login", ".bash_aliases", ".profile"],
    "zsh": [".zshrc", ".zprofile", ".zshenv", ".zlogin"],
    "fish": [".config/fish/config.fish", ".config/fish/conf.d/*.fish"],
    "powershell": ["Documents/*PowerShell/*rofile.ps1", ".config/powershell/*rofile.ps1"],
}


def find_in_profiles(machine: Machine, name: str) -> Source:
    sets_it = re.compile(rf"^[^#]*(\b{re.escape(name)}\s*=|\bset\s+(-[A-Za-df-z]+\s+)*{re.escape(name)}\s)")
    for path in _profiles(machine):
        try:
            lines = jsontext.decode(read_bytes(path) or b"").split("\n")
        except (OSError, UnicodeDecodeError):
            continue
        if numbers := [
            number for number, line in enumerate(lines, 1) if name in line and sets_it.match(line)
        ]:
            return Source("shell", path, numbers[-1])
    return Source("shell")


def _profiles(machine: Machine) -> Iterator[Path]:
    own = detect_shell(machine.env, machine.platform)
    yield machine.cwd / ".envrc"
    for shell in sorted(_PROFILES, key=lambda shell: shell != own):
        for pattern in _PROFILES[shell]:
            yield from sorted(machine.home.glob(pattern))
    yield machine.system_root / "etc/environment"
