"""Setting up a reader study, sitting through it, and writing its results."""
