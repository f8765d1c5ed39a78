"""`tune`: how often the advisor is consulted now, and a standing instruction to change that."""

from typing import Literal, assert_never, get_args

from advisor_setup.blocks import Choice, Gap, Line
from advisor_setup.knowledge.text import dollars, number, t
from advisor_setup.rules.config.changes import NewFile
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.models.pairs import effective_pair
from advisor_setup.rules.usage import consulting
from advisor_setup.rules.usage.comparison import as_it_was
from advisor_setup.rules.usage.history import Cost, History
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.cost.history import read_history, recent
from advisor_setup.workbench.cost.tuning import MARK, SCOPES, rules_file, tuned_at
from advisor_setup.workbench.cost.wording import average
from advisor_setup.workbench.edit.propose import propose
from advisor_setup.workbench.flow.work import Step, Work
from advisor_setup.workbench.results import Proposal

Wish = Literal["more", "less", "main-only", "default"]

_WISHES: tuple[Wish, ...] = get_args(Wish)


def show_rate(context: Context, work: Work) -> Step:
    snapshot = context.examiner.from_files()
    history = read_history(context, recent())
    wishes = list(_WISHES)
    if context.interactive:
        asked_for = (work.ahead.get("wish"), work.facts.get("likely-wish"))
        wishes = [wish for wish in _WISHES if wish in asked_for or _applies(wish, history, snapshot)]
    choices = [Choice(wish, t(f"tune.wishes.{wish}.label"), t(f"tune.wishes.{wish}.hint")) for wish in wishes]
    return Step(
        [Line(_present_rate(history, snapshot), "note"), Gap()],
        {"calls_per_session": consulting.calls_per_session(history.advised)},
        work=work.offering("wishes", choices),
    )


def save_wish(context: Context, work: Work) -> Step | Proposal[Step]:
    wish = work.choice("wish", _WISHES)
    scope = work.choice("scope", SCOPES)
    snapshot = context.examiner.from_files()
    text = None if wish == "default" else f"{MARK}: {wish} -->\n{t(f'tune.rules.{wish}')}\n"
    return propose(context, snapshot, [NewFile(scope, rules_file(snapshot, scope), text, MARK)])


def _applies(wish: Wish, history: History, snapshot: Snapshot) -> bool:
    """Whether it could change anything. With no history to go by, any instruction might."""
    calls = Cost.of(history.advised).consultations
    match wish:
        case "more":
            return True
        case "less":
            return not history.advised or bool(calls)
        case "main-only":
            return not history.advised or any(call.subagent for call in calls)
        case "default":
            return tuned_at(snapshot) is not None
        case _:
            assert_never(wish)


def _present_rate(history: History, snapshot: Snapshot) -> str:
    count = len(history.advised)
    rate = consulting.calls_per_session(history.advised)
    if rate is None:
        return t("tune.no-rate" if effective_pair(snapshot).advisor else "tune.no-advisor")
    if not rate:
        return t("tune.never", count=count, n=number(count))
    sentences = [t("tune.rate", count=count, n=number(count), calls=average(rate))]
    comparison = as_it_was(history)
    if comparison and comparison.billed:
        sentences.append(t("tune.price", cost=dollars(comparison.per_call_usd)))
    if idle := len(consulting.unused(history)):
        sentences.append(t("tune.unused", count=idle, n=number(idle)))
    calls = Cost.of(history.advised).consultations
    if delegated := sum(call.subagent for call in calls):
        sentences.append(t("tune.subagents", n=number(delegated), all=number(len(calls))))
    return " ".join(sentences)
