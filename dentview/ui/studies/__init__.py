"""Designing, reading and analysing reader studies in the window."""
