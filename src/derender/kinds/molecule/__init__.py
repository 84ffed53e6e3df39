"""Chemical structures: atoms and bonds tied to their ink, and the SMILES that they spell."""
