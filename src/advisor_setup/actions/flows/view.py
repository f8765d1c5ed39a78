"""A flow's nodes in words."""

from collections.abc import Sequence

from advisor_setup.blocks import Block, Choice, Copyable, Gap, Line
from advisor_setup.engine.lint import text_key
from advisor_setup.engine.schema import Ask, End, Show
from advisor_setup.engine.stepping import Position
from advisor_setup.knowledge.text import fill, find, t
from advisor_setup.workbench.flow.work import Work, required


def choices_of(position: Position, node: Ask, work: Work) -> Sequence[Choice]:
    if node.choices_from:
        menus = (menu for name, menu in work.menus.items() if menu and name == node.choices_from)
        return required(next(menus, None), node.choices_from)
    return [_choice(position, node, answer) for answer in node.choices]


def _choice(position: Position, node: Ask, answer: str) -> Choice:
    label = node_text(position, f"label.{answer}")
    # A `likely-` fact is a guess, or what the user chose before, so it is not called detected.
    if (
        node.detected
        and not node.detected.startswith("likely-")
        and position.facts.get(node.detected) == answer
    ):
        label = t("common.detected", label=label)
    return Choice(answer, label, node_text(position, f"hint.{answer}"))


def node_text(position: Position, part: str) -> str:
    return fill(find(text_key(position.flow, position.name, part)) or "", position.facts)


def text_blocks(position: Position, node: Show | End) -> list[Block]:
    if isinstance(node, End) and node.quiet:
        return []
    is_verdict = node.tone in ("good", "bad", "unknown")
    blocks: list[Block] = [Gap(), Line(node_text(position, "text"), node.tone, is_verdict=is_verdict)]
    if copy := node_text(position, "copy"):
        blocks.append(Copyable(copy))
    if node.page:
        blocks.append(
            Line(t("common.read-more", page=node.page), "quiet", indent=0 if node.tone == "plain" else 2)
        )
    return blocks if position.finished else [*blocks, Gap()]
