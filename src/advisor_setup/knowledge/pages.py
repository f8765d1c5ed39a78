"""Pages: one Markdown file per topic and language. `# Title` comes first, then the answer in a paragraph."""

import re
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast, get_args

from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge import library
from advisor_setup.knowledge.text import PLACEHOLDER, fill
from advisor_setup.rules.approach import Checkable

if TYPE_CHECKING:
    from advisor_setup.rules.catalog import Catalog

PAGE_LINK = re.compile(r"\[([^\[\]]+)\]\(([\w-]+)\.md\)")
"""A link to another page: its text, then its id."""

_TODAYS_MODELS = re.compile(r"\{(?:(?:id|name|since)-\w+|\w+-price|example-cost)\}")
"""The placeholders for which the installed Claude Code may know better than our catalog."""

_TITLE = re.compile(r"\s*# +(\S.*)")
_SOURCES_HEADING = re.compile(r"\d\. Sources\s?:\Z")
_RELATED_LABEL = re.compile(r"[\w ]+\s?:[\s,]+")
_NOT_PROSE = ("#", "```", "~~~")


class Page(NamedTuple):
    id: str
    title: str
    summary: str
    markdown: str

    @property
    def links(self) -> list[str]:
        return [target for _, target in PAGE_LINK.findall(self.markdown)]

    @property
    def text(self) -> str:
        """The page without what closes it: the line of related pages, and the sources."""
        paragraphs = self.markdown.removesuffix(f"\n\n{self.sources}").split("\n\n")
        last = paragraphs[-1]
        if PAGE_LINK.search(last) and _RELATED_LABEL.fullmatch(PAGE_LINK.sub("", last)):
            paragraphs.pop()
        return "\n\n".join(paragraphs)

    @property
    def sources(self) -> str:
        """The date checked and the list under it. A team's page may have none."""
        paragraphs = self.markdown.split("\n\n")
        if len(paragraphs) > 2 and _SOURCES_HEADING.search(paragraphs[-2]):
            return "\n\n".join(paragraphs[-2:])
        return ""


def page_ids() -> list[str]:
    return sorted(page_files(library.current()))


def page_files(shelf: library.Library) -> dict[str, Path]:
    """The file to show for each id. A team's page that exists in one language only is shown in all."""
    folders = shelf.folders("pages")
    if shelf.team:
        folders += sorted(shelf.team.glob("*/pages"))
    files = {path.stem: path for folder in reversed(folders) for path in folder.glob("[!.]*.md")}
    merged = {page_id: files[page] for page_id, page in _index()["merged"].items()}
    return merged | files


def listed_id(page_id: str) -> str:
    """The id under which the index lists a page. It differs for the second id of a merged page."""
    return page_files(library.current())[page_id].stem


def sections() -> dict[str, list[str]]:
    """Page ids in reading order, by section. Pages that content/index.toml does not list are a team's."""
    listed: dict[str, list[str]] = _index()["sections"]
    written = {path.stem for path in page_files(library.current()).values()}
    added = sorted(written.difference(*listed.values()))
    return {"team": added, **listed} if added else listed


def subject_of(page_id: str) -> Checkable | None:
    """The approach that a page is about. None if it holds for any approach, or is a team's own."""
    index = _index()
    for approach in get_args(Checkable):
        if page_id in index["subjects"].get(approach, ()):
            return cast(Checkable, approach)
    is_ours = any(page_id in ids for ids in [index["merged"], *index["sections"].values()])
    return "advisor" if is_ours and page_id not in index["subjects"]["any"] else None


@cache
def _index() -> dict[str, Any]:
    return library.read_toml(library.CONTENT / "index.toml")


def next_page(page_id: str) -> str | None:
    """The page that follows this one in a newcomer's reading order."""
    return dict(pairwise(sections()["start"])).get(page_id)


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

        catalog = live_catalog() if live_catalog and _TODAYS_MODELS.search(markdown) else load_catalog()
        markdown = fill(markdown, page_values(catalog))
    return parse_page(page_id, markdown)


def parse_page(page_id: str, markdown: str) -> Page:
    title = page_id
    body = markdown
    if heading := _TITLE.match(markdown):
        title = heading[1].strip()
        body = markdown[heading.end() :]
    paragraphs = map(str.strip, body.split("\n\n"))
    summary = next((text for text in paragraphs if text and not text.startswith(_NOT_PROSE)), "")
    # A summary is shown as plain text, where a link cannot be followed.
    return Page(page_id, title, PAGE_LINK.sub(r"\1", summary.replace("\n", " ")), markdown)
