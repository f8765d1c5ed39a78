"""The only code that touches Claude Code: its files, its binary and its gateway."""
