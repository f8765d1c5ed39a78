"""`advisor-setup docs` at a terminal: from page to page, until the reader leaves."""

from collections.abc import Sequence
from functools import cached_property

from advisor_setup.actions import docs
from advisor_setup.blocks import Choice, Copyable, Gap, Line
from advisor_setup.cli.app import App
from advisor_setup.cli.arguments import PROGRAM
from advisor_setup.cli.main import main
from advisor_setup.errors import Exit
from advisor_setup.knowledge import library
from advisor_setup.knowledge.pages import Page, load_page
from advisor_setup.knowledge.search import Found
from advisor_setup.knowledge.text import t
from advisor_setup.ui import pages
from advisor_setup.ui.markdown import to_blocks
from advisor_setup.ui.page_index import Index
from advisor_setup.ui.page_keys import KeyBar

_INDEX, _QUIT = "/index", "/quit"


class Browser:
    def __init__(self, app: App) -> None:
        self._app = app

    def run(self, found: Found | None) -> Exit:
        """With nothing looked up, it starts at the index."""
        if found is None:
            page_id = self._index.choose()
        else:
            page_id = found.pages[0] if found.strong else self._pick_candidate(found.pages)
        runners_up = found.pages if found else []
        while page_id:
            page_id, runners_up = self._read(page_id, runners_up), []
        return Exit.OK

    @cached_property
    def _index(self) -> Index:
        return Index(docs.contents())

    def _pick_candidate(self, page_ids: Sequence[str]) -> str | None:
        self._app.show([Line(t("docs.weak"), "unknown"), Line(t("docs.miss.diagnose"), indent=2), Gap()])
        ways_out = [Choice(_INDEX, t("docs.all")), Choice(_QUIT, t("docs.keys.q"))]
        choices = [*_titles(list(map(load_page, page_ids))), *ways_out]
        chosen = self._app.prompter.select(t("docs.closest"), choices, None, escape=_QUIT)
        return self._index.choose() if chosen == _INDEX else None if chosen == _QUIT else chosen

    def _read(self, page_id: str, runners_up: Sequence[str]) -> str | None:
        """Shows a page, and gives the next one."""
        screen, page = self._app.screen, docs.open_page(self._app.context, page_id)
        text, sources = page.parts()
        related = docs.related(page, runners_up)
        commands = {str(number): each for number, each in enumerate(docs.commands_in(page), 1)}
        runs = [Choice(key, t("docs.keys.run", command=each)) for key, each in commands.items()]
        offered = {"r": related, "i": True, "s": sources, "q": True}
        moves = [Choice(key, t(f"docs.keys.{key}")) for key, there in offered.items() if there]
        bar = KeyBar([runs, moves], screen.out.console.width, leave="q")
        pages.show(screen, [*to_blocks(text), Gap()], spare=bar.height)
        while (key := bar.ask()) != "q":
            if key in commands:
                self._run(commands[key])
            elif key == "s":
                screen.show([*to_blocks(sources), Gap()])
            elif chosen := self._index.choose() if key == "i" else self._pick_related(related):
                return chosen
        return None

    def _pick_related(self, related: Sequence[Page]) -> str | None:
        from advisor_setup.ui.prompts import BACK

        chosen = self._app.prompter.select(t("docs.keys.r"), _titles(related), None, back=True)
        return None if chosen == BACK else chosen

    def _run(self, command: str) -> None:
        """On the same machine and in the same language. A `--yes` or an answer given to `docs` stays here."""
        args, shelf = self._app.args, library.current()
        values = {"lang": shelf.language, "flows": shelf.team, "shell": args.shell, "client": args.client}
        flags = {"static": args.static, "trust-project": args.trust_project}
        options = [f"--{name}={value}" for name, value in values.items() if value]
        options += [f"--{name}" for name, given in flags.items() if given]
        self._app.show([Copyable(f"{PROGRAM} {command}")])
        if main([*command.split(), *options], self._app.machine) == Exit.INTERRUPTED:
            raise SystemExit(Exit.INTERRUPTED)
        self._app.screen.write("")


def _titles(listed: Sequence[Page]) -> list[Choice]:
    return [Choice(page.id, page.title) for page in listed]
