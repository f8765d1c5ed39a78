"""Draws a flow as a Mermaid flowchart."""

import re

from advisor_setup.engine.schema import Call, Flow, Run, edges

_SHAPES = {
    "ask": '[/"{}"/]',
    "branch": '{{"{}"}}',
    "show": '["{}"]',
    "action": '[["{}"]]',
    "call": '{{{{"{}"}}}}',
    "end": '(["{}"])',
}


def mermaid(name: str, flow: Flow) -> str:
    def ident(key: str) -> str:
        # Prefixed, since Mermaid reserves words such as "end".
        return f"{name}__{key}".replace("-", "_")

    lines = [f'  subgraph {ident("")}["{name}"]']
    for key, node in flow.nodes.items():
        label = (
            f"run {node.run}"
            if isinstance(node, Run)
            else f"call {node.flow}"
            if isinstance(node, Call)
            else key
        )
        lines.append(f"    {ident(key)}{_SHAPES[node.type].format(label)}")
        for condition, target in edges(node):
            text = re.sub(r"[^\w ,=/-]", lambda match: f"#{ord(match[0])};", condition)
            lines.append(f"    {ident(key)} -->" + (f'|"{text}"|' if text else "") + f" {ident(target)}")
    return "\n".join([*lines, "  end"])
