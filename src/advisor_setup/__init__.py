"""Choose, set up, verify and troubleshoot Claude Code's advisor."""

__version__ = "0.4.0"
