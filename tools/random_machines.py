"""Compares `doctor` with the real client on seeded random machines, and prints each disagreement.

.ci/sandbox .venv/bin/python tools/random_machines.py PATH_TO_CLAUDE [COUNT [FIRST_SEED]]

The truth is whether the first request of `claude -p`, started by bash, can consult. A machine is made from
its seed alone, so COUNT 1 replays one.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support.standin import StandIn
from support.world import LOCAL, PROJECT, USER, World

POLICY = Path("/etc/claude-code/managed-settings.json")
MAINS = ["sonnet"] * 8 + ["opus", "opus", "haiku", "fable", "opusplan", "sonnet[1m]", "claude-sonnet-4-6"]
MAINS += ["claude-haiku-4-5", "claude-opus-4-8", "claude-sonnet-4-5", "Sonnet", "default", "glm-5", "best"]
ADVISORS = ["opus"] * 12 + ["fable", "fable", "sonnet", "haiku", "claude-opus-5-5", "claude-opus-4-7", "OPUS"]
ADVISORS += ["", "off", "opsu", "opus[1m]", "claude-fable-5"]
SWITCHES = [
    "CLAUDE_CODE_DISABLE_ADVISOR_TOOL",
    "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "CLAUDE_CODE_ENABLE_DEPRECATED_ADVISOR",
    "CLAUDE_CODE_ENABLE_DEPRECATED_ADVISOR",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_TELEMETRY",
    "DO_NOT_TRACK",
]
VARIABLES = {
    **{name: ["1", "1", "true", "0", "false", ""] for name in SWITCHES},
    "ANTHROPIC_MODEL": MAINS,
    "ANTHROPIC_DEFAULT_OPUS_MODEL": ["claude-opus-4-8", "claude-opus-5-5", "corp-big"],
    "ANTHROPIC_DEFAULT_SONNET_MODEL": ["claude-sonnet-4-6", "claude-opus-5-6", "corp-main"],
}
OTHER_KEYS = {
    "availableModels": [["sonnet", "opus"], ["sonnet"], ["opus", "fable"], ["haiku", "claude-opus-5-5"]],
    "modelOverrides": [{"claude-opus-5-6": "corp-big"}, {"claude-sonnet-5-6": "corp-main"}],
    "permissions": [{"allow": ["Read"]}, {"defaultMode": "plan"}, {"allow": "Read"}],
    "cleanupPeriodDays": [30, "30", 0],
    "includeCoAuthoredBy": [False, "no"],
    "outputStyle": ["default", 7],
    "agent": ["helper", "absent"],
    "myOwnKey": [1],
}


def variables(chance: Random, most: int) -> dict[str, str]:
    names = chance.sample(list(VARIABLES), chance.choice([0, *range(most + 1)]))
    return {name: chance.choice(VARIABLES[name]) for name in names}


def settings(chance: Random, usual: float) -> str:
    values: dict[str, Any] = {}
    for key, names in ("model", MAINS), ("advisorModel", ADVISORS):
        if chance.random() < usual:
            values[key] = chance.choice(names)
    values |= {key: chance.choice(each) for key, each in OTHER_KEYS.items() if chance.random() < 0.05}
    text = json.dumps({**values, "env": variables(chance, 1)}, indent=chance.choice([None, 2, "\t"]))
    odd = ["\ufeff" + text, text.replace("\n", "\r\n"), text[:-1] + ",}", f"// mine\n{text}"]
    return chance.choice([text] * 30 + odd)


def options(chance: Random) -> list[str]:
    possible = [
        ["--model", chance.choice(MAINS)],
        ["--advisor", chance.choice(ADVISORS)],
        ["--settings", json.dumps({"advisorModel": chance.choice(ADVISORS), "env": variables(chance, 1)})],
        ["--permission-mode", "plan"],
        ["--setting-sources", chance.choice(["user", "project,local"])],
        ["--verbose"],
    ]
    return [word for each in chance.sample(possible, chance.randint(1, 2)) for word in each]


def furnish(world: World, client: Path, chance: Random) -> str:
    """Returns the line that the user types."""
    world.state(chance.random() < 0.88, trusted=chance.random() < 0.6)
    world.env |= {"SHELL": "/bin/bash", **variables(chance, 1)}
    for name, likely, usual in (USER, 0.95, 0.9), (PROJECT, 0.35, 0.3), (LOCAL, 0.2, 0.3):
        if chance.random() < likely:
            world.write(name, settings(chance, usual))
    POLICY.unlink(missing_ok=True)
    if chance.random() < 0.15:
        POLICY.write_text(settings(chance, 0.2), "utf-8")
    agent = f"---\nname: helper\ndescription: Helps.\nmodel: {chance.choice(MAINS)}\n---\nHelp.\n"
    world.write(f"{chance.choice(['home', 'project'])}/.claude/agents/team/helper.md", agent)
    if chance.random() < 0.5:
        subprocess.run(["git", "init", "-q", world.cwd], env=world.env, check=True)
    if chance.random() < 0.15:
        world.cwd /= "src"
        world.cwd.mkdir()
    assignments = [f"{name}={shlex.quote(value)}" for name, value in variables(chance, 1).items()]
    profile, words = "", shlex.join(options(chance))
    match chance.choice(["plain"] * 14 + ["wrapper", "wrapper", "alias", "alias", "function"]):
        case "wrapper":
            world.wrapper("".join(f"export {each}\n" for each in assignments) + f'exec {client} {words} "$@"')
        case "alias":
            profile = f"alias claude={shlex.quote(' '.join([*assignments, 'claude', words]))}"
        case "function":
            profile = f'claude() {{ command claude {words} "$@"; }}'
    world.write("home/.bashrc", f"{profile}\n")
    if chance.random() < 0.7:
        return "claude"
    return " ".join([*assignments * (chance.random() < 0.4), "claude", shlex.join(options(chance))])


def judge(client: Path, seed: int, standin: StandIn) -> tuple[bool, dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder))
        world.real_client(client, standin)
        line = furnish(world, client, Random(seed))
        # Either program may rewrite settings, so each starts from the same files.
        shutil.copytree(world.home, world.root / "original")
        verdicts = {}
        for way, more in ("asked", []), ("static", ["--static"]):
            argv = [
                sys.executable,
                "-m",
                "advisor_setup",
                "doctor",
                "--json",
                *more,
                *["--", line] * (line != "claude"),
            ]
            done = subprocess.run(argv, env=world.env, cwd=world.cwd, input=b"", capture_output=True)
            verdicts[way] = json.loads(done.stdout)["verdict"]
            shutil.rmtree(world.home)
            shutil.copytree(world.root / "original", world.home)
        standin.requests.clear()
        script = f"shopt -s expand_aliases; . ~/.bashrc\n{line} -p hi"
        subprocess.run(
            ["bash", "-c", script], env=world.env, cwd=world.cwd, input=b"", capture_output=True, timeout=90
        )
        return any(each.live_advisor for each in standin.messages[:1]), verdicts


def main(client: str, count: str = "500", first: str = "0") -> None:
    if not os.path.ismount(POLICY.parent):
        sys.exit("Run this under .ci/sandbox: it writes a managed policy.")
    tally: Counter[str] = Counter()
    with StandIn() as standin:
        for seed in range(int(first), int(first) + int(count)):
            attached, verdicts = judge(Path(client), seed, standin)
            tally["attached"] += attached
            for way, verdict in verdicts.items():
                mark = (
                    "cannot tell"
                    if verdict == "unknown"
                    else "right"
                    if (verdict == "on") == attached
                    else "wrong"
                )
                tally[f"{way}: {mark}"] += 1
                if mark == "wrong":
                    print(f"seed {seed}, {way}: said {verdict}", flush=True)
        standin.shutdown()
    print(json.dumps(dict(sorted(tally.items())), indent=2))
    sys.exit(bool(tally["asked: wrong"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
