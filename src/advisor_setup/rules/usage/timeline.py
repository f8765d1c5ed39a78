"""What became of the advisor in a conversation, as a state that each new line moves on."""

from typing import Literal

from msgspec import Struct

from advisor_setup.rules.usage.outcomes import Loss

State = Literal["absent", "attached", "dropped", "turned-off"]


class Failure(Struct):
    """A request that ended in an API error."""

    time: float
    status: int | None = None
    refusal: Loss | None = None
    text: str = ""
    """Empty when the reader keeps no text."""
    model: str | None = None
    """The model that does not exist or is not allowed, if that is what the error says."""


class Timeline(Struct):
    """Each time is that of the latest such event, or None if there was none."""

    state: State = "absent"
    changed: float = 0
    """When the state last changed."""
    drop_cause: Loss | None = None
    advisor: str | None = None
    """The model that the client last offered."""
    offered: bool = False
    unanswered: set[str] = set()
    """Who has sent a request that declares the tool, and had no reply yet."""
    replied: float | None = None
    replied_attached: float | None = None
    """A reply came while the advisor was on."""
    failure: Failure | None = None
    """The last request's, if it failed."""
    client_tool: float | None = None
    """Claude called the advisor as an ordinary tool, which cannot work."""
    asked: float | None = None
    """A prompt told Claude to consult."""
    delegated: float | None = None
    """Claude called a subagent."""
    last: float | None = None
    turn_ended: bool = False

    def offer(self, time: float, advisor: str | None) -> None:
        self.offered = True
        self.advisor = advisor or self.advisor
        self._enter(time, "attached")

    def withdraw(self, time: float, state: State, cause: Loss | None = None) -> None:
        self.offered = False
        self._enter(time, state, cause)

    def request(self, time: float, who: str, *, tool: bool, beta: bool = False) -> None:
        """`tool` and `beta` say whether the request has the advisor tool and its beta header."""
        self._step(time)
        if self.offered and tool:
            self.unanswered.add(who)
            self._enter(time, "attached")
        # The silent retry: the same request again, with no reply between them and without the tool.
        elif self.offered and who in self.unanswered:
            self._enter(time, "dropped", "pair" if beta else "route")

    def reply(self, time: float, failure: Failure | None = None, *, ends_turn: bool = False) -> None:
        self.replied = time
        self.failure = failure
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

    def _enter(self, time: float, state: State, cause: Loss | None = None) -> None:
        if state != self.state:
            self.state = state
            self.changed = time
            self.drop_cause = cause
        self._step(time)

    def _step(self, time: float, ends_turn: bool = False) -> None:
        self.last = time
        self.turn_ended = ends_turn
