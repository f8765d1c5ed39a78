"""The same choice for places where we write nothing: a fleet's policy, CI, a devcontainer and the SDKs."""

import json
from collections.abc import Mapping
from itertools import chain
from typing import Any, Literal, get_args

from advisor_setup.rules.config import variables as var
from advisor_setup.rules.plan import model_options
from advisor_setup.rules.shells import command_line, set_variable

Venue = Literal["managed", "ci", "devcontainer", "sdk"]
Policy = Literal["on", "forbid", "no-fable"]
Form = Literal["managed", "shell", "github", "devcontainer", "python", "typescript"]

VENUES: tuple[Venue, ...] = get_args(Venue)
POLICIES: tuple[Policy, ...] = get_args(Policy)
FORMS: dict[Venue, tuple[Form, ...]] = {
    "managed": ("managed",),
    "ci": ("shell", "github"),
    "devcontainer": ("devcontainer",),
    "sdk": ("python", "typescript"),
}

_GATE = "advisor-setup verify --session {log} --require attached"
_DROP_INS = "/etc/claude-code/managed-settings.d"


def settings_values(models: Mapping[str, str], *, opt_in: bool, policy: Policy = "on") -> dict[str, Any]:
    if policy == "forbid":
        return {"env": {var.DISABLE_ADVISOR: "1"}}
    if policy == "no-fable":
        return {"availableModels": ["haiku", "sonnet", "opus"]}
    return {**models, "env": {var.OPT_IN: "1"}} if opt_in else dict(models)


def snippet(form: Form, values: Mapping[str, Any], task: str) -> str:
    env, models = (
        values.get("env", {}),
        {key: values[key] for key in ("model", "advisorModel") if key in values},
    )
    options, gated = list(chain(*model_options(models).items())), "advisorModel" in values
    match form:
        case "managed":
            return json.dumps(values, indent=2)
        case "shell":
            run = command_line(["claude", "-p", task, *options], "bash")
            lines = [set_variable(name, value, "bash") for name, value in env.items()]
            lines += (
                [
                    f"{run} \\\n  --output-format stream-json --verbose > claude.log",
                    _GATE.format(log="claude.log"),
                ]
                if gated
                else [run]
            )
        case "github":
            lines = [
                "- id: claude",
                "  uses: anthropics/claude-code-action@v1",
                "  with:",
                "    anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}",
                f"    prompt: {json.dumps(task, ensure_ascii=False)}",
                "    settings: |",
                f"      {json.dumps(values)}",
            ]
            gate = _GATE.format(log='"${{ steps.claude.outputs.execution_file }}"')
            lines += [f"- run: {gate}"] * gated
        case "devcontainer":
            # Home is left alone, since it may be the host's own.
            written = command_line(["printf", "%s", json.dumps(values)], "bash")
            command = f"sudo mkdir -p {_DROP_INS} && {written} | sudo tee {_DROP_INS}/advisor.json"
            return json.dumps({"postCreateCommand": command}, indent=2)
        case "python":
            lines = [
                "from claude_agent_sdk import ClaudeAgentOptions",
                "",
                "options = ClaudeAgentOptions(",
                f"    settings={json.dumps(values)!r},",
                ")",
            ]
        case "typescript":
            lines = ["const options = {", f"  settings: {json.dumps(values)},", "};"]
    return "\n".join(lines)
