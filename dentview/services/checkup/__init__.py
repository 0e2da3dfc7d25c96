"""Tries each part that dentview depends on, and changes nothing."""
