"""Which main model and advisor are in effect, and whether the client accepts the pair."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from advisor_setup.rules.catalog import Model, bare, plain_id
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.agents import loaded_agents
from advisor_setup.rules.config.snapshot import Ruling, Snapshot
from advisor_setup.rules.config.sources import Layer, Setting, winner
from advisor_setup.rules.models.allowlist import allowlist, excluded_by, original_name
from advisor_setup.rules.models.main_agent import main_agent

_REOPENING_OPTIONS = ("-c", "--continue", "-r", "--resume", "--from-pr")
_PLAN_MODE = {"opusplan": "opus", "haiku": "sonnet"}


class Resolved(NamedTuple):
    """A model's name as someone typed it, and what it means here."""

    typed: str
    id: str
    model: Model | None
    rank: int | None
    setting: Setting | None = None
    """Where it was named; None for a default."""
    alias: str | None = None
    pin: Setting | None = None
    """The variable that redefines its alias."""
    replaces: str | None = None
    """The model that was asked for, when a list forbids that one."""
    guessed: bool = False
    """The client is newer than the catalog, and has not said what the alias means now."""
    comes_from: Literal["agent", "plugin", "resumed"] | None = None
    """What chose this main model, where no setting or option names it."""

    @property
    def name(self) -> str:
        return self.model.name if self.model and not self.guessed else self.shown_id

    @property
    def shown_id(self) -> str:
        return self.alias if self.guessed and self.alias else self.id

    @property
    def exact(self) -> str:
        """Its full id, fit to save or paste. A pin can come from an untrusted project and hold anything."""
        is_fit = re.fullmatch(r"[\w.:@/-]*claude-[\w.:@/-]+", self.id)
        return self.model.id if self.model and not is_fit else self.id

    @property
    def is_stray_default(self) -> bool:
        """Only `--model` and a control request understand that word. Anywhere else it is a model's name."""
        return self.id.lower() == "default"

    @property
    def is_opusplan(self) -> bool:
        """It resolves to Sonnet, but runs Opus in plan mode. Spelled with a capital, it is plain Sonnet."""
        return bare(self.typed) == "opusplan" and changes_in_plan_mode(self)

    @property
    def name_as_main(self) -> str:
        """opusplan goes by its own name, since it stands for two models."""
        return "opusplan" if self.is_opusplan else self.name

    def is_met_by(self, other: "Resolved") -> bool:
        """Whether this is a family's alias, and the other model is of that family."""
        return other.model is not None and bare(self.typed).lower() == other.model.family

    def is_same(self, other: "Resolved") -> bool:
        return self.guessed == other.guessed and (self.model or self.id) == (other.model or other.id)


class Pair(NamedTuple):
    main: Resolved
    advisor: Resolved | None


def resolve(snapshot: Snapshot, name: str, setting: Setting | None = None) -> Resolved:
    """What a model's name means on this machine, through aliases and the variables that pin them."""
    catalog = snapshot.catalog
    aliases = snapshot.aliases
    model_id = bare(name)
    alias = None
    # One alias may lead to another, as `best` leads to `opus`.
    key = catalog.retired_ids.get(model_id.lower(), model_id.lower())
    while key in aliases:
        alias = key
        model_id = key = aliases[alias]
    pin = snapshot.variable(var.pin_of(alias)) if alias else None
    if pin:
        model_id = bare(pin.value)
        if model_id in catalog.retired_ids:
            model_id = aliases[catalog.retired_ids[model_id]]
    # A pin may name another alias, but not its own.
    identity = aliases.get(model_id, model_id) if model_id != alias else model_id
    model = catalog.find(original_name(snapshot, model_id)) or catalog.find(identity)
    guessed = snapshot.is_newer and alias is not None and not pin and alias not in catalog.told
    rank = model.rank(snapshot.version) if model else None
    return Resolved(name, model_id, model, rank, setting, alias, pin, guessed=guessed)


def sent_as(snapshot: Snapshot, model: Resolved, *, as_main: bool = False) -> str:
    """Its name in a request. `modelOverrides` renames any main model, but only an advisor's own alias."""
    is_renamed = as_main or (model.alias and not model.pin)
    return snapshot.overrides.get(model.id, model.id) if is_renamed else model.id


def option(snapshot: Snapshot, name: str) -> Setting | None:
    given = snapshot.given(name)
    if not given or given.value is None:
        return None
    # An empty value is ignored, except that an empty `--advisor` turns the advisor off through a gateway.
    if not given.value and not (name == "--advisor" and snapshot.gateway):
        return None
    return given


def advisor_setting(snapshot: Snapshot) -> Setting | None:
    """`--advisor` beats every file but a managed one."""
    settings = snapshot.settings("advisorModel")
    if flag := option(snapshot, "--advisor"):
        settings.append(flag)
    return winner(sorted(settings, key=lambda setting: setting.is_managed))


def effective_pair(snapshot: Snapshot) -> Pair:
    chosen = advisor_setting(snapshot)
    advisor = resolve(snapshot, chosen.value, chosen) if chosen and chosen.value else None
    main = main_model(snapshot)
    return Pair(in_plan_mode(snapshot, main) if starts_in_plan_mode(snapshot) else main, advisor)


def is_as_saved(snapshot: Snapshot) -> bool:
    """Whether the pair is the one that the client picks with no options, agents or plugins."""
    return not (
        snapshot.unsaved
        or option(snapshot, "--model")
        or option(snapshot, "--advisor")
        or main_agent(snapshot)
        or _resumed_model(snapshot)
        or starts_in_plan_mode(snapshot)
    )


def may_resume_model(snapshot: Snapshot) -> bool:
    """A reopened session gets its model back, unless a variable names the main model or pins any alias."""
    if snapshot.provider and not snapshot.provider.resumes:
        return False
    return not any(snapshot.variable(name) for name in (var.MODEL, *var.PINS.values()))


def in_plan_mode(snapshot: Snapshot, main: Resolved) -> Resolved:
    """The main model in plan mode, which for most models is `main` itself."""
    if not changes_in_plan_mode(main):
        return main
    planner = resolve(snapshot, _PLAN_MODE[bare(main.typed)], main.setting)
    if snapshot.provider and excluded_by(snapshot, planner.id):
        return main  # There it does not step down to an older model that is allowed.
    return _allowed(snapshot, planner) or main


def changes_in_plan_mode(main: Resolved) -> bool:
    """Whether this name asks for another model in plan mode. A main agent's model never changes."""
    return bare(main.typed) in _PLAN_MODE and main.comes_from not in ("agent", "plugin")


def refusals(snapshot: Snapshot, main: Resolved, advisor: Resolved) -> Iterator[str]:
    """Every reason that the client has to refuse a pair: its own, or else by the catalog's ranks."""
    ruling = client_ruling(snapshot, main, advisor)
    if ruling is None:
        if main.rank is None:
            yield "main-model-unsupported"
        if advisor.model is None or advisor.rank is None or not advisor.model.advises:
            yield "advisor-model-invalid"
        elif main.rank is not None and advisor.rank < main.rank:
            yield "advisor-weaker-than-main"
    elif ruling != "accepted":
        yield ruling
    if excluded_by(snapshot, advisor.id):
        yield "advisor-not-allowed"


def client_ruling(snapshot: Snapshot, main: Resolved, advisor: Resolved) -> Ruling | None:
    if not snapshot.judge or excluded_by(snapshot, advisor.id):
        return None
    # An alias that a pin leads to would be resolved a second time.
    if any(model.pin and model.id in snapshot.aliases for model in (main, advisor)):
        return None
    return snapshot.judge(main.shown_id, advisor.shown_id)


def is_presumed(snapshot: Snapshot, main: Resolved, advisor: Resolved) -> bool:
    """Whether `refusals` rests on ranks that a newer client may have changed."""
    if not snapshot.is_newer or client_ruling(snapshot, main, advisor):
        return False
    if main.alias and advisor.alias and not (main.pin or advisor.pin):
        return False  # The order of the families has never changed.
    return _may_be_new(main) or _may_be_new(advisor)


def _may_be_new(resolved: Resolved) -> bool:
    """Whether it may be a Claude model that came after the catalog."""
    if resolved.guessed:
        return True
    return resolved.model.presumed if resolved.model else plain_id(resolved.id) is not None


def works(snapshot: Snapshot, main: Resolved, advisor: Resolved) -> bool:
    """Whether a pair is fit to offer."""
    if any(refusals(snapshot, main, advisor)) or is_presumed(snapshot, main, advisor):
        return False
    if snapshot.has("ranks-corrected"):
        return True
    # Older clients attach some pairs that the API refuses, by today's ranks.
    main_rank = main.model.latest_rank if main.model else 0
    advisor_rank = advisor.model.latest_rank if advisor.model else 0
    return main_rank <= advisor_rank


def ranked_models(snapshot: Snapshot, family: str | None = None) -> list[Model]:
    """The models that this client ranks and no list forbids, strongest and newest first."""
    models = [
        model
        for model in reversed(snapshot.catalog.models.values())
        if family in (None, model.family)
        and model.rank(snapshot.version)
        and not excluded_by(snapshot, model.id)
    ]
    return sorted(models, key=lambda model: model.rank(snapshot.version) or 0, reverse=True)


def model_requests(snapshot: Snapshot) -> list[Setting]:
    """Every place that names a main model, weakest first."""
    agent = main_agent(snapshot)
    weakest_first = [
        *snapshot.settings("model"),
        _resumed_model(snapshot),
        snapshot.variable(var.MODEL),
        agent.setting._replace(value=agent.model) if agent and agent.model else None,
        option(snapshot, "--model"),
    ]
    return [setting for setting in weakest_first if setting]


def asks_for_default(request: Setting) -> bool:
    return not request.value.strip() or (request.key, request.value) == ("--model", "default")


def spells_opusplan(name: object) -> bool:
    """With any capitals, although Claude Code takes only one spelling for it."""
    return isinstance(name, str) and bare(name).lower() == "opusplan"


def main_model(snapshot: Snapshot) -> Resolved:
    """Outside plan mode."""
    chosen = winner(model_requests(snapshot))
    if not chosen or asks_for_default(chosen):
        return _default_model(snapshot)
    main = resolve(snapshot, chosen.value, chosen)
    allowed = _allowed(snapshot, main)
    if allowed is None:
        resumed = _resumed_model(snapshot)
        allowed = resolve(snapshot, resumed.value, resumed) if resumed else _default_model(snapshot)
    if allowed is not main:
        return allowed._replace(replaces=main.name)
    agent = main_agent(snapshot)
    if agent and chosen.key == agent.setting.key:
        return main._replace(comes_from="plugin" if agent.plugin else "agent")
    if chosen.key in _REOPENING_OPTIONS:
        return main._replace(comes_from="resumed")
    return main


def _resumed_model(snapshot: Snapshot) -> Setting | None:
    """The model that a reopened session goes back to, at the option that reopens it."""
    words = [word for word in snapshot.launch.words if word.typed in _REOPENING_OPTIONS]
    if not words or not snapshot.resumed_model:
        return None
    if not may_resume_model(snapshot):
        # The session still gets its agent back, and so that agent's model.
        agent = loaded_agents(snapshot).get(snapshot.resumed_agent or "")
        if not agent or agent.model in (None, "inherit"):
            return None
        return Setting((words[-1].typed,), agent.model, Layer.at(words[-1].origin))
    last = resolve(snapshot, snapshot.resumed_model)
    # The default model may be exempt from a list, and is then exempt here too.
    is_forbidden = excluded_by(snapshot, last.id) and not last.is_same(_default_model(snapshot))
    if is_forbidden or (last.model and not last.model.resumes):
        return None
    # A setting that changes model in plan mode is kept, if the session was in the family of either model.
    if saved := snapshot.setting("model"):
        usual = resolve(snapshot, saved.value)
        if changes_in_plan_mode(usual) and last.model:
            halves = usual, resolve(snapshot, _PLAN_MODE[bare(usual.typed)])
            if any(half.model and half.model.family == last.model.family for half in halves):
                return None
    return Setting((words[-1].typed,), snapshot.resumed_model, Layer.at(words[-1].origin))


def _allowed(snapshot: Snapshot, main: Resolved) -> Resolved | None:
    """The main model, unless a list forbids it. An alias then steps down within its family."""
    if not excluded_by(snapshot, main.id):
        return main
    older = ranked_models(snapshot, bare(main.typed).lower())
    return resolve(snapshot, older[0].id, main.setting) if older else None


def _default_model(snapshot: Snapshot) -> Resolved:
    chosen = snapshot.variable(var.DEFAULT_MODEL)
    if chosen and bare(chosen.value).lower() not in ("best", "default", "haiku", "opusplan"):
        named = resolve(snapshot, chosen.value, chosen)
        if not excluded_by(snapshot, named.id):
            return named
    usual = "sonnet" if snapshot.credential in ("oauth-token", "session") else "opus"
    default = resolve(snapshot, snapshot.default_model or usual)
    if forbidden := excluded_by(snapshot, default.id):
        for name in _substitutes_for_default(snapshot, forbidden):
            substitute = _allowed(snapshot, resolve(snapshot, name, forbidden))
            if substitute and substitute.model:
                return substitute
    return default


def _substitutes_for_default(snapshot: Snapshot, forbidden: Setting) -> list[str]:
    """The default model is exempt from an allowlist, unless whoever set the list also enforces it."""
    allowed = allowlist(snapshot)
    enforced = snapshot.setting("enforceAvailableModels")
    if allowed and enforced and enforced.value and enforced.is_managed == allowed.is_managed:
        return [
            name if name in var.PINS else f"claude-{name.removeprefix('claude-')}" for name in allowed.value
        ]
    return ["opus", "sonnet", "haiku"] if forbidden.key == "deniedModels" else []


def starts_in_plan_mode(snapshot: Snapshot) -> bool:
    mode = None
    for permissions in snapshot.settings("permissions"):
        if isinstance(permissions.value, Mapping):
            mode = permissions.value.get("defaultMode") or mode
    return (snapshot.launch.get("--permission-mode") or mode) == "plan"
