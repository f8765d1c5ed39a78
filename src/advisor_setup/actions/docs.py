"""Looking things up in the pages."""

import re
from collections.abc import Iterable, Sequence
from typing import TypedDict

from advisor_setup.blocks import Block, Fields, Gap, Heading, Line
from advisor_setup.errors import Exit
from advisor_setup.knowledge.pages import Page, listed_id, load_page, page_ids, sections
from advisor_setup.knowledge.search import Found
from advisor_setup.knowledge.text import t
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.results import Result

RUNNABLE = frozenset({
    "setup", "troubleshoot", "doctor", "monitor", "tune", "on", "off", "undo", "verify", "verify --run",
    "gateway", "gateway --live", "cost", "cost calls", "cost compare", "cost estimate", "cost forecast",
    "doctor --for opusplan", "doctor --for subagent", "doctor --for model",
    "verify --for opusplan", "verify --for subagent", "verify --for model",
})  # fmt: skip
"""The only commands that a page can offer to run. Each asks before it changes or spends anything.

A command must match to the letter, so that a team's page cannot add an option such as `--yes`.
"""

_COMMAND = re.compile(r"(?:`|^)advisor-setup ([^`\n]+)(?:`|$)", re.MULTILINE)
_MOST_COMMANDS = 3
_OTHER_MATCHES = 2


class PageData(TypedDict):
    id: str
    title: str
    summary: str


class DocsData(TypedDict):
    results: list[PageData]
    strong: bool


def open_page(context: Context, page_id: str) -> Page:
    page = load_page(page_id, lambda: context.examiner.with_known_models().catalog)
    context.close()  # The client is not kept waiting while a person reads.
    return page


def report(found: Found) -> Result[DocsData]:
    """What follows the page of a strong match, or stands in for it."""
    pages = list(map(load_page, found.pages))
    data = _data(pages, found.strong)
    if not pages:
        advice = [Line(t(f"docs.miss.{name}"), "note") for name in ("paste", "browse", "diagnose")]
        return Result([Line(t("docs.miss.title")), Gap(), *advice], data, exit_code=Exit.NO)
    if found.strong:
        blocks = other_matches(found)
    else:
        blocks = [Line(t("docs.weak"), "unknown"), *_listing(t("docs.closest"), pages)]
    return Result([*blocks, Gap(), Line(t("docs.open"), "quiet")], data)


def other_matches(found: Found) -> list[Block]:
    """The titles to show under the best page, in case it is not the one that the reader wanted."""
    others = [load_page(page_id) for page_id in found.pages[1 : 1 + _OTHER_MATCHES]]
    return _listing(t("docs.others"), others) if others else []


def commands_in(page: Page) -> list[str]:
    """The commands to offer under a page, in the order that it names them."""
    named = dict.fromkeys(_COMMAND.findall(page.markdown))
    return [command for command in named if command in RUNNABLE][:_MOST_COMMANDS]


def related(page: Page, other_matches: Sequence[str]) -> list[Page]:
    """The other pages that matched the question, then those that this page links to."""
    known = set(page_ids())
    wanted = dict.fromkeys(
        listed_id(page_id) for page_id in [*other_matches, *page.links] if page_id in known
    )
    return [load_page(page_id) for page_id in wanted if page_id != listed_id(page.id)]


def contents() -> dict[str, list[Page]]:
    """Every page, under the name of its section."""
    return {t(f"docs.section.{name}"): list(map(load_page, ids)) for name, ids in sections().items()}


def list_pages() -> Result[DocsData]:
    by_section = contents()
    blocks = [block for name, pages in by_section.items() for block in _listing(name, pages)]
    every_page = (page for pages in by_section.values() for page in pages)
    return Result([*blocks, Gap(), Line(t("docs.open"), "quiet")], _data(every_page, strong=False))


def _listing(heading: str, pages: Sequence[Page]) -> list[Block]:
    return [Heading(heading), Fields([(page.id, page.title) for page in pages])]


def _data(pages: Iterable[Page], strong: bool) -> DocsData:
    results: list[PageData] = [
        {"id": page.id, "title": page.title, "summary": page.summary} for page in pages
    ]
    return {"results": results, "strong": strong}
