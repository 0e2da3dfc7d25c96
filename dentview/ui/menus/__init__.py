"""Every command with its menu, key and icon."""
