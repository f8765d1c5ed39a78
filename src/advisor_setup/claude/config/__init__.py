"""Reads what the client reads at its start."""
