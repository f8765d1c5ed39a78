"""What the monitor decides, and the commands that it installs."""
