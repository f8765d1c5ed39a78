"""Hands things to the user: the verification prompt, the clipboard, and Claude Code itself."""

import signal
import subprocess
import time
from collections.abc import Sequence

from advisor_setup.actions.base import Context, Facts, Proposal, Result
from advisor_setup.actions.verify import verification_prompt
from advisor_setup.blocks import Block, Copyable, Gap, Line
from advisor_setup.claude.client import find_client
from advisor_setup.claude.settings import take_snapshot
from advisor_setup.knowledge.text import t


def show_prompt(context: Context, facts: Facts) -> Result:
    prompt = verification_prompt(facts.get("area", ""))
    blocks: list[Block] = [Gap(), Line(t("setup.send-this")), Copyable(prompt)]
    return Result(blocks, {"prompt": prompt}, {"prompt": prompt, "clipboard": prompt, "since": time.time()})


def copy(context: Context, facts: Facts) -> Result:
    import pyperclip

    try:
        pyperclip.copy(facts["clipboard"])
    except (pyperclip.PyperclipException, OSError):
        return Result([Line(t("setup.no-clipboard"), "warn")])
    return Result([Line(t("setup.copied"), "good")])


def launch(context: Context, facts: Facts) -> Result:
    return _start(context, facts.get("argv") or ["claude"])


def launch_with_prompt(context: Context, facts: Facts) -> Proposal:
    argv = [*(facts.get("argv") or ["claude"]), "--", facts["prompt"]]
    preview = Result([Line(t("setup.launch-preview"))])
    return Proposal(preview, t("setup.launch-question"), lambda: _start(context, argv), in_person=True)


def _start(context: Context, argv: Sequence[str]) -> Result:
    """An ordinary interactive start, so the client shows its own trust prompt."""
    client = find_client(context.machine, take_snapshot(context.machine))
    # cmd.exe, which runs a .cmd, would act on these.
    unsafe = client and client.path.suffix == ".cmd" and any(set(word) & set('"%&|<>^!\n') for word in argv)
    if not client or unsafe or not context.interactive:
        return Result([Line(t("setup.cannot-launch"), "warn")], facts={"launched": "no"})
    # Ctrl-C belongs to the client now. A handler, unlike SIG_IGN, is not inherited.
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        subprocess.run([client.path, *argv[1:]], env=context.machine.env, cwd=context.machine.cwd)
    finally:
        signal.signal(signal.SIGINT, previous)
    return Result(facts={"launched": "yes"})
