"""Reading thin ink as lines, outlines and curves.

The skeleton only proposes. Positions and widths come from coverage summed across the stroke, which is exact for any
width, and a place counts only where the stroke is seen alone.

1. Closed loops, circles, ellipses and rounded boxes are laid on the ink and kept if it is there, or covered, all round.
2. Straight seeds grow both ways, through crossings and under other colours.
3. Rules that make a complete lattice become a grid (`grids.py`).
4. Polygons are found as cycles of line ends, and guessed whole from single corners. Those that save most are kept.
5. What is left links end to end into segments, paths, curves and networks.
6. Ink that no stroke explains is read as a fill: an arrowhead, an end dot, or a body that a line runs into.

Dashed strokes are found first, as rows of small, like blobs at an even pace.
"""
