"""What each shell is asked. The scripts print definitions, and never run them.

Each prints fields that end in a NUL: a marker, the alias, the function, the function's file, and the marker
again. A profile may print anything before that.
"""

import base64

from advisor_setup.claude.shell.finding import Shell

# A backslash keeps a profile's aliases away from our commands. The shell then kills itself, since it has
# read no history, and a trap or a hook that saves it on exit would replace the file with an empty one.
_BASH = r"""
\builtin set +eu
\builtin printf '\0%s\0' {marker}
\builtin alias claude 2>/dev/null; \builtin printf '\0'
\builtin declare -f claude; \builtin printf '\0'
(\builtin shopt -s extdebug; \builtin declare -F claude); \builtin printf '\0'
\builtin printf '%s\0\n' {marker}
\builtin kill -KILL $$
"""
# `autoload +X` loads the body of a function that zsh would otherwise load at its first use.
_ZSH = r"""
\builtin set +eu
(( $+functions[claude] )) && \builtin autoload +X claude 2>/dev/null
\builtin printf '\0%s\0' {marker}
\builtin printf '%s\0' "$aliases[claude]" "$functions[claude]" "$functions_source[claude]"
\builtin printf '%s\0\n' {marker}
\builtin kill -KILL $$
"""
# In fish, an alias is a function. An abbreviation is what other shells call an alias. It too kills itself,
# since a handler that runs on exit may stop the agents of the user's own terminal.
_FISH = r"""
functions --query claude
builtin printf '\0%s\0' {marker}
abbr --show | string match -r -- '^abbr .*-- claude .*'; builtin printf '\0'
functions claude; builtin printf '\0'
functions --details claude; builtin printf '\0'
builtin printf '%s\0\n' {marker}
command kill -KILL $fish_pid
"""
_POWERSHELL = """
$ErrorActionPreference = 'Ignore'; Set-StrictMode -Off
$fields = '', '{marker}', "$alias:claude", "$function:claude", "$($function:claude.File)", '{marker}', "`n"
$bytes = [Text.Encoding]::UTF8.GetBytes($fields -join [char]0)
[Console]::OpenStandardOutput().Write($bytes, 0, $bytes.Length)
"""


def command(shell: Shell, marker: str) -> list[str]:
    """The command that makes a shell load its profiles, as in a terminal, and print its answer."""
    if shell.name == "powershell":
        script = _POWERSHELL.format(marker=marker)
        encoded = base64.b64encode(script.encode("utf-16-le")).decode()
        return [str(shell.program), "-NoLogo", "-NonInteractive", "-EncodedCommand", encoded]
    template = {"bash": _BASH, "zsh": _ZSH, "fish": _FISH}[shell.name]
    argv = [str(shell.program)]
    if shell.is_login:
        argv.append("-l")
    return [*argv, "-i", "-c", template.format(marker=marker)]
