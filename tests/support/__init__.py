"""Scratch machines and loopback servers for the tests."""
