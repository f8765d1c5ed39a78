"""Reads the client's replies. They hold `env` values in clear, so only the fields below leave this module."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from advisor_setup.rules.catalog import Listed, Price, bare, plain_id
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.briefing import INERT_KEYS
from advisor_setup.rules.config.sources import Scope

_SCOPES: dict[str, Scope] = {"userSettings": "user", "projectSettings": "project", "localSettings": "local"}
_NAME = re.compile(r"(?P<family>[A-Z][a-z]+) (?P<version>\d{1,2}(?:\.\d{1,2})?)\b")
_RATES = r"\$(?P<input>\d{1,4}(?:\.\d+)?)/\$(?P<output>\d{1,4}(?:\.\d+)?)"


class Applied(NamedTuple):
    """What a session would really run on."""

    main: str
    advisor: str | None
    effort: str | None = None
    """None for a model that has no effort levels."""


class Opening(NamedTuple):
    """What the client says as it starts, before any experiment."""

    applied: Applied
    chosen: str
    """The advisor that its settings name, attached or not."""
    gate_open: bool | None
    """Whether it has the advisor feature at all, or None if it did not say."""
    signed_in: bool
    models: Sequence[Listed]
    default_model: str | None
    loaded: set[Scope] | None
    """The settings files that it loaded, or None if it did not say."""
    rejected: Sequence[tuple[Path, str]]
    """The file and key of each setting that it refused."""
    policy: Mapping[str, Any]
    """The inert part of the managed settings in force."""
    tells_effort: bool
    plan: str | None = None
    """The model of plan mode, if it was asked."""


def read_applied(settings: Any) -> Applied:
    main = settings["applied"]["model"]
    advisor = settings["applied"]["advisor"]
    if not isinstance(main, str) or not isinstance(advisor, str | None):
        raise TypeError("applied")
    effort = settings["applied"].get("effort")
    return Applied(main, advisor, effort if isinstance(effort, str) else None)


def read_opening(start: Any, settings: Any) -> Opening:
    """Reads the replies to `initialize` and `get_settings`.

    Raises LookupError, TypeError or AttributeError for a form that we do not know.
    """
    account = start.get("account")
    commands = start.get("commands")
    model_rows = start.get("models") or ()
    sources = {source["source"]: source["settings"] for source in settings.get("sources", ())}
    errors = [error for error in settings.get("errors", ()) if error.get("file")]
    return Opening(
        applied=read_applied(settings),
        chosen=str(settings.get("effective", {}).get("advisorModel") or ""),
        gate_open=None if commands is None else any(command["name"] == "advisor" for command in commands),
        # With no credential, `account` holds only the name of the provider and the word "none".
        signed_in=account is None or any(value not in ("none", "firstParty") for value in account.values()),
        models=[model for row in model_rows if (model := _listed_model(row))],
        default_model=_default_model(model_rows),
        loaded={_SCOPES[name] for name in sources if name in _SCOPES} if "sources" in settings else None,
        rejected=[(Path(error["file"]), str(error["path"])) for error in errors],
        policy=_inert_part(sources.get("policySettings", {})),
        tells_effort="effort" in settings["applied"],
    )


def _default_model(rows: Any) -> str | None:
    for row in rows:
        if row.get("value") == "default" and isinstance(row.get("resolvedModel"), str):
            return str(row["resolvedModel"])
    return None


def _inert_part(policy: Any) -> dict[str, Any]:
    values = {key: policy[key] for key in (*INERT_KEYS, "deniedModels") if key in policy}
    env = {name: value for name, value in policy.get("env", {}).items() if var.is_decisive(name)}
    return {**values, "env": env}


def _listed_model(row: Any) -> Listed | None:
    """One row of the client's model menu. Its description is like `Opus 5.6 · ... · $4/$20 per Mtok`."""
    description = str(row.get("description"))
    model_id = plain_id(str(row.get("resolvedModel")))
    # Under `modelOverrides`, only the description names the model.
    if not model_id and (name := _NAME.match(description)):
        model_id = plain_id(f"claude-{name['family']}-{name['version']}")
    if not model_id:
        return None

    model = Listed(model_id)
    value = bare(str(row.get("value")))
    if value.isalpha() and value != "default":
        model = model._replace(alias=value)
    if rates := re.search(rf"{_RATES} per Mtok", description):
        model = model._replace(price=_price(rates))
    if rates := re.search(rf"{_RATES} for prompts over (?P<thousands>\d{{1,4}})k", description):
        model = model._replace(long_prompt=(int(rates["thousands"]) * 1000, _price(rates)))
    return model


def _price(rates: re.Match[str]) -> Price:
    return Price(float(rates["input"]), float(rates["output"]))
