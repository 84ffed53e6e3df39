"""The verdict on a chemical drawing, from its saved structure and the picture alone."""
