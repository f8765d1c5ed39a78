"""Each module looks at one side of a snapshot and yields what it finds."""
