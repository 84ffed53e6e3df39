"""The verdict on a chart, from its saved structure and the untouched picture. Nothing here imports a reader.

The witnesses are the pixels, the layout network's maps and the recogniser's lines, none of which knows the structure.

- `marks`: Each mark is drawn from its value. A bar has an edge at its end, a body and its colour; a box has its three
  lines; a marker or a line is on ink; an error bar has a stem that ends where it does. A bar's end under dots is at
  their mean.
- `ink`: Ink that the marks leave over is a fault if the network takes it for a mark, or it is like a series' markers. A
  lone letter is recognised and excused.
- `symbols`, `keys`: A marker is most like its own series, and no longer than its fellows. Where markers overlap, each
  has ink of its own under the lone ones' silhouette, and none is left for another. A series is most like its own key,
  by marker, dash or hatching.
- `scales`: The labels are written at their ticks, say what the scale does, and offer no plainer scale. A factor is
  printed.
- `words`: Each label, name and printed value is written there, beside what it names. Every label and clear value has a
  mark.
- `sense`: No mark is doubled, rough or a sliver, or has ink where its fellows have an error bar and it has none. An
  error bar that ends under a dot is as long as its other arm, or as the dots' SD or SE, whichever the series' others
  are.
- `paths`: In a vector file, a mark or an error bar that a path has needs no more proof, whatever covers it. A path that
  is like those and that no point stands for is a fault.
- `cells`: A heat map's cell has the colour that the picture's bar has at its value, and lies by its two labels.
- `pies`: Slices of the sweeps that the values give have the picture's colours, shares add up to 100, and names lie by
  their slices or keys.
"""
