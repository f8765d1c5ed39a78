"""What it cost, and would cost."""
