"""Reads Claude Code's transcripts, and never writes one. Their format is not a published interface."""
