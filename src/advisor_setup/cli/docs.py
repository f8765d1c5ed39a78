"""`advisor-setup docs`: look up a symptom, an error or a page."""

import sys
from argparse import ArgumentParser

from advisor_setup.blocks import Line
from advisor_setup.cli.app import App
from advisor_setup.errors import Exit
from advisor_setup.knowledge.pages import page_ids
from advisor_setup.knowledge.text import t


def add_arguments(parser: ArgumentParser) -> None:
    query = parser.add_argument("query", nargs="*", metavar="QUERY", help=t("docs.help.query"))
    query.completer = lambda **_: page_ids()  # type: ignore[attr-defined]


def run(app: App) -> Exit:
    from advisor_setup.actions import docs
    from advisor_setup.knowledge.search import search
    from advisor_setup.ui.pages import can_redraw

    words = app.args.query
    found = search(_pasted(app) if words == ["-"] else " ".join(words)) if words else None
    if app.interactive and can_redraw(app.screen) and (found is None or found.pages):
        from advisor_setup.cli.browse import Browser

        return Browser(app).run(found)
    if found and found.strong and not app.args.json:
        from advisor_setup.ui.markdown import to_blocks

        app.show(to_blocks(docs.open_page(app.context, found.pages[0]).markdown))
    return app.finish(docs.report(found) if found else docs.list_pages())


def _pasted(app: App) -> str:
    from advisor_setup.knowledge.search import MAX_QUERY_BYTES

    if app.interactive:
        app.screen.aside([Line(t("docs.paste"), "quiet")])
    # One byte past the limit is enough for search to refuse it.
    return sys.stdin.buffer.read(MAX_QUERY_BYTES + 1).decode(errors="surrogateescape")
