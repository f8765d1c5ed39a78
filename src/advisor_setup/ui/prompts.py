"""Questions: arrow keys where the terminal can do that, numbers where it cannot."""

import sys
from collections.abc import Sequence
from typing import Any

import questionary
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.output import create_output

from advisor_setup.blocks import Choice, Fields, Line
from advisor_setup.knowledge.text import t
from advisor_setup.rules.redaction import safe
from advisor_setup.ui.screen import Screen

BACK = "\0back"

_STYLE = questionary.Style(
    [
        ("qmark", "fg:ansicyan bold"),
        ("question", "bold"),
        ("pointer", "fg:ansicyan bold"),
        ("highlighted", "fg:ansicyan bold"),
        ("selected", "noreverse"),
        ("answer", "fg:ansicyan nobold"),
        ("hint", "dim"),
        ("instruction", "dim"),
    ]
)


class Prompter:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._painter = screen.err
        self._plain = self._painter.console.is_dumb_terminal

    def select(
        self,
        question: str,
        choices: Sequence[Choice],
        default: str | None,
        *,
        mark: str = "?",
        back: bool = False,
    ) -> str:
        """The chosen id, or BACK."""
        choices = [*choices, Choice(BACK, t("common.back"))] if back else choices
        if self._plain:
            return self._numbered(f"{mark} {question}", choices, default)
        options = [
            questionary.Choice(title, each.id)
            for each, title in zip(choices, self._titles(choices), strict=True)
        ]
        keys = t("common.keys")
        fits = len(f"{mark} {question} {keys}") < self._painter.console.width
        prompt = questionary.select(
            safe(question),
            options,
            default,
            instruction=keys if fits else " ",
            **self._look(mark),
            pointer=">",
        )
        return self._answered(prompt, mark, question, choices)

    def consent(self, question: str, *, back: bool = False) -> str:
        """`yes`, `no` or BACK. Enter alone never agrees."""
        choices = [Choice("yes", t("common.yes")), Choice("no", t("common.no"))]
        if self._plain:
            return self.select(question, choices, "no", back=back)
        choices += [Choice(BACK, t("common.back"))] if back else []
        options = [
            questionary.Choice(each.label, each.id, shortcut_key=each.label[0].lower()) for each in choices
        ]
        prompt = questionary.select(
            safe(question), options, "no", instruction=" ", use_shortcuts=True, **self._look("?"), pointer=">"
        )
        return self._answered(prompt, "?", question, choices)

    def text(self, question: str, hint: str, default: str, *, mark: str = "?", back: bool = False) -> str:
        if self._plain:
            self._screen.aside([Line(f"{mark} {question} {hint}")])
            return self._read() or default
        keys = KeyBindings()
        if back:
            keys.add("escape", eager=True)(lambda event: event.app.exit(result=BACK))
            hint = f"{hint} {t('common.escape')}"
        prompt = questionary.text(
            safe(question), default, instruction=f"\n  {safe(hint)}\n ", key_bindings=keys, **self._look(mark)
        )
        # The answer is not echoed: it may be a pasted line that holds a key.
        return str(prompt.unsafe_ask()).strip()

    def _look(self, mark: str) -> dict[str, Any]:
        return {"qmark": mark, "style": _STYLE, "output": create_output(sys.stderr), "erase_when_done": True}

    def _titles(self, choices: Sequence[Choice]) -> list[list[tuple[str, str]]]:
        """Hints stand beside their labels if they all fit, and under them if not."""
        width = max((len(each.label) for each in choices if each.hint), default=0) + 2
        beside = 4 + width + max(len(each.hint) for each in choices) <= self._painter.console.width
        return [
            [
                ("class:text", safe(each.label)),
                ("class:hint", (" " * (width - len(each.label)) if beside else "\n     ") + safe(each.hint)),
            ][: 2 if each.hint else 1]
            for each in choices
        ]

    def _answered(
        self, prompt: questionary.Question, mark: str, question: str, choices: Sequence[Choice]
    ) -> str:
        answer = str(prompt.unsafe_ask())
        label = next(each.label for each in choices if each.id == answer)
        self._painter.answer(f"{mark} {question}", label)
        return answer

    def _numbered(self, question: str, choices: Sequence[Choice], default: str | None) -> str:
        by_number = {str(number): each for number, each in enumerate(choices, 1)}
        rows = [
            (f"{n}.", f"{each.label} ({each.hint})" if each.hint else each.label)
            for n, each in by_number.items()
        ]
        usual = next((number for number, each in by_number.items() if each.id == default), "")
        self._screen.aside([Line(question), Fields(rows)])
        while (typed := self._read(f"[{usual}] " if usual else "") or usual) not in by_number:
            self._screen.aside([Line(t("common.type-a-number", last=len(choices)))])
        return by_number[typed].id

    def _read(self, hint: str = "") -> str:
        print(f"{hint}> ", end="", file=sys.stderr, flush=True)
        return input().strip()
