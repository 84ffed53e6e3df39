"""The verdict on a chemical drawing, from its saved structure and the picture alone.

A reading is `checked` if all of these hold.

- Cross sections of the ink show each bond's type: its number of lines, its breaks, its taper or its waves. No network
  has a part in this.
- Each label is by far the likeliest spelling of its characters that can have its bonds.
- The graph, drawn where it was read, covers all the ink but that of the notes. No note looks like a label, or stands
  where one would.
- RDKit accepts the valences, and each wedge settles the stereocentre that it touches.
"""
