"""Whether a radiograph was positioned well, and what to change if not."""
