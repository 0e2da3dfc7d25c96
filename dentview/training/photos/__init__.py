"""Training the photo network."""
