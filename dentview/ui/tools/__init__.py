"""What the left mouse button does on the picture."""
