"""Machines whose user has chosen a model, an effort and some agents. Something may get in the way."""

import json
import shlex
from random import Random
from typing import Any, NamedTuple

from machines.parts import POLICY, SHELLS, Scenario, add_to_profile, alias, export, function, git, subscribe
from support.world import LOCAL, PROJECT, USER, World

MODELS = [
    *["opusplan"] * 7, "opusplan[1m]", "opus", "opus", "opus[1m]", "sonnet", "sonnet", "haiku", "fable",
    "claude-opus-4-6", "claude-opus-4-8", "claude-sonnet-5-5",
]  # fmt: skip
OTHER_MODELS = ["sonnet", "sonnet", "opus", "haiku", "opusplan", "claude-opus-4-8"]
LEVELS = ["low", "medium", "high", "xhigh", "max"]
AGENT_MODELS = [
    "opus",
    "opus",
    "opus",
    "haiku",
    "haiku",
    "sonnet",
    "inherit",
    "claude-opus-4-8",
    "Opus",
    None,
]
AGENT_FOLDERS = ["home/.claude/agents", "project/.claude/agents", "project/.claude/agents/team"]
LISTS = [["sonnet"], ["sonnet", "opus"], ["sonnet", "haiku"], ["opus"], ["sonnet", "claude-opus-4-6"]]
PINS = [
    ("OPUS", "claude-opus-4-8"), ("OPUS", "claude-opus-5-5"), ("OPUS", "claude-sonnet-5-6"),
    ("SONNET", "claude-opus-5-6"), ("SONNET", "claude-sonnet-4-6"), ("HAIKU", "claude-sonnet-5-6"),
]  # fmt: skip
# Each is a whole file. Most are unusual, and only Claude Code knows which of them load.
USUAL_AGENT = "---\nname: {name}\ndescription: Does a side job\n{model}---\nReport.\n"
ODD_AGENTS = [
    "\ufeff" + USUAL_AGENT.replace("\n", "\r\n"),
    "\n" + USUAL_AGENT,
    USUAL_AGENT.replace("description: Does a side job\n", ""),
    USUAL_AGENT.replace("{model}---", "{model}"),
    USUAL_AGENT.replace("a side job", "this: a side job. Example: <example>user: go</example>"),
    USUAL_AGENT.replace("Does a side job", ">\n  Does a side job.\n  When: asked"),
    USUAL_AGENT.replace("Does a side job", "Does a job.\nExamples:\n<example>\nuser: go\n</example>"),
    USUAL_AGENT.replace("Does a side job", '"Does a "side" job"'),
    USUAL_AGENT.replace("Does a side job", "[urgent] Does *a* job, café # note"),
    USUAL_AGENT.replace("Does a side job", "@team does a job\n\tcolor: red"),
    USUAL_AGENT.replace("name: ", "name:"),
    USUAL_AGENT.replace("{model}", "{model}tools: Read, Grep, Glob\ncolor: blue\n"),
    USUAL_AGENT.replace("{model}", "tools:\n  - Read\n  - Bash\n{model}effort: low\n"),
    USUAL_AGENT.replace("{model}", "{model}tools: read_file, search\n"),
    USUAL_AGENT.replace("{model}", "{model}permissionMode: plan\nmaxTurns: 3\n"),
    USUAL_AGENT.replace("{model}", "{model}tools: Read\ndisallowedTools: Read\n"),
    USUAL_AGENT.replace("{model}", "  {model}"),
]


class Wishes(NamedTuple):
    """What the user of a machine means to get."""

    model: str
    effort: str | None
    agents: list[tuple[str, str | None]]
    """The name of each definition, with the model that it names."""


class _Machine:
    def __init__(self, world: World, chance: Random) -> None:
        self.world = world
        self.chance = chance
        self.shell = chance.choice(SHELLS)
        self.files: dict[str, dict[str, Any]] = {USER: {}, PROJECT: {}, LOCAL: {}, "policy": {}}
        self.options: list[str] = []
        self.aliased: list[str] = []
        self.agents: list[tuple[str, str | None]] = []

    def add_setting(self, key: str, value: object, *, user_too: bool = False) -> None:
        places = [PROJECT, LOCAL, "policy", USER] if user_too else [PROJECT, LOCAL, "policy"]
        self.files[self.chance.choice(places)][key] = value

    def add_variable(self, name: str, value: str) -> None:
        if self.chance.random() < 0.4:
            add_to_profile(self.world, self.shell, export(self.shell, name, value))
        else:
            self.files[self.chance.choice(list(self.files))].setdefault("env", {})[name] = value

    def add_agent(self, name: str, folder: str, file: str, template: str = USUAL_AGENT) -> None:
        # Whether a hidden definition gets its way shows only if it names a model.
        model = self.chance.choice(AGENT_MODELS) or ("inherit" if name == "twin" else None)
        text = template.format(name=name, model=f"model: {model}\n" if model else "")
        self.world.write(f"{folder}/{file}.md", text)
        self.agents.append((name, model))

    def save(self) -> None:
        if policy := self.files.pop("policy"):
            POLICY.write_text(json.dumps(policy))
        for name, values in self.files.items():
            if values:
                self.world.write(name, values)
        if self.aliased:
            words = shlex.join(self.aliased)
            forms = alias(self.shell, f"claude {words}"), function(self.shell, f'command claude {words} "$@"')
            add_to_profile(self.world, self.shell, self.chance.choice(forms))


def furnish(world: World, chance: Random, url: str) -> tuple[Scenario, Wishes]:
    """`url` is the stand-in's."""
    machine = _Machine(world, chance)
    world.state(trusted=chance.random() < 0.75, hasCompletedOnboarding=True)
    if chance.random() < 0.1:
        _use_vertex(world, url)
    elif chance.random() < 0.5:
        subscribe(world, chance)
    if chance.random() < 0.5:
        git(world, "init", "-q")
    model, effort = _choose(machine)
    for name in ("reviewer", "scout")[: chance.choice([0, 1, 1, 1, 1, 1, 2, 2])]:
        template = chance.choice(ODD_AGENTS) if chance.random() < 0.3 else USUAL_AGENT
        machine.add_agent(name, chance.choice(AGENT_FOLDERS), name, template)

    if chance.random() < 0.3:
        _disturb_model(machine)
    if chance.random() < 0.25:
        _limit_models(machine)
    if effort and chance.random() < 0.4:
        _disturb_effort(machine)
    if machine.agents and chance.random() < 0.35:
        _disturb_agents(machine)
    machine.save()
    earlier = None
    if chance.random() < 0.06:
        earlier = f"claude --model {chance.choice(OTHER_MODELS)} -p before"
        machine.options.append("-c")
    scenario = Scenario(machine.shell, shlex.join(["claude", *machine.options]), earlier=earlier)
    return scenario, Wishes(model, effort, machine.agents)


def _use_vertex(world: World, url: str) -> None:
    del world.env["ANTHROPIC_API_KEY"]
    world.env |= {
        "CLAUDE_CODE_USE_VERTEX": "1",
        "CLAUDE_CODE_SKIP_VERTEX_AUTH": "1",
        "ANTHROPIC_VERTEX_BASE_URL": url,
        "ANTHROPIC_VERTEX_PROJECT_ID": "made-up",
        "CLOUD_ML_REGION": "global",
    }


def _choose(machine: _Machine) -> tuple[str, str | None]:
    """The user's own model and effort, typed or saved."""
    chance, saved = machine.chance, machine.files[USER]
    model = chance.choice(MODELS)
    if chance.random() < 0.2:
        machine.options += ["--model", model]
    else:
        saved["model"] = model
    if chance.random() < 0.25:
        saved["advisorModel"] = "opus"
    if chance.random() < 0.5:
        return model, None
    effort = chance.choice(LEVELS)
    place = chance.choice(["option", "model", "model", "model", "top-level"])
    if place == "option":
        machine.options += ["--effort", effort]
    elif place == "model":
        saved["modelSettings"] = {model.removesuffix("[1m]"): {"effortLevel": effort}}
    else:
        saved["effortLevel"] = effort
    return model, effort


def _disturb_model(machine: _Machine) -> None:
    other = machine.chance.choice(OTHER_MODELS)
    match machine.chance.choice(["setting", "setting", "variable", "alias", "agent", "plan"]):
        case "setting":
            machine.add_setting("model", other)
        case "variable":
            machine.add_variable("ANTHROPIC_MODEL", other)
        case "alias":
            machine.aliased += ["--model", other]
        case "agent":
            more = machine.chance.choice(["", "", "tools: Read, Edit\n", "effort: low\n"])
            text = USUAL_AGENT.format(name="boss", model=f"model: {other}\n{more}")
            machine.world.write("project/.claude/agents/boss.md", text)
            machine.agents.append(("boss", other))
            machine.add_setting("agent", "boss", user_too=True)
        case "plan":
            machine.add_setting("permissions", {"defaultMode": "plan"}, user_too=True)


def _limit_models(machine: _Machine) -> None:
    chance = machine.chance
    match chance.choice(["list", "list", "denied", "pin", "pin"]):
        case "list":
            machine.add_setting("availableModels", chance.choice(LISTS), user_too=True)
        case "denied":
            machine.files["policy"]["deniedModels"] = [chance.choice(["opus", "claude-opus-5-6", "haiku"])]
        case "pin":
            family, model = chance.choice(PINS)
            machine.add_variable(f"ANTHROPIC_DEFAULT_{family}_MODEL", model)


def _disturb_effort(machine: _Machine) -> None:
    other = machine.chance.choice(LEVELS[:-1])
    match machine.chance.choice(["setting", "cap", "variable", "lock", "alias"]):
        case "setting":
            machine.add_setting("effortLevel", other)
        case "cap":
            machine.add_setting("maxEffortLevel", other, user_too=True)
        case "variable":
            machine.add_variable("CLAUDE_CODE_EFFORT_LEVEL", machine.chance.choice([other, other, "auto"]))
        case "lock":
            machine.files["policy"]["lockedEffortLevel"] = other
        case "alias":
            machine.aliased += ["--effort", other]


def _disturb_agents(machine: _Machine) -> None:
    chance = machine.chance
    match chance.choice(["variable", "force", "deny", "deny", "twin", "twin", "policy", "option", "safe"]):
        case "variable":
            machine.add_variable("CLAUDE_CODE_SUBAGENT_MODEL", chance.choice(["haiku", "sonnet"]))
        case "force":
            machine.add_variable("CLAUDE_CODE_SUBAGENT_MODEL_FORCE", "1")
            if chance.random() < 0.7:
                machine.add_variable("CLAUDE_CODE_SUBAGENT_MODEL", chance.choice(["haiku", "opus"]))
        case "deny":
            rule = chance.choice(
                ["Agent", "Task", "Agent(reviewer)", "Task(scout)", "Agent(Explore)", "Bash"]
            )
            machine.add_setting("permissions", {"deny": [rule]}, user_too=True)
        case "twin":
            for file in "twin", chance.choice(["copy", "zz-old"]):
                machine.add_agent("twin", chance.choice(AGENT_FOLDERS), file)
        case "policy":
            machine.files["policy"]["strictPluginOnlyCustomization"] = chance.choice([["agents"], ["skills"]])
        case "option":
            words = chance.choice(["--disallowedTools=Agent", "--tools=Read,Edit", "--tools=Read,Agent"])
            chance.choice([machine.options, machine.aliased]).append(words)
        case "safe":
            add_to_profile(machine.world, machine.shell, export(machine.shell, "CLAUDE_CODE_SAFE_MODE", "1"))
