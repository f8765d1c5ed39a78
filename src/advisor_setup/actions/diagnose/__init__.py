"""`doctor` and `troubleshoot`."""
