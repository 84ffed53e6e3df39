"""Paints charts and the layout network's labels together, from the same paths, in milliseconds."""
