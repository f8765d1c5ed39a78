"""The shell lines that a session runs. Each starts the plugin's launcher script, and always succeeds."""

import re
from typing import Literal, NamedTuple

from advisor_setup.rules.redaction import HIDDEN
from advisor_setup.rules.shells import quote, quoted, unquoted

Shell = Literal["bash", "powershell"]
"""Claude Code runs these lines with a POSIX shell, or on Windows with Git Bash or PowerShell."""

LAUNCHERS: dict[Shell, str] = {"bash": "advisor-setup.sh", "powershell": "advisor-setup.ps1"}
NO_LINE = ""
"""A command that shows nothing. It holds the place of ours, since `padding` and the like need a command."""


class _Wrapper(NamedTuple):
    """The text around the user's own status-line command, which runs it and then gives ours its input."""

    shell: Shell
    before: str
    after: str


# `$(...)` drops the newlines at the end of the input, so a period is added to keep them, and then removed.
# `command -p` keeps the PATH from choosing `cat`.
_WRAPPERS: dict[Shell, _Wrapper] = {
    "bash": _Wrapper(
        "bash",
        'in=$(command -p cat; echo .); in=${in%.}; out=$(printf %s "$in" | eval ',
        '); [ -z "$out" ] || printf "%s\\n" "$out"; printf %s "$in" | ',
    ),
    "powershell": _Wrapper(
        "powershell",
        "$in = @($input); try { $in | & ([scriptblock]::Create(",
        ")) } catch {}; $input = $in; ",
    ),
}
_FORMAT_1_WRAPPER = _WRAPPERS["bash"]._replace(before='in=$(cat); out=$(printf %s "$in" | eval ')

# One shell word, such as a path: quoted parts and plain characters, but nothing that ends a command.
_WORD = r"(?:'[^']*+'|\\'|[^\s;|&'])++"
_OUR_LINE = re.compile(
    rf"/bin/sh (?=.*advisor-setup\.sh){_WORD} statusline 2>/dev/null \|\| true"
    r"|try \{ \$input \| & \(\[scriptblock\]::Create\(\[IO\.File\]::ReadAllText\("
    r"(?=.*advisor-setup\.ps1)(?:'[^']*+')++\)\)\) statusline 2>\$null \} catch \{\}; exit 0",
    re.DOTALL,
)
# The first format had no launcher, and ran Python itself.
_FORMAT_1_COMMAND = rf"{_WORD} -P -m advisor_setup statusline(?: [\w-]+)*"
_FORMAT_1_LINE = re.compile(
    rf"{_FORMAT_1_COMMAND} 2>/dev/null \|\| true"
    rf"|try \{{ \$input \| (?:& )?{_FORMAT_1_COMMAND} 2>\$null \}} catch \{{\}}; exit 0"
)


class _Parts(NamedTuple):
    wrapped: str | None
    """The user's own command, if the line starts with our wrapper."""
    rest: str


def has_own_options(setting: object) -> bool:
    """Whether the user has added anything to the `statusLine` that we wrote."""
    return isinstance(setting, dict) and bool(setting.keys() - {"type", "command"})


def launch(launcher: str, command: str, shell: Shell, *, otherwise: str | None = None) -> str:
    """Runs the launcher at that path. If it fails, the line prints `otherwise` or nothing."""
    if shell == "powershell":
        # Read as text, a script is not subject to the execution policy.
        script = f"[scriptblock]::Create([IO.File]::ReadAllText({quoted(launcher, shell)}))"
        on_failure = quoted(otherwise, shell) if otherwise else ""
        return f"try {{ $input | & ({script}) {command} 2>$null }} catch {{{on_failure}}}; exit 0"
    on_failure = f"printf %s {quoted(otherwise, shell)}" if otherwise else "true"
    return f"/bin/sh {quote(launcher, shell)} {command} 2>/dev/null || {on_failure}"


def status_line(launcher: str, theirs: str | None, shell: Shell) -> str:
    """The user's own command stays in the line, so that it goes on working once this program is gone."""
    ours = launch(launcher, "statusline", shell)
    if not theirs:
        return ours
    wrapper = _WRAPPERS[shell]
    return wrapper.before + quoted(theirs, shell) + wrapper.after + ours


def is_ours(line: str) -> bool:
    """Whether `monitor` wrote this status line, and nobody has added to it since."""
    return is_outdated(line) or bool(_OUR_LINE.fullmatch(_split(line).rest))


def is_outdated(line: str) -> bool:
    return bool(_FORMAT_1_LINE.fullmatch(_split(line).rest))


def shows_the_advisor(line: str) -> bool:
    """Whether a status line runs us somewhere, however it was written."""
    return bool(re.search(r"advisor[-_]setup(\.\w+)?['\")]* statusline", line))


def own_part(line: str) -> str | None:
    """The user's own command, without anything that we added."""
    return _split(line).wrapped if is_ours(line) else line


def masked(line: str) -> str:
    """For a preview, since the user's own command may hold a secret."""
    if not is_ours(line):
        return HIDDEN
    parts = _split(line)
    return f"{HIDDEN}; {parts.rest}" if parts.wrapped else parts.rest


def _split(line: str) -> _Parts:
    for wrapper in (*_WRAPPERS.values(), _FORMAT_1_WRAPPER):
        if not line.startswith(wrapper.before):
            continue
        inside, found, rest = line.removeprefix(wrapper.before).rpartition(wrapper.after)
        wrapped = unquoted(inside, wrapper.shell)
        if found and wrapped is not None:
            return _Parts(wrapped, rest)
    return _Parts(None, line)
