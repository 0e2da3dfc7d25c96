"""From an image, through a network, to proposed marks."""
