"""By default, profiles are only read."""

import shlex
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from advisor_setup.rules.config.definitions import Definition, definitions_at
from advisor_setup.rules.config.shell_line import logical_lines
from support.shells import KILL, ON, UNCLEAR, lead
from support.transcripts import append, consultation, offer
from support.world import PAIR, USER

pytestmark = pytest.mark.posix

HARMFUL = f"alias claude='{KILL}=1 claude'"
COMMANDS = [
    ["doctor"],
    ["troubleshoot", "--yes"],
    ["setup", "--yes", "--answer=task=hard-decisions", "--answer=scope=user"],
    ["verify"],
    ["verify", "--run", "--yes"],
    ["gateway", "--yes"],
    ["cost"],
    ["monitor", "--yes"],
    ["tune", "--yes", "--answer=wish=less"],
    ["statusline"],
    ["off", "--yes"],
    ["undo", "--yes"],
]


def doctor(world, *args):
    return world.run("doctor", "--json", *args).json


@pytest.mark.parametrize(
    ("shell", "lines"),
    [
        (
            "bash",
            'export GPG_TTY=$(tty)\ngpg-connect-agent updatestartuptty /bye\neval "$(ssh-agent -s {ssh})"',
        ),
        (
            "zsh",
            'export GPG_TTY=$(tty)\ngpg-connect-agent updatestartuptty /bye\neval "$(ssh-agent -s {ssh})"',
        ),
        ("fish", "set -gx GPG_TTY (tty)\ngpg-connect-agent updatestartuptty /bye\neval (ssh-agent -c {ssh})"),
    ],
)
def test_no_command_starts_an_agent_from_a_profile(world, use, shell, lines, tmp_path_factory):
    if not (shutil.which("gpg-connect-agent") and shutil.which("ssh-agent")):
        pytest.skip("gpg-agent or ssh-agent is not installed")
    sockets = tmp_path_factory.mktemp("s")  # A socket's path must be short.
    world.env["GNUPGHOME"] = str(sockets)
    use(shell, lines.format(ssh=f"-a {sockets}/ssh") + f"\necho $SSH_AGENT_PID >{sockets}/pid\n{HARMFUL}")
    for command in COMMANDS:
        world.run(*command, stdin="{}")
        assert not list(sockets.iterdir()), command

    # The same profile does start both, once the user has agreed.
    doctor(world, "--ask-shell")
    started = {path.name for path in sockets.iterdir()}
    world.shell(f"kill $(cat {sockets}/pid); gpgconf --kill gpg-agent")
    assert {"ssh", "S.gpg-agent"} <= started


@pytest.mark.parametrize(
    ("shell", "profile"),
    [
        ("bash", "alias claude='claude --dangerously-skip-permissions'"),
        ("bash", "alias claude='claude --model sonnet'"),
        ("bash", "command -v claude >/dev/null && alias claude='claude --verbose'"),
        ("bash", "if true; then alias ll='ls -l' claude='nice claude'; else alias claude=claude; fi"),
        ("bash", 'case $TERM in xterm*) alias claude="claude --verbose" ;; esac'),
        ("bash", 'claude() {\r\n  echo "}"\r\n  MCP_TIMEOUT=9 command claude "$@"\r\n}\r'),
        ("bash", 'function claude\n{\n  command claude --verbose "$@"\n}'),
        ("bash", "alias cc='claude --model fable' claude-x=claude\n# alias claude=x\necho 'alias claude=x'"),
        ("bash", f'my_claude() {{ {KILL}=1 claude "$@"; }}\nexport {KILL}=1'),
        ("zsh", 'claude() ( exec claude --verbose "$@" )'),
        ("fish", "alias claude 'claude --verbose'\nabbr -a cc claude\nalias c claude"),
        ("fish", "abbr --add --position command claude 'claude --verbose'"),
        ("fish", "function claude --wraps claude\n command claude --verbose $argv\nend"),
        ("fish", "function cc --wraps claude\n claude --model fable $argv\nend"),
        ("pwsh", "Set-Alias cc claude\nfunction claude { & claude.exe --verbose @args }"),
    ],
)
def test_what_cannot_change_the_answer_is_no_doubt(world, use, shell, profile):
    use(shell, profile)
    assert lead(doctor(world)) == ON


@pytest.mark.parametrize(
    ("shell", "profile", "consequence"),
    [
        ("bash", HARMFUL, f"the advisor is off. `{KILL}` turns"),
        ("bash", "alias claude='claude --model fable'", "weaker than your main model"),
        ("bash", "alias claude='claude \\\n  --model fable'", "weaker than your main model"),
        ("bash", "alias claude=~/gone/claude", "no longer exists"),
        ("bash", "alias claude='claude --settings ~/work.json'", "to use `--settings`"),
        ("bash", "alias claude='CLAUDE_CONFIG_DIR=~/.work claude'", "to use `CLAUDE_CONFIG_DIR`"),
        ("bash", 'eval "alias claude=$choice"', "only your shell can work out"),
        ("zsh", 'function claude { command claude "$@" --model fable }', ""),
        ("zsh", "autoload -Uz compinit claude", "only your shell can work out"),
        ("fish", f"function claude\n set -lx {KILL} 1\n command claude $argv\nend", "the advisor is off"),
        ("fish", "alias claude='claude --model fable'", "weaker than your main model"),
        ("pwsh", "Set-Alias -Name claude -Value /gone/claude", "no longer exists"),
    ],
)
def test_what_may_change_the_answer_is_a_doubt_with_its_line(world, use, shell, profile, consequence):
    path = use(shell, f"# Mine\n{profile}")
    result = doctor(world)
    found = result["findings"][0]
    assert lead(result) == UNCLEAR
    assert (found["source"]["path"], found["source"]["line"]) == (str(path), 2)
    assert consequence in found["message"]
    assert "--ask-shell" in found["fix"]


def test_an_alias_that_would_turn_the_advisor_on_is_a_doubt(world, use):
    use("bash", "alias claude='claude --advisor opus'")
    world.write(USER, {"model": "sonnet"})
    result = doctor(world)
    assert result["verdict"] == "unknown"
    assert any("the advisor is on" in found["message"] for found in result["findings"])


def test_off_stands_when_no_alias_could_undo_the_cause(world, use):
    use("bash", "alias claude='claude --model fable'")
    world.write(USER, {**PAIR, "env": {KILL: "1"}})
    assert lead(doctor(world)) == ("off", "advisor-disabled")


def test_an_alias_and_a_function_are_also_tried_together(world, use):
    use("bash", "claude() { command claude --advisor sonnet \"$@\"; }\nalias claude='claude --model opus'")
    assert doctor(world)["verdict"] == "unknown"


@pytest.mark.parametrize(
    "profile",
    [
        "for f in ~/.{paths,rc/more}; do . $f; done",
        'for f in ~/.paths "$HOME/.rc/more"; do\n [ -r "$f" ] && source "$f"\ndone',
        "for name in paths more; do . ~/.rc/$name; done",
        "source ~/.rc/{less,{more,most}}",
        'RC=~/.rc\n[ -f "$RC/more" ] && \\. "${RC}/more"',
        '. "${NO_SUCH_FOLDER:-$HOME/.rc}/more"',
        "source .rc/more",
        "for f in ~/.rc/**/*; do . $f; done",
        "# C:\\\nsource ~/.rc/more",
        "true # C:\\\nsource ~/.rc/more",
    ],
)
def test_the_search_follows_what_a_profile_sources(world, use, profile):
    use("bash", profile)
    path = world.write("home/.rc/more", f"\ufeff# C:\\\n{HARMFUL}\n")
    assert doctor(world)["findings"][0]["source"] == {"scope": "args", "path": str(path), "line": 2}


def test_the_profile_of_the_shell_that_started_us_counts(world, use):
    use("zsh", "")
    world.write("home/.bashrc", HARMFUL)
    assert lead(doctor(world)) == ON
    line = f"{shlex.join(world.argv('doctor', '--json'))} >result.json; true"
    subprocess.run(["bash", "-ic", line], env=world.env, cwd=world.cwd, input=b"", start_new_session=True)
    assert lead(world.read("project/result.json")) == UNCLEAR


@pytest.mark.parametrize("variable", ["DO_NOT_TRACK=1", "ANTHROPIC_BASE_URL=http://127.0.0.1:9"])
def test_nothing_is_sent_past_a_variable_that_a_definition_may_set(world, use, standin, variable):
    world.fake_client(script=f"touch {world.root}/started; exit 1")
    world.env |= {"ANTHROPIC_BASE_URL": standin.url, "CLAUDE_CODE_ENABLE_DEPRECATED_ADVISOR": "1"}
    use("bash", f"alias claude='{variable} claude'")
    assert doctor(world)["verdict"] == "on"
    for command in COMMANDS[:6]:
        world.run(*command)
    assert not (world.root / "started").exists()
    assert not standin.requests


@pytest.mark.parametrize(
    ("profile", "step"),
    [
        ("alias claude='CLAUDE_CONFIG_DIR=~/.work claude'", "--ask-shell"),
        (
            'claude() {\n if at_work; then export CLAUDE_CONFIG_DIR=~/.work; fi\n command claude "$@"\n}',
            "--client",
        ),
        (
            'pick() {\n export CLAUDE_CONFIG_DIR=~/.work\n}\nclaude() { pick; command claude "$@"; }',
            "--client",
        ),
    ],
)
def test_nothing_is_saved_to_a_folder_that_a_definition_may_replace(world, use, profile, step):
    use("bash", profile)
    world.write(USER, {})
    run = world.setup("--yes", scope="user")
    assert (run.code, world.read(USER)) == (3, {})
    assert "Nothing was saved. ~/.bashrc:" in run.text
    assert step in run.text


def test_cost_and_verify_also_read_the_folder_that_a_definition_may_choose(world, use):
    use("bash", "alias claude='CLAUDE_CONFIG_DIR=~/.claude-work claude'")
    append(
        world,
        offer(),
        *consultation("b"),
        *consultation("c"),
        folder=world.home / ".claude-work/projects/shop",
    )
    assert world.run("cost", "--json").json["consultations"]["reviewed"] == 2
    assert len(world.run("verify", "--json", "--session", "session").json["consultations"]) == 2


@pytest.mark.parametrize("has_nvm_copy", [True, False])
def test_someone_who_loads_nvm_lazily_is_not_told_to_install(world, use, has_nvm_copy):
    use("bash", 'claude() {\n unset -f claude\n . ~/.nvm/nvm.sh\n claude "$@"\n}')
    if has_nvm_copy:
        for version in "v9.0.0", "v22.1.0":
            program = world.write(f"home/.nvm/versions/node/{version}/bin/claude", "")
            shutil.copy(world.root / "bin/claude", program)
    world.remove_client()
    assert "install" not in world.run("doctor").text.lower()
    assert doctor(world)["client_path"] == (str(program) if has_nvm_copy else None)


def test_a_key_that_only_a_profile_has_is_not_blamed(world, use):
    use("bash", "export ANTHROPIC_API_KEY=sk-ant-api03-made-up")
    del world.env["ANTHROPIC_API_KEY"]
    assert [found["id"] for found in doctor(world)["findings"]] == ["not-logged-in"]


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=40))
def test_an_alias_is_read_as_it_was_quoted(text):
    script = f"alias a=b {shlex.quote(f'claude={text}')}\n)"
    assert list(definitions_at(script.split("\n")[0], script, "bash", "~")) == [Definition("alias", text)]


@given(st.lists(st.sampled_from([*"'\"\\#(){};\n ", "claude", "alias ", "function ", "end", "="])))
def test_any_text_can_be_searched(parts):
    script = "".join(parts)
    lines = script.split("\n")
    for number, line in logical_lines(script):
        assert line.startswith(lines[number - 1].rstrip())
        for shell in "bash", "fish", "powershell":
            assert all(
                found.form in ("alias", "function") for found in definitions_at(line, line, shell, "~")
            )
