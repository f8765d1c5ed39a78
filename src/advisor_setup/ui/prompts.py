"""Questions."""

import questionary

from advisor_setup.ui.screen import Screen


class Prompter:
    def __init__(self, screen: Screen) -> None:
        self.screen = screen

    def confirm(self, question: str) -> bool:
        return bool(questionary.confirm(question, default=False).unsafe_ask())
