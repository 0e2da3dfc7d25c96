"""Listing, comparing and switching models."""
