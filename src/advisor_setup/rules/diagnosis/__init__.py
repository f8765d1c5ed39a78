"""Whether the advisor is attached, and why not. Each check looks at one side of a snapshot."""
