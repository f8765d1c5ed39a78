"""A pure decision-tree engine. It knows nothing of Claude Code."""
