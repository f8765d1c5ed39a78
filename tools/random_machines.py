"""Compares `doctor` with the real client on seeded random machines, and prints each disagreement.

.ci/sandbox .venv/bin/python tools/random_machines.py PATH_TO_CLAUDE [COUNT [FIRST_SEED]] [--ordinary]

The truth is whether the first request of `claude -p`, started by a real bash, zsh or fish, can consult an
advisor. A machine is made from its seed alone, so a COUNT of 1 replays one, and shows what `doctor` found.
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
from pathlib import Path
from random import Random
from typing import Any

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from machines import odd, ordinary
from machines.parts import POLICY, Scenario

from support.standin import Request, StandIn
from support.world import STATE, World

FIRST_PARTY = "api.anthropic.com"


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


def compare(world: World, scenario: Scenario, standin: FirstPartyStandIn) -> tuple[str, dict[str, Any]]:
    """The true verdict, and `doctor`'s result by default, with `--ask-shell` and with `--static`."""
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
        shutil.rmtree(world.home)
        shutil.copytree(original, world.home, symlinks=True)
        results[option] = doctor(world, scenario, option)
    standin.requests.clear()
    is_session = not scenario.line.startswith("claude agents")
    type_in_shell(world, f"{scenario.line} -p hi" if is_session else scenario.line)
    return "on" if any(map(can_consult, standin.messages[:1])) else "off", results


def make_machine(
    root: Path, seed: int, args: argparse.Namespace, standin: FirstPartyStandIn
) -> tuple[World, Scenario]:
    chance = Random(seed)
    world = World(root)
    world.real_client(args.client, standin)
    # The client refuses to skip permissions as root, unless it is told that this is a sandbox.
    world.env |= {"NODE_EXTRA_CA_CERTS": str(standin.certificate), "IS_SANDBOX": "1"}
    if chance.random() < (0.9 if args.ordinary else 0.5):
        del world.env["ANTHROPIC_BASE_URL"]
    POLICY.unlink(missing_ok=True)
    scenario = (ordinary if args.ordinary else odd).furnish(world, args.client, chance)
    world.env["SHELL"] = shutil.which(scenario.shell) or sys.exit(f"{scenario.shell} is not installed.")
    return world, scenario


def grade(verdict: str, truth: str) -> str:
    if verdict == "unknown":
        return "cannot tell"
    return "right" if verdict == truth else "wrong"


def main(args: argparse.Namespace) -> int:
    tally: Counter[str] = Counter()
    with FirstPartyStandIn(Path.home()) as standin:
        for seed in range(args.first, args.first + args.count):
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                world, scenario = make_machine(Path(folder), seed, args, standin)
                truth, results = compare(world, scenario, standin)
            tally[f"truly {truth}"] += 1
            for way, result in results.items():
                mark = grade(result["verdict"], truth)
                tally[f"{way}: {mark}"] += 1
                if mark == "wrong" or (mark, way) == ("cannot tell", "default") or args.count == 1:
                    causes = [f"{found['id']}: {found['message']}" for found in result["findings"][:2]]
                    print(f"seed {seed}, {way}, {mark}: truly {truth}, {scenario}, {causes}", flush=True)
            if (seed - args.first + 1) % 50 == 0:
                print(f"after seed {seed}: {dict(sorted(tally.items()))}", flush=True)
        standin.shutdown()
    print(json.dumps(dict(sorted(tally.items())), indent=2))
    too_unsure = args.ordinary and tally["default: cannot tell"] > args.count / 100
    return int(bool(tally["default: wrong"] or tally["--ask-shell: wrong"] or too_unsure))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("client", type=lambda path: Path(path).resolve())
    parser.add_argument("count", type=int, nargs="?", default=500)
    parser.add_argument("first", type=int, nargs="?", default=0)
    parser.add_argument("--ordinary", action="store_true", help="common installs, logins and profiles")
    if not os.path.ismount(POLICY.parent):
        sys.exit("Run this under .ci/sandbox: it writes a managed policy.")
    sys.exit(main(parser.parse_args()))
