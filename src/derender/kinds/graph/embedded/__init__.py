"""A graph from a diagram editor's source, and whether the picture that holds the source bears it out."""
