"""Trained weights, model cards and icons."""
