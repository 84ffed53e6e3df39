"""The recipe `structvis`: diagrams drawn from their formal languages, after Steinigen, Flek and Houben."""
