"""From a picture's evidence to a diagram. Lengths here are pixels of the canvas, on which a letter is 24 high.

1. The picture is scaled so that its letters are 24 px high, since marks are drawn to match the lettering.
2. The fitted scene proposes strokes. Each is centred on the ink and grown along it, through letters that touch it.
3. The ink that is left is read as marks and guides, and as letters that the first pass missed.
4. Each label gets a cost for each thing that it might name or measure. One assignment, the cheapest in all, places them
   together, and each label's next best places are kept.
5. A reading with one to eight problems is made again with letters of 20 and 28 px, and the one with the fewest is kept.
"""
