"""The reader of the kind `table`."""
