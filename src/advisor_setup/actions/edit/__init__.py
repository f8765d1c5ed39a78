"""Saving, `undo` and `off`."""
