"""Scores one reading of a set of images against another."""
