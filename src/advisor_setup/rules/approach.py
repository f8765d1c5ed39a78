"""The approaches that we recommend."""

from typing import Literal

Checkable = Literal["advisor", "opusplan", "subagent", "model"]
"""What `--for` can name. One everyday model is checked like one strong model."""
