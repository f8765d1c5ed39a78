"""Settings for other machines: a fleet, CI, a devcontainer or an SDK. It prints them, and writes nothing.

They follow from the answers and the cloud provider, and never from this machine's models, sessions or flag.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from advisor_setup.actions.setup.choices import MODEL_ANSWERS, answer, refuse_unasked
from advisor_setup.blocks import Block, Choice, Copyable, Gap, Line
from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge.findings import wording_of
from advisor_setup.knowledge.flows import team_pair
from advisor_setup.knowledge.text import find, t
from advisor_setup.rules import snippets
from advisor_setup.rules.approach import APPROACHES, Approach
from advisor_setup.rules.catalog import Provider
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import Layer
from advisor_setup.rules.diagnosis.gate import needs_opt_in
from advisor_setup.rules.diagnosis.policy import empty_machine
from advisor_setup.rules.diagnosis.verdict import diagnose
from advisor_setup.rules.models.offers import AdvisedPair, Offers
from advisor_setup.rules.models.pairs import resolve
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.flow.work import Step, Work, yes_no

_BY_TASK: dict[str, Approach] = {
    "short": "none",
    "plan-first": "opusplan",
    "side-job": "subagent",
    "all-hard": "model",
}


def assess_team(context: Context, work: Work) -> Step:
    """What to recommend for machines of which we know only the answers and the provider."""
    snapshot = _their_machine(context, work)
    approach, reason = _recommendation(snapshot, work)
    choices = [_pair_choice(name, pair) for name, pair in _pairs(snapshot).items()]
    choices.append(Choice("other", t("rollout.other-pair")))
    first = work.facts.get("pair", "")
    if any(answer(work, key) for key in MODEL_ANSWERS):
        first = "other"
    elif first not in [choice.id for choice in choices]:
        first = choices[0].id
    step = Step([], {}, {"likely-use": approach, "first-pair": first}, work.offering("pairs", choices))
    if work.facts.get("for-team") == "yes":
        step.data.update(
            {"recommendation": approach, "reason": reason, "command": None, "settings": None, "findings": []}
        )
    return step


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
    billing = answer(work, "billing")
    if billing in ("subscription", "api"):
        return None
    providers = ours.catalog.providers
    known = providers.get(answer(work, "provider") or "") or ours.provider
    if billing == "cloud":
        return known or providers["bedrock"]
    return known


def _recommendation(snapshot: Snapshot, work: Work) -> tuple[Approach, str]:
    """The approach, and the reason for it in words."""
    if approach := _BY_TASK.get(answer(work, "task") or ""):
        return approach, t("rollout.reasons.task")
    if answer(work, "goal") == "quality":
        return "model", t("rollout.reasons.quality")
    if snapshot.provider and not snapshot.provider.advisor_since:
        return "opusplan", t("rollout.reasons.provider", provider=snapshot.provider.name)
    return "advisor", t("rollout.reasons.advisor")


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
    settings: dict[str, Any] = {}
    if approach == "advisor":
        settings = _pair_settings(context, work)
    elif approach == "opusplan":
        settings = {"model": "opusplan"}
    elif approach == "model" and (strongest := Offers(_their_machine(context, work)).strongest()):
        settings = {"model": strongest.typed}

    effort = answer(work, "effort") or ("high" if answer(work, "goal") == "quality" else "keep")
    if effort != "keep":
        settings["effortLevel"] = effort
    if approach == "advisor" and answer(work, "opt-in") == "yes":
        settings["env"] = {var.OPT_IN: "1"}
    return settings


def _pair_settings(context: Context, work: Work) -> dict[str, Any]:
    """The chosen pair. Raises Problem if it would give an empty machine no advisor."""
    pairs = _pairs(_their_machine(context, work))
    pair = work.facts.get("pair", "")
    if pair == "other":
        main, advisor = work.fact("main-model").strip(), work.fact("advisor-model").strip()
    else:
        chosen = pairs.get(pair) or next(iter(pairs.values()))
        main, advisor = chosen.main.typed, chosen.advisor.typed
    settings = {"model": main, "advisorModel": advisor}
    if blockers := diagnose(_their_machine(context, work, settings)).blockers:
        raise Problem(Error.UNUSABLE_PAIR, cause=wording_of(blockers[0], context.machine.shell).message)
    return settings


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
