"""The format of a flow file. The docstrings end up in the JSON Schema that editors show."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

Name = Annotated[str, StringConstraints(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$")]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


class Ask(_Table):
    """A question. The answer becomes a fact, named after the node. With no choices, it is free text."""

    type: Literal["ask"]
    choices: list[Name] = []
    choices_from: Name | None = Field(None, description="A fact that holds the choices.")
    detected: Name | None = Field(None, description="A fact that holds the likely answer.")
    default: str | None = Field(None, description="The answer to preselect, and to use without input.")
    unattended: str | None = Field(None, description="The answer to use without input, if not the default.")
    step: int | None = Field(None, description="Its place in the progress count.")
    go: dict[Name, Name] = Field({}, description="The answers that do not lead to `next`.")
    next: Name


class Case(_Table):
    """Every fact in `when` must match; a list matches any of its values."""

    when: dict[Name, str | list[str]]
    set: dict[Name, str] = {}
    go: Name


class Branch(_Table):
    """A match table. The first case that matches wins."""

    type: Literal["branch"]
    cases: list[Case]
    default: Name


class _Text(_Table):
    tone: Literal["plain", "good", "bad", "warn", "note", "unknown"] = "plain"
    page: Name | None = Field(None, description="The page to point to.")


class Show(_Text):
    """Shows its text and moves on."""

    type: Literal["show"]
    next: Name


class Run(_Table):
    """Runs a built-in action, which adds facts."""

    type: Literal["action"]
    run: Name
    next: Name


class Call(_Table):
    """Runs another flow. Without `next`, that flow's ending is this one's."""

    type: Literal["call"]
    flow: Name
    next: Name | None = None


class End(_Text):
    """Ends the flow, and shows its text unless it is quiet."""

    type: Literal["end"]
    quiet: bool = False
    exit: Literal[0, 1, 2, 3] = 0


Node = Ask | Branch | Show | Run | Call | End


class Flow(_Table):
    """A graph of nodes. A team's file may leave `start` out, and lay only some nodes over a built-in flow."""

    start: Name = "start"
    nodes: dict[Name, Annotated[Node, Field(discriminator="type")]]

    @property
    def steps(self) -> int:
        return max((node.step or 0 for node in self.nodes.values() if isinstance(node, Ask)), default=0)


def edges(node: Node) -> list[tuple[str, str]]:
    """Each way out of a node, within its flow: a label and a target."""
    match node:
        case Ask():
            rest = [choice for choice in node.choices if choice not in node.go]
            return [*node.go.items(), (", ".join(rest) if node.go else "", node.next)]
        case Branch():
            return [*((_condition(case), case.go) for case in node.cases), ("else", node.default)]
        case End():
            return []
        case _:
            return [("", node.next)] if node.next else []


def accepted(values: str | list[str]) -> list[str]:
    return [values] if isinstance(values, str) else values


def _condition(case: Case) -> str:
    return " and ".join(f"{fact} = {' / '.join(accepted(values))}" for fact, values in case.when.items())
