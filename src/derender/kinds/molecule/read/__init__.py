"""From the maps of the network to atoms, bonds, arrows and notes.

1. The straight sides of the ink's outlines give the length of a bond. They also turn most other pictures away, before
   any network is loaded.
2. A network marks atoms, characters and fields along the bonds. Each pair of atoms is scored by the fields between
   them, and each bond's type and direction are then measured on the ink.
3. A beam search spells each label. The grammar allows a spelling if its atoms can be joined so that every valence is
   filled.
4. The picture is read again at a second scale. If the two differ or have problems, a third votes, and the soundest is
   kept.
"""
