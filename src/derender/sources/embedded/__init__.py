"""The data that a file holds of its own figure: an Office chart or table, or a diagram editor's source."""
