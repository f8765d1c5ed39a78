"""Commands as each shell needs them typed."""

import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath

SHELLS = ("bash", "zsh", "fish", "powershell")

_PLAIN_WORD = re.compile(r"[A-Za-z0-9_./-]+")


def detect_shell(env: Mapping[str, str], platform: str) -> str:
    name = PureWindowsPath(env.get("SHELL", "")).stem
    if name in SHELLS:
        return name
    return "powershell" if platform == "windows" or name == "pwsh" else "bash"


def quote(word: str, shell: str) -> str:
    if _PLAIN_WORD.fullmatch(word):
        return word
    if shell == "powershell":
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    if shell == "fish":
        return "'" + re.sub(r"['\\]", r"\\\g<0>", word) + "'"
    return shlex.quote(word)


def command_line(argv: Sequence[str], shell: str) -> str:
    return " ".join(quote(word, shell) for word in argv)


def set_variable(name: str, value: str, shell: str) -> str:
    if shell == "powershell":
        return f"$env:{name} = {quote(value, shell)}"
    return (
        f"set -gx {name} {quote(value, shell)}" if shell == "fish" else f"export {name}={quote(value, shell)}"
    )


def unset_variable(name: str, shell: str) -> str:
    return {"powershell": f"Remove-Item Env:{name}", "fish": f"set -e {name}"}.get(shell, f"unset {name}")
