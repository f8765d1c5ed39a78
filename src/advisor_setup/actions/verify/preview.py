"""What `verify --run` is about to do, and what that is likely to cost."""

from collections.abc import Sequence
from typing import NamedTuple, assert_never

from advisor_setup.blocks import Block, Fields, Gap, Heading, Line
from advisor_setup.claude.client.headless import Task
from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge.text import dollars, t
from advisor_setup.rules.approach import Checkable
from advisor_setup.rules.config.snapshot import FIRST_PARTY_URL, Snapshot
from advisor_setup.rules.diagnosis.plan_mode import opusplan_request
from advisor_setup.rules.models.pairs import Resolved, changes_in_plan_mode, effective_pair
from advisor_setup.rules.models.roles import roles_of
from advisor_setup.rules.redaction import public_url
from advisor_setup.rules.usage.prices import PriceList, example_tokens
from advisor_setup.rules.verify.verdict import agent_to_test, has_agent_that_loads
from advisor_setup.workbench.cost.wording import may_use_credits
from advisor_setup.workbench.results import Result
from advisor_setup.workbench.sessions.data import RunPreviewData


class Players(NamedTuple):
    """The models that a test should run on."""

    main: Resolved
    second: Resolved | None = None
    """The advisor, or the subagent's model."""
    agent: str | None = None


def players_of(snapshot: Snapshot, approach: Checkable) -> Players:
    """Raises Problem if the approach is not set up, so that no token is spent to find that out."""
    roles = roles_of(snapshot)
    match approach:
        case "advisor":
            main, advisor = effective_pair(snapshot)
            if advisor is None:
                raise Problem(Error.NO_ADVISOR)
            return Players(main, advisor)
        case "opusplan":
            if not opusplan_request(snapshot) and not changes_in_plan_mode(roles.main):
                raise Problem(Error.NO_OPUSPLAN)
            return Players(roles.plan)
        case "subagent":
            agent = agent_to_test(snapshot)
            if agent is None:
                raise Problem(Error.NO_AGENT_TO_NAME if has_agent_that_loads(snapshot) else Error.NO_AGENT)
            if snapshot.distrusts(agent.definition.layer):
                raise Problem(Error.UNTRUSTED_AGENT, agent=agent.name)
            return Players(roles.main, agent.model, agent.name)
        case "model":
            return Players(roles.main)
        case _:
            assert_never(approach)


def preview(snapshot: Snapshot, players: Players, task: Task) -> Result[RunPreviewData]:
    main, second, agent = players
    models = [main, second] if second else [main]
    estimate = _estimate(snapshot, models)
    about = "about-or-credits" if any(may_use_credits(model.id) for model in models) else "about"
    ignored = any(snapshot.distrusts(layer) for layer in snapshot.layers)
    destination = _destination(snapshot)
    names = {"main": main.name, "second": second and second.name, "agent": agent}
    rows = {
        "models": t(f"verify.run.models.{task.approach}", **names),
        "to": destination,
        "access": t("verify.run.read-only"),
        "estimate": t(f"verify.run.{about}", cost=dollars(estimate))
        if estimate
        else t("verify.run.no-price"),
        "cap": t("verify.run.capped", cost=dollars(task.max_usd)),
        "prompt": task.prompt,
    }
    blocks: list[Block] = [
        Heading(t("verify.run.heading")),
        Fields([(t(f"verify.run.labels.{name}"), value) for name, value in rows.items()]),
        Gap(),
    ]
    if ignored:
        blocks += [Line(t("verify.run.untrusted"), "warn"), Gap()]
    advisor = effective_pair(snapshot).advisor
    data: RunPreviewData = {
        "main_model": main.id,
        "advisor_model": advisor.id if advisor else None,
        "destination": destination,
        "tools": list(task.tools),
        "estimate_usd": estimate,
        "max_usd": task.max_usd,
        "prompt": task.prompt,
        "project_settings_ignored": ignored,
    }
    return Result(blocks, data)


def _destination(snapshot: Snapshot) -> str:
    url = public_url(snapshot.gateway.value) if snapshot.gateway else FIRST_PARTY_URL
    destination = snapshot.provider.name if snapshot.provider else url
    return t("verify.run.or-wrapper", url=destination) if snapshot.launch.doubts else destination


def _estimate(snapshot: Snapshot, models: Sequence[Resolved]) -> float | None:
    """The task is short, so each model reads about as much as in the catalog's worked example."""
    tokens = example_tokens(snapshot.catalog)
    prices = PriceList.of(snapshot)
    costs = [prices.usd(model.shown_id, tokens) for model in models]
    return sum(cost or 0 for cost in costs) if all(costs) else None
