"""Compares `doctor` with the real client on seeded random machines, and prints each disagreement.

.ci/sandbox .venv/bin/python tools/random_machines.py PATH_TO_CLAUDE [COUNT [FIRST_SEED]] [KIND]

The truth is whether the first request of `claude -p`, started by a real bash, zsh or fish, can consult an
advisor. With --roles it is which models that command sends: in plan mode, outside it, and for each agent that
is called.

A machine is made from its seed alone, so a COUNT of 1 replays one, and shows what `doctor` found.
"""

import argparse
import json
import os
import shlex
import shutil
import ssl
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from machines import odd, ordinary, roles, truth
from machines.parts import POLICY, Scenario

from support.standin import Request, StandIn
from support.world import STATE, World

FIRST_PARTY = "api.anthropic.com"


class Outcome(NamedTuple):
    """One run of `doctor`, beside the truth."""

    way: str
    result: dict[str, Any]
    truth: str
    has_wrong_models: bool = False
    detail: str = ""

    @property
    def grade(self) -> str:
        if self.result["verdict"] == "unknown":
            return "cannot tell"
        if self.result["verdict"] != self.truth:
            return "false yes" if self.result["verdict"] == "on" else "wrong"
        return "wrong models" if self.has_wrong_models else "right"


class FirstPartyStandIn(StandIn):
    """It also plays the first-party host, in a tunnel with a throwaway certificate. Nothing is forwarded."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.flag: bool | None = None
        self.certificate = folder / "certificate.pem"
        request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=DNS:{FIRST_PARTY}"
        files = ["-keyout", folder / "key.pem", "-out", self.certificate]
        subprocess.run(["openssl", *request.split(), *files], check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.certificate, folder / "key.pem")

        class Handler(self.RequestHandlerClass):
            def do_CONNECT(self) -> None:
                is_ours = self.path == f"{FIRST_PARTY}:443"
                self.send_response(200 if is_ours else 403)
                self.end_headers()
                if is_ours:
                    with tls.wrap_socket(self.connection, server_side=True) as tunnel:
                        Handler(tunnel, self.client_address, self.server)

            def do_POST(self) -> None:
                if self.server.flag is None or "/api/eval" not in self.path:
                    super().do_POST()
                    return
                self.rfile.read(int(self.headers["content-length"]))
                value = {"enabled": self.server.flag}
                features = {"tengu_sage_compass2": {"value": value, "defaultValue": value}}
                body = json.dumps({"features": features}).encode()
                self.send_response(200)
                self.send_header("content-length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        self.RequestHandlerClass = Handler


def run(world: World, argv: list[str]) -> str:
    """Its output goes to a file, since a profile's background job would hold a pipe open."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": subprocess.DEVNULL}
        subprocess.run(argv, env=world.env, cwd=world.cwd, timeout=300, start_new_session=True, **streams)
        output.seek(0)
        return output.read()


def type_in_shell(world: World, line: str) -> str:
    # Without a second command, the shell would replace itself with the first.
    return run(world, [world.env["SHELL"], "-i", "-c", f"{line}\ntrue"])


def doctor(world: World, scenario: Scenario, *options: str) -> dict[str, Any]:
    argv = [sys.executable, "-m", "advisor_setup", "doctor", "--json", *options]
    if scenario.line != "claude":
        argv += ["--", scenario.line]
    if not scenario.from_terminal:
        # A script has the terminal's variables, but no shell of the user's as its parent.
        argv = ["/bin/sh", "-c", f"{shlex.join(argv)}; true"]
    output = type_in_shell(world, shlex.join(argv))
    if "{" not in output:
        return {"verdict": "crashed", "findings": []}
    return json.JSONDecoder().raw_decode(output, output.index("{"))[0]


def can_consult(request: Request) -> bool:
    """A continued session may have had its advisor taken away again."""
    history = json.dumps(request.body["messages"])
    return bool(request.live_advisor) and history.rfind('"tool_removal"') <= history.rfind('"tool_addition"')


def restore(world: World, original: Path) -> None:
    shutil.rmtree(world.home)
    shutil.copytree(original, world.home, symlinks=True)


def compare_advisor(world: World, scenario: Scenario, standin: FirstPartyStandIn) -> Iterator[Outcome]:
    """`doctor`'s result by default, with `--ask-shell` and with `--static`."""
    if scenario.earlier:
        type_in_shell(world, scenario.earlier)
    # Either program may rewrite settings, so each starts from the same files.
    original = shutil.copytree(world.home, world.root / "original", symlinks=True)
    standin.flag = scenario.fresh_flag
    results = {"default": doctor(world, scenario)}
    standin.flag = None
    if scenario.fresh_flag is not None:
        # The answer must hold for the next launch, with the flag that asking left behind.
        shutil.copy(world.root / STATE, original)
    for option in "--ask-shell", "--static":
        restore(world, original)
        results[option] = doctor(world, scenario, option)
    standin.requests.clear()
    is_session = not scenario.line.startswith("claude agents")
    type_in_shell(world, f"{scenario.line} -p hi" if is_session else scenario.line)
    verdict = "on" if any(map(can_consult, standin.messages[:1])) else "off"
    return (Outcome(way, result, verdict) for way, result in results.items())


def compare_roles(
    world: World, scenario: Scenario, wishes: roles.Wishes, standin: FirstPartyStandIn
) -> Iterator[Outcome]:
    """`doctor`'s result for each of the other approaches."""
    standin.answer = truth.Delegator([])
    if scenario.earlier:
        type_in_shell(world, scenario.earlier)
    original = shutil.copytree(world.home, world.root / "original", symlinks=True)

    def requests_of(options: str, agents: list[str]) -> list[Request]:
        restore(world, original)
        standin.requests.clear()
        standin.answer = truth.Delegator(agents)
        type_in_shell(world, f"{scenario.line} {options} -p hi")
        return standin.messages

    usual = requests_of("--permission-mode default", [name for name, _ in wishes.agents])
    main = next(filter(truth.is_main, usual), None)
    plan = next(filter(truth.is_main, requests_of("--permission-mode plan", [])), None)
    agents = {name: truth.model_of(request) for request in usual if (name := truth.agent_of(request))}
    sent = truth.Sent(
        main and truth.model_of(main), main and truth.effort_of(main), plan and truth.model_of(plan), agents
    )
    restore(world, original)
    for approach in "opusplan", "subagent", "model":
        result = doctor(world, scenario, "--for", approach)
        verdict = "on" if truth.works(approach, wishes, sent) else "off"
        yield Outcome(
            approach, result, verdict, has_wrong_models(approach, result, sent), f"{wishes}, {sent}"
        )


def has_wrong_models(approach: str, result: dict[str, Any], sent: truth.Sent) -> bool:
    """Whether `doctor` names other models than were sent, without saying that an alias may change them."""
    if result["verdict"] == "crashed" or any(found["id"] == "launch-unclear" for found in result["findings"]):
        return False
    main = truth.plain(result["main_model"])
    if approach == "opusplan":
        return (main, truth.plain(result["plan_model"])) != (sent.main, sent.plan)
    if approach == "model":
        return (main, result["effort"]) != (sent.main, sent.effort)
    told = {agent["name"]: truth.plain(agent["model"]) for agent in result["agents"] if agent["model"]}
    return any(told.get(name, model) not in (model, sent.plan) for name, model in sent.agents.items())


def try_machine(root: Path, seed: int, args: argparse.Namespace, standin: FirstPartyStandIn) -> list[Outcome]:
    chance = Random(seed)
    world = World(root)
    world.real_client(args.client, standin)
    # The client refuses to skip permissions as root, unless it is told that this is a sandbox.
    world.env |= {"NODE_EXTRA_CA_CERTS": str(standin.certificate), "IS_SANDBOX": "1"}
    if chance.random() < (0.9 if args.ordinary else 0.5):
        del world.env["ANTHROPIC_BASE_URL"]
    POLICY.unlink(missing_ok=True)
    if args.roles:
        scenario, wishes = roles.furnish(world, chance, standin.url)
    else:
        scenario = (ordinary if args.ordinary else odd).furnish(world, args.client, chance)
    world.env["SHELL"] = shutil.which(scenario.shell) or sys.exit(f"{scenario.shell} is not installed.")
    if args.roles:
        outcomes = list(compare_roles(world, scenario, wishes, standin))
    else:
        outcomes = list(compare_advisor(world, scenario, standin))

    for outcome in outcomes:
        is_expected = outcome.grade == "cannot tell" and outcome.way.startswith("--")
        if (outcome.grade != "right" and not is_expected) or args.count == 1:
            causes = [f"{found['id']}: {found['message']}" for found in outcome.result["findings"][:2]]
            print(f"seed {seed}, {outcome.way}, {outcome.grade}: truly {outcome.truth}, {scenario}")
            print(*causes, outcome.detail, sep="\n")
    return outcomes


def main(args: argparse.Namespace) -> int:
    tally: Counter[str] = Counter()
    with FirstPartyStandIn(Path.home()) as standin:
        for seed in range(args.first, args.first + args.count):
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                outcomes = try_machine(Path(folder), seed, args, standin)
            tally.update(f"{outcome.way}: {outcome.grade}" for outcome in outcomes)
            tally.update(f"{outcome.way}: truly {outcome.truth}" for outcome in outcomes)
            if (seed - args.first + 1) % 50 == 0:
                print(f"after seed {seed}: {dict(sorted(tally.items()))}")
            sys.stdout.flush()
        standin.shutdown()
    print(json.dumps(dict(sorted(tally.items())), indent=2))
    mistakes = [name for name in tally if name.endswith(("wrong", "false yes", "wrong models"))]
    too_unsure = args.ordinary and tally["default: cannot tell"] > args.count / 100
    return int(too_unsure or any(not name.startswith("--static") for name in mistakes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("client", type=lambda path: Path(path).resolve())
    parser.add_argument("count", type=int, nargs="?", default=500)
    parser.add_argument("first", type=int, nargs="?", default=0)
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--ordinary", action="store_true", help="common installs, logins and profiles")
    kind.add_argument(
        "--roles", action="store_true", help="opusplan, subagents, and one model with its effort"
    )
    if not os.path.ismount(POLICY.parent):
        sys.exit("Run this under .ci/sandbox: it writes a managed policy.")
    sys.exit(main(parser.parse_args()))
