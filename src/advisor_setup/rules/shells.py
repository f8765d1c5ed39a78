"""Commands as each shell needs them typed."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

SHELLS = ("bash", "zsh", "fish", "powershell")

_PROGRAM = re.compile(r"(?:^|[/\\])(bash|zsh|fish|pwsh|powershell)[^/\\]*$", re.IGNORECASE)
# Narrower than shlex.quote, which leaves `=word` for zsh to expand.
_PLAIN_WORD = re.compile(r"(--[\w-]+=)?[\w./-][\w./:-]*", re.ASCII)
# PowerShell splits `-a.b` in two, reads `1kb` as a number and keeps a bare `--` for itself.
_PLAIN_IN_POWERSHELL = re.compile(r"--?[A-Za-z][\w-]*|[A-Za-z][\w./-]*", re.ASCII)
_MANGLED_BY_OLD_POWERSHELL = re.compile(r'"|\A\Z|\\\Z')


class Rewrite(NamedTuple):
    start: int
    end: int
    words: Sequence[str]
    is_quoted: bool = True


class Corrections(NamedTuple):
    """A line as it was typed, and what to write in place of some of its parts, in order."""

    line: str
    rewrites: Sequence[Rewrite]

    def applied(self, shell: str) -> str:
        parts, position = [], 0
        for start, end, words, is_quoted in self.rewrites:
            if start >= position:
                kept = self.line[position:start]
                parts += [
                    kept if words else kept.rstrip(),
                    " ".join(quote(word, shell) if is_quoted else word for word in words),
                ]
                position = end
        return "".join([*parts, self.line[position:]]).strip().removeprefix("$ ").replace("\xa0", " ")


def detect_shell(env: Mapping[str, str], platform: str) -> str:
    """The login shell, or Git Bash, which sets `SHELL` too. Any other is taken to quote as bash does."""
    if match := _PROGRAM.search(env.get("SHELL", "")):
        return match[1].lower().replace("pwsh", "powershell")
    return "powershell" if platform == "windows" else "bash"


def quote(word: str, shell: str) -> str:
    plain = _PLAIN_IN_POWERSHELL if shell == "powershell" else _PLAIN_WORD
    return word if plain.fullmatch(word) else quoted(word, shell)


def command_line(argv: Sequence[str], shell: str) -> str:
    line = " ".join(quote(word, shell) for word in argv)
    # To PowerShell, a line that starts with a quote is a string to print.
    return f"& {line}" if shell == "powershell" and line.startswith("'") else line


def may_be_mangled(argv: Sequence[str], shell: str) -> bool:
    """Whether the line needs PowerShell 7.3 or later, and a program that is not a `.cmd` file.

    Otherwise an argument loses its double quotes, as JSON does, and an empty one is dropped.
    No one spelling suits both, and the environment does not say which version runs.
    """
    return shell == "powershell" and any(map(_MANGLED_BY_OLD_POWERSHELL.search, argv))


def set_variable(name: str, value: str, shell: str) -> str:
    if shell == "powershell":
        # A bare word after `=` would be run as a command.
        return f"$env:{name} = {quoted(value, shell)}"
    value = quote(value, shell)
    return f"set -gx {name} {value}" if shell == "fish" else f"export {name}={value}"


def unset_variable(name: str, shell: str) -> str:
    return {"powershell": "Remove-Item Env:", "fish": "set -e "}.get(shell, "unset ") + quote(name, shell)


def quoted(word: str, shell: str) -> str:
    # PowerShell takes curly apostrophes for quotes too.
    special, escaped = {
        "powershell": ("['‘’‚‛]", r"\g<0>\g<0>"),
        "fish": (r"['\\]", r"\\\g<0>"),
    }.get(shell, ("'", r"'\\''"))
    return f"'{re.sub(special, escaped, word)}'"


def unquoted(text: str, shell: str) -> str | None:
    """The word that `quoted` made this text from, for bash or PowerShell."""
    word = (
        re.sub(r"(['‘’‚‛])\1", r"\1", text[1:-1])
        if shell == "powershell"
        else text[1:-1].replace("'\\''", "'")
    )
    return word if quoted(word, shell) == text else None
