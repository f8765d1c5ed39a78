"""Asks the user's own shell what `claude` means, after a yes."""
