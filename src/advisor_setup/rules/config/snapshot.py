"""Everything that was read from a machine, and which value wins."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from packaging.version import Version

from advisor_setup.rules.catalog import Catalog, Provider
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.launch import Launch, parse_launch
from advisor_setup.rules.redaction import public_url

KeyPath = tuple[str, ...]
Scope = Literal["shell", "state", "user", "project", "local", "args", "managed"]
"""Weakest first."""
Credential = Literal[
    "cloud", "auth-token", "api-key", "key-helper", "oauth-token", "stored-key", "login", "none"
]
Billing = Literal["subscription", "api", "cloud", "unknown"]

FLAG = ("cachedGrowthBookFeatures", "tengu_sage_compass2")
FIRST_PARTY_URL = "https://api.anthropic.com"
SCOPES: tuple[Scope, ...] = get_args(Scope)
PROJECT_SCOPES: tuple[Scope, ...] = ("project", "local")
EDITABLE_SCOPES: tuple[Scope, ...] = ("user", *PROJECT_SCOPES)


class Source(NamedTuple):
    scope: Scope
    path: Path | None = None
    line: int | None = None


class Fault(NamedTuple):
    """Why a file does not load. It never holds the file's text, which may be secret."""

    reason: str
    line: int | None = None
    key: str | None = None
    detail: str = ""

    @property
    def is_ours(self) -> bool:
        """It is past one of our limits, and the client may well load it."""
        return self.reason in ("too-large", "too-deep")


class Layer(NamedTuple):
    """One place that holds settings."""

    scope: Scope
    path: Path | None
    values: Mapping[str, Any]
    locate: Callable[[KeyPath], Source] | None = None
    fault: Fault | None = None

    def source(self, keys: KeyPath) -> Source:
        return self.locate(keys) if self.locate else Source(self.scope, self.path)

    @property
    def env(self) -> Mapping[str, Any]:
        env = self.values.get("env")
        return env if isinstance(env, Mapping) else {}


class Setting(NamedTuple):
    keys: KeyPath
    value: Any
    layer: Layer
    overrides: Sequence["Setting"] = ()

    @property
    def key(self) -> str:
        return self.keys[-1]

    @property
    def is_managed(self) -> bool:
        return self.layer.scope == "managed"

    @property
    def source(self) -> Source:
        return self.layer.source(self.keys)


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
    installed: Version | None = None
    stored_login: bool = False
    agents: Mapping[str, str | None] | None = None
    """Custom agents, and the model that each names."""
    agents_file: str | None = None
    """The text of the file that `--agents` names."""
    strays: Sequence[Layer] = ()
    """Files where people put settings and the client does not look."""

    @property
    def version(self) -> Version:
        """With no client to ask, the newest one is assumed."""
        return self.installed or self.catalog.newest_client

    def has(self, behaviour: str) -> bool:
        return self.version >= self.catalog.versions[behaviour]

    @cached_property
    def active(self) -> list[Layer]:
        return [layer for layer in self.layers if not layer.fault and self.launch.loads(layer.scope)]

    def settings(self, key: str) -> list[Setting]:
        """Each value given to a key, weakest first."""
        layers = (layer for layer in self.active if layer.scope != "state")
        return [Setting((key,), layer.values[key], layer) for layer in layers if key in layer.values]

    def setting(self, key: str) -> Setting | None:
        return winner(self.settings(key))

    def variables(self, name: str) -> Iterator[Setting]:
        for layer in self.active:
            if name in layer.env:
                value = layer.env[name]
                if isinstance(value, float):
                    value = f"{value:g}"
                yield Setting(("env", name), value if isinstance(value, str) else json.dumps(value), layer)

    def ignores(self, setting: Setting) -> bool:
        return setting.key in var.OPT_INS and self.has("retirement") and setting.layer.scope in PROJECT_SCOPES

    def variable(self, name: str) -> Setting | None:
        """The value in effect, unless it is empty."""
        found = winner([setting for setting in self.variables(name) if not self.ignores(setting)])
        return found if found and found.value else None

    def switch(self, name: str) -> Setting | None:
        """A boolean variable, if it is on."""
        found = self.variable(name)
        return found if found and (name in var.PRIVACY_ANY_VALUE or var.is_true(found.value)) else None

    def launched(self, argv: Sequence[str]) -> "Snapshot":
        """The same machine with another launch line, which must not name files."""
        return replace(self, launch=parse_launch(argv, self.catalog.options))

    def trusted_part(self) -> "Snapshot":
        """Without what an untrusted project says. Only this part may choose what is run or contacted."""
        if self.trusted:
            return self
        return replace(self, layers=[layer for layer in self.layers if layer.scope not in PROJECT_SCOPES])

    @property
    def flag(self) -> Literal["on", "off", "missing"]:
        """The cached rollout flag."""
        value: Any = self.state.values
        for key in (*FLAG, "enabled"):
            value = value.get(key) if isinstance(value, Mapping) else None
        return "on" if value else "off" if value is False else "missing"

    @property
    def provider(self) -> Provider | None:
        """The cloud provider in use; None for Anthropic's own API."""
        return next((each for each in self.catalog.providers.values() if self.switch(each.variable)), None)

    @property
    def gateway(self) -> Setting | None:
        """The base URL, unless it is Anthropic's own."""
        url = self.variable(var.BASE_URL)
        return url if url and public_url(url.value).rstrip("/") != FIRST_PARTY_URL else None

    @property
    def credential(self) -> Credential:
        """The kind of credential that the client picks."""
        helper = self.setting("apiKeyHelper")
        candidates: dict[Credential, object] = {
            "cloud": self.provider,
            "auth-token": self.variable(var.AUTH_TOKEN),
            "api-key": self.variable(var.API_KEY),
            "key-helper": helper and helper.value,
            "oauth-token": self.variable(var.OAUTH_TOKEN),
            "stored-key": "primaryApiKey" in self.state.values,
            "login": self.stored_login or "oauthAccount" in self.state.values,
        }
        return next((kind for kind, present in candidates.items() if present), "none")

    @property
    def billing(self) -> Billing:
        kinds: dict[Credential, Billing] = {
            "cloud": "cloud",
            "oauth-token": "subscription",
            "login": "subscription",
            "none": "unknown",
        }
        return kinds.get(self.credential, "api")


def winner(settings: Sequence[Setting]) -> Setting | None:
    return settings[-1]._replace(overrides=settings[-2::-1]) if settings else None
