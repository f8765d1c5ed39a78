"""Settings for other machines: a fleet, CI, a devcontainer or an SDK. It prints them, and writes nothing.

They follow from the answers and the cloud provider, and never from this machine's models, sessions or flag.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from advisor_setup.actions.setup import comparison, reasons
from advisor_setup.actions.setup.given import MODEL_ANSWERS, about_pair, refuse_unasked
from advisor_setup.blocks import Block, Choice, Copyable, Gap, Line
from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge.findings import wording_of
from advisor_setup.knowledge.flows import team_pair
from advisor_setup.knowledge.text import find, t
from advisor_setup.rules import snippets
from advisor_setup.rules.approach import APPROACHES, Approach, describe
from advisor_setup.rules.catalog import Provider
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import Layer
from advisor_setup.rules.diagnosis.gate import needs_opt_in
from advisor_setup.rules.diagnosis.policy import empty_machine
from advisor_setup.rules.diagnosis.verdict import diagnose
from advisor_setup.rules.models.offers import AdvisedPair, Offers
from advisor_setup.rules.models.pairs import effective_pair, resolve
from advisor_setup.rules.plan import Candidates, Selection, Setup
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.flow.work import Step, Work, yes_no

if TYPE_CHECKING:
    from advisor_setup.workbench.flow.facts import Facts


def assess_team(context: Context, work: Work) -> Step:
    """The facts for flows/recommend.toml. Of those machines, we know only the answers and the provider."""
    offers = Offers(_their_machine(context, work))
    provider = offers.snapshot.provider
    facts: Facts = {
        "task": work.facts.get("task", "hard-decisions"),
        "goal": work.facts.get("goal", "advisor"),
        "billing": "cloud" if provider else work.facts.get("billing", "unknown"),
        "provider": provider.id if provider else "unknown",
        "obstacle": "provider" if provider and not provider.advisor_since else "none",
        "can-opt-in": "yes",
        "allows-opusplan": yes_no(offers.has_opusplan()),
        "allows-a-model": yes_no(offers.strongest()),
        "strong-at-high-effort": "no",
        "pair-cost": "unknown",
        "never-consulted": "no",
    }
    return Step(facts=facts)


def recommend_team(context: Context, work: Work) -> Step:
    """Makes the menu of approaches, with the recommended one preselected."""
    approach = work.choice("approach", APPROACHES)
    menu = [_approach_choice(work, other) for other in APPROACHES]
    step = Step([], {}, {"likely-use": approach}, work.offering("approaches", menu))
    if work.facts.get("for-team") == "yes":
        snapshot = _their_machine(context, work)
        selection = _selection(snapshot, approach, Offers(snapshot).default_pair(team_pair()))
        setup = Setup(selection.main or effective_pair(snapshot).main, None, selection.advisor)
        reason = " ".join(comparison.reason(work, approach, setup, goal=None))
        step.data.update(
            {"recommendation": approach, "reason": reason, "command": None, "settings": None, "findings": []}
        )
    return step


def take_choice(context: Context, work: Work) -> Step:
    """Makes the answer to `use` the approach, unless it is ruled out."""
    approach = work.choice("use", APPROACHES)
    ruling = reasons.ruled_out(work, approach)
    if ruling is None:
        return Step(facts={"choice-state": "possible", "approach": approach})
    if describe(approach).has_advisor:
        raise Problem(Error.UNUSABLE_PAIR, cause=reasons.ruling_sentence(ruling))
    return Step([comparison.refusal(approach, ruling)], facts={"choice-state": "ruled-out"})


def list_pairs(context: Context, work: Work) -> Step:
    menu = [_pair_choice(name, pair) for name, pair in _pairs(_their_machine(context, work)).items()]
    menu.append(Choice("other", t("rollout.other-pair")))
    first = work.facts.get("pair", "")
    if any(about_pair(work, key) for key in MODEL_ANSWERS):
        first = "other"
    elif first not in [choice.id for choice in menu]:
        first = menu[0].id
    return Step(facts={"first-pair": first}, work=work.offering("pairs", menu))


def assess_fresh(context: Context, work: Work) -> Step:
    """Whether a new machine that signs in as this one does would go without the feature flag."""
    snapshot = context.examiner.from_files()
    if snapshot.flag == "on":
        snapshot = replace(snapshot, state=snapshot.state._replace(values={}))
    is_needed = work.facts.get("approach") == "advisor" and needs_opt_in(snapshot)
    return Step(facts={"fresh-needs-opt-in": yes_no(is_needed)})


def print_snippets(context: Context, work: Work) -> Step:
    venue = work.choice("scope", snippets.VENUES)
    policy = work.choice("policy", snippets.POLICIES) if venue == "managed" else "on"
    settings = dict(snippets.RESTRICTIONS.get(policy) or _chosen_settings(context, work))
    texts = {form: snippets.snippet(form, settings, t("rollout.task")) for form in snippets.FORMS[venue]}
    notes = list(_notes(work, venue, policy, settings))
    if policy == "on" and (provider := _provider(context, work)):
        notes.insert(0, Line(t("rollout.notes.provider", provider=provider.name), "note"))
    path = context.machine.policy_folder / "managed-settings.json"

    blocks: list[Block] = []
    for form, text in texts.items():
        blocks += [Gap(), Line(t(f"rollout.forms.{form}", path=path)), Copyable(text)]
    step = Step([*blocks, Gap(), *notes], {"notes": [note.text for note in notes]})
    step.data["snippet"] = "\n\n".join(texts.values())
    step.data["snippets"] = {str(form): text for form, text in texts.items()}
    if policy == "on":
        step.data["chosen"] = work.choice("approach", APPROACHES)
    if venue == "managed":
        step.data["settings"] = {"path": str(path), "values": settings, "text": None}
    return step


def _their_machine(context: Context, work: Work, settings: snippets.Settings | None = None) -> Snapshot:
    """An empty machine with these settings, on the team's cloud provider if it has one."""
    values = dict(settings or {})
    if provider := _provider(context, work):
        values["env"] = {provider.variable: "1"}
    return empty_machine(context.files.take(), [Layer("managed", None, values)])


def _provider(context: Context, work: Work) -> Provider | None:
    """A provider is a company's choice, so this machine's counts unless the answers say otherwise."""
    ours = context.files.take()
    billing = work.facts.get("billing")
    if billing in ("subscription", "api"):
        return None
    providers = ours.catalog.providers
    known = providers.get(work.facts.get("provider", "")) or ours.provider
    if billing == "cloud":
        return known or providers["bedrock"]
    return known


def _approach_choice(work: Work, approach: Approach) -> Choice:
    ruling = reasons.ruled_out(work, approach)
    label = t(f"setup.approaches.{approach}.for-others")
    return Choice(approach, label, disabled=reasons.ruling_hint(ruling) if ruling else "")


def _selection(snapshot: Snapshot, approach: Approach, pair: AdvisedPair) -> Selection:
    """Those machines keep their own everyday model, and an agent is shared as a file."""
    candidates = Candidates(pair, strong=Offers(snapshot).strongest(), everyday=None, agent=None)
    return candidates.select(snapshot, approach)


def _pairs(snapshot: Snapshot) -> dict[str, AdvisedPair]:
    """The models for each answer to `pair`, the default first."""
    offers = Offers(snapshot)
    pairs = offers.usual_pairs()
    # A team's pair is listed even if it cannot work: it is then refused with its cause, and not replaced.
    if team := team_pair():
        pairs = {"team": AdvisedPair(*(resolve(snapshot, name) for name in team)), **pairs}
    default = offers.default_pair(team)
    pairs["pinned"] = AdvisedPair(*(resolve(snapshot, model.exact) for model in default))
    return pairs


def _pair_choice(name: str, pair: AdvisedPair) -> Choice:
    wording = "rollout.pinned-pair" if name == "pinned" else "rollout.pair"
    label = t(wording, main=pair.main.name, advisor=pair.advisor.name)
    return Choice(name, label, find(f"rollout.pair-hints.{name}") or "")


def _chosen_settings(context: Context, work: Work) -> dict[str, Any]:
    approach = work.choice("approach", APPROACHES)
    refuse_unasked(work, *MODEL_ANSWERS)
    snapshot = _their_machine(context, work)
    selection = _selection(snapshot, approach, _chosen_pair(snapshot, work))
    settings: dict[str, Any] = dict(selection.settings)
    if selection.advisor and (blockers := diagnose(_their_machine(context, work, settings)).blockers):
        raise Problem(Error.UNUSABLE_PAIR, cause=wording_of(blockers[0], context.machine.shell).message)

    effort = work.facts.get("effort") or ("high" if work.facts.get("goal") == "quality" else "keep")
    if effort != "keep":
        settings["effortLevel"] = effort
    if selection.advisor and work.facts.get("opt-in") == "yes":
        settings["env"] = {var.OPT_IN: "1"}
    return settings


def _chosen_pair(snapshot: Snapshot, work: Work) -> AdvisedPair:
    pairs = _pairs(snapshot)
    pair_id = work.facts.get("pair")
    if pair_id == "other":
        return AdvisedPair(*(resolve(snapshot, work.fact(key).strip()) for key in MODEL_ANSWERS))
    return pairs[pair_id] if pair_id in pairs else next(iter(pairs.values()))


def _notes(
    work: Work, venue: snippets.Venue, policy: snippets.Policy, settings: snippets.Settings
) -> Iterator[Line]:
    has_advisor = "advisorModel" in settings
    if policy != "on":
        yield Line(t(f"rollout.notes.{policy}"), "note")
    elif venue in ("managed", "devcontainer"):
        yield Line(t("rollout.notes.sets-both" if has_advisor else "rollout.notes.sets-model"), "note")
    elif has_advisor:
        yield Line(t(f"rollout.notes.{venue}"), "note")
    if venue in ("managed", "devcontainer"):
        yield Line(t("rollout.notes.server-managed"), "note")
    if has_advisor and "env" not in settings:
        if work.facts.get("fresh-needs-opt-in") == "yes":
            yield Line(t("rollout.needs-opt-in", opt_in=var.OPT_IN), "warn")
        else:
            yield Line(t("rollout.fresh", opt_in=var.OPT_IN), "note")
