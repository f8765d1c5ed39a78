"""Times each command beside its peer, in turns, and prints a Markdown table. Start it with benchmarks/run."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, pairwise
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from history import write_history, write_session
from job_log import write_log

from support.standin import StandIn, error
from support.terminal import DOWN, ENTER, Terminal
from support.transcripts import NOON, append, consultation, offer, project_folder, reply
from support.upstream import working
from support.world import STATE, USER, World

Timer = Callable[[], float]
Race = tuple[str, Timer, str, Timer | None]

QUERY = "the second model never gets asked anything"
PASTE = "  ⎿ API Error: 400 tools.12: Input tag 'advisor_20260301' found using 'type' req_011CXa9 \n"
# Each prompt of the usual walk, and the keys that answer it.
RESULT = "Which do you want?"
WALK = {
    "Step 1:": ENTER,
    "Step 2:": ENTER,
    "Step 3:": ENTER,
    "Test whether": DOWN + ENTER,
    RESULT: ENTER,
    "Where should": ENTER,
    "What next?": ENTER,
    "How will": "",
}
WALKTHROUGH = ["setup", "--answer=task=hard-decisions", "--no-input"]
PLANNING = 30
"""The percentage of sessions that begin in plan mode."""
APPROACHES = ("advisor", "opusplan", "subagent", "model")
SPINNER = "⠋".encode()


def write_agents(world: World, count: int) -> None:
    for n in range(count):
        model = ("opus", "haiku", "inherit")[n % 3]
        header = f"---\nname: a{n}\ndescription: Does job {n}\ntools: Read, Grep\nmodel: {model}\n---\n"
        world.write(f"home/.claude/agents/a{n}.md", header + "Work. " * 300)


def furnish(world: World, scale: int, megabytes: int) -> None:
    """A usual machine at scale 1. At 10, ten times that, with a 20 MB state file."""
    rules = [f"Bash(tool-{n} *)" for n in range(100 * scale)]
    world.write(USER, {"model": "sonnet", "advisorModel": "opus", "permissions": {"allow": rules}})
    # Under a key that the client keeps when it rewrites the file.
    entry = {"allowedTools": [f"Bash(script-{n} --flag value *)" * 6 for n in range(100)], "lastCost": 1.5}
    projects = {f"/home/dev/app{n}": entry for n in range(10 if scale == 1 else 1050)}
    world.write(STATE, {**world.read(STATE), "projects": projects})
    write_agents(world, 5 * scale)
    count = 20 * scale
    nodes = "".join(
        f'[nodes.n{n}]\ntype = "action"\nrun = "inspect"\nnext = "n{n + 1}"\n' for n in range(count)
    )
    world.write("team/mine.toml", f'start = "n0"\n{nodes}[nodes.n{count}]\ntype = "end"\nquiet = true\n')
    world.write("template/copier.yml", "task:\n  help: What is your task like?\n  choices: [short, long]\n")
    totals = write_history(world.home / ".claude", megabytes * scale / 10, time.time_ns(), PLANNING)
    world.write("totals.json", totals)
    os.sync()


def seconds(world: World, *argv: object, stdin: bytes = b"") -> float:
    start = time.perf_counter()
    done = subprocess.run(
        list(map(str, argv)), env=world.env, cwd=world.cwd, input=stdin, capture_output=True
    )
    assert done.returncode in (0, 1, 3) and b"Traceback" not in done.stderr, done
    return time.perf_counter() - start


def megabytes(world: World, *argv: object, stdin: bytes = b"") -> float:
    """The peak of a command and its children together, with shared pages counted once."""
    null, peak = subprocess.DEVNULL, 0
    with psutil.Popen(
        list(map(str, argv)), env=world.env, cwd=world.cwd, stdin=subprocess.PIPE, stdout=null
    ) as child:
        child.stdin.write(stdin)
        child.stdin.close()
        while child.poll() is None:
            with suppress(psutil.Error):
                peak = max(
                    peak,
                    sum(each.memory_full_info().pss for each in [child, *child.children(recursive=True)]),
                )
    return peak / 10**6


def beside(world: World, name: str, *, flag: bool = True, offline: bool = False) -> World:
    """The same settings and client, with no history."""
    other = World(world.root / name)
    other.env = {**world.env, "HOME": str(other.home)}
    other.write(USER, world.read(USER))
    other.state(flag)
    for variable in ("ANTHROPIC_BASE_URL", "HTTPS_PROXY") * offline:
        del other.env[variable]
    return other


def growing(world: World, size: float) -> Callable[..., bytes]:
    """Makes a session of that many megabytes. Each call adds a turn, and returns a status line's input."""
    path = write_session(project_folder(world), size, seed=time.time_ns())
    model = {"id": "claude-sonnet-5-6", "display_name": "Sonnet 5.6"}
    folders = {"current_dir": str(world.cwd), "project_dir": str(world.cwd)}
    given = {"session_id": path.stem, "transcript_path": str(path), "cwd": str(world.cwd), "model": model}

    def grow(turn: Callable[..., list[object]] = reply) -> bytes:
        append(world, *turn(time.time_ns(), at=time.time()), session=path.stem)
        return json.dumps({**given, "workspace": folders, "hook_event_name": "Stop"}).encode()

    return grow


def first_prompt(world: World, *argv: object) -> float:
    start = time.perf_counter()
    with Terminal(list(map(str, argv)), world.env, world.cwd) as terminal:
        terminal.wait_for("What is your task like?")
        return time.perf_counter() - start


def pauses(world: World, product: Path) -> dict[str, tuple[float, float]]:
    """For each prompt, the seconds from the key before it to a spinner or itself, and to itself.

    A person's second is spent reading each prompt.
    """
    found = {}
    with Terminal([product, "setup"], world.env, world.cwd) as terminal:
        terminal.wait_for("Step 1:")
        for earlier, cue in pairwise(WALK):
            time.sleep(1)
            terminal.raw = b""
            start = time.perf_counter()
            terminal.child.send(WALK[earlier])
            while cue.encode() not in terminal.raw and SPINNER not in terminal.raw:
                terminal.read()
            silence = time.perf_counter() - start
            terminal.wait_for(cue)
            found[cue] = silence, time.perf_counter() - start
    return found


def longest_pause(world: World, product: Path) -> float:
    return max(silence for silence, _ in pauses(world, product).values())


def result_screen(world: World, product: Path) -> float:
    _, wait = pauses(world, product)[RESULT]
    return wait


def everyday(world: World, tools: Path, scale: int) -> Iterator[Race]:
    product, run = tools / "product/bin/advisor-setup", partial(seconds, world)
    python = "bare Python", partial(run, product.with_name("python"), "-c", "pass")
    doctor = "claude doctor", partial(run, world.root / "bin/claude", "doctor")
    ccusage = (
        "ccusage",
        partial(run, tools / "node_modules/.bin/ccusage", "claude", "daily", "--offline", "--json"),
    )
    copier = (
        "copier",
        partial(
            first_prompt,
            world,
            tools / "copier/bin/copier",
            "copy",
            world.root / "template",
            world.root / "copy",
        ),
    )
    sessions = sorted(
        (world.home / ".claude/projects").glob("*/*.jsonl"), key=lambda path: path.stat().st_size
    )
    session = sessions[len(sessions) // 2 if scale == 1 else -1]
    yield "first prompt", partial(first_prompt, world, product, "setup"), *copier
    yield "longest pause between prompts", partial(longest_pause, world, product), *python
    yield "pause before the result screen", partial(result_screen, world, product), *python
    commands = {
        "doctor": (["doctor"], doctor),
        "troubleshoot": (["troubleshoot", "--no-input"], doctor),
        "setup": (WALKTHROUGH, doctor),
        "on": (["on", "--yes", "--no-input"], doctor),
        "docs": (["docs", QUERY if scale == 1 else PASTE * 10], python),
        "verify": (["verify", "--session", session], python),
        "cost": (["cost"], ccusage),
        "cost forecast": (["cost", "forecast", "--since", "60d"], ccusage),
        "tune": (["tune", "--answer=wish=less", "--yes", "--no-input"], python),
        "monitor": (["monitor", "--answer=status-line=no", "--answer=alerts=no", "--no-input"], python),
        "gateway": (["gateway", "--yes"], python),
        "flows check": (["flows", "check", world.root / "team"], python),
    }
    for approach in APPROACHES:
        for name in "doctor", "troubleshoot", "verify":
            words, peer = commands[name]
            commands[f"{name} --for {approach}"] = [*words, "--for", approach], peer
    yield "ask, the first question", partial(run, product, "ask", "setup"), *doctor
    answers = ["--answer=task=plan-first", "--answer=use=opusplan", "--answer=scope=user"]
    yield "ask, the last step", partial(run, product, "ask", "setup", *answers), *doctor
    for name, (words, peer) in commands.items():
        yield name, partial(run, product, *words), *peer
        yield f"{name} --json", partial(run, product, *words, "--json"), *peer
    for name in "cost", "cost forecast":
        yield f"{name}, memory", partial(megabytes, world, product, *commands[name][0]), "", None


def adverse(world: World, tools: Path, scale: int) -> Iterator[Race]:
    product = tools / "product/bin/advisor-setup"
    for name, options in {
        "flag off": {"flag": False},
        "no network": {"offline": True},
        "long session": {},
    }.items():
        other = beside(world, name, **options)
        if not options:
            growing(other, 5 * scale)
        doctor = "claude doctor", partial(seconds, other, world.root / "bin/claude", "doctor")
        for words in ["doctor"], ["troubleshoot", "--no-input"], WALKTHROUGH:
            yield f"{words[0]}, {name}", partial(seconds, other, product, *words), *doctor
    for name, profile in {"small profile": "", "slow profile": "sleep 1\n"}.items():
        other = beside(world, name)
        other.env["SHELL"] = "/bin/bash"
        other.write(
            "home/.bashrc", profile + "alias claude='claude --verbose'\n" + "alias ll='ls -l'\n" * 20 * scale
        )
        doctor = "claude doctor", partial(seconds, other, world.root / "bin/claude", "doctor")
        yield f"doctor, {name}", partial(seconds, other, product, "doctor"), *doctor
    other = beside(world, "agents")
    write_agents(other, 20 * scale)
    doctor = "claude doctor", partial(seconds, other, world.root / "bin/claude", "doctor")
    for words in ["doctor"], ["doctor", "--for", "subagent"], ["doctor", "--for", "subagent", "--json"]:
        yield f"{' '.join(words)}, 20 or 200 agents", partial(seconds, other, product, *words), *doctor
    other = beside(world, "job")
    log = other.root / "job.log"
    write_log(log, 20 * scale)
    python = "bare Python", partial(seconds, other, product.with_name("python"), "-c", "pass")
    for words in ["verify"], ["verify", "--json"], ["cost"]:
        yield (
            f"{' '.join(words)}, a job's log",
            partial(seconds, other, product, *words, "--session", log),
            *python,
        )
    other = beside(world, "many")
    for number in range(2000 * scale):
        append(other, offer(), *consultation(number, at=NOON - number * 99), session=f"{number:08}")
    cost = partial(seconds, other, product, "cost", "--by", "session")
    yield "cost --all, many sessions", partial(cost, "--all"), "cost", cost


def in_session(world: World, tools: Path, scale: int, standin: StandIn) -> Iterator[Race]:
    product, other = tools / "product/bin/advisor-setup", beside(world, "session")
    grow = growing(other, 0.5 if scale == 1 else 50)

    def run(*argv: object, turn: Callable[..., list[object]] = reply) -> Timer:
        return lambda: seconds(other, *argv, stdin=grow(turn))

    # The commands that `monitor` installs, started by a shell as the client starts them.
    seconds(other, product, "monitor", "--yes")
    line = "/bin/sh", "-c", other.read(USER)["statusLine"]["command"]
    hooks = other.read("home/.claude/skills/advisor-monitor/hooks/hooks.json")["hooks"]
    hook = "/bin/sh", "-c", hooks["Stop"][0]["hooks"][0]["command"]
    peer = (
        "ccusage statusline",
        run("/bin/sh", "-c", f"{tools}/node_modules/.bin/ccusage statusline --offline"),
    )
    yield "statusline", run(*line), *peer
    yield "statusline, after a consultation", run(*line, turn=consultation), *peer
    yield "advisor-setup statusline --json", run(product, "statusline", "--json"), *peer
    yield "statusline, memory", lambda: megabytes(other, *line, stdin=grow(consultation)), "", None
    yield "one hook", run(*hook), "bare Python", run(product.with_name("python"), "-c", "pass")
    standin.answer, plain = working(2 * scale), beside(world, "plain")
    for name, answers in {
        "alerts": [],
        "a stopping budget": ["--answer=budget=999", "--answer=at-budget=stop"],
    }.items():
        watched = beside(world, name)
        seconds(watched, product, "monitor", "--yes", *answers)
        turns = (partial(seconds, each, world.root / "bin/claude", "-p", "hi") for each in (watched, plain))
        yield f"a turn with {name}", next(turns), "without", next(turns)


def own_history(world: World, tools: Path, folder: Path | None) -> Iterator[Race]:
    if not folder:
        return
    other = beside(world, "own history")
    (other.home / ".claude/projects").symlink_to(folder.resolve())
    ccusage = partial(
        seconds, other, tools / "node_modules/.bin/ccusage", "claude", "daily", "--offline", "--json"
    )
    for words in ["cost"], ["cost", "--json"]:
        ours = partial(seconds, other, tools / "product/bin/advisor-setup", *words)
        yield f"{' '.join(words)}, your history", ours, "ccusage", ccusage


def measure(options: argparse.Namespace, scale: int) -> Iterator[tuple[str, str, str]]:
    with tempfile.TemporaryDirectory() as folder, StandIn() as standin:
        world = World(Path(folder))
        world.real_client(options.client, standin)
        standin.answer = lambda request: error(
            400, f"tools.0.model: {(request.advisor_tool or {}).get('model')}"
        )
        furnish(world, scale, options.megabytes)
        product = options.tools / "product/bin/advisor-setup"
        spent = json.loads(subprocess.check_output([product, "cost", "--json"], env=world.env))
        assert spent["consultations"] == world.read("totals.json")["consultations"]
        given = world, options.tools, scale
        for name, ours, peer, theirs in chain(
            everyday(*given),
            adverse(*given),
            in_session(*given, standin),
            own_history(world, options.tools, options.history),
        ):
            if options.words and not any(word in name for word in options.words):
                continue
            if not theirs:
                yield name, peer, f"{max(ours() for _ in range(3)):.0f} MB | |"
                continue
            rounds = 1 if "no network" in name else 3 if "pause" in name else options.rounds
            turns = [(ours(), theirs()) for _ in range(rounds)]
            our_time, their_time = map(statistics.median, zip(*turns, strict=True))
            yield name, peer, f"{our_time * 1000:.0f} | {their_time * 1000:.0f} | {our_time / their_time:.2f}"
        assert scale == 1 or (world.root / STATE).stat().st_size > 20_000_000
        standin.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--tools", type=Path, required=True)
    parser.add_argument("--client", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--megabytes", type=int, default=1000, help="of the large history")
    parser.add_argument("--history", type=Path, help="a `projects` folder to time `cost` on as well")
    options = parser.parse_args()
    print("| Command | Peer | Usual: ms | peer's ms | ratio | Large: ms | peer's ms | ratio |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for (name, peer, usual), (_, _, large) in zip(
        list(measure(options, 1)), measure(options, 10), strict=True
    ):
        print(f"| {name} | {peer} | {usual} | {large} |", flush=True)


if __name__ == "__main__":
    main()
