"""The status line, the alerts and the budget."""
