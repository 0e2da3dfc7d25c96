"""Training a model on a user's own images."""
