"""Turns a page's Markdown into blocks, so that pages look like every other screen."""

from collections.abc import Iterable, Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from advisor_setup.blocks import Block, Copyable, Fields, Gap, Heading, Line, Table


def to_blocks(markdown: str) -> list[Block]:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    return list(_blocks(Node(parser.parse(markdown)).children))


def _blocks(nodes: Iterable[Node], indent: int = 0) -> Iterator[Block]:
    for node in nodes:
        before = node.previous_sibling
        follows_its_lead = before and (before.tag in ("h2", "h3") or node.type.endswith("list"))
        if before and not follows_its_lead:
            yield Gap()
        match node.type:
            case "heading":
                yield Heading(_text(node))
            case "paragraph":
                yield Line(_text(node), indent=indent)
            case "fence" | "code_block":
                yield Copyable(node.content.rstrip("\n"))
            case "bullet_list" | "ordered_list":
                for item in node.children:
                    yield from _item(item, len(node.children[-1].info), indent)
            case "table":
                headers, *rows = [
                    list(map(_text, row.children)) for part in node.children for row in part.children
                ]
                yield Table(headers, rows)
            case _:
                yield from _blocks(node.children, indent + 2)


def _item(item: Node, digits: int, indent: int) -> Iterator[Block]:
    rest = list(item.children)
    text = _text(rest.pop(0)) if rest and rest[0].type == "paragraph" else ""
    yield Fields([(f"{item.info:>{digits}}.", text)], indent) if item.info else Line(text, "note", indent)
    yield from _blocks(rest, indent + 2)


def _text(node: Node) -> str:
    inner = "".join(map(_text, node.children))
    match node.type:
        case "text":
            return node.content
        case "code_inline":
            return f"`{node.content}`"
        case "softbreak" | "hardbreak":
            return " "
        case "link":
            target = str(node.attrs["href"])
            if "/" not in target and target.endswith(".md"):
                inner, target = inner.replace(target[:-3], f"`{target[:-3]}`"), f"`{target[:-3]}`"
            return inner if inner == target else f"{inner} ({target})"
    return inner
