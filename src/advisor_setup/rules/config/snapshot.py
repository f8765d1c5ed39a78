"""Everything that was read from a machine, and which value wins."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from packaging.version import Version

from advisor_setup.rules.catalog import Catalog, Provider
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.agent_definition import AgentDefinition
from advisor_setup.rules.config.launch import Launch
from advisor_setup.rules.config.sources import PROJECT_SCOPES, Layer, Scope, Setting, winner
from advisor_setup.rules.redaction import public_url

Credential = Literal[
    "cloud", "auth-token", "api-key", "key-helper", "oauth-token", "profile", "stored-key", "login",
    "session", "none",
]  # fmt: skip
Billing = Literal["subscription", "api", "cloud", "unknown"]
Ruling = Literal["accepted", "main-model-unsupported", "advisor-model-invalid", "advisor-weaker-than-main"]
Judge = Callable[[str, str], Ruling | None]
"""The client's word on a main model and an advisor, or None where it cannot give one."""

FLAG = ("cachedGrowthBookFeatures", "tengu_sage_compass2")
FIRST_PARTY_URL = "https://api.anthropic.com"


class Intent(NamedTuple):
    """What a plan is meant to bring about. Without one, the user's choice is read from the settings."""

    model: str | None = None
    effort: str | None = None
    advisor: str | None = None
    agent: str | None = None
    """The name of the one agent to check."""


class Plugin(NamedTuple):
    name: str
    agent: Setting | None = None
    """Where it names the main agent, if it does."""
    agents: Callable[[], Sequence[AgentDefinition]] = list
    """Its agent files are many, so they are read only when they are asked for."""
    is_read: bool = True
    """False for an archive or an address, which we do not open."""


@dataclass(frozen=True)
class Snapshot:
    catalog: Catalog
    layers: Sequence[Layer]
    """Every layer, weakest first, including those that the client will not load."""
    state: Layer
    config_dir: Path
    targets: Mapping[Scope, Path]
    """The settings file of each editable scope."""
    project_root: Path
    trusted: bool
    launch: Launch
    cwd: Path
    env: Mapping[str, str]
    """What the client is started with, before a pasted line or a wrapper adds to it."""
    programs: Sequence[Path] = ()
    """The `claude` that is started, then any others on the PATH."""
    installed: Version | None = None
    judge: Judge | None = None
    default_model: str | None = None
    """The account's, as the client gave it."""
    stored_login: bool = False
    profile_login: bool = False
    in_git: bool = True
    in_session: bool = False
    """A session is running us. It keeps a subscription token from the commands that it runs."""
    agent_files: Sequence[AgentDefinition] = ()
    """Weakest first, including those that the client will not load."""
    agents_file: str | None = None
    """The text of the file that `--agents` names."""
    strays: Sequence[Layer] = ()
    """Files where people put settings and the client does not look."""
    plugins: Sequence[Plugin] = ()
    resumed_model: str | None = None
    """The last main model of the session that the launch reopens."""
    resumed_agent: str | None = None
    """The agent that ran that session, if one did."""
    is_root: bool = False
    unsaved: frozenset[str] = frozenset()
    """The top-level keys of the edits that are being tried, and that the client cannot see."""
    intent: Intent = field(default_factory=Intent)

    @property
    def config_dirs(self) -> list[Path]:
        """`config_dir`, then those that an unconfirmed definition would choose. Any may hold the sessions."""
        variables = (variable for each in self.launch.unconfirmed for variable in each.adds.variables)
        others = [self.cwd / value for name, value, _ in variables if name == var.CONFIG_DIR and value]
        return list(dict.fromkeys([self.config_dir, *others]))

    @property
    def version(self) -> Version:
        """With no client to ask, the newest one is assumed."""
        return self.installed or self.catalog.newest_client

    @property
    def is_newer(self) -> bool:
        """Whether the client is newer than our catalog."""
        return self.version > self.catalog.newest_client

    def has(self, behavior: str) -> bool:
        """Whether the client is recent enough for that entry of the catalog's `[versions]`."""
        return self.version >= self.catalog.versions[behavior]

    @cached_property
    def active(self) -> list[Layer]:
        """The layers that this launch loads."""
        return [layer for layer in self.layers if not layer.fault and self.launch.loads(layer.scope)]

    def settings(self, key: str) -> list[Setting]:
        """Each value given to a key, weakest first."""
        layers = (layer for layer in self.active if layer.scope != "state")
        return [Setting((key,), layer.values[key], layer) for layer in layers if key in layer.values]

    def setting(self, key: str) -> Setting | None:
        return winner(self.settings(key))

    def policy(self, key: str) -> Setting | None:
        """A key that only managed settings can set."""
        return winner([setting for setting in self.settings(key) if setting.is_managed])

    def variables(self, name: str) -> Iterator[Setting]:
        """Each value given to a variable, weakest first."""
        # The client keeps a privacy choice even from a file that it otherwise drops.
        outlives_its_file = name in var.OPT_OUTS and self.has("privacy-outlives-file")
        for layer in self.layers:
            if name not in layer.env or not self.launch.loads(layer.scope):
                continue
            text = _as_text(layer.env[name])
            if not layer.fault or (outlives_its_file and var.is_on(name, text)):
                yield Setting(("env", name), text, layer)

    def ignores(self, setting: Setting) -> bool:
        """Whether it is an opt-in that a project's settings may not set."""
        return setting.key in var.OPT_INS and self.has("retirement") and setting.layer.scope in PROJECT_SCOPES

    def effective(self, name: str) -> Setting | None:
        """The variable's value in effect, even if it is empty."""
        if name not in self._in_effect:
            self._in_effect[name] = winner([each for each in self.variables(name) if not self.ignores(each)])
        return self._in_effect[name]

    @cached_property
    def _in_effect(self) -> dict[str, Setting | None]:
        """The answers of `effective` so far. Hundreds of agents each ask for the same few variables."""
        return {}

    def variable(self, name: str) -> Setting | None:
        """The value in effect, unless it is empty."""
        found = self.effective(name)
        return found if found and found.value else None

    def switch(self, name: str) -> Setting | None:
        """A boolean variable, if it is on."""
        found = self.variable(name)
        return found if found and var.is_on(name, found.value) else None

    def given(self, option: str) -> Setting | None:
        """An option of the command, if it is there. One that takes no value has None."""
        word = self.launch.word(option)
        return Setting((option,), word.value, Layer.at(word.origin)) if word else None

    def launched(self, options: Mapping[str, str]) -> "Snapshot":
        """The same launch with more options, which must not name files."""
        return replace(self, launch=self.launch.adding(options))

    def intending(self, intent: Intent) -> "Snapshot":
        """The same machine, to be judged by whether it gives what a plan has promised."""
        return replace(self, intent=intent)

    def without_variable(self, name: str) -> "Snapshot":
        """The same machine, with that variable emptied wherever it is set."""

        def cleared(layer: Layer) -> Layer:
            return layer._replace(values={**layer.values, "env": {**layer.env, name: ""}})

        return replace(self, layers=[cleared(layer) if name in layer.env else layer for layer in self.layers])

    def distrusts(self, layer: Layer) -> bool:
        """Whether it comes from a pasted line, or from a project that the user has not trusted."""
        return layer.pasted or (layer.scope in PROJECT_SCOPES and not self.trusted)

    def trusted_part(self) -> "Snapshot":
        """Without an untrusted project or a pasted line. Only this may choose what is run or contacted."""
        return replace(self, layers=[layer for layer in self.layers if not self.distrusts(layer)])

    @cached_property
    def agents(self) -> dict[str, AgentDefinition]:
        """The strongest agent file of each name, whether or not it loads."""
        return {file.name: file for file in self.agent_files}

    @cached_property
    def aliases(self) -> dict[str, str]:
        return self.catalog.aliases(self.version, self.provider)

    @cached_property
    def overrides(self) -> dict[str, str]:
        """For each model that `modelOverrides` renames, the name that is sent."""
        merged: dict[str, str] = {}
        for setting in self.settings("modelOverrides"):
            merged.update(setting.value)
        return merged

    @property
    def flag(self) -> Literal["on", "off", "missing"]:
        """The cached rollout flag."""
        value = self.state.value_at((*FLAG, "enabled"))
        if value is False:
            return "off"
        return "on" if value else "missing"

    @property
    def loads_customizations(self) -> bool:
        """Whether the client reads plugins and agent files."""
        if self.launch.uses("--bare", "--safe-mode"):
            return False
        return not any(self.switch(name) for name in var.NO_PLUGINS)

    @cached_property
    def provider(self) -> Provider | None:
        """The cloud provider in use; None for Anthropic's own API."""
        for provider in self.catalog.providers.values():
            if self.switch(provider.variable):
                return provider
        return None

    @property
    def gateway(self) -> Setting | None:
        """The base URL, unless it is Anthropic's own."""
        url = self.variable(var.BASE_URL)
        return url if url and public_url(url.value).rstrip("/") != FIRST_PARTY_URL else None

    @property
    def credential(self) -> Credential:
        """The kind of credential that the client picks: the first of these that is present."""
        helper = self.setting("apiKeyHelper")
        candidates: dict[Credential, object] = {
            "cloud": self.provider,
            "auth-token": self.variable(var.AUTH_TOKEN),
            "api-key": self.variable(var.API_KEY),
            "key-helper": helper and helper.value,
            "oauth-token": self.variable(var.OAUTH_TOKEN),
            "profile": self.profile_login,
            "stored-key": "primaryApiKey" in self.state.values,
            "login": self.stored_login or "oauthAccount" in self.state.values,
            "session": self.in_session,
        }
        return next((kind for kind, present in candidates.items() if present), "none")

    @property
    def billing(self) -> Billing:
        kinds: dict[Credential, Billing] = {
            "cloud": "cloud",
            "oauth-token": "subscription",
            "login": "subscription",
            "session": "unknown",
            "none": "unknown",
        }
        return kinds.get(self.credential, "api")


def _as_text(value: object) -> str:
    """In `env`, a JSON number, boolean or null acts as its text."""
    if isinstance(value, str):
        return value
    return f"{value:g}" if isinstance(value, float) else json.dumps(value)
