"""From a picture's evidence to a diagram. Lengths here are pixels of the canvas, on which a letter is 24 high."""
