"""Generated strips of text, and the training of the quick recogniser on them."""
