"""Marks, teeth, scale and mounts: plain values that every other layer shares."""
