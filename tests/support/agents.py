"""A custom agent, and a stand-in's script that calls it."""

import json

from support.standin import message


def define_reviewer(world, model="opus", folder="home", more=""):
    text = f"---\nname: reviewer\ndescription: Reviews\nmodel: {model}\n{more}---\nReview.\n"
    world.write(f"{folder}/.claude/agents/reviewer.md", text)


def delegating(name):
    """The main conversation calls that subagent once."""

    def answer(request):
        can_call = any(tool["name"] == "Agent" for tool in request.body.get("tools", []))
        is_subagent = "x-claude-code-agent-id" in request.headers
        if is_subagent or not can_call or "toolu_call" in json.dumps(request.body["messages"]):
            return message(request)
        given = {"description": "review", "prompt": "Look.", "subagent_type": name}
        call = {"type": "tool_use", "id": "toolu_call", "name": "Agent", "input": given}
        return message(request, [call], "tool_use")

    return answer
