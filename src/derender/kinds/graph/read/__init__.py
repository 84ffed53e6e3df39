"""From the pieces of a diagram to a checked graph."""
