"""Trains the papers' own networks."""
