"""Draws the choices of a question, for prompt_toolkit."""

from collections.abc import Sequence

from prompt_toolkit.formatted_text import StyleAndTextTuples

from advisor_setup.blocks import Choice
from advisor_setup.ui.prose import Prose

MARGIN = 3
"""The columns that the pointer takes."""

_GUTTER = 2


class Menu:
    """Hints stand in a column beside their labels if there is room, and under them if not."""

    def __init__(self, choices: Sequence[Choice], prose: Prose, width: int) -> None:
        self._choices = choices
        self._prose = prose
        self._width = width
        explained = [choice for choice in choices if choice.hint or choice.disabled]
        longest = max((len(self._plain(choice.label)) for choice in explained), default=0)
        self.hint_column = MARGIN + longest + _GUTTER
        self.has_column = all(self._fits(choice.hint) for choice in choices if choice.hint)

    @property
    def height(self) -> int:
        return 1 + sum(piece[1].count("\n") for piece in self.draw(0))

    def draw(self, pointed_at: int) -> StyleAndTextTuples:
        pieces: StyleAndTextTuples = []
        for index, choice in enumerate(self._choices):
            if index == pointed_at:
                # The first piece tells prompt_toolkit which line to keep on the screen.
                pieces += [("[SetCursorPosition]", ""), ("class:pointer", " > ")]
                pieces += self._entry(choice, "class:highlighted")
            elif choice.disabled:
                pieces += [("class:hint", " × "), *self._entry(choice, "class:hint")]
            else:
                pieces += [("", " " * MARGIN), *self._entry(choice, "class:text")]
            pieces.append(("", "\n"))
        return pieces[:-1]

    def _entry(self, choice: Choice, style: str) -> StyleAndTextTuples:
        label = self._wrapped(choice.label, MARGIN)
        hint = choice.disabled or choice.hint
        if not hint:
            return [(style, label)]
        if self.has_column and self._fits(hint):
            padding = " " * (self.hint_column - MARGIN - len(label))
            return [(style, label), ("class:hint", padding + self._plain(hint))]
        indent = MARGIN + _GUTTER
        return [(style, label), ("class:hint", "\n" + " " * indent + self._wrapped(hint, indent))]

    def _fits(self, hint: str) -> bool:
        return self.hint_column + len(self._plain(hint)) < self._width

    def _plain(self, text: str) -> str:
        return self._prose.text(text).plain

    def _wrapped(self, text: str, indent: int) -> str:
        lines = self._prose.lines(text, self._width - indent - 1)
        return ("\n" + " " * indent).join(line.plain for line in lines)
