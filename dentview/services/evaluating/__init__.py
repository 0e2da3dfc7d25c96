"""Scores a model or a set of marks against another."""
