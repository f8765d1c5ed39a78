"""The index of pages, which narrows as the reader types."""

from collections.abc import Iterator, Mapping, Sequence

from prompt_toolkit import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import BufferControl, FormattedTextControl, HSplit, Layout, ScrollOffsets, Window
from prompt_toolkit.layout.processors import BeforeInput

from advisor_setup.knowledge.pages import Page, listed_id
from advisor_setup.knowledge.search import search
from advisor_setup.knowledge.text import t
from advisor_setup.knowledge.vocabulary import fold
from advisor_setup.rules.redaction import safe

_STEPS = {"up": -1, "down": 1, "pageup": -10, "pagedown": 10}


class Index:
    def __init__(self, sections: Mapping[str, Sequence[Page]]) -> None:
        self._headings = {pages[0].id: name for name, pages in sections.items()}
        self._pages = {page.id: page for pages in sections.values() for page in pages}
        self._typed = Buffer(multiline=False, on_text_changed=lambda buffer: self.narrow(buffer.text))
        self.narrow("")

    @property
    def chosen(self) -> str | None:
        return self.shown[self._position] if self.shown else None

    def narrow(self, query: str) -> None:
        """Keep the pages whose id or title has every word so far, then those that search finds."""
        words = fold(query).split()
        titles = {page.id: fold(f"{page.id} {page.title}") for page in self._pages.values()}
        named = [page_id for page_id, title in titles.items() if all(word in title for word in words)]
        found = list(map(listed_id, search(query).pages)) if words else []
        self.shown = list(dict.fromkeys([*named, *found]))
        self._has_headings = not words
        self._position = 0

    def move(self, step: int) -> None:
        self._position = max(0, min(self._position + step, len(self.shown) - 1))

    def rows(self) -> StyleAndTextTuples:
        return list(self._rows()) or [("", t("docs.miss.title"))]

    def _rows(self) -> Iterator[tuple[str, str]]:
        for page_id in self.shown:
            if self._has_headings and page_id in self._headings:
                yield "bold", f"{self._headings[page_id]}\n"
            title = safe(self._pages[page_id].title)
            if page_id == self.chosen:
                yield "[SetCursorPosition]", ""
                yield "bold ansicyan", f"> {title}\n"
            else:
                yield "", f"  {title}\n"

    def choose(self) -> str | None:
        """The id of the page to open, or None when the reader leaves. It reopens as it was left."""
        keys = KeyBindings()
        for key in _STEPS:
            keys.add(key)(lambda event: self.move(_STEPS[event.key_sequence[0].key]))
        keys.add("enter")(lambda event: event.app.exit(self.chosen) if self.chosen else None)
        keys.add("escape", eager=True)(lambda event: event.app.exit())
        keys.add("c-d")(lambda event: event.app.exit())
        keys.add("c-c")(lambda event: event.app.exit(exception=KeyboardInterrupt))
        prompt = BeforeInput(f"{t('docs.index.prompt')} ", "bold")
        windows = [
            Window(BufferControl(self._typed, input_processors=[prompt]), height=1),
            Window(FormattedTextControl(self.rows), scroll_offsets=ScrollOffsets(top=1, bottom=1)),
            Window(FormattedTextControl(t("docs.index.keys")), height=1),
        ]
        application: Application[str | None] = Application(
            Layout(HSplit(windows, padding=1)), key_bindings=keys, full_screen=True
        )
        return application.run()
