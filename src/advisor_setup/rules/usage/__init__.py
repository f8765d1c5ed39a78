"""What sessions show, and what they cost."""
