"""What Claude Code will do, as pure functions of a snapshot."""
