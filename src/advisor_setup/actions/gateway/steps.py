"""Plans a probe of the gateway, says what it would send, and runs it after a yes."""

import secrets
from typing import NamedTuple

from advisor_setup.actions.gateway.view import Target, conclusion_result
from advisor_setup.blocks import Block, Fields, Gap, Heading, Line
from advisor_setup.claude.gateway.route import (
    KEY_HELPER,
    NotSent,
    find_route,
    parse_url,
    run_key_helper,
    shown,
)
from advisor_setup.claude.gateway.transport import send
from advisor_setup.errors import Exit
from advisor_setup.knowledge.text import dollars, number, t
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.variables import doubles_path
from advisor_setup.rules.gateway import probe as rules
from advisor_setup.rules.gateway.replies import Reply
from advisor_setup.rules.models.offers import AdvisedPair, Offers
from advisor_setup.rules.models.pairs import effective_pair, resolve, sent_as
from advisor_setup.rules.usage.prices import PriceList
from advisor_setup.rules.usage.tokens import Tokens
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.diagnosis.view import place
from advisor_setup.workbench.flow.work import Step, Work
from advisor_setup.workbench.gateway.data import GatewayData
from advisor_setup.workbench.results import Proposal, Result

_HELD_BY_THE_CLIENT = ("oauth-token", "profile", "stored-key", "login")


class Options(NamedTuple):
    url: str | None = None
    live: bool = False
    model: str | None = None
    advisor: str | None = None
    seconds: int | None = None


def why_not(context: Context) -> Step | None:
    """What would keep a probe from being sent."""
    try:
        _target(context, context.examiner.from_cache(), Options())
    except NotSent as stop:
        return _step(_not_sent(stop))
    return None


def probe(context: Context, work: Work) -> Step | Proposal[Step]:
    outcome = propose(context, Options())
    if isinstance(outcome, Result):
        return _step(outcome)
    return Proposal(_step(outcome.preview), outcome.question, lambda: _step(outcome.perform()))


def _step(result: Result[GatewayData]) -> Step:
    verdict = result.data.get("verdict", "not-probed")
    return Step(result.blocks, {"gateway": result.data}, {"gateway-verdict": verdict})


def propose(context: Context, options: Options) -> Result[GatewayData] | Proposal[Result[GatewayData]]:
    """A result, and not an error, when nothing can be sent: a flow goes on from its verdict."""
    snapshot = context.examiner.with_known_models()
    try:
        target = _target(context, snapshot, options)
    except NotSent as stop:
        return _not_sent(stop)
    overridden = options.url is None and snapshot.gateway != snapshot.trusted_part().gateway
    helper = snapshot.trusted_part().setting(KEY_HELPER) if KEY_HELPER in target.route.credentials else None

    def perform() -> Result[GatewayData]:
        try:
            helper_key = run_key_helper(context.machine, snapshot) if helper else ""
            keyed = _target(context, snapshot, options, helper_key)
        except NotSent as stop:
            return _not_sent(stop)
        return _perform(context, keyed, options.seconds)

    preview = _preview(target, overridden, helper and place(context, helper.source))
    return Proposal(preview, t("gateway.preview.question"), perform)


def _target(context: Context, snapshot: Snapshot, options: Options, helper_key: str = "") -> Target:
    """Raises NotSent. A key helper runs only after the yes, so `helper_key` is empty for a preview."""
    trusted = snapshot.trusted_part()
    if options.url is None:
        text, source = _configured_url(context, snapshot)
    else:
        text, source = options.url, "--url"
    if not (url := parse_url(text)):
        raise NotSent("malformed", source=source)
    if trusted.credential in _HELD_BY_THE_CLIENT:
        raise NotSent("login")
    uses_helper = trusted.credential == "key-helper"
    route = find_route(snapshot, url, context.machine.cwd, helper_key if uses_helper else None)
    if not route.headers:
        raise NotSent("no-credential")
    main, advisor = _models(trusted, options)
    return Target(route, source, main, advisor if options.live else None, PriceList.of(trusted))


def _configured_url(context: Context, snapshot: Snapshot) -> tuple[str, str]:
    """The base URL, and where it is set."""
    trusted = snapshot.trusted_part()
    hidden = [doubt.origin for doubt in snapshot.launch.doubts] + snapshot.launch.unseen_routes
    if helper := snapshot.policy("policyHelper"):
        hidden.append(helper.source)
    if hidden:
        raise NotSent("unseen", source=place(context, hidden[0]))
    if trusted.provider:
        raise NotSent("cloud", provider=trusted.provider.name)
    if trusted.gateway:
        return trusted.gateway.value, place(context, trusted.gateway.source)
    if snapshot.gateway:
        raise NotSent("untrusted", source=place(context, snapshot.gateway.source))
    unloaded = any(layer.fault for layer in snapshot.layers)
    raise NotSent("unloaded" if unloaded else "no-gateway")


def _models(snapshot: Snapshot, options: Options) -> AdvisedPair:
    """The models to ask for, each with the id that the client would send."""
    pair = effective_pair(snapshot)
    main = resolve(snapshot, options.model) if options.model else pair.main
    advisor = resolve(snapshot, options.advisor) if options.advisor else pair.advisor
    advisor = advisor or Offers(snapshot).default_advisor(main)
    return AdvisedPair(
        main._replace(id=sent_as(snapshot, main, as_main=True)),
        advisor._replace(id=sent_as(snapshot, advisor)),
    )


def _not_sent(stop: NotSent) -> Result[GatewayData]:
    cause, _, step = t(f"gateway.stop.{stop.reason}", **stop.params).partition("\n")
    data: GatewayData = {"reason": stop.reason, "message": cause, "next": step, "requests": []}
    advice = Line(step, indent=2)
    if stop.reason == "malformed":
        return Result([Line(cause, "bad"), advice], {"verdict": "bad-base-url", **data}, Exit.NO)
    return Result([Line(cause, "unknown"), advice], {"verdict": "not-probed", **data}, Exit.UNKNOWN)


def _preview(target: Target, overridden: bool, helper: str | None) -> Result[GatewayData]:
    route = target.route
    credentials = list(route.credentials)
    if route.url.userinfo:
        credentials.append(t("gateway.preview.with-login"))
    tokens, ceiling = _ceiling(target)
    if ceiling is None:
        cost = t("gateway.preview.unpriced", tokens=number(tokens))
    else:
        cost = t("gateway.preview.ceiling", amount=dollars(ceiling))
    rows = {
        "to": shown(route.url),
        "source": target.source,
        "proxy": route.proxy and shown(route.proxy),
        "credential": ", ".join(credentials),
        "helper": helper and t("gateway.preview.runs-helper", place=helper),
        "model": target.main.id,
        "advisor": target.advisor and target.advisor.id,
        "cost": cost,
    }
    cautions = {
        "exposed": route.exposed,
        "doubled": doubles_path(route.url.path),
        "overridden": overridden,
    }
    warnings = [name for name, holds in cautions.items() if holds]
    blocks: list[Block] = [
        Heading(t("gateway.preview.heading", count=rules.MAX_REQUESTS)),
        Fields([(t(f"gateway.preview.{name}"), value) for name, value in rows.items() if value]),
        *(Line(t(f"gateway.preview.{name}"), "warn") for name in warnings),
        Gap(),
    ]
    return Result(blocks, {**target.data, "max_cost_usd": ceiling, "warnings": warnings})


def _ceiling(target: Target) -> tuple[int, float | None]:
    """Tokens and dollars if every turn reaches its output cap."""
    # With the tool, the main model speaks before and after the call.
    with_tool = [(target.main, rules.TURN_TOKENS)] * 2
    # A route that answers the first request may have run some advisor of its own.
    turns = [*with_tool, (target.main, rules.ADVICE_TOKENS)]
    if target.advisor:
        turns += [*with_tool, (target.advisor, rules.ADVICE_TOKENS)]
    else:
        turns += [(target.main, rules.CONTROL_TOKENS)] * (rules.MAX_REQUESTS - 1)
    priced = (target.prices.usd(model.id, Tokens(rules.INPUT_TOKENS, cap)) for model, cap in turns)
    costs = [usd for usd in priced if usd is not None]
    tokens = sum(rules.INPUT_TOKENS + cap for _, cap in turns)
    return tokens, round(sum(costs), 4) if len(costs) == len(turns) else None


def _perform(context: Context, target: Target, seconds: int | None) -> Result[GatewayData]:
    def ask(request: rules.Request) -> Reply:
        usual = rules.LIVE_SECONDS if request.kind == "live" else rules.PROBE_SECONDS
        return send(target.route, request, seconds or usual)

    run = rules.Probe(ask, target.route.url.path, target.main.id, secrets.token_hex(4))
    with context.waiting(t("gateway.preview.waiting")):
        conclusion = run.examine()
        # A route that runs the advisor itself will do, if real blocks come back from it.
        if target.advisor and conclusion.verdict in ("passes", "emulates"):
            conclusion = run.consult(target.advisor.id, conclusion)
    return conclusion_result(target, conclusion, run.exchanges)
