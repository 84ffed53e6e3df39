"""The reader of the kind `chess`."""
