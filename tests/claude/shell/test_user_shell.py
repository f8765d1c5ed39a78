"""Real shells, asked with `--ask-shell` what `claude` means."""

import shlex
import shutil
import subprocess

import pytest

from advisor_setup.claude.shell import question
from support.shells import DISABLED, KILL, ON, UNCLEAR, WEAKER, lead

pytestmark = pytest.mark.posix


def doctor(world, *args):
    return world.run("doctor", "--json", "--ask-shell", *args).json


def in_terminal(world, before, *options):
    """`doctor`, started by the user's interactive shell."""
    line = f"{before}\n{shlex.join(world.argv('doctor', '--json', '--ask-shell'))} >result.json; true"
    argv = [shutil.which("bash"), *options, "-ic", line]
    subprocess.run(argv, env=world.env, cwd=world.cwd, input=b"", capture_output=True, start_new_session=True)
    return world.read("project/result.json")


@pytest.mark.parametrize("shell", ["bash", "zsh"])
@pytest.mark.parametrize(
    ("profile", "expected"),
    [
        ("alias claude='claude --verbose' cc='claude --model fable'", ON),
        ("alias claude='nice -n 5 claude --model '\\''fable'\\'", WEAKER),
        (f'for v in {KILL}; do alias claude="$v=1 command claude"; done', DISABLED),
        ("if false; then alias claude='claude --model fable'; fi", UNCLEAR),
        ("if false; then alias claude='claude --verbose'; fi", ON),
        ("alias claude='claude --model fable'\nunalias claude", UNCLEAR),
        ("set -eu\nalias printf=false declare=false\nalias claude='claude --model fable'", WEAKER),
        (f'claude() {{\n local -x {KILL}=1\n echo hi\n command claude "$@"\n return $?\n}}', DISABLED),
        (f'claude() ( export {KILL}=1; exec claude "$@" )', DISABLED),
        ('claude() { command claude "$@" --model fable; echo "$@"; }', WEAKER),
        (
            "claude() { command claude --model fable \"$@\"; }\nalias claude='claude --model haiku'",
            ("on", "choice-overridden"),
        ),
        ("claude() { command claude --model fable \"$@\"; }\nalias claude='command claude'", ON),
        ('claude() { if [ "$1" = x ]; then echo; else command claude "$@"; fi; }', UNCLEAR),
        (f'claude() {{ [ -d .git ] && export {KILL}=1; command claude "$@"; }}', UNCLEAR),
        ('claude() { claude "$@"; }', UNCLEAR),
        ('claude() { local m=fable; command claude --model "$m" --add-dir $PWD "$@"; }', WEAKER),
        ('claude() { local more=(--model fable); command claude "${more[@]}" "$@"; }', WEAKER),
        ('claude() { local m=fable; m=haiku; command claude --model "$m" "$@"; }', UNCLEAR),
        ("alias claude='claude; clear'", UNCLEAR),
        ("alias claude='npx @anthropic-ai/claude-code'", UNCLEAR),
        ("alias claude='winpty claude'", UNCLEAR),
        ("alias claude=~/.claude/local/claude", ("off", "alias-broken")),
        (f"export {KILL}=1", ON),
    ],
)
def test_bash_and_zsh(world, use, shell, profile, expected):
    use(shell, profile)
    assert lead(doctor(world)) == expected


@pytest.mark.parametrize(
    ("shell", "profile", "expected"),
    [
        ("zsh", "alias claude='nocorrect claude --model fable'", WEAKER),
        ("bash", "alias claude='nocorrect claude'", UNCLEAR),
        ("fish", "", ON),
        ("fish", "alias claude 'claude --model fable'", WEAKER),
        ("fish", "abbr -a claude 'claude --model fable'", WEAKER),
        ("fish", f"function claude -d 'The end'\n set -lx {KILL} 1\n command claude $argv\nend", DISABLED),
        ("fish", "function claude\n if test -d .git\n command claude $argv\n end\nend", UNCLEAR),
        ("fish", "function claude\n command claude --model (cat ~/m) $argv\nend", UNCLEAR),
        ("fish", "function claude\n set -l more --model fable\n command claude $more $argv\nend", WEAKER),
        ("pwsh", "", ON),
        ("pwsh", f"function claude {{ $env:{KILL} = '1'; & '{{CLAUDE}}' @args }}", DISABLED),
        ("pwsh", "Set-Alias claude /gone/claude", ("off", "alias-broken")),
    ],
)
def test_each_shells_own_forms(world, use, shell, profile, expected):
    use(shell, profile.replace("{CLAUDE}", str(world.root / "bin/claude")))
    assert lead(doctor(world)) == expected


def test_zsh_finds_its_own_folder_and_loads_a_function_late(world, use):
    use("zsh", "")
    world.write("home/.zshenv", "ZDOTDIR=~/z")
    world.write("home/z/.zshrc", "fpath=(~/z/f $fpath); autoload -Uz claude")
    world.write("home/z/f/claude", 'command claude --model fable "$@"')
    assert lead(doctor(world)) == WEAKER


@pytest.mark.parametrize(
    ("profile", "definition"),
    [
        ("for f in ~/.rc/*; do . $f; done", f"alias claude='{KILL}=1 claude'"),
        ("d=~; d=$d/.rc; . $d/a", f'claude() {{ {KILL}=1 command claude "$@"; }}'),
    ],
)
def test_the_line_of_a_definition_is_named(world, use, profile, definition):
    use("bash", profile)
    path = world.write("home/.rc/a", f"alias cc='claude -c'\n{definition}\nalias cr='claude -r'\n")
    found = doctor(world)["findings"][0]
    assert found["source"] == {"scope": "args", "path": str(path), "line": 2}
    assert "alias or function" in found["fix"]


@pytest.mark.parametrize(
    ("line", "expected"), [("claude", DISABLED), ("\\claude", WEAKER), ("command claude", ON)]
)
def test_a_line_can_skip_the_alias_or_the_function_too(world, use, line, expected):
    use("bash", f"claude() {{ command claude --model fable \"$@\"; }}\nalias claude='{KILL}=1 claude'")
    assert lead(doctor(world, "--", line)) == expected


@pytest.mark.parametrize(("shell", "found"), [("bash", True), ("zsh", False)])
def test_only_bash_expands_a_tilde_on_the_path(world, use, shell, found):
    use(shell, "")
    own = shutil.copy(world.root / "bin/claude", world.write("home/tools/claude", ""))
    world.env["PATH"] = f"~/tools:{world.env['PATH']}"
    assert (doctor(world)["client_path"] == str(own)) == found


def test_the_shell_that_started_us_is_the_one_asked(world, use):
    use("zsh", "")
    world.write("home/.bash_profile", f"PATH={world.env['PATH']}\nalias claude='claude --model fable'")
    assert lead(in_terminal(world, "")) == UNCLEAR
    assert lead(in_terminal(world, "", "-l")) == WEAKER


@pytest.mark.parametrize(("typed", "expected"), [("", DISABLED), (f"{KILL}=0", ON), (f"unset {KILL}", ON)])
def test_in_a_terminal_its_own_variables_count(world, use, typed, expected):
    use("bash", f"export {KILL}=1")
    assert lead(in_terminal(world, typed)) == expected


@pytest.mark.parametrize(
    ("shell", "profile", "history"),
    [
        ("bash", "HISTFILESIZE=2", ".bash_history"),
        ("bash", "HISTFILE=~/.mine; HISTSIZE=2", ".mine"),
        ("bash", "trap 'history -w ~/.mine' EXIT", ".mine"),
        ("zsh", "zshexit() { : >~/.mine; }", ".mine"),
        ("zsh", "HISTFILE=~/.mine; SAVEHIST=2; HISTSIZE=2; setopt share_history", ".mine"),
    ],
)
def test_no_history_is_lost(world, use, shell, profile, history):
    use(shell, f"{profile}\nalias claude='claude --model fable'")
    path = world.write(f"home/{history}", "ls\n" * 99)
    assert lead(doctor(world)) == WEAKER
    assert path.read_bytes() == b"ls\n" * 99


def test_a_profile_that_tidies_the_history_file_finds_nothing_to_replace(world, use):
    is_there = '[ -e "$HISTFILE" ] || [ -e "${HISTFILE%/*}" ]'
    use("bash", f"{is_there} || alias claude='claude --model fable'")
    assert lead(doctor(world)) == WEAKER


@pytest.mark.parametrize(
    ("shell", "profile", "expected"),
    [
        ("bash", "[ -t 0 ] || return\nalias claude='claude --model fable'", UNCLEAR),
        ("bash", "tty -s && alias claude='claude --model fable'", UNCLEAR),
        ("zsh", "if [[ -t 1 ]]; then\n claude() { command claude --model fable $@; }\nfi", UNCLEAR),
        ("fish", "isatty stdin; and alias claude 'claude --model fable'", UNCLEAR),
        ("bash", "[ -t 0 ] && stty -ixon\nalias claude='claude --model fable'", WEAKER),
        ("bash", "[ -t 0 ] && stty -ixon", ON),
    ],
)
def test_a_definition_that_the_shell_does_not_show_is_still_a_doubt(world, use, shell, profile, expected):
    use(shell, profile)
    assert lead(doctor(world)) == expected


@pytest.mark.parametrize(
    ("variable", "expected"),
    [("", ("off", "bad-cli-option")), ("IS_SANDBOX=1", ON), ("CLAUDE_CODE_BUBBLEWRAP=1", ON)],
)
def test_an_alias_can_tell_the_client_that_root_is_in_a_sandbox(world, use, variable, expected):
    world.is_root = True
    use("bash", f"alias claude='{variable} claude --dangerously-skip-permissions'")
    assert lead(doctor(world)) == expected


@pytest.mark.parametrize("noise", ["sleep 600 &", "read -p 'Update? ' reply", "seq 5000; printf 'a\\0b'"])
def test_a_noisy_profile_still_answers(world, use, noise):
    use("bash", f"{noise}\nalias claude='claude --model fable'")
    assert lead(doctor(world)) == WEAKER


@pytest.mark.parametrize("end", ["exec true", "sleep 600"])
@pytest.mark.parametrize(("before", "expected"), [("", ON), ("alias claude='claude -c'", UNCLEAR)])
def test_a_silent_shell_is_a_doubt_only_if_a_profile_defines_claude(
    world, use, monkeypatch, end, before, expected
):
    monkeypatch.setattr(question, "ANSWER_SECONDS", 0.1)
    use("bash", f"{before}\n{end}")
    assert lead(doctor(world)) == expected


def test_nothing_of_the_project_and_no_definition_is_run(world, use):
    ran = world.root / "ran"
    world.write("project/.envsetup", f"touch {ran}")
    world.write("project/bin/tool", f"#!/bin/sh\ntouch {ran}").chmod(0o755)
    world.env["PATH"] = f"{world.cwd}/bin:{world.env['PATH']}"
    use("bash", f'. ./.envsetup; tool\nclaude() {{ touch {ran}; command claude --model fable "$@"; }}')
    assert lead(doctor(world)) == WEAKER
    assert not ran.exists()


def test_the_client_is_not_started_without_an_aliass_privacy_variable(world, use):
    world.fake_client(script=f'echo "started with [$DO_NOT_TRACK]" >>{world.root}/starts; exit 1')
    use("bash", 'sleep 0.3; v=DO_NOT_TRACK; n=clau; alias ${n}de="$v=1 claude"')
    doctor(world)
    world.setup("--no-input", "--ask-shell")
    assert set((world.root / "starts").read_text("utf-8").splitlines()) == {"started with [1]"}


def test_static_wins_over_ask_shell(world, use):
    use("bash", "touch ~/ran")
    doctor(world, "--static")
    assert not (world.home / "ran").exists()


def test_a_profile_gets_no_terminal_to_draw_on_and_no_tmux_to_start(world, use):
    world.env["GPG_TTY"] = "/dev/pts/7"
    use("bash", 'echo "[$GPG_TTY] [$TMUX]" >~/seen')
    doctor(world)
    assert (world.home / "seen").read_text("utf-8").startswith("[] [/dev/null/")


def test_a_job_of_the_profile_may_remove_its_lock(world, use):
    job = "trap 'rm ~/lock; exit' TERM; touch ~/lock; sleep 60 & wait"
    use("bash", f"sh -c {shlex.quote(job)} &\nuntil [ -e ~/lock ]; do sleep 0.01; done; touch ~/ran")
    doctor(world)
    assert [path.name for path in world.home.glob("[lr]*")] == ["ran"]


def test_fish_runs_no_exit_handler(world, use):
    use("fish", "function bye --on-event fish_exit; touch ~/bye; end; alias claude 'claude --model fable'")
    assert lead(doctor(world)) == WEAKER
    assert not (world.home / "bye").exists()


def test_the_folder_that_the_shell_confirms_is_the_one_saved_to(world, use):
    use("bash", "alias claude='CLAUDE_CONFIG_DIR=~/.work CLAUDE_CODE_ENABLE_DEPRECATED_ADVISOR=1 claude'")
    assert world.setup("--yes", "--ask-shell", scope="user").code == 0
    assert world.read("home/.work/settings.json")["advisorModel"] == "opus"
