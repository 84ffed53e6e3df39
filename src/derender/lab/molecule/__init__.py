"""Generated molecules."""
