"""The shell lines that a session runs. Each is silent, and succeeds, once this program is gone."""

import re
from collections.abc import Sequence

from advisor_setup.rules.redaction import HIDDEN
from advisor_setup.rules.shells import command_line, quoted, unquoted

PLUGIN = "advisor-monitor"
# Without -P, a project's own `advisor_setup` folder would be run.
MODULE = ("-P", "-m", "advisor_setup")

_QUIET = {
    "bash": ("", " 2>/dev/null || true"),
    "powershell": ("try { $input | ", " 2>$null } catch {}; exit 0"),
}
# Standard input is read once, and goes to their command, then to ours.
_CHAIN = {
    "bash": (
        'in=$(cat); out=$(printf %s "$in" | eval ',
        '); [ -z "$out" ] || printf "%s\\n" "$out"; printf %s "$in" | ',
    ),
    "powershell": ("$in = @($input); try { $in | & ([scriptblock]::Create(", ")) } catch {}; $input = $in; "),
}
_OURS = re.compile(r" -P -m advisor_setup statusline\b")


def quiet(argv: Sequence[str], shell: str) -> str:
    before, after = _QUIET[shell]
    return before + command_line(argv, shell) + after


def status_line(argv: Sequence[str], theirs: str | None, shell: str) -> str:
    """Their own command stays in the shell's hands, so that it outlives this program."""
    before, between = _CHAIN[shell]
    return (before + quoted(theirs, shell) + between if theirs else "") + quiet(argv, shell)


def is_ours(command: str) -> bool:
    """Whether `monitor` wrote it, and nobody has added to it since."""
    ours = _parts(command)[1]
    return bool(_OURS.search(ours)) and any(
        re.fullmatch(
            rf"{re.escape(before)}(?:& )?(?:'[^']*+'|\\'|[^\s;|&'])++(?: [\w-]+)+{re.escape(after)}", ours
        )
        for before, after in _QUIET.values()
    )


def own_part(command: str) -> str | None:
    """The user's command, out of any chain."""
    return _parts(command)[0] if is_ours(command) else command


def masked(command: str) -> str:
    """For a preview: the user's own command may hold a secret."""
    theirs, ours = _parts(command)
    return HIDDEN if not is_ours(command) else f"{HIDDEN}; {ours}" if theirs else ours


def _parts(command: str) -> tuple[str | None, str]:
    for shell, (before, between) in _CHAIN.items():
        theirs, found, ours = command.removeprefix(before).rpartition(between)
        if command.startswith(before) and found and (text := unquoted(theirs, shell)) is not None:
            return text, ours
    return None, command
