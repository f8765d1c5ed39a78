"""Changes its files, and takes changes back."""
