"""Marks in the formats of annotation tools and training data sets."""
