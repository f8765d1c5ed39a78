"""Looks at the machine and asks the client: the evidence behind every diagnosis."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from packaging.version import Version

from advisor_setup.claude.client.answers import answer_about
from advisor_setup.claude.client.conversation import Conversation
from advisor_setup.claude.client.corrections import as_loaded, default_alias
from advisor_setup.claude.client.program import read_version
from advisor_setup.claude.client.replies import Opening
from advisor_setup.claude.config.layers import read_bytes
from advisor_setup.claude.config.plugins import read_plugins
from advisor_setup.claude.config.policy import INHERITS_WINDOWS
from advisor_setup.claude.config.settings import Snapshots
from advisor_setup.claude.machine import Machine
from advisor_setup.knowledge.text import t
from advisor_setup.rules.approach import Checkable
from advisor_setup.rules.catalog import Catalog, Listed
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.briefing import Silence, briefing
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis import gate
from advisor_setup.rules.diagnosis.findings import Finding, finding
from advisor_setup.rules.diagnosis.verdict import Answer, Diagnosis, concluded, diagnose
from advisor_setup.workbench.results import Waiting

if TYPE_CHECKING:
    from advisor_setup.claude.client.agent_trial import AgentTrial

REFRESH_SECONDS = 1.0
"""How long after its first answer the client is given to renew its cached feature flags."""


class Examiner:
    """One per run. It keeps one conversation with the client, and does not wait twice for one that hangs.

    Each `from_` method gives a snapshot. `from_files` waits for nothing. `from_cache` adds the models that
    the client listed in an earlier run. `from_client` waits for the client, and is the one to diagnose.

    `argv` is a pasted command to look at in place of a plain `claude`.
    """

    def __init__(self, machine: Machine, files: Snapshots, waiting: Waiting, *, static: bool) -> None:
        self._machine = machine
        self._files = files
        self._waiting = waiting
        self._static = static
        self._versions: dict[tuple[Path, ...], Version | Silence] = {}
        self._listings: dict[Version, list[Listed]] = {}
        self._taken: Snapshot | None = None
        self._completed: Snapshot | None = None
        self._conversation: Conversation | None = None
        self._agent_trial: AgentTrial | None = None
        self._hung = False
        self._settings_before: bytes | None = None
        self.notes: list[Finding] = []
        """What asking the client has itself brought about."""

    def begin(self, argv: Sequence[str] = (), *, with_agents: bool = True) -> None:
        """Starts the client, so that its time runs while we do something else.

        `with_agents` also starts the second client, which tries any agent files that are new to it.
        """
        snapshot = self.from_files(argv)
        is_running = not isinstance(self._converse(snapshot), Silence)
        if is_running and with_agents and snapshot.agent_files and not self._agent_trial:
            from advisor_setup.claude.client.agent_trial import AgentTrial

            self._agent_trial = AgentTrial(self._machine, snapshot)

    def from_files(self, argv: Sequence[str] = ()) -> Snapshot:
        """The machine by its files, with the client's version. This never waits for an answer."""
        taken = self._files.take(argv)
        if taken is not self._taken or self._completed is None:
            self._taken = taken
            self._completed = self._complete(taken)
        return self._completed

    def from_cache(self, argv: Sequence[str] = ()) -> Snapshot:
        """The same, with what this version of the client said of its models in an earlier run."""
        snapshot = self.from_files(argv)
        if not snapshot.is_newer or snapshot.provider:
            return snapshot
        catalog = snapshot.catalog.learning(self._cached_listing(snapshot.version), snapshot.version)
        return replace(snapshot, catalog=catalog)

    def from_client(self, argv: Sequence[str] = ()) -> Snapshot:
        """The machine with all that the client has to say of it."""
        self.begin(argv)
        opening = self._read_opening(self.from_files(argv))
        if isinstance(opening, Silence) or not self._conversation:
            return self.from_cache(argv)
        # The files are taken again, because the client may have changed them as it started.
        snapshot = self.from_files(argv)
        if self._agent_trial:
            snapshot = replace(snapshot, agent_files=self._agent_trial.corrected(snapshot.agent_files))
        return replace(
            snapshot,
            catalog=self._learn_models(snapshot, opening),
            layers=as_loaded(snapshot, opening, in_wsl=self._machine.platform == "wsl"),
            judge=self._conversation.judge,
            default_model=default_alias(snapshot, opening),
        )

    def with_known_models(self) -> Snapshot:
        """For prices and names. The client is started only if it is newer, and not yet in our cache."""
        snapshot = self.from_cache()
        if snapshot.is_newer and not snapshot.catalog.told:
            return self.from_client()
        return snapshot

    def diagnose(self, snapshot: Snapshot, approach: Checkable = "advisor") -> Diagnosis:
        diagnosis = diagnose(snapshot, self.ask(snapshot), approach)
        remarks = list(self.notes)
        if diagnosis.silence and self._machine.platform == "wsl":
            remarks.append(_unread_registry(snapshot))
        return concluded(diagnosis._replace(remarks=remarks), [*diagnosis.findings, *remarks])

    def ask(self, snapshot: Snapshot) -> Answer | Silence:
        """What the client does with that launch. The snapshot may hold edits that are only being tried."""
        if "env" in snapshot.unsaved:
            return Silence.STATIC  # The client takes its variables from the files, as it starts.
        opening = self._read_opening(snapshot)
        if isinstance(opening, Silence):
            return opening
        assert self._conversation
        return answer_about(snapshot, self._conversation, opening)

    def await_refresh(self) -> None:
        """Gives the client time to renew the cached flags that it answered from.

        If the advisor's flag has changed, the next question goes to a new start of the client.
        """
        snapshot = self.from_client()
        conversation = self._conversation
        if not snapshot.judge or not conversation:
            return
        if gate.can_fetch_flag(snapshot) and not gate.is_opted_in(snapshot):
            # The client gives no sign that a fetch has ended, unless it changed something.
            seconds_left = conversation.answered + REFRESH_SECONDS - time.monotonic()
            if seconds_left > 0:
                with self._waiting(t("doctor.asking")):
                    time.sleep(seconds_left)
        if self._flag_differs_from(snapshot):
            self.close()

    def close_and_compare_flag(self, snapshot: Snapshot) -> bool:
        """Ends the conversation, and says whether the client renewed its flag after that snapshot was taken.

        An answer from the old flag would be wrong about the user's next launch.
        """
        if not self._conversation:
            return False
        self.close()
        return self._flag_differs_from(snapshot)

    def close(self) -> None:
        """Ends the conversation. Do this around an edit too, after which its answers no longer hold."""
        if self._conversation:
            self._conversation.close()
        if self._agent_trial:
            self._agent_trial.close()
        self._conversation = self._agent_trial = None

    def _complete(self, snapshot: Snapshot) -> Snapshot:
        """Adds the client's version, the plugins and a resumed session's model."""
        version = self._version(snapshot)
        installed = version if isinstance(version, Version) else None
        snapshot = replace(snapshot, installed=installed, plugins=read_plugins(snapshot))
        if snapshot.launch.continues or snapshot.launch.resumes is not None:
            from advisor_setup.workbench.evidence import resumed_session

            if session := resumed_session(self._machine, snapshot):
                snapshot = replace(snapshot, resumed_model=session.main, resumed_agent=session.agent)
        return snapshot

    def _version(self, snapshot: Snapshot) -> Version | Silence:
        if snapshot.launch.names_other_program:
            return Silence.LAUNCH_LINE
        program = tuple(snapshot.programs[:1])
        if program not in self._versions:
            self._versions[program] = read_version(snapshot)
        return self._versions[program]

    def _converse(self, snapshot: Snapshot) -> Conversation | Silence:
        """The conversation about that launch. It is started if there is none, or only one about another."""
        version = self._version(snapshot)
        if isinstance(version, Silence):
            return version
        if self._hung:
            return Silence.TIMEOUT
        if self._static:
            return Silence.STATIC
        told = briefing(snapshot)
        if isinstance(told, Silence):
            return told
        if not self._conversation or not self._conversation.is_about(snapshot, told):
            self.close()
            self._settings_before = _user_settings(snapshot)
            self._conversation = Conversation(snapshot, told)
        return self._conversation

    def _read_opening(self, snapshot: Snapshot) -> Opening | Silence:
        """Starts the client if it is not running, and waits for its first answer."""
        conversation = self._converse(snapshot)
        if isinstance(conversation, Silence):
            return conversation
        if conversation.answered:
            return conversation.opening
        with self._waiting(t("doctor.asking")):
            opening = conversation.opening
        self._hung = opening is Silence.TIMEOUT
        self._notice_what_it_wrote(snapshot)
        return opening

    def _notice_what_it_wrote(self, snapshot: Snapshot) -> None:
        """The client may write to its files as it starts, so that what we read of them is out of date."""
        if snapshot.flag == "missing":  # With no cached flag, it has just tried to fetch it.
            self._files.forget(state=True)
        if _user_settings(snapshot) != self._settings_before:
            self.notes = [finding("settings-migrated", path=self._machine.short(snapshot.targets["user"]))]
            self._files.forget()

    def _flag_differs_from(self, snapshot: Snapshot) -> bool:
        path = snapshot.state.path
        if not path or replace(snapshot, state=self._files.current_state(path)).flag == snapshot.flag:
            return False
        self._files.forget(state=True)
        return True

    def _learn_models(self, snapshot: Snapshot, opening: Opening) -> Catalog:
        """The catalog with a newer client's own models, which are also kept for later runs."""
        if not snapshot.is_newer:
            return snapshot.catalog
        # A pin hides what the alias itself means.
        listing = [
            model._replace(alias=None) if snapshot.variable(var.pin_of(model.alias or "")) else model
            for model in opening.models
        ]
        if listing and not snapshot.provider and listing != self._cached_listing(snapshot.version):
            from advisor_setup.claude import cache

            cache.store(self._machine, f"models-{snapshot.version}", listing)
            self._listings[snapshot.version] = listing
        return snapshot.catalog.learning(listing, snapshot.version)

    def _cached_listing(self, version: Version) -> list[Listed]:
        from advisor_setup.claude import cache

        if version not in self._listings:
            self._listings[version] = cache.load(self._machine, f"models-{version}", list[Listed]) or []
        return self._listings[version]


def _unread_registry(snapshot: Snapshot) -> Finding:
    """Only the client reads the Windows registry from WSL. This is a doubt where we saw it told to do so."""
    found = finding("source-unreadable", variant="wsl")
    for layer in snapshot.active:
        if layer.scope == "managed" and layer.values.get(INHERITS_WINDOWS) is True:
            return found._replace(key=INHERITS_WINDOWS, source=layer.source((INHERITS_WINDOWS,))).as_doubt()
    return found._replace(severity="note")


def _user_settings(snapshot: Snapshot) -> bytes | None:
    with suppress(OSError):
        return read_bytes(snapshot.targets["user"])
    return None
