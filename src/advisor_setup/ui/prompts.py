"""Questions: arrow keys where the terminal can do that, numbers where it cannot."""

import sys
from collections.abc import Sequence
from typing import Any

import questionary
from prompt_toolkit.key_binding import KeyBindings, merge_key_bindings
from prompt_toolkit.output import create_output
from questionary.prompts.common import InquirerControl

from advisor_setup.blocks import Choice, Fields, Line
from advisor_setup.knowledge.text import t
from advisor_setup.rules.redaction import safe
from advisor_setup.ui.screen import Screen

BACK = "\0back"

_ESCAPE = "\x1b"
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
        escape: str | None = None,
    ) -> str:
        """The chosen id, or BACK. With no way back, Esc gives `escape`, or stops the program."""
        choices, escape = ([*choices, Choice(BACK, t("common.back"))], BACK) if back else (choices, escape)
        if self._plain:
            return self._numbered(f"{mark} {question}", choices, default, escape)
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
        control = next(
            each
            for each in prompt.application.layout.find_all_controls()
            if isinstance(each, InquirerControl)
        )
        bindings = _bindings(prompt, escape)
        for letter, index in _letters(choices).items():
            # It only moves the pointer, since people go on to press Enter.
            bindings.add(letter, eager=True)(lambda _, index=index: setattr(control, "pointed_at", index))
        answer = str(prompt.unsafe_ask())
        self._painter.answer(f"{mark} {question}", next(each.label for each in choices if each.id == answer))
        return answer

    def consent(self, question: str, *, back: bool = False) -> str:
        """`yes`, `no` or BACK. Enter alone never agrees."""
        choices = [Choice("yes", t("common.yes")), Choice("no", t("common.no"))]
        return self.select(question, choices, "no", back=back, escape="no")

    def text(self, question: str, hint: str, default: str, *, mark: str = "?", back: bool = False) -> str:
        if self._plain:
            self._screen.aside([Line(f"{mark} {question} {hint}")])
            typed = self._read()
            return _escaped(BACK if back else None) if _ESCAPE in typed else typed or default
        hint = f"{hint} {t('common.escape')}" if back else hint
        prompt = questionary.text(
            safe(question), default, instruction=f"\n  {safe(hint)}\n ", **self._look(mark)
        )
        _bindings(prompt, BACK if back else None)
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

    def _numbered(
        self, question: str, choices: Sequence[Choice], default: str | None, escape: str | None
    ) -> str:
        by_number = {str(number): each for number, each in enumerate(choices, 1)}
        rows = [
            (f"{n}.", f"{each.label} ({each.hint})" if each.hint else each.label)
            for n, each in by_number.items()
        ]
        usual = next((number for number, each in by_number.items() if each.id == default), "")
        self._screen.aside([Line(question), Fields(rows)])
        answers = by_number | {letter: choices[index] for letter, index in _letters(choices).items()}
        answers |= {word: each for each in choices for word in (each.id, each.label.lower())}
        while (typed := self._read(f"[{usual}] " if usual else "").lower() or usual) not in answers:
            if _ESCAPE in typed:
                return _escaped(escape)
            self._screen.aside([Line(t("common.type-a-number", last=len(choices)))])
        return answers[typed].id

    def _read(self, hint: str = "") -> str:
        print(f"{hint}> ", end="", file=sys.stderr, flush=True)
        return input().strip()


def _letters(choices: Sequence[Choice]) -> dict[str, int]:
    """`y` and `n` in every language, and that language's own initials."""
    return {
        letter: index
        for index, each in enumerate(choices)
        if each.id in ("yes", "no")
        for initial in (each.id[0], t(f"common.{each.id}")[0])
        for letter in (initial.lower(), initial.upper())
    }


def _bindings(prompt: questionary.Question, escape: str | None) -> KeyBindings:
    bindings, application = KeyBindings(), prompt.application
    bindings.add("escape", eager=True)(
        lambda event: event.app.exit(result=escape) if escape else event.app.exit(exception=KeyboardInterrupt)
    )
    application.key_bindings = merge_key_bindings([*filter(None, [application.key_bindings]), bindings])
    # How long Esc waits for the rest of an arrow key.
    application.ttimeoutlen = 0.1
    return bindings


def _escaped(answer: str | None) -> str:
    if answer is None:
        raise KeyboardInterrupt
    return answer
