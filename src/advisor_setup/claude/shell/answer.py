"""What the user's shell said of `claude`."""

from pathlib import Path
from typing import Literal, NamedTuple

NoAnswer = Literal["not-asked", "silent"]


class ShellAnswer(NamedTuple):
    shell: str
    alias: str | None = None
    function: str | None = None
    """The function's body."""
    function_file: Path | None = None
