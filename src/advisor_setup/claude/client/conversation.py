"""One start of the client that answers many questions. No prompt is sent and no token is spent."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import ExitStack
from functools import cache, cached_property
from typing import Any

from advisor_setup.claude.client.program import NO_DISCOVERY, folder_for, guarded
from advisor_setup.claude.client.replies import Applied, Opening, read_applied, read_opening
from advisor_setup.claude.machine import child_env
from advisor_setup.claude.process import Child
from advisor_setup.rules.catalog import bare
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.briefing import Briefing, Silence
from advisor_setup.rules.config.snapshot import Ruling, Snapshot
from advisor_setup.rules.models.pairs import changes_in_plan_mode, main_model

_AT_ONCE_SECONDS = 0.1
_USUAL_START_SECONDS = 1.0

OPENING_SECONDS = 8.0
QUESTION_SECONDS = 3.0
EXIT_SECONDS = 0.5

_MAX_STRAY_LINES = 10_000
_MAX_NAME_LENGTH = 300
STREAMS = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
_DEBUG = "--debug-to-stderr"
# Settings that make the client run a command as it starts.
_HELPERS = (
    "apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "customHeadersHelper", "gcpAuthRefresh",
    "otelHeadersHelper", "proxyAuthHelper",
)  # fmt: skip
# These let it judge a pair while its gate is closed. None is a privacy variable, a route or a credential.
_GATE_LIFTED = {var.OPT_IN: "1", var.EXPERIMENTAL: "", var.DISABLE_ADVISOR: "", var.DISABLE_BETAS: ""}
_SKIPPING = "[AdvisorTool] Skipping advisor - "
_REASONS: dict[Ruling, str] = {
    "advisor-weaker-than-main": "{advisor} cannot advise {main} ",
    "main-model-unsupported": "base model {main} does not support",
    "advisor-model-invalid": "{advisor} is not a valid advisor",
}
UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class _Silent(Exception):
    def __init__(self, silence: Silence) -> None:
        self.silence = silence


class Conversation:
    """A running client. It starts at once, and loads in the background until the first question."""

    def __init__(self, snapshot: Snapshot, briefing: Briefing) -> None:
        self.briefing = briefing
        self.answered = 0.0
        """When its first answer came, by the monotonic clock. It is 0 until we have read that answer."""
        self._started = time.monotonic()
        self.judge = cache(self._judge)
        """The client's ruling on a main model and an advisor, whether or not its gate is open."""
        self._attaches = cache(self._attaches_with_gate_open)
        self._snapshot = snapshot
        self._stack = ExitStack()
        self._broken = False
        self._lifted = False
        """Whether we have opened its gate, to ask about pairs."""
        self._start(_DEBUG)

    def is_about(self, snapshot: Snapshot, briefing: Briefing) -> bool:
        """Whether that launch would start the same program in the same way."""
        ours = self._snapshot
        same_start = ours.programs[0] == snapshot.programs[0] and ours.env == snapshot.env
        return same_start and folder_for(ours) == folder_for(snapshot) and self.briefing == briefing

    def close(self) -> None:
        self._broken = True
        self._stack.close()

    @cached_property
    def opening(self) -> Opening | Silence:
        asked = time.monotonic()
        opening = self._read_opening()
        self.answered = time.monotonic()
        if self.answered - asked < _AT_ONCE_SECONDS:
            # The answer was already waiting, probably since a person began to read the first question.
            self.answered = min(self.answered, self._started + _USUAL_START_SECONDS)
        return opening

    def _read_opening(self) -> Opening | Silence:
        if self._broken:
            return Silence.EXITED
        try:
            replies = self._first_replies()
            opening = read_opening(replies.get("initialize") or {}, replies["get_settings"])
            # This comes before any experiment, which would hide a model that a wrapper has chosen.
            has_two_models = changes_in_plan_mode(main_model(self._snapshot))
            return opening._replace(plan=self.plan_model()) if has_two_models else opening
        except _Silent as silent:
            silence = silent.silence
        except UNREADABLE:
            silence = Silence.NO_ANSWER
        self._child.stop()
        self._broken = True
        return silence

    def _first_replies(self) -> dict[str, Any]:
        deadline = self._started + OPENING_SECONDS
        try:
            return self._replies("get_settings", deadline)
        except _Silent:
            if not any(f"option '{_DEBUG}" in remark for remark in self._child.remarks):
                raise
        # This client does not have the option for its debug log, and we can do without its reasons.
        self._start()
        return self._replies("get_settings", deadline)

    def applied(self, main: str, advisor: str) -> Applied | None:
        """What a launch with these two names would get."""
        users_gate = {}
        if self._lifted:
            for name in _GATE_LIFTED:
                setting = self._snapshot.effective(name)
                users_gate[name] = setting.value if setting else ""
        return self._apply(main, advisor, users_gate)

    def plan_model(self) -> str | None:
        """The model of plan mode, under the main model that was last applied. None if it does not say."""
        if self._broken or not self._snapshot.has("context-summary"):
            return None
        try:
            if self._request("set_permission_mode", mode="plan") is None:
                return None
            # With any other `detail`, the client asks the API to count tokens.
            usage = self._request("get_context_usage", detail="summary")
            self._request("set_permission_mode", mode="default")
            return usage["model"] if usage and isinstance(usage["model"], str) else None
        except (_Silent, *UNREADABLE):
            self._broken = True
            return None

    @property
    def stated_reason(self) -> str | None:
        """The client's latest words on why it left an advisor out."""
        for remark in reversed(list(self._child.remarks)):
            _, _, reason = remark.partition(_SKIPPING)
            if reason:
                return reason.strip()[:200]
        return None

    def _judge(self, main: str, advisor: str) -> Ruling | None:
        attached = self._attaches(main, advisor)
        if attached is None:
            return None
        if attached:
            return "accepted"
        remarks = list(self._child.remarks)
        for ruling, reason in _REASONS.items():
            if any(_SKIPPING + reason.format(main=main, advisor=advisor) in remark for remark in remarks):
                return ruling
        # It gave no reason that we know, so each model is tried in other pairs.
        takes_advice = self._attaches(main, main) or self._attaches(main, "opus")
        gives_advice = self._attaches(advisor, advisor) or self._attaches("haiku", advisor)
        if takes_advice:
            return "advisor-weaker-than-main" if gives_advice else "advisor-model-invalid"
        return "main-model-unsupported" if gives_advice else None

    def _attaches_with_gate_open(self, main: str, advisor: str) -> bool | None:
        """None if the client judged another pair, because a list or a policy replaced one of the models."""
        opening = self.opening
        if isinstance(opening, Silence) or opening.policy.get("advisorModel", advisor) != advisor:
            return None
        if not opening.gate_open or self._snapshot.switch(var.EXPERIMENTAL):
            self._lifted = True
        elif (bare(opening.applied.main), opening.applied.advisor) == (main, advisor):
            return True  # It started with this very pair.
        applied = self._apply(main, advisor, _GATE_LIFTED if self._lifted else None)
        is_alias = main in self._snapshot.aliases
        if not applied or not (is_alias or bare(applied.main).lower() == main.lower()):
            return None
        return applied.advisor is not None

    def _apply(self, main: str, advisor: str, env: Mapping[str, str] | None) -> Applied | None:
        if isinstance(self.opening, Silence) or self._broken or len(main + advisor) > _MAX_NAME_LENGTH:
            return None
        settings: dict[str, object] = {"model": main, "advisorModel": advisor}
        if env:
            settings["env"] = env
        try:
            # One request at a time: under some policies, the client answers the second one first.
            if self._request("apply_flag_settings", settings=settings) is None:
                return None
            return read_applied(self._request("get_settings"))
        except (_Silent, *UNREADABLE):
            self._broken = True
            return None

    def _start(self, *options: str) -> None:
        snapshot = self._snapshot
        quiet = {**dict.fromkeys(_HELPERS, ""), **NO_DISCOVERY}
        try:
            command = self._stack.enter_context(guarded(snapshot.programs[0], self.briefing, quiet))
            argv = [*command, *STREAMS, "--no-session-persistence", *options]
            self._child = Child(argv, child_env(snapshot.env), folder_for(snapshot), _is_remark)
        except OSError:
            self._broken = True
            return
        # It is given time to end by itself, because it may be rewriting its state file.
        self._stack.callback(self._child.stop, EXIT_SECONDS)
        self._send("initialize")
        self._send("get_settings")

    def _request(self, subtype: str, **fields: object) -> Any:
        """Its reply to one request, or None if it refused it."""
        self._send(subtype, **fields)
        return self._replies(subtype, time.monotonic() + QUESTION_SECONDS)[subtype]

    def _send(self, subtype: str, **fields: object) -> None:
        self._child.send(control_request(subtype, **fields))

    def _replies(self, last: str, deadline: float) -> dict[str, Any]:
        """Each reply by its request's name, up to the one named `last`. A refused request has None."""
        replies = {}
        for _ in range(_MAX_STRAY_LINES):
            try:
                line = self._child.line(deadline)
            except TimeoutError:
                raise _Silent(Silence.TIMEOUT) from None
            if line is None:
                raise _Silent(self._why_it_ended())
            if line.startswith(b"{") and (event := json.loads(line)).get("type") == "control_response":
                reply = event["response"]
                is_refused = reply.get("subtype") == "error"
                replies[reply["request_id"]] = None if is_refused else reply.get("response", {})
                if last in replies:
                    return replies
        raise _Silent(Silence.NO_ANSWER)

    def _why_it_ended(self) -> Silence:
        self._child.stop(EXIT_SECONDS)
        said = "\n".join(remark for remark in self._child.remarks if _SKIPPING not in remark)
        if re.search(r"unknown option|error: option '--", said):
            return Silence.NO_ANSWER  # It would start for the user, but lacks an option that we need.
        forbidden = re.search(r"your organization|managed settings|administrator policy", said, re.IGNORECASE)
        return Silence.FORBIDDEN if forbidden else Silence.EXITED


def control_request(subtype: str, **fields: object) -> bytes:
    request = {"type": "control_request", "request_id": subtype, "request": {"subtype": subtype, **fields}}
    return json.dumps(request).encode() + b"\n"


def _is_remark(line: str) -> bool:
    """Whether to keep a line of standard error. Of the debug log, only reasons about the advisor are kept."""
    return _SKIPPING in line or not re.match(r"\S+Z \[[A-Z]+\]", line)
