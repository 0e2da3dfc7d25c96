"""Drawn radiographs with known marks, for tests, training and the demo."""
