"""Checking flows, and their nodes in words."""
