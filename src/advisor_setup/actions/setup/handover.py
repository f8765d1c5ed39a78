"""Hands things to the user: the verification prompt, the clipboard, and Claude Code itself."""

import time
from collections.abc import Sequence

from advisor_setup.blocks import Block, Copyable, Gap, Line
from advisor_setup.claude.client.program import run_interactively
from advisor_setup.knowledge.text import t
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.flow.work import Step, Work, required
from advisor_setup.workbench.results import Proposal


def show_prompt(context: Context, work: Work) -> Step:
    from advisor_setup.actions.verify.steps import flow_check

    check = flow_check(context, work)
    area = work.facts.get("area") or work.ahead.get("area", "")
    prompt = check.prompt(area, work.facts.get("agent-name"))
    blocks: list[Block] = [Gap(), Line(t(f"verify.send-this.{check.approach}")), Copyable(prompt, prose=True)]
    waiting = work._replace(clipboard=prompt, since=time.time())
    return Step(blocks, {"prompt": prompt}, {"prompt": prompt, "subject": check.approach}, waiting)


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
    mode = ["--permission-mode", "plan"] if work.facts.get("subject") == "opusplan" else []
    words = [*work.argv[1:], *mode, "--", work.fact("prompt")]
    return Proposal(
        Step([Line(t("verify.launch-preview"))]),
        t("verify.launch-question"),
        lambda: _start(context, words),
        in_person=True,
        agreed=work.facts.get("how") == "here" and "how" not in work.ahead,
    )


def _start(context: Context, words: Sequence[str]) -> Step:
    snapshot = context.examiner.from_files()
    context.close()
    if snapshot.programs and context.interactive and run_interactively(snapshot, context.machine.env, words):
        return Step(facts={"launched": "yes"})
    return Step([Line(t("setup.cannot-launch"), "warn")], facts={"launched": "no"})
