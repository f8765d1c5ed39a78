"""The environment variables that bear on which models run."""

import re

DISABLE_ADVISOR = "CLAUDE_CODE_DISABLE_ADVISOR_TOOL"
DISABLE_BETAS = "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS"
DISABLE_FLAGS = "CLAUDE_CODE_DISABLE_FEATURE_FLAGS"
NO_TRAFFIC = "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"
OPT_IN = "CLAUDE_CODE_ENABLE_DEPRECATED_ADVISOR"
EXPERIMENTAL = "CLAUDE_CODE_ENABLE_EXPERIMENTAL_ADVISOR_TOOL"
BASE_URL = "ANTHROPIC_BASE_URL"
API_KEY = "ANTHROPIC_API_KEY"
AUTH_TOKEN = "ANTHROPIC_AUTH_TOKEN"
OAUTH_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN"
CONFIG_DIR = "CLAUDE_CONFIG_DIR"
MODEL = "ANTHROPIC_MODEL"
DEFAULT_MODEL = "ANTHROPIC_DEFAULT_MODEL"
PLUGIN_FOLDERS = "CLAUDE_CODE_PLUGIN_DIRS"
PLUGIN_ROOT = "CLAUDE_CODE_PLUGIN_CACHE_DIR"
EFFORT = "CLAUDE_CODE_EFFORT_LEVEL"
SUBAGENT_MODEL = "CLAUDE_CODE_SUBAGENT_MODEL"
FORCE_SUBAGENT_MODEL = "CLAUDE_CODE_SUBAGENT_MODEL_FORCE"
NO_TRANSCRIPT = "CLAUDE_CODE_SKIP_PROMPT_HISTORY"
IS_SANDBOX = "IS_SANDBOX"
BUBBLEWRAP = "CLAUDE_CODE_BUBBLEWRAP"
SANDBOXES = (IS_SANDBOX, BUBBLEWRAP)
BARE = "CLAUDE_CODE_SIMPLE"
SAFE_MODE = "CLAUDE_CODE_SAFE_MODE"
NO_PLUGINS = (BARE, SAFE_MODE)
OF_ROLES = (EFFORT, SUBAGENT_MODEL, FORCE_SUBAGENT_MODEL, SAFE_MODE)
"""They change the effort or the subagents, and never the advisor."""

OPT_INS = (OPT_IN, EXPERIMENTAL)
# These two stop flag fetching with any value but "", even "0" and "false".
PRIVACY_ANY_VALUE = ("DISABLE_TELEMETRY", NO_TRAFFIC)
# The client honours these even in a file that it drops over a wrongly typed key.
OPT_OUTS = (*PRIVACY_ANY_VALUE, "DO_NOT_TRACK")
PRIVACY = (*OPT_OUTS, "DISABLE_GROWTHBOOK", DISABLE_FLAGS)
BLOCKING = (DISABLE_ADVISOR, DISABLE_BETAS, *PRIVACY)


def pin_of(alias: str) -> str:
    """The variable that redefines an alias."""
    return f"ANTHROPIC_DEFAULT_{alias.upper()}_MODEL"


PINS = {alias: pin_of(alias) for alias in ("haiku", "sonnet", "opus", "fable")}

_DECISIVE = {*BLOCKING, MODEL, DEFAULT_MODEL, *OPT_INS, *PINS.values()}


def is_decisive(name: str) -> bool:
    """Whether a variable can change the client's decision. None of these holds a secret."""
    return name in _DECISIVE or name.startswith("CLAUDE_CODE_USE_")


def is_routing(name: str) -> bool:
    """Whether a variable chooses where requests go, or with which credential."""
    names = r"""
        ANTHROPIC_.*(URL|KEY|TOKEN|HEADERS|PROFILE|CONFIG_DIR|SOCKET)
      | CLAUDE_CODE_(USE_|OAUTH_|CLIENT_|API_KEY).*
      | (HTTPS?|ALL|NO)_PROXY | NODE_(EXTRA_CA_CERTS|TLS_.*)
      | CLAUDE_CONFIG_DIR | HOME
    """
    return bool(re.fullmatch(names, name, re.IGNORECASE | re.VERBOSE))


def changes_verdict(name: str) -> bool:
    return is_decisive(name) or name in (CONFIG_DIR, BASE_URL, *SANDBOXES, *OF_ROLES)


def is_on(name: str, value: str) -> bool:
    return bool(value) if name in PRIVACY_ANY_VALUE else is_true(value)


def is_true(value: str) -> bool:
    return value.strip().lower() in ("1", "true", "yes", "on")


def doubles_path(base_url: str) -> bool:
    """Whether a base URL ends in part of the path that the client adds."""
    return base_url.rstrip("/").endswith(("/v1", "/v1/messages"))
