"""Files to pixels, and the limits on input.

Only what a viewer shows is read, exported or sent to a model. These are left out:

- PDF: paths and text that paint nothing: on a layer that is off, clear, clipped away, or outside the crop box.
  Characters that are wholly covered, or have the colour of their background. The invisible text that OCR lays over an
  image is kept where that image shows.
- SVG: what is not displayed, hidden, clear, outside its clip's bounds, or outside the view box, and a text that is
  partly covered. Parts of HTML labels that are hidden by their own style, or by a rule that picks them by tag, class or
  id.
- PDF, SVG: marks that leave no edge in the picture: under an opaque shape, image or broad stroke, or hidden by a mask,
  a viewport or a style sheet. A line is cut where its vertices are hidden, and an area loses its corners under a box.
- DOCX, PPTX, XLSX: the part of a picture that is cropped away, outside its shape, off its slide, or under an opaque
  shape or picture, and the figures listed as `hidden`. If a shape hides ink, the reading is `partial`, with the problem
  `covered`.

Overplotting hides nothing: a point under the markers of a series is read, and so is the whole of a bar that partly
shows. Word places a floating shape only as it lays the text out, so a picture loses all that the shape may cover.
"""
