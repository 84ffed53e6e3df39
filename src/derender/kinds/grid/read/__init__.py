"""The reader of the kind `grid`."""
