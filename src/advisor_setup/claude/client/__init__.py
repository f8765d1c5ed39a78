"""Finds, asks and starts the installed client."""
