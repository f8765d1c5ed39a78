"""Questions: arrow keys where the terminal can do that, numbers where it cannot."""

import sys
from collections.abc import Sequence
from typing import Any

import questionary
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent, merge_key_bindings
from prompt_toolkit.output import create_output
from questionary.prompts.common import InquirerControl

from advisor_setup.blocks import Choice, Fields, Line
from advisor_setup.knowledge.text import t
from advisor_setup.rules.redaction import safe
from advisor_setup.ui.menu import Menu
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
        step: int | None = None,
        hints_title: str = "",
        back: bool = False,
        escape: str | None = None,
    ) -> str:
        """The chosen id, or BACK. With no way back, Esc gives `escape`, or stops the program."""
        if back:
            choices = [*choices, Choice(BACK, t("common.back"))]
            escape = BACK
        if not any(choice.id == default and not choice.disabled for choice in choices):
            default = None
        if not any(choice.hint for choice in choices):
            hints_title = ""
        mark = self._mark(step)
        if self._plain:
            return self._numbered(f"{mark} {question}\n{hints_title}".strip(), choices, default, escape)

        menu = Menu(choices, self._painter.prose, self._painter.console.width)
        heading = self._wrapped(question, len(mark) + 1)
        instruction = self._instruction(f"{mark} {heading} ", menu, hints_title)
        self._painter.prepare_question(_rows(heading + instruction) + menu.height)
        prompt = questionary.select(
            heading,
            [questionary.Choice(choice.id, disabled=choice.disabled or None) for choice in choices],
            default,
            instruction=instruction,
            **self._look(mark),
        )
        controls = prompt.application.layout.find_all_controls()
        control = next(control for control in controls if isinstance(control, InquirerControl))

        def draw() -> StyleAndTextTuples:
            # The terminal may have shrunk, and prompt_toolkit would cut a long line, even inside a price.
            columns = prompt.application.output.get_size().columns
            return Menu(choices, self._painter.prose, columns).draw(control.pointed_at)

        control.text = draw
        bindings = _bindings(prompt, escape)
        for letter, index in _letters(choices).items():
            # It only moves the pointer, since people go on to press Enter.
            bindings.add(letter, eager=True)(lambda _, index=index: setattr(control, "pointed_at", index))
        answer = str(prompt.unsafe_ask())
        self._painter.answer(question, next(choice.label for choice in choices if choice.id == answer))
        return answer

    def consent(self, question: str, *, back: bool = False) -> str:
        """`yes`, `no` or BACK. Enter alone never agrees."""
        choices = [Choice("yes", t("common.yes")), Choice("no", t("common.no"))]
        return self.select(question, choices, "no", back=back, escape="no")

    def text(
        self, question: str, hint: str, default: str, *, step: int | None = None, back: bool = False
    ) -> str:
        """The answer is not echoed afterwards: it may be a pasted line that holds a key."""
        mark = self._mark(step)
        escape = BACK if back else None
        if self._plain:
            self._screen.aside([Line(f"{mark} {question} {hint}")])
            typed = self._read()
            return _escaped(escape) if _ESCAPE in typed else typed or default
        if back:
            hint = f"{hint} {t('common.escape')}"
        heading = self._wrapped(question, len(mark) + 1)
        instruction = f"\n  {self._wrapped(hint, 2)}\n "
        self._painter.prepare_question(_rows(heading + instruction))
        prompt = questionary.text(heading, default, instruction=instruction, **self._look(mark))
        _bindings(prompt, escape)
        return str(prompt.unsafe_ask()).strip()

    def _mark(self, step: int | None) -> str:
        symbol = self._painter.symbol("question")
        return f"{symbol} {t('common.step', number=step)}" if step else symbol

    def _wrapped(self, text: str, indent: int) -> str:
        """prompt_toolkit would break a long line inside a word."""
        # It puts up to two spaces after a question, and starts a new line once one is full.
        lines = self._painter.prose.lines(text, self._painter.width - indent - 3)
        return "\n  ".join(line.plain for line in lines)

    def _instruction(self, heading: str, menu: Menu, hints_title: str) -> str:
        """What follows the question: the title of the hints' column, or else the keys if there is room."""
        used = len(heading.rpartition("\n")[2])
        width = self._painter.console.width
        if not hints_title:
            keys = t("common.keys")
            return keys if used + len(keys) < width else " "
        column = max(used, min(menu.hint_column, width - len(hints_title) - 1))
        if menu.has_column and column + len(hints_title) < width:
            return " " * (column - used) + safe(hints_title)
        return "\n  " + self._wrapped(hints_title, 2)

    def _look(self, mark: str) -> dict[str, Any]:
        return {"qmark": mark, "style": _STYLE, "output": create_output(sys.stderr), "erase_when_done": True}

    def _numbered(
        self, question: str, choices: Sequence[Choice], default: str | None, escape: str | None
    ) -> str:
        answers = {letter: choices[index] for letter, index in _letters(choices).items()}
        rows = []
        usual = ""
        count = 0
        for choice in choices:
            hint = choice.disabled or choice.hint
            text = f"{choice.label} ({hint})" if hint else choice.label
            if choice.disabled:
                rows.append(("x", text))
                continue
            count += 1
            rows.append((f"{count}.", text))
            answers |= dict.fromkeys((str(count), choice.id, choice.label.lower()), choice)
            if choice.id == default:
                usual = str(count)
        self._screen.aside([Line(question), Fields(rows)])
        while True:
            typed = self._read(f"[{usual}] " if usual else "").lower() or usual
            if typed in answers:
                return answers[typed].id
            if _ESCAPE in typed:
                return _escaped(escape)
            self._screen.aside([Line(t("common.type-a-number", last=count))])

    def _read(self, hint: str = "") -> str:
        print(f"{hint}> ", end="", file=sys.stderr, flush=True)
        return input().strip()


def _rows(text: str) -> int:
    return text.count("\n") + 1


def _letters(choices: Sequence[Choice]) -> dict[str, int]:
    """`y` and `n` in every language, and that language's own initials."""
    letters = {}
    for index, choice in enumerate(choices):
        if choice.id in ("yes", "no") and not choice.disabled:
            for initial in choice.id[0], t(f"common.{choice.id}")[0]:
                letters[initial.lower()] = index
                letters[initial.upper()] = index
    return letters


def _bindings(prompt: questionary.Question, escape: str | None) -> KeyBindings:
    """Adds Esc to a prompt's keys. More can be added to the result."""
    bindings = KeyBindings()

    @bindings.add("escape", eager=True)
    def leave(event: KeyPressEvent) -> None:
        if escape:
            event.app.exit(result=escape)
        else:
            event.app.exit(exception=KeyboardInterrupt)

    application = prompt.application
    application.key_bindings = merge_key_bindings([*filter(None, [application.key_bindings]), bindings])
    # How long Esc waits for the rest of an arrow key.
    application.ttimeoutlen = 0.1
    return bindings


def _escaped(answer: str | None) -> str:
    if answer is None:
        raise KeyboardInterrupt
    return answer
