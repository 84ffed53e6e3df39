"""Picture to evidence: colour layers, text, strokes, fills and the fitted scene.

The shape fitter proposes several explanations of the ink, fits each to the pixels, and chooses by one cost: the ink
left unexplained, plus a price for each parameter. `check.py` then tests the scene.

The shapes are drawn again and compared with the picture. A pixel is wrong if its colour is found nowhere within a pixel
of it in the other picture, allowing for noise and local contrast. Six wrong pixels together are a fault.

- `explained` is the share of the ink that is not wrong. Free outlines and unread text do not count, since a tracing
  redraws anything.
- Text is checked by recognition, not by pixels.
- A dash pattern's phase depends on where the pen began, so dashes are checked by their number, share and gaps.
- Renderers differ in how much of a corner they paint, so bare background at a join or a sharp tip is no fault.
- Bands of flat colour redraw a gradient or heavy blur well, so edges that the picture lacks are the problem `shading`.
- A redraw cannot see wrong grouping or a near miss, so line ends that almost meet, and rough fits, are problems too.

The redraw uses `draw/raster.py`, as an SVG renderer's round trip through PNG was a third of the time of a reading. A
test holds it to what resvg draws.
"""
