"""Hands things to the user: the verification prompt, the clipboard, and Claude Code itself."""

import time
from collections.abc import Sequence

from advisor_setup.blocks import Block, Copyable, Gap, Line
from advisor_setup.claude.client.program import run_interactively
from advisor_setup.knowledge.prompts import verification_prompt
from advisor_setup.knowledge.text import t
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.flow.work import Step, Work, required
from advisor_setup.workbench.results import Proposal


def show_prompt(context: Context, work: Work) -> Step:
    prompt = verification_prompt(work.facts.get("area", ""))
    blocks: list[Block] = [Gap(), Line(t("setup.send-this")), Copyable(prompt, prose=True)]
    return Step(
        blocks, {"prompt": prompt}, {"prompt": prompt}, work._replace(clipboard=prompt, since=time.time())
    )


def copy(context: Context, work: Work) -> Step:
    import pyperclip

    try:
        pyperclip.copy(required(work.clipboard, "clipboard"))
    except (pyperclip.PyperclipException, OSError):
        return Step([Line(t("setup.no-clipboard"), "warn")])
    return Step([Line(t("setup.copied"), "good")])


def launch(context: Context, work: Work) -> Step:
    return _start(context, work.argv[1:])


def launch_with_prompt(context: Context, work: Work) -> Proposal[Step]:
    words = [*work.argv[1:], "--", work.fact("prompt")]
    preview = Step([Line(t("setup.launch-preview"))])
    return Proposal(preview, t("setup.launch-question"), lambda: _start(context, words), in_person=True)


def _start(context: Context, words: Sequence[str]) -> Step:
    snapshot = context.examiner.from_files()
    context.close()
    if snapshot.programs and context.interactive and run_interactively(snapshot, context.machine.env, words):
        return Step(facts={"launched": "yes"})
    return Step([Line(t("setup.cannot-launch"), "warn")], facts={"launched": "no"})
