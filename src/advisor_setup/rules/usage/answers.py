"""Which models answered in a session, and in which role."""

PLAN_TOKENS = 200_000
"""In a longer conversation, opusplan plans on Sonnet."""
