"""Reading blobs as filled shapes.

A blob's boundary is where its coverage passes one half. A point on it is *firm* if bare background is across it, and
*soft* if another colour or the picture's edge is: a shape must pass through firm points, but need only contain soft
ones.

- pieces: The boundary is cut into lines and arcs, which spell out a polygon, ellipse or sector. Most blobs end here.
- search: Each signed-distance template is fitted from several starts at once. It serves small and covered shapes.
- fragments: Blobs of one colour that other ink cuts apart are fitted together.
- union: Shapes along a concave boundary are proposed, and a beam search covers the boundary with the cheapest set.
- free outline: Lines and Bézier curves along the boundary, tucked under what is painted later.

Costs are in parameters: 3 for a circle, 4 for a regular polygon, 5 for a rectangle, 6 for a triangle, and 2 a vertex
for any polygon, or about 1 if it is symmetric. Hiding part of a shape has a price. Two neighbours may not each claim to
lie under the other along one edge; the one that loses less takes another reading.

Free outlines come from the same sub-pixel boundary as the fits, not from a tracer such as vtracer, so that they meet
fitted shapes without seams.
"""
