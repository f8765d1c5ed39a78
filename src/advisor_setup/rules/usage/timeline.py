"""What became of the advisor in a conversation, as a state that each new line moves on."""

from typing import Literal

from msgspec import Struct

from advisor_setup.rules.usage.outcomes import Refusal

State = Literal["absent", "attached", "dropped", "turned-off"]
DropCause = Literal["route", "pair", "outranked"]
"""The request was refused with its beta header, or only its pair was; or `/model` passed the advisor."""


class Failure(Struct):
    time: float
    status: int | None = None
    refusal: Refusal | None = None
    text: str = ""
    """The error's words, where they were asked for."""


class Timeline(Struct):
    """Each time is that of the latest such event, or None if there was none."""

    state: State = "absent"
    changed: float = 0
    drop_cause: DropCause | None = None
    advisor: str | None = None
    """The model that the client last offered."""
    offered: bool = False
    unanswered: set[str] = set()
    """Who has sent a request that declares the tool, and had no reply yet."""
    replied: float | None = None
    replied_attached: float | None = None
    failure: Failure | None = None
    """Unless a reply has followed."""
    client_tool: float | None = None
    asked: float | None = None
    """A prompt told Claude to consult."""
    last: float | None = None
    turn_ended: bool = False

    def offer(self, time: float, advisor: str | None) -> None:
        self.offered, self.advisor = True, advisor or self.advisor
        self._enter(time, "attached")

    def withdraw(self, time: float, state: State, cause: DropCause | None = None) -> None:
        self.offered = False
        self._enter(time, state, cause)

    def request(self, time: float, who: str, *, tool: bool, beta: bool = False) -> None:
        """`tool`: it declares the advisor, perhaps dormant."""
        self._step(time)
        if self.offered and tool:
            self.unanswered.add(who)
            self._enter(time, "attached")
        # The silent retry: the same request again, with no reply between them and without the tool.
        elif self.offered and who in self.unanswered:
            self._enter(time, "dropped", "pair" if beta else "route")

    def reply(self, time: float, failure: Failure | None = None, *, ends_turn: bool = False) -> None:
        self.replied, self.failure = time, failure
        if self.state == "attached":
            self.replied_attached = time
        # The retry without the tool failed too, so nothing shows that the tool was the fault.
        elif failure and self.unanswered and self.drop_cause == "route":
            self.drop_cause = None
        self.unanswered.clear()
        self._step(time, ends_turn or failure is not None)

    def interrupt(self, time: float) -> None:
        self.unanswered.clear()
        self._step(time, ends_turn=True)

    def _enter(self, time: float, state: State, cause: DropCause | None = None) -> None:
        if state != self.state:
            self.state, self.changed, self.drop_cause = state, time, cause
        self._step(time)

    def _step(self, time: float, ends_turn: bool = False) -> None:
        self.last, self.turn_ended = time, ends_turn
