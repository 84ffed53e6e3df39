"""From fitted parts to a scene: choosing between readings, joining parts, and painting order.

Thin blobs are read both as strokes and as fills where there is doubt, and the cheaper wins. An outline takes the fill
that lines its inside. Painting order comes from which colour shows where two shapes overlap.
"""
