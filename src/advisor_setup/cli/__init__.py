"""Arguments, the error boundary, and one lazily imported module per command."""
