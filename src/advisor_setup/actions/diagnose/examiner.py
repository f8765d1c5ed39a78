"""Looks at the machine and asks the client: the evidence behind every diagnosis."""

import threading
from collections.abc import Sequence
from dataclasses import replace

from advisor_setup.actions.base import Context
from advisor_setup.claude.client.conversation import ask_client
from advisor_setup.claude.client.program import Client, find_client
from advisor_setup.claude.config.settings import state_path, take_snapshot
from advisor_setup.claude.config.state import read_state
from advisor_setup.knowledge.text import t
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.verdict import Answer, Diagnosis, Silence, diagnose


class Examiner:
    """One per run. It finds the client once, and does not wait twice for one that hangs."""

    def __init__(self, context: Context) -> None:
        self._context = context
        snapshot = take_snapshot(context.machine)
        client = find_client(context.machine, snapshot)
        version = client.version() if client else None
        self.client: Client | None = client if version else None
        self.first = replace(snapshot, installed=version)
        self._state = snapshot.state
        self._silent = Silence.STATIC if context.static else None
        self._refresh: threading.Thread | None = None

    def snapshot(self, argv: Sequence[str] = ()) -> Snapshot:
        snapshot = take_snapshot(self._context.machine, argv, self._state)
        return replace(snapshot, installed=self.first.installed)

    def ask(self, snapshot: Snapshot) -> Answer | Silence:
        with self._context.waiting(t("doctor.asking")):
            return self._ask(snapshot, refresh=False)

    def diagnose(self, snapshot: Snapshot) -> Diagnosis:
        answer = self.ask(snapshot)
        if snapshot.flag == "missing" and isinstance(answer, Answer):
            # With no cached flag, the client has just tried to fetch it.
            self._read_state()
            snapshot = replace(snapshot, state=self._state)
        return diagnose(snapshot, answer)

    def start_refresh(self) -> None:
        """Let the client renew its cached flags while the user answers questions."""
        if self._context.interactive and not self._refresh:
            self._refresh = threading.Thread(target=self._ask, args=(self.first, True), daemon=True)
            self._refresh.start()

    def await_refresh(self) -> None:
        if self._refresh and self._refresh.is_alive():
            with self._context.waiting(t("doctor.asking")):
                self._refresh.join()
        if self._refresh:
            self._read_state()

    def _read_state(self) -> None:
        self._state = read_state(state_path(self._context.machine))

    def _ask(self, snapshot: Snapshot, refresh: bool) -> Answer | Silence:
        if self._silent or not self.client:
            return self._silent or Silence.NO_CLIENT
        answer = ask_client(self.client, self._context.machine, snapshot, refresh=refresh)
        if answer is Silence.TIMEOUT:
            self._silent = answer
        return answer
