"""Settings, variables and launch lines as values."""
