"""Which models are in effect, and which may advise which."""
