"""One run of `claude -p` as its log shows it, and the transcript lines that stand for it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from advisor_setup.claude.transcripts.calls import ADVISOR
from advisor_setup.claude.transcripts.events import Counts, Event, ModelUsage, Pass, seconds
from advisor_setup.claude.transcripts.records import LOCAL_MODEL, LOG_TOTALS
from advisor_setup.rules.catalog import bare
from advisor_setup.rules.usage.outcomes import ADVISOR_PASS, RESULT_BLOCK

# The version on the lines that we write. Like an old Claude Code, a log never says whether the advisor is on.
_LOG_VERSION = "0.0.0"

Totals = dict[str, Counts]
"""The counts of each model."""
Line = dict[str, Any]


class _AdvisorBlock(Struct):
    time: str | None
    block: dict[str, Any]


class Run:
    """The events of one session up to a result. A resumed session has several runs."""

    def __init__(self, session: str) -> None:
        self.session = session
        self.result: Event | None = None
        self.time: str | None = None
        """Of its last event."""
        self.last_model: str | None = None
        """Of the main conversation."""
        self.models: set[str] = set()
        """Every model that replied."""
        self.blocks: list[_AdvisorBlock] = []

    def take(self, event: Event) -> None:
        self.time = event.time or self.time
        if event.type == "result":
            self.result = event
        elif event.message and event.message.model not in ("", LOCAL_MODEL):
            self.models.add(bare(event.message.model))
            if event.parent_tool_use_id is None:
                self.last_model = bare(event.message.model)
            for block in event.message.content:
                if ADVISOR in str(block.get("type")) or block.get("name") == ADVISOR:
                    self.blocks.append(_AdvisorBlock(self.time, block))

    @property
    def main(self) -> str:
        """A JSON log has no replies, but its result lists the main model first."""
        listed = self.result.model_usage if self.result else {}
        return self.last_model or bare(next(iter(listed), ""))


class _Spent(NamedTuple):
    """By model."""

    tokens: Totals
    usd: dict[str, float]
    """Claude Code's own figure, for each model whose price it knew."""

    @classmethod
    def of(cls, usage: Mapping[str, ModelUsage]) -> "_Spent":
        tokens: defaultdict[str, Counts] = defaultdict(Counter)
        usd: defaultdict[str, float] = defaultdict(float)
        for name, counted in usage.items():
            tokens[bare(name)].update(counted.counts())
            if counted.cost_usd and counted.cost_basis != "unknown":
                usd[bare(name)] += counted.cost_usd
        return cls(dict(tokens), dict(usd))

    def minus(self, earlier: "_Spent") -> "_Spent":
        return _Spent(
            {model: counts - earlier.tokens.get(model, Counter()) for model, counts in self.tokens.items()},
            {model: max(0, usd - earlier.usd.get(model, 0)) for model, usd in self.usd.items()},
        )


_NOTHING = _Spent({}, {})


def transcripts(runs: Iterable[Run]) -> dict[str, list[Line]]:
    """The lines of each session, in the form that `verify` and `cost` read."""
    sessions: defaultdict[str, list[Line]] = defaultdict(list)
    spent: defaultdict[str, list[_Spent]] = defaultdict(list)
    earlier = _EarlierTotals()
    for index, run in enumerate(runs):
        stamp = {"type": "assistant", "version": _LOG_VERSION, "timestamp": run.time}
        name = (run.result and run.result.uuid) or f"{run.session}-{index}"
        own = earlier.own_part(run)
        spent[run.session].append(own)
        sessions[run.session] += [{**stamp, **line} for line in _lines(run, name, dict(own.tokens))]
    for session, lines in sessions.items():
        if lines:
            lines.append(_cost_line(spent[session], lines[0]["timestamp"]))
    return sessions


class _EarlierTotals:
    """A result's totals include those of the run that it resumed or forked, which must not count twice."""

    def __init__(self) -> None:
        self._by_session: dict[str, _Spent] = {}
        self._by_main_counts: dict[frozenset[tuple[str, int]], _Spent] = {}

    def own_part(self, run: Run) -> _Spent:
        if run.result is None:
            return _NOTHING
        spent = _Spent.of(run.result.model_usage)
        inherited = self._inherited(run, run.result, spent.tokens)
        self._by_session[run.session] = spent
        if main_counts := spent.tokens.get(run.main):
            self._by_main_counts[frozenset(main_counts.items())] = spent
        if run.result.model_usage_since_last_result is not None:
            return _Spent.of(run.result.model_usage_since_last_result)
        return spent.minus(inherited)

    def _inherited(self, run: Run, result: Event, totals: Totals) -> _Spent:
        """For versions that do not state a run's own part. `usage` has only this run's main conversation."""
        own = result.usage.counts() if result.usage else Counter()
        before = {**totals, run.main: totals.get(run.main, Counter()) - own}
        parent = self._by_session.get(run.session)
        if parent is None:
            parent = self._by_main_counts.get(frozenset(before[run.main].items()), _NOTHING)
        fits = all(counts <= before.get(model, Counter()) for model, counts in parent.tokens.items())
        return parent if fits else _NOTHING


def _cost_line(runs: Sequence[_Spent], started: str | None) -> Line:
    """What each model cost in one session. Sums of tokens cannot say, since each request has its price."""
    usage = {}
    for model in dict.fromkeys(model for run in runs for model in run.usd):
        its_runs = [run for run in runs if run.tokens.get(model)]
        if all(model in run.usd for run in its_runs):
            tokens = sum(run.tokens[model].total() for run in its_runs)
            usage[model] = {"inputTokens": tokens, "costUSD": sum(run.usd[model] for run in its_runs)}
    return {
        "type": "cost-state",
        "subtype": LOG_TOTALS,
        "startTime": 1000 * seconds(started),
        "totalCostUSD": sum(counted["costUSD"] for counted in usage.values()),
        "modelUsage": usage,
    }


def _lines(run: Run, name: str, totals: Totals) -> Iterator[Line]:
    """Replies carry only their opening usage, so every count comes from the result."""
    if not run.models and not run.result:
        return
    passes = _advisor_passes(run, totals)
    for advisor_pass in passes:
        model = bare(advisor_pass.model or "")
        totals[model] = totals.get(model, Counter()) - advisor_pass.counts()
    for kept in run.blocks:
        yield {"timestamp": kept.time, "message": {"id": name, "model": run.main, "content": [kept.block]}}
    answers = []
    if not run.models:  # A JSON log has the passes of its last request, and none of their results.
        answers = [{"type": RESULT_BLOCK, "tool_use_id": f"{name}-{index}"} for index in range(len(passes))]
    iterations = [_iteration(advisor_pass) for advisor_pass in passes]
    usage = {**totals.pop(run.main, {}), "iterations": iterations}
    yield _reply(name, run.main, answers, usage, finished=run.result is not None)
    for model, counts in totals.items():
        # Another model's tokens may be consultations that the log does not show, such as a subagent's.
        unexplained = [] if _is_background(model) or passes else [{"type": f"{ADVISOR}-perhaps"}]
        if counts:
            yield _reply(f"{name} {model}", model, unexplained, counts, finished=True)
    # With this subtype, the result's text is the API's error.
    if run.result and run.result.is_error and run.result.subtype == "success":
        yield {
            "isApiErrorMessage": True,
            "apiErrorStatus": run.result.api_error_status,
            "message": {"model": LOCAL_MODEL, "content": str(run.result.result)},
        }


def _reply(
    name: str, model: str, content: list[dict[str, str]], usage: Mapping[str, Any], *, finished: bool
) -> Line:
    stop_reason = "end_turn" if finished else None
    return {
        "message": {
            "id": name,
            "model": model,
            "content": content,
            "stop_reason": stop_reason,
            "usage": usage,
        }
    }


def _iteration(advisor_pass: Pass) -> dict[str, Any]:
    return {
        "type": ADVISOR_PASS,
        "model": advisor_pass.model,
        "cache_creation": advisor_pass.cache_creation,
        **advisor_pass.counts(),
    }


def _advisor_passes(run: Run, totals: Totals) -> list[Pass]:
    """The last request's are exact. Earlier consultations share what is left of the advisor's total."""
    usage = run.result and run.result.usage
    exact = [known for known in (usage and usage.iterations) or () if known.type == ADVISOR_PASS]
    earlier = sum(_is_answer(kept.block) for kept in run.blocks) - len(exact)
    if earlier <= 0:
        return exact
    never_replied = totals.keys() - run.models
    advisors = {bare(known.model or "") for known in exact}
    if not advisors:
        advisors = {model for model in never_replied if not _is_background(model)}
    if len(advisors) != 1 or not advisors <= never_replied:
        return []  # One model's two roles cannot be told apart.
    (advisor,) = advisors
    left = totals[advisor] - sum((known.counts() for known in exact), Counter[str]())
    shares = []
    for index in range(earlier):
        # Adding the index spreads the remainder, so that the shares add up exactly.
        share = {name: (count + index) // earlier for name, count in left.items()}
        shares.append(Pass(type=ADVISOR_PASS, model=advisor, cache_creation=None, **share))
    return [*shares, *exact]


def _is_answer(block: Mapping[str, Any]) -> bool:
    content = block.get("content")
    return block.get("type") == RESULT_BLOCK and isinstance(content, dict) and "error_code" not in content


def _is_background(model: str) -> bool:
    """Claude Code's own background work runs on Haiku, which is nobody's usual advisor."""
    return "haiku" in model
