"""Looking things up in the pages."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

from advisor_setup.actions.base import Context, Result
from advisor_setup.blocks import Block, Fields, Gap, Heading, Line
from advisor_setup.errors import Exit
from advisor_setup.knowledge.pages import Page, load_page, sections
from advisor_setup.knowledge.search import search
from advisor_setup.knowledge.text import t


class PageData(TypedDict):
    id: str
    title: str
    summary: str


class DocsData(TypedDict):
    results: list[PageData]


def look_up(context: Context, query: str) -> tuple[Page | None, Result[DocsData]]:
    """The best page, and what to show after it."""
    pages = [load_page(page_id, lambda: context.examiner.informed().catalog) for page_id in search(query)]
    if not pages:
        advice = [Line(t(f"docs.miss.{name}"), "note") for name in ("paste", "browse", "diagnose")]
        return None, Result([Line(t("docs.miss.title")), Gap(), *advice], _data([]), exit_code=Exit.NO)
    others = _listing(t("docs.others"), pages[1:]) if pages[1:] else []
    return pages[0], Result([*others, Gap(), Line(t("docs.open"), "quiet")], _data(pages))


def contents() -> dict[str, list[Page]]:
    """Every page, under the name of its section."""
    return {t(f"docs.section.{name}"): list(map(load_page, ids)) for name, ids in sections().items()}


def list_pages() -> Result[DocsData]:
    by_section = contents()
    blocks = [block for name, pages in by_section.items() for block in _listing(name, pages)]
    every_page = (page for pages in by_section.values() for page in pages)
    return Result([*blocks, Gap(), Line(t("docs.open"), "quiet")], _data(every_page))


def _listing(heading: str, pages: Sequence[Page]) -> list[Block]:
    return [Heading(heading), Fields([(page.id, page.title) for page in pages])]


def _data(pages: Iterable[Page]) -> DocsData:
    return {"results": [{"id": page.id, "title": page.title, "summary": page.summary} for page in pages]}
