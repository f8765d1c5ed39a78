"""Exit codes, and the one exception for expected failures."""

from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    NO = 1
    USAGE = 2
    UNKNOWN = 3
    INTERRUPTED = 130


class Problem(Exception):
    """A failure that the user can act on. `key` names its text: the cause, then the next step."""

    def __init__(self, key: str, exit_code: Exit = Exit.NO, /, **params: object) -> None:
        super().__init__(key, params)
        self.key = key
        self.exit_code = exit_code
        self.params = params
