"""What a route's replies say of it."""
