"""Exit codes, and the one exception for expected failures."""

from enum import Enum, IntEnum


class Exit(IntEnum):
    OK = 0
    NO = 1
    USAGE = 2
    UNKNOWN = 3
    INTERRUPTED = 130


class Error(Enum):
    """Scripts rely on the names, as ids. The key of each one's text is free to change."""

    # The command line, and any file
    USAGE = "errors.usage", Exit.USAGE
    NO_COMMAND = "errors.no-command", Exit.USAGE
    DID_YOU_MEAN = "errors.did-you-mean", Exit.USAGE
    NO_FOLDER = "errors.no-folder", Exit.USAGE
    NO_FILE = "errors.no-file", Exit.USAGE
    TEAM_FOLDER = "errors.team-folder", Exit.USAGE
    BAD_PAIR = "errors.bad-pair", Exit.USAGE
    UNREADABLE = "errors.unreadable", Exit.USAGE
    FILE_TOO_LARGE = "errors.file-too-large", Exit.USAGE
    NOT_UTF8 = "errors.not-utf8", Exit.USAGE
    BAD_TOML = "errors.bad-toml", Exit.USAGE
    NO_HOME = "errors.no-home", Exit.USAGE
    FOLDER_GONE = "errors.folder-gone", Exit.USAGE
    NO_PROGRAM = "errors.no-program", Exit.USAGE
    SYSTEM = "errors.system", Exit.NO
    NO_OUTPUT = "errors.no-output", Exit.NO
    # Flows and their answers
    NO_ANSWER = "flows.no-answer", Exit.USAGE
    NO_TERMINAL = "flows.no-terminal", Exit.USAGE
    UNKNOWN_QUESTION = "flows.unknown-question", Exit.USAGE
    UNKNOWN_ANSWER = "flows.unknown-answer", Exit.USAGE
    UNUSED_ANSWER = "flows.unused-answer", Exit.USAGE
    NOT_FOR_ASK = "ask.not-for-ask", Exit.USAGE
    NO_SUCH_FLOW = "flows.no-such-flow", Exit.USAGE
    BAD_NAME = "flows.bad-name", Exit.USAGE
    INVALID = "flows.invalid", Exit.USAGE
    FLAWED = "flows.flawed", Exit.USAGE
    ENDLESS_LOOP = "flows.endless-loop", Exit.USAGE
    UNUSABLE_PAIR = "rollout.unusable-pair", Exit.NO
    TOO_EARLY = "flows.too-early", Exit.USAGE
    ODD_FACTS = "flows.odd-facts", Exit.USAGE
    # Edits and undo
    FAULTY = "edit.faulty", Exit.NO
    READ_ONLY = "edit.read-only", Exit.NO
    HARD_LINK = "edit.hard-link", Exit.NO
    BROKEN_LINK = "edit.broken-link", Exit.NO
    LEAVES_PROJECT = "edit.leaves-project", Exit.NO
    NOT_EDITABLE = "edit.not-editable", Exit.NO
    EXISTS = "edit.exists", Exit.NO
    CHANGED = "edit.changed", Exit.NO
    BUSY = "edit.busy", Exit.NO
    NO_RECORD = "edit.no-record", Exit.NO
    FAILED = "edit.failed", Exit.NO
    PARTIAL = "edit.partial", Exit.NO
    FOLDER_UNSEEN = "shell.folder-unseen", Exit.UNKNOWN
    SANDBOXED = "edit.sandboxed", Exit.NO
    WOULD_BREAK = "edit.would-break", Exit.NO
    BLOCKED = "undo.blocked", Exit.NO
    MOVED = "undo.moved", Exit.NO
    OVERTAKEN = "undo.overtaken", Exit.NO
    DAMAGED = "undo.damaged", Exit.UNKNOWN
    OTHER_FORMAT = "undo.other-format", Exit.UNKNOWN
    BAD_BUDGET = "monitor.bad-budget", Exit.USAGE
    # verify, cost and docs
    NO_SUCH_SESSION = "verify.no-such-session", Exit.NO
    AMBIGUOUS_SESSION = "verify.ambiguous-session", Exit.USAGE
    EMPTY_LOG = "verify.empty-log", Exit.USAGE
    LINE_TOO_LONG = "verify.line-too-long", Exit.USAGE
    ODD_LOG = "verify.odd-log", Exit.UNKNOWN
    NEEDS = "verify.needs", Exit.USAGE
    NOT_WITH = "verify.not-with", Exit.USAGE
    NO_CLIENT = "verify.run.no-client", Exit.NO
    NO_ADVISOR = "verify.run.no-advisor", Exit.USAGE
    NO_AGENT = "verify.run.no-agent", Exit.USAGE
    NO_AGENT_TO_NAME = "verify.run.no-agent-to-name", Exit.USAGE
    UNTRUSTED_AGENT = "verify.run.untrusted-agent", Exit.USAGE
    NO_OPUSPLAN = "verify.run.no-opusplan", Exit.USAGE
    BAD_MODEL = "verify.run.bad-model", Exit.USAGE
    NO_TRANSCRIPT = "verify.run.no-transcript", Exit.UNKNOWN
    ROUTE_UNSEEN = "verify.run.route-unseen", Exit.UNKNOWN
    WORKER_DIED = "cost.worker-died", Exit.UNKNOWN
    WRONG_MODE = "cost.wrong-mode", Exit.USAGE
    PAIR_REFUSED = "cost.forecast.refused", Exit.NO
    NO_PRICE = "cost.estimate.no-price", Exit.UNKNOWN
    NEEDS_BOTH = "cost.compare.needs-both", Exit.USAGE
    ON_BOTH_SIDES = "cost.compare.on-both-sides", Exit.USAGE
    NO_PAGE = "docs.no-page", Exit.NO
    TOO_LONG = "docs.too-long", Exit.USAGE

    def __init__(self, text_key: str, exit_code: Exit) -> None:
        self.text_key = text_key
        self.exit_code = exit_code

    @property
    def id(self) -> str:
        return self.name.lower().replace("_", "-")


class Problem(Exception):
    """A failure that the user can act on."""

    def __init__(self, error: Error, /, exit_code: Exit | None = None, **params: object) -> None:
        super().__init__(error.id, params)
        self.error = error
        self.exit_code = exit_code or error.exit_code
        self.params = params
