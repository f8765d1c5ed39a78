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
    from advisor_setup.ui import pages

    at_a_screen = app.interactive and pages.can_redraw(app.screen)
    if app.args.query:
        page, result = docs.look_up(
            app.context, _pasted(app) if app.args.query == ["-"] else " ".join(app.args.query)
        )
    elif at_a_screen:
        from advisor_setup.ui.page_index import choose_page

        chosen = choose_page(docs.contents())
        if chosen is None:
            return Exit.OK
        page, result = docs.look_up(app.context, chosen)
    else:
        page, result = None, docs.list_pages()
    if app.args.json:
        return app.finish(result)
    pages.show(app.screen, page, result.blocks, paged=at_a_screen)
    return result.exit_code


def _pasted(app: App) -> str:
    from advisor_setup.knowledge.search import MAX_QUERY_BYTES

    if app.interactive:
        app.screen.aside([Line(t("docs.paste"), "quiet")])
    # One byte past the limit is enough for search to refuse it.
    return sys.stdin.buffer.read(MAX_QUERY_BYTES + 1).decode(errors="surrogateescape")
