"""The actions of the `monitor` flow."""

import re
from collections.abc import Iterator

from advisor_setup.blocks import Block, Fields, Gap, Heading, Line
from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge.text import dollars, t
from advisor_setup.rules.monitor.alerts import Watch
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.diagnosis.view import finding_blocks, findings_data
from advisor_setup.workbench.edit.propose import propose
from advisor_setup.workbench.flow.work import Step, Work, yes_no
from advisor_setup.workbench.monitor import health, plugin, plugin_files
from advisor_setup.workbench.monitor.plugin import Monitor
from advisor_setup.workbench.results import Proposal

# Such as `2`, `$0.50`, `0,50 $` or `2 usd`. `1,000` is refused, since it reads two ways.
_AMOUNT = re.compile(r"\$? ?(\d{0,5}(?:\.\d{1,4}|,\d{1,2})?)\s?(?:\$|usd)?")
# Where `uvx` and `pipx run` install a program, in caches that they may empty.
_TEMPORARY_FOLDER = re.compile(r"/(archive-v\d+|\.?[Cc]aches?/pipx|pipx/\.?[Cc]ache)/")


def inspect(context: Context, work: Work) -> Step:
    """What is installed becomes the default answers."""
    snapshot = context.examiner.from_files()
    monitor = plugin.installed(snapshot)
    step = Step(facts={"has-monitor": yes_no(plugin.is_installed(snapshot))})
    if monitor.is_wanted:
        watch = monitor.watch
        step.facts["likely-line"] = yes_no(monitor.status_line)
        step.facts["likely-alerts"] = yes_no(watch.alerts)
        step.facts["likely-budget"] = "none" if watch.budget is None else f"{watch.budget:.9g}"
        step.facts["likely-at-budget"] = "stop" if watch.stops else "warn"
    return step


def read_budget(context: Context, work: Work) -> Step:
    """Someone at the prompt is asked again after a mistake. An `--answer` with one is an error."""
    try:
        return Step(facts={"budget-given": "none" if _budget(work) is None else "amount"})
    except Problem:
        if not context.interactive or work.ahead.get("budget") == work.facts.get("budget"):
            raise
        return Step([Line(t("monitor.bad-budget"), "warn")], facts={"budget-given": "unreadable"})


def save(context: Context, work: Work) -> Step | Proposal[Step]:
    budget = _budget(work)
    stops = budget is not None and work.fact("at-budget") == "stop"
    watch = Watch(work.fact("alerts") == "yes", budget, stops)
    monitor = Monitor(work.fact("status-line") == "yes", watch)
    snapshot = context.examiner.from_files()
    hindrances = list(health.hindrances(snapshot, monitor))
    notices = list(finding_blocks(context, hindrances))
    if plugin.installed(snapshot).watch.stops and not stops:
        # Claude Code unloads the mod, so nothing is left to give the advisor back.
        notices.append(Line(t("monitor.stays-stopped"), "note"))

    def with_summary(step: Step) -> Step:
        return Step(
            [*_summary(monitor), *step.blocks, *notices, Gap()],
            {**step.data, "findings": findings_data(context, hindrances)},
            step.facts | {"has-monitor": yes_no(monitor.is_wanted)},
        )

    outcome = propose(context, snapshot, plugin.changes(context.machine, snapshot, monitor))
    if isinstance(outcome, Proposal):
        return outcome._replace(preview=with_summary(outcome.preview))
    return with_summary(outcome)


def remove(context: Context, work: Work) -> Step | Proposal[Step]:
    snapshot = context.examiner.from_files()
    return propose(context, snapshot, plugin.removal(snapshot))


def _budget(work: Work) -> float | None:
    text = work.fact("budget").strip().lower()
    if text in ("", "none", "no", t("monitor.none")):
        return None
    amount = _AMOUNT.fullmatch(text)
    usd = float(amount[1].replace(",", ".") or 0) if amount else 0
    if not usd:
        raise Problem(Error.BAD_BUDGET)
    return usd


def _summary(monitor: Monitor) -> Iterator[Block]:
    if not monitor.is_wanted:
        return
    watch = monitor.watch
    rows = {}
    if monitor.status_line:
        rows["line"] = t("monitor.does.line")
    if watch.alerts:
        rows["alerts"] = t("monitor.does.alerts")
    if watch.budget is not None:
        wording = "stop" if watch.stops else "warn"
        rows["budget"] = t(f"monitor.does.{wording}", cost=dollars(watch.budget))
    rows["command"] = t("monitor.does.command")
    rows["runs"] = plugin_files.python()
    yield Heading(t("monitor.heading"))
    yield Fields([(t(f"monitor.labels.{name}"), text) for name, text in rows.items()])
    if _TEMPORARY_FOLDER.search(plugin_files.python()):
        yield Line(t("monitor.temporary"), "warn")
