"""The reader of the kind `maze`."""
