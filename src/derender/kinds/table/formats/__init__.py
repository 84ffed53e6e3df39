"""A table in other forms."""
