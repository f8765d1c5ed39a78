"""Pages: one Markdown file per topic and language. `# Title` comes first, then the answer in a paragraph."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge import library
from advisor_setup.knowledge.text import PLACEHOLDER, fill

if TYPE_CHECKING:
    from advisor_setup.rules.catalog import Catalog

PAGE_LINK = re.compile(r"\[([^\[\]]+)\]\(([\w-]+)\.md\)")
"""A link to another page: its text, then its id."""

_MOVING = re.compile(r"\{(?:(?:id|name)-\w+|\w+-price|example-cost)\}")
_TITLE = re.compile(r"\s*# +(\S.*)")
_SOURCES = re.compile(r"\d\. Sources\s?:\Z")
_RELATED = re.compile(r"[\w ]+\s?:[\s,]+")
_NOT_PROSE = ("#", "```", "~~~")


class Page(NamedTuple):
    id: str
    title: str
    summary: str
    markdown: str

    @property
    def links(self) -> list[str]:
        return [target for _, target in PAGE_LINK.findall(self.markdown)]

    def parts(self) -> tuple[str, str]:
        """The text and its sources, without the line of related pages between them."""
        paragraphs = self.markdown.split("\n\n")
        end = -2 if len(paragraphs) > 2 and _SOURCES.search(paragraphs[-2]) else len(paragraphs)
        *text, last = paragraphs[:end]
        if not (PAGE_LINK.search(last) and _RELATED.fullmatch(PAGE_LINK.sub("", last))):
            text.append(last)
        return "\n\n".join(text), "\n\n".join(paragraphs[end:])


def page_ids() -> list[str]:
    return sorted(page_files(library.current()))


def page_files(shelf: library.Library) -> dict[str, Path]:
    """The file to show for each id. A team's page that exists in one language only is shown in all."""
    folders = [*shelf.folders("pages"), *(sorted(shelf.team.glob("*/pages")) if shelf.team else [])]
    return {path.stem: path for folder in reversed(folders) for path in folder.glob("[!.]*.md")}


def sections() -> dict[str, list[str]]:
    """Page ids in reading order, by section. Pages that content/index.toml does not list are a team's."""
    listed: dict[str, list[str]] = library.read_toml(library.CONTENT / "index.toml")
    added = sorted(set(page_ids()).difference(*listed.values()))
    return {"team": added, **listed} if added else listed


def load_page(page_id: str, live_catalog: "Callable[[], Catalog] | None" = None) -> Page:
    """The page in the current language, with the catalog's values filled in.

    `live_catalog` is called only if the page quotes today's models or prices.
    """
    path = page_files(library.current()).get(page_id)
    if path is None:
        raise Problem(Error.NO_PAGE, page=page_id)
    markdown = library.read_text(path)
    if PLACEHOLDER.search(markdown):
        from advisor_setup.knowledge.catalog import load_catalog
        from advisor_setup.knowledge.page_values import page_values

        catalog = live_catalog() if live_catalog and _MOVING.search(markdown) else load_catalog()
        markdown = fill(markdown, page_values(catalog))
    return parse_page(page_id, markdown)


def parse_page(page_id: str, markdown: str) -> Page:
    heading = _TITLE.match(markdown)
    paragraphs = map(str.strip, markdown[heading.end() if heading else 0 :].split("\n\n"))
    summary = next((text for text in paragraphs if text and not text.startswith(_NOT_PROSE)), "")
    return Page(page_id, heading[1].strip() if heading else page_id, summary.replace("\n", " "), markdown)
