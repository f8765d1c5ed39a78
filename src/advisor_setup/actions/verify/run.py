"""`verify --run`: send a test prompt through the user's own Claude Code, and judge its transcript."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import cast

from advisor_setup.actions.verify.check import Check
from advisor_setup.actions.verify.preview import players_of, preview
from advisor_setup.actions.verify.view import cause_of, verdict_result
from advisor_setup.blocks import Block, Gap, Heading, Line
from advisor_setup.claude.client.headless import HeadlessRun, Task, run_headless
from advisor_setup.claude.client.program import is_plain_model
from advisor_setup.claude.transcripts.follow import NO_SESSION, read_session
from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge.text import dollars, explain, t
from advisor_setup.rules.approach import Checkable
from advisor_setup.rules.config.briefing import Silence, briefing, what_hides_route
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.variables import NO_TRANSCRIPT
from advisor_setup.rules.gateway.probe import BETA, RouteVerdict
from advisor_setup.rules.models.effort import LEVELS
from advisor_setup.rules.models.offers import Offers
from advisor_setup.rules.models.pairs import effective_pair, main_model
from advisor_setup.rules.redaction import public_url
from advisor_setup.rules.usage.outcomes import Loss
from advisor_setup.rules.usage.verdict import SessionResult, Verdict
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.diagnosis.view import place
from advisor_setup.workbench.flow.work import Step, Work
from advisor_setup.workbench.results import Proposal, Result
from advisor_setup.workbench.sessions.data import MAX_USD, RunPreviewData, VerifyData

_GATEWAY_FAULTS: dict[Loss, RouteVerdict] = {
    "route": "rejects-tool",
    "rejects-tool": "rejects-tool",
    "rejects-header": "rejects-header",
    "client-tool": "client-tool",
}


def propose_run(
    context: Context,
    pair: Mapping[str, str],
    area: str,
    max_usd: float,
    advice: bool = False,
    *,
    approach: Checkable = "advisor",
    next_step: bool = True,
) -> Proposal[Result[RunPreviewData | VerifyData]]:
    """`pair` maps `--model` and `--advisor` to the values that the user gave."""
    for name in pair.values():
        if name.startswith("-") or not is_plain_model(name):
            raise Problem(Error.BAD_MODEL, name=name[:60])
    whole = context.examiner.with_known_models()
    if not whole.programs:
        raise Problem(Error.NO_CLIENT)
    snapshot = whole.launched(pair)
    told = briefing(whole)
    if isinstance(told, Silence):
        raise Problem(Error.ROUTE_UNSEEN, place=place(context, what_hides_route(whole)))
    check = Check(context, approach, ["claude", *chain(*pair.items())] if pair else (), advice)
    players = players_of(snapshot, approach)
    if snapshot.trusted_part().switch(NO_TRANSCRIPT):
        raise Problem(Error.NO_TRANSCRIPT, variable=NO_TRANSCRIPT)
    task = Task(approach, check.prompt(area, players.agent), _model_options(snapshot), max_usd)

    def perform() -> Result[VerifyData]:
        context.close()
        with context.waiting(t("verify.run.running")):
            run = run_headless(snapshot, told, task)
        if approach == "advisor":
            return _advisor_outcome(context, snapshot, run, advice=advice, next_step=next_step)
        return _outcome(check, run)

    return Proposal(preview(snapshot, players, task), t("verify.run.question"), perform)


def _model_options(snapshot: Snapshot) -> dict[str, str]:
    """An alias's too, since we do not go through the shell."""
    options = {option: name for option, name in snapshot.launch.models.items() if is_plain_model(name)}
    if (effort := snapshot.launch.get("--effort")) in LEVELS:
        options["--effort"] = str(effort)
    main = main_model(snapshot)
    # The test does not load the agent that would run a real session, and that chooses its model.
    if main.comes_from in ("agent", "plugin") and is_plain_model(main.typed):
        options["--model"] = main.typed
    return options


def run_test(context: Context, work: Work) -> Step | Proposal[Step]:
    """The same run as a flow's test of a gateway. With a subscription, no other test can sign in."""
    try:
        proposal = propose_run(context, pair_to_try(context), "", MAX_USD, next_step=False)
    except Problem as problem:
        return Step([Line(explain(problem), "warn")], facts={"gateway-verdict": "not-probed"})

    def perform() -> Step:
        result = proposal.perform()
        data = cast("VerifyData", result.data)
        blocks = [*result.blocks, Gap()]
        return Step(blocks, {"verification": data}, {"gateway-verdict": _gateway_verdict(data)})

    return Proposal(Step(proposal.preview.blocks), proposal.question, perform)


def pair_to_try(context: Context) -> dict[str, str]:
    """No option at all for someone who has an advisor, and else the usual pair."""
    snapshot = context.examiner.with_known_models()
    if effective_pair(snapshot).advisor:
        return {}
    pair = Offers(snapshot).default_pair()
    return {"--model": pair.main.typed, "--advisor": pair.advisor.typed}


def _gateway_verdict(data: VerifyData) -> RouteVerdict:
    if fault := _gateway_fault(data["cause"]):
        return fault
    # Even a failed consultation shows that the tool reached the API.
    return "passes" if data["verdict"] in ("reviewed", "declined", "unavailable") else "inconclusive"


def _gateway_fault(cause: Loss | None) -> RouteVerdict | None:
    return _GATEWAY_FAULTS.get(cause) if cause else None


def _outcome(check: Check, run: HeadlessRun) -> Result[VerifyData]:
    recorded = _recorded(check.context, run)
    headline = t("verify.run.no-reply") if recorded.verdict == "no-session" else None
    session = recorded._replace(verdict=_verdict(recorded, run))
    result = check.result([session], headline=headline, notes=list(_notes(run, letter=None)))
    result.data["run"] = {"ending": run.ending, "cost_usd": run.usd}
    return result


def _recorded(context: Context, run: HeadlessRun) -> SessionResult:
    path = context.locator.by_id(run.session)
    return read_session(path) if path else NO_SESSION


def _advisor_outcome(
    context: Context, snapshot: Snapshot, run: HeadlessRun, *, advice: bool, next_step: bool
) -> Result[VerifyData]:
    recorded = _recorded(context, run)
    verdict = _verdict(recorded, run)
    session = recorded._replace(verdict=verdict, ignored=verdict == "not-called" and run.ending == "done")
    cause = run.cause or cause_of(session)
    letter = _letter(snapshot, cause)
    result = verdict_result(
        context,
        [session],
        headline=t("verify.run.no-reply") if recorded.verdict == "no-session" else None,
        notes=list(_notes(run, letter)),
        cause=cause,
        advice=advice,
        next_step=next_step and not letter,
    )
    result.data["run"] = {"ending": run.ending, "cost_usd": run.usd}
    if not letter:
        return result
    result.data["operator_message"] = letter
    after_repair: list[Block] = [Gap(), Line(t("gateway.next.repair"))] if next_step else []
    return result._replace(blocks=[*result.blocks, *after_repair])


def _verdict(recorded: SessionResult, run: HeadlessRun) -> Verdict:
    """The run's exit code and debug log can show what its transcript does not."""
    if recorded.verdict == "not-called" and run.dropped:
        return "dropped"
    if recorded.verdict == "no-session":
        return "request-failed" if run.ending == "failed" else "unknown"
    return recorded.verdict


def _notes(run: HeadlessRun, letter: str | None) -> Iterator[Block]:
    if run.ending in ("cap", "turns", "timeout"):
        yield Line(t(f"verify.run.endings.{run.ending}"), "warn")
    if run.usd:
        yield Line(t("verify.run.spent", cost=dollars(run.usd)), "note")
    if letter:
        yield Heading(t("gateway.operator.heading"))
        yield Line(letter, indent=2)


def _letter(snapshot: Snapshot, cause: Loss | None) -> str | None:
    """A draft that the user can send to whoever runs the gateway."""
    fault = _gateway_fault(cause)
    if not snapshot.gateway or not fault:
        return None
    words = {
        "url": public_url(snapshot.gateway.value),
        "model": effective_pair(snapshot).main.shown_id,
        "beta": BETA,
    }
    parts = "operator.intro", f"reason.{fault}.says", f"reason.{fault}.ask", "operator.snippets"
    return " ".join(t(f"gateway.{part}", **words) for part in parts)
