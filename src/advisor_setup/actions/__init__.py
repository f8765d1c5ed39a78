"""What flows and commands can do. An action returns values and never prints."""
