"""Reaches a gateway the way the client would."""
