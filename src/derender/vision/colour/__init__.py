"""From pixels to colour layers with sub-pixel coverage.

1. Speckle is removed. Where JPEG has smeared colour, it is sharpened again with brightness as the guide.
2. Flat pixels give the palette.
3. Every other pixel is a blend of two or three of the colours near it. The shares are the sub-pixel coverage.
4. What no such blend explains is thin ink. Each connected stretch takes its colour from the far end of the ray that its
   pixels lie on, and its ridge belongs to that colour even where it covers under half a pixel.

The noise and blur that were found give one standard error for edge points: 0.06 px on a clean picture, and 0.3 px
without anti-aliasing. The fitter's tolerances, and each shape's `error`, follow from it.
"""
